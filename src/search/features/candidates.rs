//! A ranker's first half: BM25F, and the model if there is one, pick a few candidates, and each
//! is then measured.

use super::headings::{self, Trigrams};
use super::matches::{Match, Matches};
use super::max_score::{self, Tally, best, evidence_where};
use super::sections::PartScore;
use super::{proximity, sections};
use crate::search::index::indexed::Indexed;
use crate::search::index::searcher::Searcher;
use crate::search::index::{exact_lookup, postings};
use crate::search::query::terms::QueryVariant;
use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

/// The names of [`Candidate::features`], as `supportkb search` shows them.
pub const FEATURES: [&str; 8] = [
    "evidence",
    "section",
    "likeness",
    "heading",
    "word order",
    "proximity",
    "meaning",
    "meaning of the section",
];
const CANDIDATES: usize = 10;
/// A word that counts for less than this stands in a list of links.
const PROSE: f32 = 0.5;
const MOST: f64 = 0.55;

#[derive(Clone)]
pub struct Candidate {
    pub article: Indexed,
    pub parts: Arc<[PartScore]>,
    /// The number of the best of them.
    pub part: usize,
    /// The reading of the query that found it.
    pub variant: usize,
    pub features: [f64; FEATURES.len()],
    /// With a model: how much nearer to the query it is than the usual article.
    pub nearness: Option<f64>,
    /// The query is its title or its id.
    pub named: bool,
    /// It holds every term.
    pub complete: bool,
    /// The numbers of the query's subjects that it lacks.
    pub missing: Vec<usize>,
    /// For keywords: a half where it has them all as they are typed, and 1 where its best section has.
    /// Two words may meet by chance, so they count half as much.
    pub exactness: f64,
    /// Its best section has only one or two of the terms, and about as much lies elsewhere.
    pub is_scattered: bool,
}

impl Candidate {
    pub fn evidence(&self) -> f64 {
        self.features[0]
    }

    pub fn section_evidence(&self) -> f64 {
        self.features[1]
    }

    /// Words such as "how" and "not" relate no article to a question that has a subject.
    pub fn is_related(&self, variant: &QueryVariant) -> bool {
        self.named
            || self.nearness.is_some()
            || self.missing.len() < variant.subjects().count().max(1)
    }

    pub fn heading_coverage(&self) -> f64 {
        self.features[3]
    }
}

/// At least `wanted` candidates for each reading, where that many articles match.
pub fn candidates(
    searcher: &Searcher,
    variants: &[QueryVariant],
    wanted: usize,
) -> io::Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for (number, variant) in variants.iter().enumerate() {
        let named = named(searcher, &variant.text)?;
        let nearest = searcher.neighbours.as_ref().zip(variant.meaning.as_ref());
        let nearest = nearest.map(|(known, query)| known.nearest(query)).transpose()?;
        let (cosines, usual) =
            nearest.map(|found| (found.cosines, found.usual)).unwrap_or_default();
        let near = best(searcher, cosines.into_iter(), wanted.max(CANDIDATES));
        let asked = Trigrams::of(&variant.text);
        for place in pick(searcher, variant, wanted, &named, &near)? {
            let own = measured(searcher, (variant, &asked), searcher.article(place)?, usual)?;
            candidates.push(Candidate { variant: number, named: named.contains(&place), ..own });
        }
    }
    Ok(candidates)
}

/// An article that was not among the candidates.
pub fn candidate(
    searcher: &Searcher,
    variant: &QueryVariant,
    article: Indexed,
) -> io::Result<Candidate> {
    measured(searcher, (variant, &Trigrams::of(&variant.text)), article, 0.0)
}

/// `usual` is the cosine of the usual article.
fn measured(
    searcher: &Searcher,
    (variant, asked): (&QueryVariant, &Trigrams),
    article: Indexed,
    usual: f64,
) -> io::Result<Candidate> {
    let (matches, nearness) =
        (Matches::of(variant, &article), variant.nearness(searcher, article.place)?);
    let parts = sections::scores(searcher, &matches, asked, nearness.as_ref());
    let part = sections::best(&parts);
    let (chosen, scale) = (parts.get(part).copied().unwrap_or_default(), variant.scale());
    let close = headings::resemblance(&matches, asked, chosen.section);
    let near = nearness.map(|near| near.summed_up(part).map(|cosine| cosine - usual));
    let [_, meaning, meaning_of_part] = near.unwrap_or_default();
    let in_section = sections::in_section(&matches, chosen.section);
    let complete =
        !variant.terms.is_empty() && (0..variant.terms.len()).all(|term| matches.holds(term));
    let has_every_word = |found: &[Match]| {
        let in_prose = found.iter().filter(|one| matches.worth(one.text) > PROSE);
        complete && variant.is_keywords() && matches.weight_of(in_prose) >= variant.weight()
    };
    let places =
        [&matches.in_order, &in_section].into_iter().filter(|found| has_every_word(found)).count();
    let exactness = (places * variant.terms.len().saturating_sub(1).min(2)) as f64 / 4.0;
    let terms_there = BTreeSet::from_iter(in_section.iter().map(|one| one.spelling.term));
    let is_scattered = terms_there.len() <= 2
        && matches.weight_of(in_section.iter()) < MOST * matches.weight_of(matches.in_order.iter());
    Ok(Candidate {
        features: [
            matches.evidence(searcher),
            chosen.evidence,
            close.likeness,
            close.coverage,
            close.pairs,
            proximity::adjacent(&matches) / scale,
            meaning,
            meaning_of_part,
        ],
        nearness: near.map(|[nearest, ..]| nearest),
        missing: matches.missing(),
        complete,
        exactness,
        is_scattered,
        parts: parts.into(),
        part,
        variant: 0,
        named: false,
        article,
    })
}

/// The best by words, the best that hold every term, the best that are named, and the nearest.
fn pick(
    searcher: &Searcher,
    variant: &QueryVariant,
    wanted: usize,
    named: &[usize],
    near: &[(usize, f32)],
) -> io::Result<Vec<usize>> {
    let sorted = |mut places: Vec<usize>| {
        places.sort_unstable();
        places.dedup();
        places
    };
    let kept = sorted(near.iter().map(|(place, _)| place).chain(named).copied().collect());
    let tallies = max_score::tallies(searcher, variant, wanted.max(CANDIDATES), &kept)?;
    let tally = |place: usize| postings::find(&tallies, place).unwrap_or_default();
    let picked = [
        best(searcher, evidence_where(&tallies, |tally| tally.terms > 0), wanted.max(CANDIDATES)),
        best(searcher, evidence_where(&tallies, |tally| is_complete(variant, tally)), wanted),
        best(searcher, named.iter().map(|place| (*place, tally(*place).evidence)), CANDIDATES),
    ];
    Ok(sorted(picked.iter().flatten().chain(near).map(|(place, _)| *place).collect()))
}

fn is_complete(variant: &QueryVariant, tally: &Tally) -> bool {
    tally.terms == variant.terms.len().max(1)
}

/// The places of the articles whose id is the query, or else whose title is.
fn named(searcher: &Searcher, query: &str) -> io::Result<Vec<usize>> {
    let id = query.trim();
    let mut spellings = vec![id.to_owned(), id.to_lowercase(), id.to_uppercase()];
    spellings.dedup();
    for spelling in &spellings {
        let found = searcher.with_id(spelling)?;
        if !found.is_empty() {
            return Ok(found.iter().map(|article| article.place).collect());
        }
    }
    match query.contains(char::is_alphanumeric) {
        true => exact_lookup::places(&searcher.names, exact_lookup::of_title(query)),
        false => Ok(Vec::new()),
    }
}
