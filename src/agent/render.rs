//! An answer as JSON, or as text or Markdown for a person.

use super::answer::{Answer, Outcome};
use anyhow::Result;
use content::text::{Language, escaped, one_line, quoted};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Json,
    Text,
    Markdown,
}

pub fn render(answer: &Answer, format: Format) -> Result<String> {
    Ok(match format {
        Format::Json => serde_json::to_string_pretty(answer)?,
        _ => for_people(answer, format == Format::Markdown),
    })
}

fn for_people(answer: &Answer, markdown: bool) -> String {
    let [source, more, review, nearby, rewritten, composed, refused] =
        match Language::guess(&answer.question) {
            None | Some(Language::FRENCH) => [
                "Source :",
                "Ceci est un extrait : la section en dit plus.",
                "Cette réponse doit être validée par une personne.",
                "Articles proches :",
                "Trouvé avec une requête reformulée :",
                "Rédigé par un modèle, et vérifié contre l’article.",
                "La rédaction du modèle a été écartée :",
            ],
            _ => [
                "Source:",
                "This is an excerpt: the section says more.",
                "A person must approve this answer.",
                "Related articles:",
                "Found with a rewritten query:",
                "Worded by a model, and checked against the article.",
                "The model's wording was refused:",
            ],
        };
    let line = |text: &str| {
        if markdown { escaped(&one_line(text, usize::MAX)) } else { one_line(text, usize::MAX) }
    };
    let mut blocks = Vec::from_iter(markdown.then(|| format!("# {}", line(&answer.question))));
    match &answer.outcome {
        Outcome::Grounded(found) => {
            blocks.push(format!("{}{}", if markdown { "## " } else { "" }, line(&found.title)));
            blocks.push(if markdown { quoted(&found.answer) } else { found.answer.clone() });
            blocks.extend(found.continues.then(|| more.to_owned()));
            blocks.extend(found.needs_human_review.then(|| review.to_owned()));
            blocks.extend(
                answer.rewritten_query.iter().map(|query| format!("{rewritten} {}", line(query))),
            );
            blocks.extend((found.composed == Some(true)).then(|| composed.to_owned()));
            blocks
                .extend(found.compose_rejected.iter().map(|reason| format!("{refused} {reason}")));
            let cited = &found.citation;
            let page = cited.page.map(|page| format!("p. {page}"));
            let details =
                [&cited.source].into_iter().chain(&page).chain(&cited.section).chain(&cited.url);
            let details: Vec<String> = details
                .chain(markdown.then_some(&cited.digest))
                .map(|detail| line(detail))
                .collect();
            blocks.push(format!("{source} {} ({})", line(&found.article_id), details.join(", ")));
        }
        Outcome::InsufficientContext { answer, suggestions } => {
            blocks.push((*answer).to_owned());
            let lines: String = suggestions
                .iter()
                .map(|near| format!("\n- {} ({})", line(&near.title), line(&near.id)))
                .collect();
            blocks.extend((!lines.is_empty()).then(|| format!("{nearby}{lines}")));
        }
    }
    blocks.join("\n\n")
}
