//! Reads the approved text that answers: a short article whole, and else one section.

use super::client::Client;
use crate::wire::{Origin, TextPage};
use anyhow::Result;
use content::text::{self, Excerpt};
use serde_json::json;

/// Past so many pages of one section, the words that matched stand in for it.
const MAX_PAGES: usize = 40;
/// How much must follow those words before the rest of a section can be left unread.
const AFTER_BYTES: usize = 12_000;

/// Words of an article, and where the server says that they are.
pub struct Spot<'a> {
    pub id: &'a str,
    pub language: Option<&'a str>,
    pub section_id: &'a str,
    pub words: &'a str,
}

pub struct Read {
    pub origin: Origin,
    pub answer: Excerpt,
    pub warnings: Vec<String>,
    /// As much of the article as was read.
    pub text: String,
}

/// None where the article was withdrawn or edited meanwhile: old words must not stand under a
/// new digest.
pub async fn read(client: &Client, spot: &Spot<'_>) -> Result<Option<Read>> {
    let Spot { id, language, section_id, words } = *spot;
    let Some(first) = client.read(id, json!({ "language": language })).await? else {
        return Ok(None);
    };
    let is_short = first.next_offset.is_none() && text::is_short(&first.result);
    let TextPage { result: opening, origin, mut next_offset, outline } = first;
    let (mut text, section_id) = match is_short || section_id.is_empty() {
        true => (opening.clone(), ""),
        false => {
            next_offset = Some(0);
            (String::new(), section_id)
        }
    };
    let ids = outline.map(|outline| outline.sections).unwrap_or_default();
    if !section_id.is_empty() && !ids.is_empty() && ids.iter().all(|own| own.id != section_id) {
        return Ok(None);
    }
    for _ in 0..MAX_PAGES {
        let is_enough = text.find(words).is_some_and(|at| text.len() - at > AFTER_BYTES);
        let Some(offset) = next_offset.filter(|_| !is_enough) else { break };
        let which = json!({ "language": language, "section_id": section_id, "offset": offset });
        let page = client.read(id, which).await?;
        let Some(page) = page.filter(|page| page.origin.digest == origin.digest) else {
            return Ok(None);
        };
        text.push_str(&page.result);
        next_offset = page.next_offset;
    }
    let answer = match (text.find(words), next_offset) {
        (Some(at), None) => text::excerpt(&text, at..at + words.len()),
        (Some(at), Some(_)) if text.len() - at > AFTER_BYTES => {
            text::excerpt(&text, at..at + words.len())
        }
        (_, Some(_)) => Excerpt { text: words.to_owned(), is_cut: true },
        (None, None) => return Ok(None),
    };
    let start = opening.find(text::prefix(&text, 200)).unwrap_or(0);
    let level = Some(text.len() - text.trim_start_matches('#').len()).filter(|marks| *marks > 0);
    let warnings = text::warnings_above(&opening[..start], level.unwrap_or(usize::MAX));
    Ok(Some(Read { origin, warnings, text: format!("{opening}\n\n{}", answer.text), answer }))
}
