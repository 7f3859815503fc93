//! An answer of the agent, judged as a search is.

use super::Trial;
use super::questions::Question;
use super::trial::{holds_a_phrase, labelled_id};
use crate::service::AudienceView;
use crate::wire::Usage;
use serde::Deserialize;

/// The fields of the agent's JSON that are measured. The default is an abstention.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answered {
    article_id: Option<String>,
    answer: String,
    score: f64,
    suggestions: Vec<Suggested>,
    pub grounded_by: String,
    pub plan_rejected: Option<String>,
    pub usage: Usage,
}

#[derive(Deserialize)]
struct Suggested {
    id: String,
}

impl Answered {
    /// What counts as listed is the cited article, or else the suggestions.
    pub fn trial<'a>(&self, view: &AudienceView, question: &'a Question) -> Trial<'a> {
        let ids = self.article_id.iter().chain(self.suggestions.iter().map(|near| &near.id));
        let listed: Vec<String> = ids
            .filter_map(|id| Some(labelled_id(view, question, &*view.article(id).ok()??)))
            .collect();
        let grounded = self.article_id.is_some();
        let is_right = listed.first().is_some_and(|id| question.relevant.contains(id));
        let is_complete = grounded && is_right && holds_a_phrase(question, &self.answer);
        Trial {
            question,
            listed,
            complete: vec![is_complete],
            named: is_complete,
            shown: is_complete,
            grounded,
            best: grounded.then_some((self.score, is_right)),
        }
    }
}
