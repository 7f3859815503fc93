//! An answer as JSON, or as text or Markdown for a person.

use super::answer::{Answer, Outcome, Suggestion};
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
    let [source, more, review, nearby, rewritten, composed, refused, unaided] =
        match answer.language {
            Language::FRENCH => [
                "Source :",
                "Ceci est un extrait : la section en dit plus.",
                "Cette réponse doit être validée par une personne.",
                "Articles proches :",
                "Trouvé avec une requête reformulée :",
                "Rédigé par un modèle, et vérifié contre l’article.",
                "La rédaction du modèle a été écartée :",
                "Le verdict du serveur est conservé :",
            ],
            _ => [
                "Source:",
                "This is an excerpt: the section says more.",
                "A person must approve this answer.",
                "Related articles:",
                "Found with a rewritten query:",
                "Worded by a model, and checked against the article.",
                "The model's wording was refused:",
                "The server's own verdict stands:",
            ],
        };
    let line = |text: &str| {
        if markdown { escaped(&one_line(text, usize::MAX)) } else { one_line(text, usize::MAX) }
    };
    // Escapes would break a link, and Markdown reads nothing between its angle brackets.
    let link =
        |url: &str| if markdown && is_plain_link(url) { format!("<{url}>") } else { line(url) };
    let mut blocks = Vec::from_iter(markdown.then(|| format!("# {}", line(&answer.question))));
    match &answer.outcome {
        Outcome::Grounded(found) => {
            blocks.push(format!("{}{}", if markdown { "## " } else { "" }, line(&found.title)));
            let texts = found.warnings.iter().chain([&found.answer]);
            blocks.extend(texts.map(|text| if markdown { quoted(text) } else { text.clone() }));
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
            let places = [&cited.source].into_iter().chain(&page).chain(&cited.section);
            let mut details: Vec<String> = places.map(|place| line(place)).collect();
            details.extend(cited.url.as_deref().map(link));
            details.extend(markdown.then(|| line(&cited.digest)));
            blocks.push(format!("{source} {} ({})", line(&found.article_id), details.join(", ")));
        }
        Outcome::InsufficientContext { answer, suggestions } => {
            blocks.push((*answer).to_owned());
            let item = |Suggestion { id, title, section, url, .. }: &Suggestion| {
                let section = section.as_ref().filter(|section| *section != title);
                let place = section.map_or(title.clone(), |section| format!("{title} › {section}"));
                let url = url.as_deref().map(|url| format!(" {}", link(url))).unwrap_or_default();
                format!("\n- {} ({}){url}", line(&place), line(id))
            };
            let lines: String = suggestions.iter().map(item).collect();
            blocks.extend((!lines.is_empty()).then(|| format!("{nearby}{lines}")));
        }
    }
    blocks.extend(answer.plan_rejected.map(|reason| format!("{unaided} {reason}.")));
    blocks.join("\n\n")
}

fn is_plain_link(url: &str) -> bool {
    let ends_it =
        |letter: char| letter.is_whitespace() || letter.is_control() || "<>`".contains(letter);
    (url.starts_with("https://") || url.starts_with("http://")) && !url.contains(ends_it)
}
