//! What the agent replies: a cited answer, or an abstention.

use crate::wire::{Hit, Usage};
use content::text::Language;
use serde::Serialize;

#[derive(Serialize)]
pub struct Answer {
    pub question: String,
    pub tools: Vec<String>,
    pub selected_tool: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The query that found the article, where the user's own words did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewritten_query: Option<String>,
    /// Why the model was set aside, wholly or in part, and the server's verdict stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_rejected: Option<&'static str>,
    /// With a model: what this question cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// That of the agent's own sentences.
    #[serde(skip)]
    pub language: Language,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Outcome {
    Grounded(Box<Grounded>),
    InsufficientContext { answer: &'static str, suggestions: Vec<Suggestion> },
}

#[derive(Serialize)]
pub struct Grounded {
    pub article_id: String,
    pub score: f64,
    pub title: String,
    pub answer: String,
    /// Those that stand above its section, and govern it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The section was too long to give whole, and has more than `answer`.
    pub continues: bool,
    pub citation: Citation,
    pub grounded_by: Grounds,
    pub needs_human_review: bool,
    /// With --compose: whether `answer` is the model's wording.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub composed: Option<bool>,
    /// Why the model's wording was refused, and `answer` is the article's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compose_rejected: Option<String>,
    /// As much of the article as was read.
    #[serde(skip)]
    pub text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grounds {
    /// The server's own verdict.
    Score,
    /// A model read, and the server verified its quote.
    Quote,
}

#[derive(Serialize)]
pub struct Citation {
    pub source: String,
    pub digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// In a PDF.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
    /// The article's own sentences that the server verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// The headings above that quote, and its section.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
}

#[derive(Serialize)]
pub struct Suggestion {
    pub id: String,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    pub section_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

pub fn abstention(language: Language, hits: Vec<Hit>) -> Outcome {
    let answer = match language.name() {
        "french" => "Je ne trouve pas d’article approuvé pour cette demande.",
        "spanish" => "No encuentro ningún artículo aprobado para esta consulta.",
        "german" => "Ich finde keinen freigegebenen Artikel zu dieser Anfrage.",
        "italian" => "Non trovo un articolo approvato per questa richiesta.",
        "portuguese" => "Não encontro um artigo aprovado para este pedido.",
        "dutch" => "Ik vind geen goedgekeurd artikel voor deze vraag.",
        _ => "I cannot find an approved article for this request.",
    };
    let suggestion = |Hit { id, title, section, section_id, url, .. }| Suggestion {
        id,
        title,
        section,
        section_id,
        url,
    };
    Outcome::InsufficientContext { answer, suggestions: hits.into_iter().map(suggestion).collect() }
}
