//! Tool calls: from a name and arguments to a reply.

use super::{Refusal, Service, fit};
use crate::audit::{Call, Known, Method, Outcome, QueryTrace};
use crate::search::Verdict;
use crate::text;
use crate::wire::{
    Hit, NotFound, ReadArguments, ReadReply, Reason, SearchArguments, Tool, name_of,
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

impl Service {
    pub fn call_tool(&self, name: &str, arguments: Map<String, Value>) -> Result<Value, Refusal> {
        let tool = Tool::named(name);
        let call = Call { tool: Some(Known(tool)), ..Call::new(Method::CALL_TOOL) };
        let allowed = &self.policy.tools.allow;
        self.serve(call, |call| match tool.filter(|tool| allowed.contains(tool)) {
            Some(Tool::SearchArticles) => self.search(parse(arguments)?, call),
            Some(Tool::GetArticle) => self.read(parse(arguments)?, call),
            None => {
                let names: Vec<String> = allowed.iter().map(name_of).collect();
                let message = format!("Unknown tool. This server has: {}.", names.join(", "));
                Err(Refusal::new(Reason::NotAllowed, message))
            }
        })
    }

    fn search(&self, arguments: SearchArguments, call: &mut Call) -> Result<Value, Refusal> {
        let library = self.live.library()?;
        call.query = Some(QueryTrace::length_of(&arguments.query));
        let ranking = library.search(&arguments.query, arguments.limit, &library.scoring())?;
        call.query = Some(self.redactor.trace(&self.policy.log, &arguments.query));
        let grounded = matches!(ranking.verdict, Verdict::Grounded);
        let hits = ranking.hits.iter().enumerate().map(|(position, hit)| {
            let (article, passage) = (ranking.article(hit), ranking.passage(hit));
            Hit {
                id: article.id.as_str().to_owned(),
                title: article.title.clone(),
                summary: article.summary.clone(),
                score: hit.score,
                grounded: grounded && position == 0,
                passage: passage.text.to_owned(),
                section: passage.section,
                needs_human_review: library.needs_review(article),
            }
        });
        let reply = fit::hits(hits.collect(), self.policy.limits.max_reply_bytes.get())?;
        let sent = ranking.hits.iter().take(reply.result.len());
        call.article_ids = sent.map(|hit| ranking.article(hit).id.clone()).collect();
        call.score = reply.result.first().map(|hit| hit.score);
        call.outcome = if grounded { Outcome::Grounded } else { Outcome::Abstained };
        Ok(json!(reply))
    }

    fn read(&self, arguments: ReadArguments, call: &mut Call) -> Result<Value, Refusal> {
        let library = self.live.library()?;
        let Some(article) = library.article(arguments.article_id.expose()) else {
            call.outcome = Outcome::NotFound;
            let id = arguments.article_id.expose().trim();
            let reply = |bytes| {
                let article_id = text::prefix(id, bytes).to_owned();
                json!(ReadReply::NotFound { status: NotFound::NotFound, article_id })
            };
            return fit::longest(id.len(), self.policy.limits.max_reply_bytes.get(), reply);
        };
        call.article_ids.push(article.id.clone());
        call.outcome = Outcome::Found;
        fit::page(article, arguments.offset.unwrap_or(0), self.policy.limits.max_reply_bytes.get())
    }
}

/// The argument types word their own errors, which therefore never quote the client.
fn parse<T: DeserializeOwned>(arguments: Map<String, Value>) -> Result<T, Refusal> {
    serde_json::from_value(Value::Object(arguments)).map_err(|error| {
        Refusal::new(Reason::InvalidArguments, format!("Invalid arguments: {error}."))
    })
}
