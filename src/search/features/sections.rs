//! How well each part of an article matches a query.

use super::headings::Trigrams;
use super::matches::{Match, Matches};
use crate::search::index::searcher::Searcher;
use crate::search::index::tokens::Text;
use crate::search::semantic::meaning::{Nearness, Spread};
use std::ops::Range;

/// BM25's k1 and b for a part, which is short and seldom repeats a word.
const HALF_SATURATION: f32 = 0.8;
const LENGTH_DISCOUNT: f32 = 0.6;
/// Beside a word of the text: one of its heading, and of a heading above that.
const HEADING_WEIGHT: f32 = 2.0;
const PATH_WEIGHT: f32 = 1.0;
/// The article's own headings speak for each of its parts.
const ARTICLE_WEIGHT: f32 = 0.67;
/// What makes a part's appeal: its evidence, the words in it or beside it that set it apart, and its
/// heading's likeness to the query.
const EVIDENCE_APPEAL: f64 = 2.4;
const NEARBY_APPEAL: f64 = 4.5;
const LIKENESS_APPEAL: f64 = 1.3;
/// What the likeness of a section's own phrasing counts for, beside that of its heading.
const PHRASING_LIKENESS: f64 = 3.0;
/// Of a part's nearness in meaning, the share that is its heading's.
const HEADING_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Default)]
pub struct PartScore {
    pub section: Option<usize>,
    /// Its BM25F score, with its headings and its article's.
    pub evidence: f64,
    /// What orders the parts of one article, as log-odds.
    pub appeal: f64,
    /// It or its headings hold a word of the query, or a model has compared it.
    pub matches: bool,
    pub can_answer: bool,
}

/// The number of the part with the most appeal among those that can answer, and of equals the first.
pub fn best(parts: &[PartScore]) -> usize {
    let order = |(_, left): &(usize, &PartScore), (_, right): &(usize, &PartScore)| {
        left.can_answer.cmp(&right.can_answer).then(left.appeal.total_cmp(&right.appeal))
    };
    parts.iter().enumerate().rev().max_by(order).map_or(0, |(at, _)| at)
}

pub fn scores(
    searcher: &Searcher,
    matches: &Matches,
    asked: &Trigrams,
    nearness: Option<&Nearness>,
) -> Vec<PartScore> {
    let article = matches.article;
    let mut parts = by_words(searcher, matches);
    if parts.len() == 1 {
        return parts;
    }
    let phrasing = matches.phrasing.and_then(|at| article.phrasings().nth(at as usize));
    for own in parts.chunk_by_mut(|left, right| left.section == right.section) {
        let Some(section) = own[0].section.filter(|_| own.iter().any(|part| part.matches)) else {
            continue;
        };
        let phrased = phrasing.filter(|(_, answer)| *answer == Some(section));
        // A person has said that this section answers the phrasing.
        let likeness = asked
            .likeness(&article.sections[section].heading)
            .max(phrased.map_or(0.0, |(text, _)| PHRASING_LIKENESS * asked.likeness(text)));
        own.iter_mut().for_each(|part| part.appeal += LIKENESS_APPEAL * likeness);
    }
    for (part, [heading, text]) in
        parts.iter_mut().zip(nearness.iter().flat_map(|near| &near.parts))
    {
        let cosine = HEADING_SHARE * f64::from(*heading) + (1.0 - HEADING_SHARE) * f64::from(*text);
        part.appeal += Spread::of(searcher.pooling()).worth * cosine;
        part.matches = true;
    }
    // Where only its title or a phrasing matches, the article answers as a whole.
    if !parts.iter().any(|part| part.matches) {
        parts.iter_mut().for_each(|part| part.section = None);
    }
    parts
}

fn by_words(searcher: &Searcher, matches: &Matches) -> Vec<PartScore> {
    let (article, scale) = (matches.article, matches.variant.scale());
    let blank = |at: usize| PartScore {
        section: article.section_at(article.span(at).start),
        can_answer: article.entry.parts[at].can_answer,
        ..PartScore::default()
    };
    let mut parts = Vec::from_iter((0..article.entry.parts.len()).map(blank));
    let all = parts.len();
    // For each part, a term's strength with the article's headings and without them.
    let (mut strengths, mut counts) = (vec![[0.0_f32; 2]; all], vec![0.0; all]);
    for (term, spellings) in matches.by_term() {
        strengths.fill([0.0; 2]);
        for found in spellings {
            let in_article = count(searcher, matches, found, &mut counts);
            let strength =
                |count: f32| found[0].spelling.quality * count / (count + HALF_SATURATION);
            for (count, [whole, own]) in counts.iter().zip(&mut strengths) {
                (*whole, *own) =
                    (whole.max(strength(count + in_article)), own.max(strength(*count)));
            }
        }
        // A word that is all over the article says little about where to look in it.
        let holders = strengths.iter().filter(|[_, own]| *own > 0.0).count().max(1);
        let apart = (all as f64 / holders as f64).ln_1p() / (all as f64).ln_1p();
        for at in 0..all {
            let beside = (at.saturating_sub(1)..all.min(at + 2))
                .filter(|other| parts[*other].section == parts[at].section);
            let nearby = f64::from(beside.map(|other| strengths[other][1]).fold(0.0, f32::max));
            let ([whole, own], weight) = (strengths[at].map(f64::from), term.weight / scale);
            parts[at].evidence += weight * whole;
            parts[at].appeal += weight * (EVIDENCE_APPEAL * whole + NEARBY_APPEAL * apart * nearby);
            parts[at].matches |= own > 0.0;
        }
    }
    parts
}

/// Writes how often one spelling is in each part, and returns how often it is in the article's headings.
fn count(searcher: &Searcher, matches: &Matches, found: &[Match], counts: &mut [f32]) -> f32 {
    let (article, mut in_article) = (matches.article, 0.0);
    counts.fill(0.0);
    for one in found {
        match (one.text, section_headed(matches, one.text)) {
            (_, Some(section)) => {
                let own = parts_in(matches, article.own_span(Some(section)));
                for at in parts_in(matches, article.whole_span(Some(section))) {
                    counts[at] += if own.contains(&at) { HEADING_WEIGHT } else { PATH_WEIGHT };
                }
            }
            (Text::Part(at), _) => {
                let Some((count, part)) =
                    counts.get_mut(at as usize).zip(article.entry.parts.get(at as usize))
                else {
                    continue;
                };
                let length = part.length as f32 / searcher.statistics.mean_part_length;
                *count += part.worth / (1.0 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * length);
            }
            _ => in_article += ARTICLE_WEIGHT * matches.field_weight(searcher, one),
        }
    }
    in_article
}

/// A phrasing that is for one section is another heading of it.
fn section_headed(matches: &Matches, text: Text) -> Option<usize> {
    match text {
        Text::Heading(at) => Some(at as usize),
        Text::Phrasing(_) => matches.phrased_section(),
        _ => None,
    }
}

/// The numbers of the parts that start in `span`.
fn parts_in(matches: &Matches, span: Range<usize>) -> Range<usize> {
    let before = |offset: usize| {
        matches.article.entry.parts.partition_point(|part| (part.span.start as usize) < offset)
    };
    before(span.start)..before(span.end)
}

/// The matches that speak for one section: in it, under it, and in the headings above it.
pub fn in_section(matches: &Matches, section: Option<usize>) -> Vec<Match> {
    let article = matches.article;
    let span = section.map_or_else(|| article.own_span(None), |_| article.whole_span(section));
    let own = parts_in(matches, span.clone());
    let speaks = |one: &&Match| match (one.text, section_headed(matches, one.text)) {
        (_, Some(headed)) => {
            section.is_some() && article.whole_span(Some(headed)).contains(&span.start)
        }
        (Text::Part(at), _) => own.contains(&(at as usize)),
        _ => true,
    };
    matches.in_order.iter().filter(speaks).copied().collect()
}
