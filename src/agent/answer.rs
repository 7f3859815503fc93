//! Search, read, then answer or abstain. The server alone decides what is grounded.

use super::client::Client;
use crate::text::Language;
use crate::wire::{Hit, Tool, name_of};
use anyhow::Result;
use serde::Serialize;

/// A body up to this long is the answer. A longer one is answered with its matching passage.
const SHORT_BODY_CHARS: usize = 1500;

#[derive(Serialize)]
pub struct Answer {
    pub question: String,
    pub tools: Vec<String>,
    pub selected_tool: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Outcome {
    Grounded(Grounded),
    InsufficientContext { answer: &'static str, suggestions: Vec<Suggestion> },
}

#[derive(Serialize)]
pub struct Grounded {
    pub article_id: String,
    pub score: f64,
    pub title: String,
    pub answer: String,
    pub citation: Citation,
    pub needs_human_review: bool,
}

#[derive(Serialize)]
pub struct Citation {
    pub source: String,
    pub digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

#[derive(Serialize)]
pub struct Suggestion {
    pub id: String,
    pub title: String,
}

pub async fn answer(client: &Client, question: &str) -> Result<Answer> {
    let mut steps = vec![name_of(Tool::SearchArticles)];
    let mut hits = client.search(question).await?;
    let mut grounded = None;
    if hits.first().is_some_and(|hit| hit.grounded) {
        steps.push(name_of(Tool::GetArticle));
        grounded = cite(client, hits.remove(0)).await?;
    }
    let outcome = grounded.map_or_else(|| abstention(question, hits), Outcome::Grounded);
    Ok(Answer {
        question: question.to_owned(),
        tools: client.tools.clone(),
        selected_tool: steps.join(" -> "),
        outcome,
    })
}

async fn cite(client: &Client, hit: Hit) -> Result<Option<Grounded>> {
    let Some(page) = client.read(&hit.id).await? else { return Ok(None) };
    // An edit between the two calls must not put old words under a new digest.
    if page.next_offset.is_none() && !page.body.contains(&hit.passage) {
        return Ok(None);
    }
    let short = page.next_offset.is_none() && page.body.chars().count() <= SHORT_BODY_CHARS;
    let url = page.more.get("url").and_then(|url| url.as_str()).map(str::to_owned);
    Ok(Some(Grounded {
        article_id: page.id,
        score: hit.score,
        title: page.title,
        answer: if short { page.body } else { hit.passage },
        citation: Citation { source: page.source, digest: page.digest, section: hit.section, url },
        needs_human_review: hit.needs_human_review,
    }))
}

fn abstention(question: &str, hits: Vec<Hit>) -> Outcome {
    let answer = match Language::guess(question).map(Language::name) {
        Some("english") => "I cannot find an approved article for this request.",
        Some("spanish") => "No encuentro ningún artículo aprobado para esta consulta.",
        Some("german") => "Ich finde keinen freigegebenen Artikel zu dieser Anfrage.",
        Some("italian") => "Non trovo un articolo approvato per questa richiesta.",
        Some("portuguese") => "Não encontro um artigo aprovado para este pedido.",
        Some("dutch") => "Ik vind geen goedgekeurd artikel voor deze vraag.",
        _ => "Je ne trouve pas d’article approuvé pour cette demande.",
    };
    let suggestions =
        hits.into_iter().map(|hit| Suggestion { id: hit.id, title: hit.title }).collect();
    Outcome::InsufficientContext { answer, suggestions }
}
