//! Keeps every result within `limits.max_reply_bytes`.

use super::Refusal;
use super::selection::Selection;
use crate::policy::Policy;
use crate::wire::{Hit, Origin, Outline, Page, Reason, SectionName, TextPage};
use content::text;
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// Room for JSON-RPC's and MCP's own fields around a result.
const ENVELOPE_BYTES: usize = 200;
/// Room for the `serverInfo` in a result's `_meta`, apart from the server's name.
const SERVER_INFO_BYTES: usize = 100;
/// Where hits are shortened, one missing word, and one other section, is kept for so many bytes of passage.
const MISSING_WORD_BYTES: usize = 20;
const OTHER_SECTION_BYTES: usize = 200;

/// The limit, less `serverInfo`. It is the same in every revision, and so is where a text is cut.
pub fn room(policy: &Policy) -> usize {
    let name = json!(policy.server.name).to_string();
    policy.limits.max_reply_bytes.get().saturating_sub(SERVER_INFO_BYTES + name.len())
}

/// A result travels twice: as `structuredContent`, and escaped again as text.
fn size(result: &impl Serialize) -> usize {
    let once = serde_json::to_string(result).unwrap_or_default();
    let escapes = once.bytes().filter(|byte| matches!(byte, b'"' | b'\\')).count();
    2 * once.len() + escapes + ENVELOPE_BYTES
}

fn too_large() -> Refusal {
    let message = "The reply cannot fit in the server's limit; raise limits.max_reply_bytes.";
    Refusal::new(Reason::ReplyTooLarge, message)
}

/// The result for the largest length, up to `most`, that fits. Results must grow with the length.
pub fn longest<T: Serialize>(
    most: usize,
    limit: usize,
    result: impl Fn(usize) -> T,
) -> Result<T, Refusal> {
    longest_with(most, limit, |length| Ok((result(length), ()))).map(|(result, ())| result)
}

/// As [`longest`], for a result that may fail, and that comes with something that is not sent.
pub fn longest_with<T: Serialize, Unsent>(
    most: usize,
    limit: usize,
    result: impl Fn(usize) -> Result<(T, Unsent), Refusal>,
) -> Result<(T, Unsent), Refusal> {
    let fitting = |length| result(length).map(|both| (size(&both.0) <= limit).then_some(both));
    let (mut low, mut high) = (0, most.min(limit));
    if let Some(whole) = fitting(high)? {
        return Ok(whole);
    }
    while low + 1 < high {
        let middle = low.midpoint(high);
        match fitting(middle)? {
            Some(_) => low = middle,
            None => high = middle,
        }
    }
    fitting(low)?.ok_or_else(too_large)
}

/// Shortens summaries and passages, and only then drops the last hits.
pub fn hits<T: Serialize>(
    mut hits: Vec<Hit>,
    limit: usize,
    shape: impl Fn(Vec<Hit>) -> T,
) -> Result<T, Refusal> {
    if let Ok(reply) = whole(shape(hits.clone()), limit) {
        return Ok(reply);
    }
    loop {
        let fitted = longest_with(limit, limit, |bytes| {
            let shortened = hits.iter().map(|hit| Hit {
                summary: text::whole_words(&hit.summary, bytes).to_owned(),
                passage: text::whole_words(&hit.passage, bytes).to_owned(),
                continues: hit.continues || hit.passage.len() > bytes,
                lead_in: hit
                    .lead_in
                    .as_ref()
                    .map(|lines| text::whole_words(lines, bytes).to_owned()),
                also: hit.also.iter().take(bytes / OTHER_SECTION_BYTES).cloned().collect(),
                missing: hit.missing.iter().take(bytes / MISSING_WORD_BYTES).cloned().collect(),
                ..hit.clone()
            });
            let shortened = Vec::from_iter(shortened);
            let mut pairs = shortened.iter().zip(&hits);
            let is_readable =
                pairs.all(|(cut, whole)| cut.passage.len() >= whole.passage.len().min(80));
            Ok((shape(shortened), is_readable))
        });
        if hits.len() <= 1 || matches!(fitted, Ok((_, true))) {
            return fitted.map(|(reply, _)| reply);
        }
        hits.pop();
    }
}

/// A result that cannot be shortened.
pub fn whole<T: Serialize>(result: T, limit: usize) -> Result<T, Refusal> {
    if size(&result) <= limit { Ok(result) } else { Err(too_large()) }
}

/// A result that travels once, as a resource's does.
pub fn once(result: Value, limit: usize) -> Result<Value, Refusal> {
    if result.to_string().len() + ENVELOPE_BYTES <= limit { Ok(result) } else { Err(too_large()) }
}

/// As much of `text` as fits, from the character at `offset`. `reply` also gets the next offset.
fn paged<T: Serialize>(
    text: &str,
    offset: i64,
    limit: usize,
    reply: impl Fn(String, Option<usize>) -> T,
) -> Result<T, Refusal> {
    let boundaries = || text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let start =
        usize::try_from(offset).ok().and_then(|offset| Some((offset, boundaries().nth(offset)?)));
    let Some((offset, start)) = start else {
        let message = "`offset` is outside the article; pass the last reply's `next_offset`.";
        return Err(Refusal::new(Reason::InvalidArguments, message));
    };
    let rest = &text[start..];
    longest(rest.len(), limit, |bytes| {
        // At least one character, so that paging always moves on.
        let part = text::prefix(rest, bytes.max(char::MAX_LEN_UTF8));
        reply(part.to_owned(), (part.len() < rest.len()).then(|| offset + part.chars().count()))
    })
}

pub fn page(selection: &Selection, offset: i64, limit: usize) -> Result<Value, Refusal> {
    let head = head(selection, limit);
    paged(selection.text(), offset, limit, |body, next_offset| {
        json!(Page { body, next_offset, ..head.clone() })
    })
}

pub fn text(
    text: &str,
    (origin, outline): (Origin, Outline),
    offset: i64,
    limit: usize,
) -> Result<TextPage, Refusal> {
    let outline = Some(outline).filter(|_| !origin.draft);
    // Leaves room for the notices that go with a draft, a part or a review.
    let notices = ENVELOPE_BYTES * (1 + usize::from(origin.needs_human_review));
    paged(text, offset, limit.saturating_sub(notices), |result, next_offset| TextPage {
        result,
        origin: origin.clone(),
        outline: outline.clone(),
        next_offset,
    })
}

/// In a quarter of the reply: the lowest headings go first, and then the last. It names what was shortened.
pub fn outline(selection: &Selection, limit: usize) -> (Outline, Vec<&'static str>) {
    let (all, room) = (selection.sections(), limit / 4 + ENVELOPE_BYTES);
    let languages =
        whole(selection.languages.clone(), room / 2 + ENVELOPE_BYTES).unwrap_or_default();
    let down_to = |level: u8, count: usize| {
        let kept = all.iter().filter(|section| section.level <= level).take(count);
        Outline {
            sections: kept
                .map(|own| SectionName { id: own.id.clone(), heading: own.heading.clone() })
                .collect(),
            languages: languages.clone(),
        }
    };
    let levels = BTreeSet::from_iter(all.iter().map(|section| section.level));
    // One heading that has all the others under it would tell nothing.
    let top = levels
        .iter()
        .find(|level| all.iter().filter(|section| section.level <= **level).nth(1).is_some());
    let top = top.copied().unwrap_or(u8::MAX);
    let fitting =
        levels.range(top..).rev().find_map(|level| whole(down_to(*level, room), room).ok());
    let outline = fitting
        .or_else(|| longest(all.len(), room, |count| down_to(top, count)).ok())
        .unwrap_or_default();
    let shortened = [
        ("languages", outline.languages.len() < selection.languages.len()),
        ("sections", outline.sections.len() < all.len()),
    ];
    (outline, shortened.into_iter().filter(|(_, is_cut)| *is_cut).map(|(name, _)| name).collect())
}

/// Everything but the body. An optional field that would crowd the body out is named as omitted.
fn head(selection: &Selection, limit: usize) -> Page {
    let Selection { article, audiences, needs_human_review, .. } = selection;
    let (outline, shortened) = outline(selection, limit);
    let mut omitted = Vec::from_iter(shortened.into_iter().map(str::to_owned));
    let mut room = (limit * 3 / 4 + ENVELOPE_BYTES).saturating_sub(size(&outline));
    let mut fits = |name: &str, value: &Value| {
        let needed = size(value) - ENVELOPE_BYTES;
        let fits = needed <= room.saturating_sub(4 * ENVELOPE_BYTES).max(ENVELOPE_BYTES / 4);
        if fits {
            room = room.saturating_sub(needed);
        } else {
            omitted.push(name.to_owned());
        }
        fits
    };
    let tags = if fits("tags", &json!(article.tags)) { article.tags.clone() } else { Vec::new() };
    let summary = if fits("summary", &json!(article.summary)) { &article.summary } else { "" };
    let mut more = Map::new();
    more.extend(article.link(selection.section()).map(|url| ("url".to_owned(), json!(url))));
    more.extend(article.language_code().map(|language| ("language".to_owned(), json!(language))));
    more.extend(
        (!article.questions.is_empty()).then(|| ("questions".to_owned(), json!(article.questions))),
    );
    more.extend((!audiences.is_empty()).then(|| ("audience".to_owned(), json!(audiences))));
    more.extend(article.extra());
    more.retain(|name, value| fits(name, value));

    Page {
        id: article.id.as_str().to_owned(),
        title: article.title.clone(),
        summary: summary.to_owned(),
        body: String::new(),
        tags,
        source: article.source.clone(),
        digest: article.digest.to_string(),
        needs_human_review: *needs_human_review,
        next_offset: None,
        omitted,
        outline,
        more,
    }
}
