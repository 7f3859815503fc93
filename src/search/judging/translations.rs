//! Chooses the translation to answer with.

use crate::search::features::matches::Matches;
use crate::search::index::indexed::Indexed;
use crate::search::index::searcher::Searcher;
use crate::search::query::terms::QueryVariant;
use content::text::{self, Language};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::io;
use unicode_script::{Script, UnicodeScript};

/// The translation of `matched` that suits the question better, if there is one. The script tells
/// first, and then small words. Where those tell little, the other must hold as many terms, and where
/// they tell nothing, the catalogue's usual language stands in.
pub fn preferred(
    searcher: &Searcher,
    variant: &QueryVariant,
    matched: &Indexed,
) -> io::Result<Option<Indexed>> {
    let others = searcher.translations(matched)?;
    if others.is_empty() {
        return Ok(None);
    }
    let asked = scripts(&variant.text);
    let suitability = |one: &Indexed| {
        let language = one.language_code().and_then(Language::named);
        let own = scripts(&format!("{} {}", one.title, text::prefix(&one.body, 600)));
        Suitability {
            scripts: match asked.is_empty() {
                true => usize::from(own.is_empty()),
                false => asked.intersection(&own).count(),
            },
            votes: language.and_then(|language| language.votes_in(&variant.text)),
            lacked: Reverse(Matches::of(variant, one).missing().len()),
            has_no_other_script: own.is_subset(&asked),
            is_usual: language.is_some() && language == searcher.statistics.usual_language,
        }
    };
    let own = suitability(matched);
    let is_better = |other: &Suitability| {
        let lead = other.votes.unwrap_or(0).saturating_sub(own.votes.unwrap_or(0));
        let is_told = other.scripts > own.scripts
            || (lead > 1 && own.votes.is_some() && other.scripts == own.scripts);
        is_told || (other.likelihood() > own.likelihood() && other.lacked >= own.lacked)
    };
    let each = others.into_iter().rev().map(|other| (suitability(&other), other));
    Ok(each
        .filter(|(other, _)| is_better(other))
        .max_by_key(|(own, _)| *own)
        .map(|(_, other)| other))
}

/// The weightiest first.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Suitability {
    /// How many of the question's scripts it is written in.
    scripts: usize,
    /// None where its language's small words are unknown.
    votes: Option<usize>,
    lacked: Reverse<usize>,
    /// Chinese has the script that it shares with Japanese, and no kana.
    has_no_other_script: bool,
    is_usual: bool,
}

impl Suitability {
    /// That it is in the question's language, whatever terms it holds.
    fn likelihood(&self) -> (usize, usize, bool, bool) {
        (self.scripts, self.votes.unwrap_or(0), self.has_no_other_script, self.is_usual)
    }
}

/// Other than Latin, in which every language writes names.
fn scripts(text: &str) -> FxHashSet<Script> {
    let all = text.chars().filter(|letter| letter.is_alphabetic()).map(|letter| letter.script());
    all.filter(|script| !matches!(script, Script::Latin | Script::Common | Script::Inherited))
        .collect()
}

/// The first part of the same section in another translation, if both have the same outline.
pub fn same_section(own: &Indexed, section: Option<usize>, other: &Indexed) -> Option<usize> {
    let [own_levels, levels] =
        [own, other].map(|one| one.sections.iter().map(|section| section.level));
    let start = other.sections[section.filter(|_| own_levels.eq(levels))?].span.start;
    let first = other.entry.parts.iter().position(|part| part.span.start as usize >= start);
    first.filter(|at| other.entry.parts[*at].can_answer)
}
