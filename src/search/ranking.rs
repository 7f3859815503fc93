//! One search from end to end: read the query, score the articles, judge them, find their sections.

use super::features::candidates::{Candidate, candidate, candidates};
use super::index::indexed::Indexed;
use super::index::searcher::Searcher;
use super::judging::scoring::{Contest, Scoring};
use super::judging::verdict::{Scored, Verdict};
use super::judging::{overlap, translations};
use super::passages;
use super::query::pasted_email;
use super::query::synonyms::Thesaurus;
use super::query::terms::QueryVariant;
use crate::policy::Ranker;
use anyhow::{Context, Result};
use content::Section;
use content::text::{self, Excerpt};
use std::ops::Range;

/// So few words may be in two pages by chance, and cost nothing to repeat.
const FEW_BYTES: usize = 40;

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
    /// The numbers of other sections that match well, best first.
    also: Vec<usize>,
    section: Option<usize>,
    passage_span: Range<usize>,
}

impl Found {
    /// None above the first heading, where the whole article is the section.
    pub fn section(&self) -> Option<&Section> {
        self.article.sections.get(self.section?)
    }

    pub fn also(&self) -> impl Iterator<Item = &Section> {
        self.also.iter().filter_map(|at| self.article.sections.get(*at))
    }

    /// The text of its section and of those that it also names, as a reader would get each.
    pub fn named_texts(&self) -> impl Iterator<Item = &str> {
        let named = [self.section].into_iter().chain(self.also.iter().copied().map(Some));
        named.map(|section| &self.article.body[self.article.whole_span(section)])
    }

    /// A slice of the body, so it is verbatim by construction.
    pub fn passage(&self) -> &str {
        self.article.body.get(self.passage_span.clone()).unwrap_or_default()
    }

    /// What introduces the list or the table that the passage starts inside.
    pub fn lead_in(&self) -> Option<String> {
        let section = self.article.own_span(self.section);
        passages::lead_in(
            self.article.body.get(section.start..self.passage_span.start)?,
            self.passage(),
        )
    }

    /// Where the passage is in the body.
    pub fn offset(&self) -> usize {
        self.passage_span.start
    }

    pub fn page(&self) -> Option<usize> {
        self.article.page_at(self.passage_span.start)
    }

    /// Whether the section has more than the passage.
    pub fn continues(&self) -> bool {
        self.passage_span != self.article.whole_span(self.section)
    }

    /// What the agent answers with.
    pub fn answer(&self) -> Excerpt {
        let (body, Range { start, end }) = (&self.article.body, self.passage_span.clone());
        let shown = if text::is_short(body) {
            0..body.len()
        } else {
            self.article.whole_span(self.section)
        };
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
                model.contest(searcher, &variants, &candidates(searcher, &variants, most)?);
            let related = |contest: &Contest| {
                let mut scores = model.scores(contest);
                scores.retain(|hit| {
                    contest
                        .candidate_at(hit.place)
                        .is_some_and(|one| one.is_related(&variants[one.variant]))
                });
                scores
            };
            (contest.as_ref().map(related).unwrap_or_default(), contest)
        }
        Ranker::Overlap => (overlap::overlap(searcher, query)?, None),
    };
    let (listed, verdict) = scoring.thresholds.judge(scores, limit);
    let mut hits = Vec::new();
    for scored in listed {
        let measured = match contest.as_ref().and_then(|contest| contest.candidate_at(scored.place))
        {
            Some(known) => known.clone(),
            None => {
                candidate(searcher, &variants[scored.variant], searcher.article(scored.place)?)?
            }
        };
        hits.push(found(searcher, &variants, (scored, measured), &hits)?);
    }
    Ok(Ranking { variants, hits, verdict, contest })
}

fn found(
    searcher: &Searcher,
    variants: &[QueryVariant],
    (scored, mut own): (Scored, Candidate),
    above: &[Found],
) -> Result<Found> {
    let (typed, variant) = (&variants[0], &variants[scored.variant]);
    let mut parts = passages::best_of_each_section(&own);
    if let Some(other) = translations::preferred(searcher, typed, &own.article)? {
        let same = |part: &usize| {
            translations::same_section(&own.article, own.parts[*part].section, &other)
        };
        parts = parts.iter().map_while(same).collect();
        own = candidate(searcher, variant, other)?;
        // Outlines that look alike may differ, so the translation's own words come first.
        let theirs = passages::best_of_each_section(&own);
        let agrees = |part: &usize| {
            !own.parts[own.part].matches
                || theirs.iter().any(|good| own.parts[*good].section == own.parts[*part].section)
        };
        if !parts.first().is_some_and(agrees) {
            parts = theirs;
        }
    }
    // Pages that share a text show it once: a later one shows its next section, or no passage.
    let is_new = |(_, passage): &(usize, Range<usize>)| {
        let text = own.article.body.get(passage.clone()).unwrap_or_default();
        text.len() < FEW_BYTES || !above.iter().any(|hit| hit.passage().contains(text))
    };
    let (room, most_others) = passages::allowance(above.len());
    let mut shown = parts.iter().map(|part| (*part, passages::passage(&own, *part, room)));
    let start = own.article.span(parts[0]).start;
    let (part, passage_span) = shown.find(is_new).unwrap_or((parts[0], start..start));
    let section = own.parts[part].section;
    let is_unseen = |other: &usize| {
        let span = own.article.whole_span(Some(*other));
        Some(*other) != section && (span.start < passage_span.start || span.end > passage_span.end)
    };
    let also = parts
        .iter()
        .filter_map(|part| own.parts[*part].section)
        .filter(is_unseen)
        .take(most_others)
        .collect();
    let lacked = own.missing.iter().map(|at| &variant.terms[*at].word);
    // A synonym that stood in for a word is no word of the query.
    let missing = lacked
        .filter(|lacked| typed.words.iter().any(|word| word.text == **lacked))
        .cloned()
        .collect();
    Ok(Found { scored, missing, also, section, passage_span, article: own.article })
}
