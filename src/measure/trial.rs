//! One question, put to the very code that serves.

use super::questions::Question;
use crate::search::{Found, Scoring, Verdict};
use crate::service::AudienceView;
use crate::wire::Reason;
use anyhow::Result;
use content::Article;
use content::text::{pattern, words};
use regex::Regex;
use std::sync::LazyLock;

pub struct Trial<'a> {
    pub question: &'a Question,
    /// The ids of the listed hits, best first. A translation of a relevant article has that one's.
    pub listed: Vec<String>,
    /// For each of them, whether it is right and the answer from it holds one of the phrases.
    pub complete: Vec<bool>,
    /// Whether a right hit names a section that holds one of the phrases, and whether its passage does.
    pub named: bool,
    pub shown: bool,
    pub grounded: bool,
    /// The best article's score, listed or not, and whether it is a right one.
    pub best: Option<(f64, bool)>,
}

impl Trial<'_> {
    pub fn is_answerable(&self) -> bool {
        !self.question.relevant.is_empty()
    }

    pub fn is_right(&self, position: usize) -> bool {
        self.listed.get(position).is_some_and(|id| self.question.relevant.contains(id))
    }

    /// Whether the answer would be right at another threshold, if there would be one.
    pub fn answer_at(&self, threshold: f64) -> Option<bool> {
        self.best.filter(|(score, _)| *score >= threshold).map(|(_, right)| right)
    }
}

pub fn trials<'a>(
    view: &AudienceView,
    questions: &'a [Question],
    limit: usize,
    scoring: &Scoring,
) -> Result<Vec<Trial<'a>>> {
    let everything = scoring.listing_everything();
    let trial = |question: &'a Question| {
        let search =
            |scoring| view.search(&(*question.text).into(), limit.try_into().ok(), scoring);
        let ranking = match search(scoring) {
            // A server would not answer it either.
            Err(refusal) if refusal.reason == Reason::QueryTooLong => {
                return Ok(Trial {
                    question,
                    listed: Vec::new(),
                    complete: Vec::new(),
                    named: false,
                    shown: false,
                    grounded: false,
                    best: None,
                });
            }
            ranking => ranking?,
        };
        let id = |hit: &Found| labelled_id(view, question, &hit.article);
        let is_complete = |hit: &Found| {
            question.relevant.contains(&id(hit)) && holds_a_phrase(question, &hit.answer().text)
        };
        let right = || ranking.hits.iter().filter(|hit| question.relevant.contains(&id(hit)));
        let unlisted = if ranking.hits.is_empty() { search(&everything)?.hits } else { Vec::new() };
        let best = ranking.hits.first().or(unlisted.first());
        Ok(Trial {
            question,
            listed: ranking.hits.iter().map(id).collect(),
            complete: ranking.hits.iter().map(is_complete).collect(),
            named: right().flat_map(Found::named_texts).any(|text| holds_a_phrase(question, text)),
            shown: right().any(|hit| holds_a_phrase(question, hit.passage())),
            grounded: ranking.verdict == Verdict::Grounded,
            best: best.map(|hit| (hit.scored.score, question.relevant.contains(&id(hit)))),
        })
    };
    questions.iter().map(trial).collect()
}

/// The id under which the question's labels know an article.
pub(super) fn labelled_id(view: &AudienceView, question: &Question, article: &Article) -> String {
    let is_same = |id: &&String| matches!(view.article(id), Ok(Some(one)) if one.family() == article.family());
    question.relevant.iter().find(is_same).map_or(article.id.as_str(), String::as_str).to_owned()
}

/// Both are compared as lowercase words. A phrase may run through a link, with or without its address.
pub(super) fn holds_a_phrase(question: &Question, answer: &str) -> bool {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\]\([^)]*\)"));
    if question.phrases.is_empty() {
        return false;
    }
    let spaced = |text: &str| format!(" {} ", words::plain(text));
    let readings = [spaced(answer), spaced(&ADDRESS.replace_all(answer, " "))];
    question.phrases.iter().any(|phrase| readings.iter().any(|text| text.contains(&spaced(phrase))))
}
