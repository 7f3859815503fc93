//! One search from end to end: read the query, score the articles, judge them, find their sections.

use super::features::candidates::candidates;
use super::features::sections;
use super::index::indexed::Indexed;
use super::index::searcher::Searcher;
use super::judging::scoring::{Contest, Scoring};
use super::judging::verdict::{Scored, Verdict};
use super::judging::{overlap, translations};
use super::query::pasted_email;
use super::query::synonyms::Thesaurus;
use super::query::terms::QueryVariant;
use crate::policy::Ranker;
use anyhow::{Context, Result};
use content::Section;
use content::text::{self, Excerpt};
use std::ops::Range;

pub struct Ranking {
    /// The first is the query as typed, or the gist of a message.
    pub variants: Vec<QueryVariant>,
    /// Best first.
    pub hits: Vec<Found>,
    pub verdict: Verdict,
    /// How the scores came about, where the ranker has fitted weights.
    pub contest: Option<Contest>,
}

/// An article that is listed, with its best section.
pub struct Found {
    /// With the place of the translation that earned the score, and the score as it is shown.
    pub scored: Scored,
    /// In the question's language, where there is a choice.
    pub article: Indexed,
    /// The query's subjects that the article does not hold.
    pub missing: Vec<String>,
    section_span: Range<usize>,
    passage_span: Range<usize>,
}

impl Found {
    /// None above the first heading, where the whole article is the section.
    pub fn section(&self) -> Option<&Section> {
        self.article.section_at(self.passage_span.start).map(|at| &self.article.sections[at])
    }

    /// A slice of the body, so it is verbatim by construction.
    pub fn passage(&self) -> &str {
        self.article.body.get(self.passage_span.clone()).unwrap_or_default()
    }

    pub fn page(&self) -> Option<usize> {
        self.article.page_at(self.passage_span.start)
    }

    /// Whether the section has more than the passage.
    pub fn continues(&self) -> bool {
        self.passage_span != self.section_span
    }

    /// What the agent answers with.
    pub fn answer(&self) -> Excerpt {
        let (body, Range { start, end }) = (&self.article.body, self.passage_span.clone());
        let shown = if text::is_short(body) { 0..body.len() } else { self.section_span.clone() };
        let focus = start.saturating_sub(shown.start)..end.saturating_sub(shown.start);
        text::excerpt(&body[shown], focus)
    }
}

/// Lists up to `limit` hits. `most` is the highest limit allowed, so that no score depends on it.
pub fn rank(
    searcher: &Searcher,
    thesaurus: &Thesaurus,
    query: &str,
    (limit, most): (usize, usize),
    scoring: &Scoring,
) -> Result<Ranking> {
    let read = |text: String| -> Result<QueryVariant> {
        let mut variant = QueryVariant::new(searcher, &text)?;
        if scoring.ranker == Ranker::Hybrid {
            variant.meaning =
                searcher.neighbours.as_ref().context("no model is loaded")?.embed(&text)?;
        }
        Ok(variant)
    };
    let texts = pasted_email::gists(query).into_iter().flat_map(|gist| thesaurus.variants(&gist));
    let variants = texts.map(read).collect::<Result<Vec<_>>>()?;
    let (scores, contest) = match scoring.ranker {
        Ranker::Bm25 | Ranker::Hybrid => {
            let model = &scoring.model;
            let contest =
                model.contest(searcher, &variants, &candidates(searcher, &variants, most)?)?;
            (contest.iter().flat_map(|contest| model.scores(contest)).collect(), contest)
        }
        Ranker::Overlap => (overlap::overlap(searcher, query)?, None),
    };
    let (listed, verdict) = scoring.thresholds.judge(scores, limit);
    let met = |hit: &Scored| {
        let candidate = contest.as_ref().and_then(|contest| contest.candidate_at(hit.place));
        candidate.map_or_else(|| searcher.article(hit.place), |one| Ok(one.article.clone()))
    };
    let hits = listed
        .into_iter()
        .map(|hit| found(searcher, &variants, hit, met(&hit)?))
        .collect::<Result<_>>()?;
    Ok(Ranking { variants, hits, verdict, contest })
}

fn found(
    searcher: &Searcher,
    variants: &[QueryVariant],
    scored: Scored,
    mut article: Indexed,
) -> Result<Found> {
    let (typed, variant) = (&variants[0], &variants[scored.variant]);
    let best_part = |article: &Indexed| -> Result<Range<usize>> {
        let best = sections::best_parts(searcher, variant, std::slice::from_ref(article))?;
        Ok(article.span(best[0].0.number))
    };
    let mut part =
        scored.part.map_or_else(|| best_part(&article), |part| Ok(article.span(part)))?;
    if let Some(other) = translations::preferred(searcher, typed, &article)? {
        let same = translations::same_section(&article, part.start, &other);
        (part, article) = (same.map_or_else(|| best_part(&other), Ok)?, other);
    }
    let mut lacked = match scored.complete && scored.part.is_some() && article.place == scored.place
    {
        true => Vec::new(),
        false => variant.missing_from(searcher, article.place)?,
    };
    // A synonym that stood in for a word is no word of the query.
    lacked.retain(|term| typed.words.iter().any(|word| word.text == term.word));
    Ok(Found {
        scored,
        missing: lacked.iter().map(|term| term.word.clone()).collect(),
        section_span: article.whole_span(article.section_at(part.start)),
        passage_span: sections::passage(&article, part),
        article,
    })
}
