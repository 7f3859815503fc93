//! A ranker's first half: BM25F, and the model if there is one, pick a few candidates, and each
//! is then measured.

use super::max_score::{self, Tally, best, evidence_where};
use super::{headings, proximity, sections};
use crate::search::index::indexed::Indexed;
use crate::search::index::searcher::Searcher;
use crate::search::index::{exact_lookup, postings};
use crate::search::query::terms::QueryVariant;
use std::io;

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
const CANDIDATES: usize = 8;

#[derive(Clone)]
pub struct Candidate {
    pub article: Indexed,
    /// The number of its best part.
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
}

impl Candidate {
    pub fn evidence(&self) -> f64 {
        self.features[0]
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
        let (articles, tallies): (Vec<_>, Vec<_>) =
            pick(searcher, variant, wanted, &named, &near)?.into_iter().unzip();

        let scale = variant.scale();
        let mut asked = headings::Asked::new(searcher, variant);
        let mut spotter = proximity::Spotter::new(variant);
        let parts = sections::best_parts(searcher, variant, &articles)?;
        for ((article, tally), (part, nearness)) in articles.iter().zip(tallies).zip(parts) {
            let span = article.span(part.number);
            let heading = article.section_at(span.start).map(|at| &article.sections[at].heading);
            let close = headings::resemblance(&mut asked, article, heading)?;
            let adjacent =
                spotter.adjacent(article.body.get(span).unwrap_or_default(), article.read_as());
            let near =
                nearness.map(|near| near.summed_up(part.number).map(|cosine| cosine - usual));
            let [_, meaning, meaning_of_part] = near.unwrap_or_default();
            candidates.push(Candidate {
                nearness: near.map(|[nearest, ..]| nearest),
                article: article.clone(),
                part: part.number,
                variant: number,
                features: [
                    f64::from(tally.evidence) / scale,
                    part.evidence / scale,
                    close.likeness,
                    close.coverage,
                    close.pairs,
                    adjacent / scale,
                    meaning,
                    meaning_of_part,
                ],
                named: named.contains(&article.place),
                complete: is_complete(variant, &tally),
            });
        }
    }
    Ok(candidates)
}

/// The best by words, the best that hold every term, the best that are named, and the nearest.
fn pick(
    searcher: &Searcher,
    variant: &QueryVariant,
    wanted: usize,
    named: &[usize],
    near: &[(usize, f32)],
) -> io::Result<Vec<(Indexed, Tally)>> {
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
    let places = sorted(picked.iter().flatten().chain(near).map(|(place, _)| *place).collect());
    places.into_iter().map(|place| Ok((searcher.article(place)?, tally(place)))).collect()
}

fn is_complete(variant: &QueryVariant, tally: &Tally) -> bool {
    tally.terms == variant.terms.len().max(1)
}

/// The places of the articles whose id is the query, or else whose title is.
fn named(searcher: &Searcher, query: &str) -> io::Result<Vec<usize>> {
    let id = query.trim();
    for spelling in [id, &id.to_lowercase(), &id.to_uppercase()] {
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
