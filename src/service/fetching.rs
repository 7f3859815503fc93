//! The connector's `fetch`: as much of an article as fits, and the ids that lead to the rest.

use super::place::Place;
use super::{AudienceView, Caller, REVIEW_NOTICE, Refusal, reply_size};
use crate::audit::{Call, Outcome};
use crate::wire::{ClientText, Fetched};
use content::text::{self, text_of};
use content::{Article, Section};
use std::collections::BTreeMap;

/// A reply keeps this much, and most of the rest, for its text and its ids.
const RESERVED_BYTES: usize = 1024;

impl Caller {
    pub(super) fn fetch(
        &self,
        view: &AudienceView,
        id: &ClientText,
        call: &mut Call,
    ) -> Result<Fetched, Refusal> {
        let place = view.place(id.expose())?.ok_or_else(Refusal::not_found)?;
        call.about(&place.article);
        call.outcome = Outcome::Found;
        Ok(self.part(view, &place)?.0)
    }

    /// What `fetch` gives for a place, and where that ends in the body.
    pub(super) fn part(
        &self,
        view: &AudienceView,
        place: &Place,
    ) -> Result<(Fetched, usize), Refusal> {
        let (article, span, limit) = (&place.article, place.span(), self.reply_bytes());
        let section = place.section.and_then(|at| article.sections.get(at));
        let (rest, needs_review) = (&article.body[span.clone()], view.needs_review(article));
        let mut metadata = details(place, section, limit.saturating_sub(RESERVED_BYTES) / 8);
        metadata.insert("needs_human_review", needs_review.to_string());
        let (id, url) = (view.id_of(place)?, web_link(article, section));
        // From inside a section to its start, and from there to the article's.
        let start_id = (span.start > 0 || span.end < article.body.trim_end().len())
            .then(|| view.id_of(&place.at(place.section.filter(|_| place.from > 0), 0)))
            .transpose()?;
        let from = span.start - article.whole_span(place.section).start;
        reply_size::longest_with(rest.len(), limit, |bytes| {
            let part = whole_lines(rest, bytes);
            let next =
                (part.len() < rest.len()).then(|| place.at(place.section, from + part.len()));
            let next_id = next.map(|next| view.id_of(&next)).transpose()?;
            let paragraphs = [
                needs_review.then(|| format!("[{REVIEW_NOTICE}]")),
                Some(part.to_owned()),
                next_id.as_ref().map(|id| format!("[The text goes on: fetch `{id}`.]")),
                start_id.as_ref().map(|id| format!("[This is a part of the text at `{id}`.]")),
            ];
            let mut metadata = metadata.clone();
            metadata.extend(next_id.map(|id| ("next_id", id)));
            metadata.extend(start_id.clone().map(|id| ("start_id", id)));
            let text = Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n");
            let (id, title, url) = (id.clone(), article.title.clone(), url.clone());
            Ok((Fetched { id, title, text, url, metadata }, span.start + part.len()))
        })
    }
}

/// Empty where the article's `url` is no web address, which an assistant could not cite.
pub(super) fn web_link(article: &Article, section: Option<&Section>) -> String {
    article.link(section).filter(|_| article.has_link()).unwrap_or_default()
}

/// Those that fit in `room` bytes. The others are named under `omitted`.
fn details(
    place: &Place,
    section: Option<&Section>,
    mut room: usize,
) -> BTreeMap<&'static str, String> {
    let article = &place.article;
    let fields = article.extra().filter(|_| !article.body_is_extra);
    let fields = fields.map(|(name, value)| format!("{name}: {}", text_of(&value)));
    let all = [
        ("language", article.language_code().unwrap_or_default().to_owned()),
        ("section", section.map(|section| section.heading.clone()).unwrap_or_default()),
        ("source", article.source.clone()),
        ("digest", article.digest.to_string()),
        ("fields", Vec::from_iter(fields).join("\n")),
        ("summary", article.summary.clone()),
    ];
    let (mut kept, mut omitted) = (BTreeMap::new(), Vec::new());
    for (name, value) in all.into_iter().filter(|(_, value)| !value.is_empty()) {
        match room.checked_sub(name.len() + value.len()) {
            Some(left) => {
                room = left;
                kept.insert(name, value);
            }
            None => omitted.push(name),
        }
    }
    kept.extend((!omitted.is_empty()).then(|| ("omitted", omitted.join(" "))));
    kept
}

/// It ends after a line, or else a word, if one ends in its second half. It has at least one
/// character, so that reading always moves on.
fn whole_lines(text: &str, bytes: usize) -> &str {
    let start = text::prefix(text, bytes.max(char::MAX_LEN_UTF8));
    let late = |mark| start.rfind(mark).filter(|at| *at > bytes / 2 && start.len() < text.len());
    late('\n').or_else(|| late(' ')).map_or(start, |at| &start[..=at])
}
