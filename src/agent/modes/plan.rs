//! Without citing: a model proposes other searches, and code decides which are made.

use crate::agent::client::Client;
use crate::agent::llm::{self, Llm, Proposal, Turn};
use crate::wire::{Hit, name_of};
use anyhow::Result;
use rmcp::model::Tool;
use serde_json::{Value, json};

const TASK: &str = "You pick the next tool call for a support search. You never answer the question. \
    If `grounded_id` is set, read that article. Otherwise search again, with a few words that a help \
    article on the same subject would use, in French or in English. Keep the question's meaning.";
const MAX_ROUNDS: usize = 2;
/// The user's own search is one of them.
const MAX_SEARCHES: usize = 4;
const MAX_QUERY_CHARS: usize = 200;

#[derive(Default)]
pub struct Found {
    /// Those of the user's own words, unless a rewritten query was grounded.
    pub hits: Vec<Hit>,
    pub searches: usize,
    pub rewritten_query: Option<String>,
    pub plan_rejected: Option<&'static str>,
}

impl Found {
    pub fn is_grounded(&self) -> bool {
        self.hits.first().is_some_and(|hit| hit.grounded)
    }

    pub async fn try_query(
        &mut self,
        client: &Client,
        query: String,
        fits: impl Fn(&Hit) -> bool,
    ) -> Result<()> {
        self.searches += 1;
        let hits = client.search(&query, None).await?;
        if hits.first().is_some_and(|hit| hit.grounded && fits(hit)) {
            (self.hits, self.rewritten_query) = (hits, Some(query));
        }
        Ok(())
    }
}

/// The model sees no article and no ungrounded hit, so it cannot be steered by one or pick one.
pub async fn plan(
    llm: &Llm,
    client: &Client,
    question: &str,
    earlier: &[String],
    found: &mut Found,
) -> Result<()> {
    let [search, read] = [client.names.search, client.names.read].map(name_of);
    let tools: Vec<_> =
        client.tools.iter().filter(|tool| tool.name == search || tool.name == read).collect();
    let mut tried = vec![question.to_owned()];
    for _ in 0..MAX_ROUNDS {
        let grounded = found.hits.first().filter(|hit| hit.grounded).map(|hit| hit.id.clone());
        let state = json!({ "earlier_questions": earlier, "question": question, "searched": tried, "grounded_id": grounded });
        client.narrate("asking the model for the next call");
        let proposals = propose(llm, &state, &tools, &search).await?;
        if proposals.is_empty() {
            found.plan_rejected = Some("the model proposed no usable call");
        }
        let searches = found.searches;
        for Proposal { tool, arguments, .. } in proposals {
            let query = arguments["query"]
                .as_str()
                .map(str::trim)
                .filter(|query| (1..=MAX_QUERY_CHARS).contains(&query.chars().count()));
            let rejection = match query {
                _ if tool == read
                    && grounded.as_deref().is_some_and(|id| arguments[client.names.id] == id) =>
                {
                    continue;
                }
                _ if tool == read => {
                    "the model asked to read an article that the server has not grounded"
                }
                _ if tool != search => "the model asked for a tool that it may not use",
                None => "the model's query was missing or too long",
                // The query is shown to the user.
                Some(query) if query.contains("://") || query.contains("www.") => {
                    "the model's query held a link"
                }
                Some(query) if found.is_grounded() || tried.iter().any(|done| done == query) => {
                    continue;
                }
                Some(_) if found.searches >= MAX_SEARCHES => "the model asked for too many calls",
                Some(query) => {
                    tried.push(query.to_owned());
                    // An id as the query would be a read by another name.
                    found
                        .try_query(client, query.to_owned(), |hit| {
                            !hit.id.eq_ignore_ascii_case(query)
                        })
                        .await?;
                    continue;
                }
            };
            client.narrate(rejection);
            found.plan_rejected = Some(rejection);
        }
        if found.is_grounded() || found.searches == searches || found.searches >= MAX_SEARCHES {
            break;
        }
    }
    Ok(())
}

/// By function calling, or else by the JSON schema of a search.
async fn propose(llm: &Llm, state: &Value, tools: &[&Tool], search: &str) -> Result<Vec<Proposal>> {
    let mut messages = llm::messages(TASK, &state.to_string());
    if let Turn::Calls(proposals) = llm.call_tools(&mut messages, tools).await? {
        return Ok(proposals);
    }
    let name = json!({ "type": "string", "enum": [search] });
    let query = json!({ "type": "string", "maxLength": MAX_QUERY_CHARS });
    let arguments = llm::closed_object(json!({ "query": query }));
    let schema = llm::closed_object(json!({ "name": name, "arguments": arguments }));
    let call = llm.fill_in(&messages, schema).await?;
    Ok(Vec::from_iter(Proposal::of(&call, "")))
}
