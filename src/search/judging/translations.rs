//! Chooses the translation to answer with.

use crate::search::index::indexed::Indexed;
use crate::search::index::searcher::Searcher;
use crate::search::query::terms::QueryVariant;
use content::text::Language;
use std::cmp::Reverse;
use std::io;
use std::ops::Range;

/// The translation of `matched` in the question's language, if that is another one.
/// Small words tell a language. Where those of the match are unknown, it takes as many terms too.
pub fn preferred(
    searcher: &Searcher,
    variant: &QueryVariant,
    matched: &Indexed,
) -> io::Result<Option<Indexed>> {
    let votes = |one: &Indexed| Language::named(one.language_code()?)?.votes_in(&variant.text);
    let missing =
        |one: &Indexed| variant.missing_from(searcher, one.place).map(|terms| terms.len());
    let others = searcher.translations(matched)?;
    if others.is_empty() {
        return Ok(None);
    }
    let (own, mut better) = (votes(matched), Vec::new());
    for other in others {
        let theirs = votes(&other);
        if theirs <= own.or(Some(0)) {
            continue;
        }
        let lacked = missing(&other)?;
        if own.is_some() || lacked <= missing(matched)? {
            better.push(((theirs, Reverse((lacked, other.place))), other));
        }
    }
    Ok(better.into_iter().max_by_key(|(merit, _)| *merit).map(|(_, other)| other))
}

/// The first part of the same section in another translation, if both have the same outline.
pub fn same_section(own: &Indexed, offset: usize, other: &Indexed) -> Option<Range<usize>> {
    let [own_levels, levels] =
        [own, other].map(|one| one.sections.iter().map(|section| section.level));
    let section = own.section_at(offset).filter(|_| own_levels.eq(levels))?;
    let mut parts = (0..other.entry.parts.len()).map(|part| other.span(part));
    parts.find(|span| span.start >= other.sections[section].span.start)
}
