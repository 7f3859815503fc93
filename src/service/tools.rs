//! Tool calls: from a name and arguments to a reply.

use super::{AudienceView, Caller, Refusal, parse, reply_size};
use crate::audit::{Call, Known, Method, Outcome, QueryTrace};
use crate::search::{Indexed, Ranking, Verdict};
use crate::wire::{
    ClientText, FeedbackArguments, FeedbackReply, FetchArguments, Hit, NotFound, Operation, Origin,
    OtherSection, Outline, Profile, QueryArguments, ReadArguments, ReadReply, SearchArguments,
    SearchReply, TextPage, Tool, named,
};
use content::text;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub enum ToolReply {
    Json(Value),
    /// With the catalogue's usual language.
    Hits(Value, Option<text::Language>),
    Text(TextPage),
}

impl Caller {
    pub fn call_tool(&self, name: &str, arguments: Value) -> Result<ToolReply, Refusal> {
        let tool: Option<Tool> = named(name);
        let mut call = Call::new(Method::named("tools/call"));
        call.tool = Some(Known(tool));
        self.serve(call, |view, call| {
            Ok(match tool.ok_or_else(|| self.unknown_tool())?.operation() {
                Operation::Search => ToolReply::Hits(
                    self.search(view, parse(&arguments)?, call)?,
                    view.usual_language(),
                ),
                Operation::SearchText => {
                    let QueryArguments { query } = parse(&arguments)?;
                    let results = self.search_as_text(view, &query, call)?;
                    ToolReply::Hits(json!(results), view.usual_language())
                }
                Operation::Fetch => {
                    let FetchArguments { id } = parse(&arguments)?;
                    ToolReply::Json(json!(self.fetch(view, &id, call)?))
                }
                Operation::Read => {
                    ToolReply::Json(self.read(view, self.by_id(&arguments)?, call)?)
                }
                Operation::ReadText => {
                    ToolReply::Text(self.text(view, &self.by_id(&arguments)?, call)?)
                }
                Operation::Cite => {
                    ToolReply::Json(self.cite(view, self.by_id(&arguments)?, call)?)
                }
                Operation::Feedback => {
                    ToolReply::Json(self.feedback(view, &self.by_id(&arguments)?, call)?)
                }
                Operation::EditDraft => {
                    ToolReply::Json(json!(self.edit_draft(view, parse(&arguments)?, call)?))
                }
                Operation::CreateDraft => {
                    ToolReply::Json(json!(self.create_draft(view, parse(&arguments)?, call)?))
                }
            })
        })
    }

    /// Parses arguments that name an article. An error calls the id as this profile does.
    fn by_id<T: DeserializeOwned>(&self, arguments: &Value) -> Result<T, Refusal> {
        let own_name = self.policy().tools.profile.names().id;
        parse(arguments).map_err(|refusal: Refusal| Refusal {
            message: refusal.message.replace("article_id", own_name),
            ..refusal
        })
    }

    /// The article behind an id that this profile's search gives.
    pub(super) fn article_named(
        &self,
        view: &AudienceView,
        id: &ClientText,
    ) -> Result<Option<Indexed>, Refusal> {
        Ok(match self.policy().tools.profile {
            Profile::Connector => view.place(id.expose())?.map(|place| place.article),
            _ => view.article(id.expose())?,
        })
    }

    /// Searches, and notes in the event what it may keep of the query and of the verdict.
    pub(super) fn rank(
        &self,
        view: &AudienceView,
        query: &ClientText,
        limit: Option<i64>,
        call: &mut Call,
    ) -> Result<Ranking, Refusal> {
        call.query = Some(QueryTrace::length_of(query));
        let ranking = view.search(query, limit, &view.scoring())?;
        call.query =
            Some(self.service.redactor.trace(&self.policy().log, query, || view.vocabulary()));
        call.score = ranking.hits.first().map(|hit| hit.scored.score);
        call.second_score = ranking.hits.get(1).map(|hit| hit.scored.score);
        call.outcome = if ranking.verdict == Verdict::Grounded {
            Outcome::Grounded
        } else {
            Outcome::Abstained
        };
        Ok(ranking)
    }

    fn search(
        &self,
        view: &AudienceView,
        arguments: SearchArguments,
        call: &mut Call,
    ) -> Result<Value, Refusal> {
        let ranking = self.rank(view, &arguments.query, arguments.limit, call)?;
        let reply = reply_size::hits(view.hits(&ranking), self.reply_bytes(), |result| {
            SearchReply { result }
        })?;
        ranking.hits.iter().take(reply.result.len()).for_each(|hit| call.about(&hit.article));
        Ok(json!(reply))
    }

    fn read(
        &self,
        view: &AudienceView,
        arguments: ReadArguments,
        call: &mut Call,
    ) -> Result<Value, Refusal> {
        let Some(selection) = view.select(&arguments, call)? else {
            return self.not_found(&arguments.article_id, call);
        };
        call.about(&selection.article);
        call.outcome = Outcome::Found;
        reply_size::page(&selection, arguments.offset.unwrap_or(0), self.reply_bytes())
    }

    /// The event is the record: nothing else is kept.
    fn feedback(
        &self,
        view: &AudienceView,
        arguments: &FeedbackArguments,
        call: &mut Call,
    ) -> Result<Value, Refusal> {
        let Some(article) = self.article_named(view, &arguments.article_id)? else {
            return self.not_found(&arguments.article_id, call);
        };
        call.citing(&article, None);
        call.outcome = Outcome::Reported(arguments.outcome);
        Ok(json!(FeedbackReply::Recorded))
    }

    /// The one reply for an id that is unknown and for one that is withheld.
    pub(super) fn not_found(&self, id: &ClientText, call: &mut Call) -> Result<Value, Refusal> {
        let id = id.expose().trim();
        call.outcome = Outcome::NotFound;
        reply_size::longest(id.len(), self.reply_bytes(), |bytes| {
            let article_id = text::prefix(id, bytes).to_owned();
            let topic_id =
                (self.policy().tools.profile == Profile::Topics).then(|| article_id.clone());
            json!(ReadReply::NotFound { status: NotFound::NotFound, article_id, topic_id })
        })
    }

    /// This caller's draft of an article, or else the article. A draft has no sections, so a call
    /// that names one, or a language, gets approved text.
    pub(super) fn text(
        &self,
        view: &AudienceView,
        asked: &ReadArguments,
        call: &mut Call,
    ) -> Result<TextPage, Refusal> {
        let (id, offset) = (asked.article_id.expose().trim(), asked.offset.unwrap_or(0));
        let selection = view.select(asked, call)?;
        selection.iter().for_each(|found| call.about(&found.article));
        let is_whole = match &selection {
            Some(found) => {
                found.section().is_none()
                    && view.article(id)?.is_some_and(|usual| usual.digest == found.article.digest)
            }
            None => true,
        };
        let mut drafts = self.drafts.as_ref().filter(|_| is_whole).map(|drafts| drafts.lock());
        if let Some(draft) = drafts.as_mut().map_or(Ok(None), |drafts| drafts.text(view, id))? {
            call.outcome = Outcome::Draft;
            let origin = Origin {
                draft: true,
                needs_human_review: selection.is_some_and(|found| found.needs_human_review),
                ..Origin::default()
            };
            return reply_size::text(
                draft,
                (origin, Outline::default()),
                offset,
                self.reply_bytes(),
            );
        }
        let selection = selection.ok_or_else(Refusal::not_found)?;
        let article = &selection.article;
        call.outcome = Outcome::Found;
        let origin = Origin {
            draft: false,
            title: article.title.clone(),
            source: article.source.clone(),
            digest: article.digest.to_string(),
            url: article.link(selection.section()),
            needs_human_review: selection.needs_human_review,
        };
        reply_size::text(
            selection.text(),
            (origin, reply_size::outline(&selection, self.reply_bytes()).0),
            offset,
            self.reply_bytes(),
        )
    }
}

impl AudienceView {
    pub(super) fn hits(&self, ranking: &Ranking) -> Vec<Hit> {
        let hits = ranking.hits.iter().enumerate().map(|(position, hit)| {
            let (article, section) = (&hit.article, hit.section());
            Hit {
                id: article.id.as_str().to_owned(),
                title: article.title.clone(),
                summary: article.summary.clone(),
                score: hit.scored.score,
                grounded: ranking.verdict == Verdict::Grounded && position == 0,
                passage: hit.passage().to_owned(),
                lead_in: hit.lead_in(),
                section: section.map(|section| section.heading.clone()),
                section_id: section.map(|section| section.id.clone()).unwrap_or_default(),
                also: hit
                    .also()
                    .map(|other| OtherSection {
                        section: other.heading.clone(),
                        section_id: other.id.clone(),
                    })
                    .collect(),
                url: article.link(section),
                page: hit.page(),
                language: article.language_code().map(str::to_owned),
                continues: hit.continues(),
                missing: hit.missing.clone(),
                needs_human_review: self.needs_review(article),
            }
        });
        hits.collect()
    }
}
