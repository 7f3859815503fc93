//! An answer as JSON, or as text for a person.

use super::answer::{Answer, Outcome};
use crate::text::Language;
use anyhow::Result;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Json,
    Text,
}

pub fn render(answer: &Answer, format: Format) -> Result<String> {
    Ok(match format {
        Format::Json => serde_json::to_string_pretty(answer)?,
        Format::Text => text(answer),
    })
}

fn text(answer: &Answer) -> String {
    let [source, review, nearby] = match Language::guess(&answer.question) {
        None | Some(Language::FRENCH) => {
            ["Source :", "Cette réponse doit être validée par une personne.", "Articles proches :"]
        }
        _ => ["Source:", "A person must approve this answer.", "Related articles:"],
    };
    let mut blocks = Vec::new();
    match &answer.outcome {
        Outcome::Grounded(found) => {
            let details = found.citation.section.iter().chain(&found.citation.url);
            let details: String = details.map(|detail| format!(", {detail}")).collect();
            blocks.extend([found.title.clone(), found.answer.clone()]);
            blocks.extend(found.needs_human_review.then(|| review.to_owned()));
            blocks.push(format!(
                "{source} {} ({}{details})",
                found.article_id, found.citation.source
            ));
        }
        Outcome::InsufficientContext { answer, suggestions } => {
            blocks.push((*answer).to_owned());
            let lines: String = suggestions
                .iter()
                .map(|near| format!("\n- {} ({})", near.title, near.id))
                .collect();
            blocks.extend((!lines.is_empty()).then(|| format!("{nearby}{lines}")));
        }
    }
    blocks.join("\n\n")
}
