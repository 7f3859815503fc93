//! The connector's `search`. A hit has only four strings, so the rest is said in notes in its text.

use super::fetching::web_link;
use super::place::Place;
use super::{AudienceView, Caller, REVIEW_NOTICE, Refusal, reply_size};
use crate::audit::Call;
use crate::search::Found;
use crate::wire::{ClientText, Hit, Reason, Results, TextHit};
use content::Section;

/// How much text from the start of a passage, and how much before it, a hit's id should lead to.
const AROUND_PASSAGE_BYTES: usize = 1000;

impl Caller {
    pub(super) fn search_as_text(
        &self,
        view: &AudienceView,
        query: &ClientText,
        call: &mut Call,
    ) -> Result<Results, Refusal> {
        let ranking = self.rank(view, query, None, call)?;
        let mut hits = view.hits(&ranking);
        for (hit, found) in hits.iter_mut().zip(&ranking.hits) {
            let start = view.start_of(&found.article)?;
            hit.url = Some(web_link(&found.article, found.section()));
            if self.reaches(view, &start, start.span().end)? {
                hit.id = view.id_of(&start)?;
                hit.also.clear();
                continue;
            }
            hit.id = view.id_of(&self.place_of_passage(view, &start, found)?)?;
            for (other, section) in hit.also.iter_mut().zip(found.also()) {
                other.section_id = view.id_of(&start.at(number(found, section), 0))?;
            }
        }
        let reply = reply_size::hits(hits, self.reply_bytes(), |hits| Results {
            results: hits.into_iter().map(as_text).collect(),
        })?;
        ranking.hits.iter().take(reply.results.len()).for_each(|hit| call.about(&hit.article));
        Ok(reply)
    }

    /// Its section. If that is too long to show the passage, a line above the passage, or the passage.
    fn place_of_passage(
        &self,
        view: &AudienceView,
        start: &Place,
        found: &Found,
    ) -> Result<Place, Refusal> {
        let section = start.at(found.section().and_then(|own| number(found, own)), 0);
        let (body, span, passage) = (&found.article.body, section.span(), found.passage());
        let at = found.offset();
        let end = span.end.min(at + passage.len().max(AROUND_PASSAGE_BYTES));
        let earlier = &body[..body.floor_char_boundary(at.saturating_sub(AROUND_PASSAGE_BYTES))];
        let line = earlier.rfind('\n').map_or(0, |end| end + 1);
        let from = |byte: usize| section.at(section.section, byte.saturating_sub(span.start));
        for place in [from(span.start), from(line)] {
            if self.reaches(view, &place, end)? {
                return Ok(place);
            }
        }
        Ok(from(at))
    }

    /// Whether one reply goes from `place` to the byte `end` of the body.
    fn reaches(&self, view: &AudienceView, place: &Place, end: usize) -> Result<bool, Refusal> {
        match self.part(view, place) {
            // `fetch` will say so. One such article must not fail the search.
            Err(refusal) if refusal.reason == Reason::ReplyTooLarge => Ok(false),
            part => Ok(part?.1 >= end),
        }
    }
}

fn number(found: &Found, section: &Section) -> Option<usize> {
    found.article.section_at(section.span.start)
}

fn as_text(hit: Hit) -> TextHit {
    let also = hit.also.iter().map(|other| format!("`{}`", other.section_id));
    let also = Vec::from_iter(also).join(", ");
    let paragraphs = [
        hit.lead_in,
        (!hit.passage.is_empty()).then_some(hit.passage),
        hit.continues.then(|| "[Fetch this id for more.]".to_owned()),
        (!also.is_empty()).then(|| format!("[also: {also}]")),
        (!hit.grounded).then(|| "[`grounded` is false.]".to_owned()),
        hit.needs_human_review.then(|| format!("[{REVIEW_NOTICE}]")),
    ];
    let text = Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n");
    TextHit { id: hit.id, title: hit.title, url: hit.url.unwrap_or_default(), text }
}
