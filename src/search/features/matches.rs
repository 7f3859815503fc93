//! Where a query's terms are in one article. Of its phrasings only the nearest counts, so that words
//! from several never add up to a match.

use crate::search::index::indexed::Indexed;
use crate::search::index::inverted::{BODY, SUMMARY, TITLE};
use crate::search::index::searcher::Searcher;
use crate::search::index::tokens::Text;
use crate::search::query::spellings::Spelling;
use crate::search::query::terms::{QueryVariant, Term};

/// BM25's k1. The candidates were picked for repeating the query's words, and are judged more by having its rare ones.
const HALF_SATURATION: f32 = 2.0;

/// Of a word of a phrasing or a tag, beside one of a body of the usual length.
const PHRASING_WEIGHT: f32 = 1.5;
/// What a word of the nearest phrasing gains if all the others have it too.
const REPEATED_WEIGHT: f32 = 12.0;

#[derive(Clone, Copy)]
pub struct Match {
    pub text: Text,
    /// The position of the word in that text.
    pub word: u32,
    pub spelling: Spelling,
    /// The number of the spelling.
    number: usize,
}

pub struct Matches<'a> {
    pub variant: &'a QueryVariant,
    pub article: &'a Indexed,
    /// The number of the phrasing that counts.
    pub phrasing: Option<u32>,
    /// In the article's order.
    pub in_order: Vec<Match>,
    by_spelling: Vec<Match>,
    /// For each spelling, the share of the phrasings that repeat it.
    repeated: Vec<f32>,
}

impl<'a> Matches<'a> {
    pub fn of(variant: &'a QueryVariant, article: &'a Indexed) -> Self {
        let mut in_order = Vec::new();
        for (text, tokens) in article.entry.tokens.texts() {
            let mut word = 0;
            for token in tokens {
                word += u32::from(token.starts_a_word());
                variant.spellings.visit(token, |number| {
                    in_order.push(Match {
                        text,
                        word,
                        spelling: variant.spellings.all[number],
                        number,
                    })
                });
            }
        }
        let mut matches = Self {
            variant,
            article,
            phrasing: None,
            in_order,
            by_spelling: Vec::new(),
            repeated: Vec::new(),
        };
        matches.phrasing = matches.nearest_phrasing();
        if let Some(nearest) = matches.phrasing {
            let share = 1.0 / article.phrasings().count() as f32;
            matches.repeated = vec![0.0; variant.spellings.all.len()];
            let is_of_another =
                |one: &mut Match| matches!(one.text, Text::Phrasing(at) if at != nearest);
            matches
                .in_order
                .extract_if(.., is_of_another)
                .for_each(|one| matches.repeated[one.number] += share);
        }
        matches.by_spelling.clone_from(&matches.in_order);
        matches.by_spelling.sort_by_key(|one| one.number);
        matches
    }

    /// The one that covers most of the query, and of equals the one that says least besides.
    fn nearest_phrasing(&self) -> Option<u32> {
        let nearness = |own: &[Match]| match own[0].text {
            Text::Phrasing(at) => {
                Some((at, (self.weight_of(own.iter()), self.coverage(own[0].text))))
            }
            _ => None,
        };
        let each =
            self.in_order.chunk_by(|left, right| left.text == right.text).filter_map(nearness);
        each.rev()
            .max_by(|left, right| {
                left.1.0.total_cmp(&right.1.0).then(left.1.1.total_cmp(&right.1.1))
            })
            .map(|(at, _)| at)
    }

    /// The number of the section that the phrasing which counts is for.
    pub fn phrased_section(&self) -> Option<usize> {
        self.article.phrasings().nth(self.phrasing? as usize)?.1
    }

    pub fn within(&self, text: Text) -> &[Match] {
        let start = self.in_order.partition_point(|one| one.text < text);
        &self.in_order[start..self.in_order.partition_point(|one| one.text <= text)]
    }

    /// The share of a text's words that the query has, grammar aside.
    pub fn coverage(&self, text: Text) -> f64 {
        let best = |word: &[Match]| word.iter().map(|one| one.spelling.quality).fold(0.0, f32::max);
        let covered: f32 =
            self.within(text).chunk_by(|left, right| left.word == right.word).map(best).sum();
        let words = self
            .article
            .entry
            .tokens
            .of(text)
            .filter(|token| token.starts_a_word() && !token.is_grammar());
        if covered > 0.0 {
            (f64::from(covered) / words.count().max(1) as f64).min(1.0)
        } else {
            0.0
        }
    }

    /// The weight of the terms that `found` stand for, each at its best spelling.
    pub fn weight_of<'b>(&self, found: impl Iterator<Item = &'b Match>) -> f64 {
        let mut best = vec![0.0_f32; self.variant.terms.len()];
        found.for_each(|Match { spelling, .. }| {
            best[spelling.term] = best[spelling.term].max(spelling.quality)
        });
        self.variant.terms.iter().zip(best).map(|(term, best)| term.weight * f64::from(best)).sum()
    }

    /// Each term that the article holds, with the matches of each of its spellings.
    pub fn by_term(&self) -> impl Iterator<Item = (&Term, impl Iterator<Item = &[Match]>)> {
        let terms =
            self.by_spelling.chunk_by(|left, right| left.spelling.term == right.spelling.term);
        terms.map(|own| {
            (
                &self.variant.terms[own[0].spelling.term],
                own.chunk_by(|left, right| left.number == right.number),
            )
        })
    }

    pub fn holds(&self, term: usize) -> bool {
        self.by_spelling.binary_search_by_key(&term, |one| one.spelling.term).is_ok()
    }

    /// The numbers of the query's subjects that the article lacks.
    pub fn missing(&self) -> Vec<usize> {
        (0..self.variant.terms.len())
            .filter(|at| !self.variant.terms[*at].is_filler && !self.holds(*at))
            .collect()
    }

    /// What a word counts for in a list of links, and else 1.
    pub fn worth(&self, text: Text) -> f32 {
        match text {
            Text::Part(at) => {
                self.article.entry.parts.get(at as usize).map_or(0.0, |part| part.worth)
            }
            _ => 1.0,
        }
    }

    /// What a word counts for in the article as a whole.
    pub fn field_weight(&self, searcher: &Searcher, &Match { text, number, .. }: &Match) -> f32 {
        let fields = &searcher.statistics.worth[self.article.place];
        match text {
            Text::Title => fields[TITLE],
            Text::Summary => fields[SUMMARY],
            Text::Tag(_) => PHRASING_WEIGHT,
            Text::Phrasing(_) => PHRASING_WEIGHT + REPEATED_WEIGHT * self.repeated[number],
            Text::ExtraFields | Text::Part(_) => fields[BODY] * self.worth(text),
            Text::Heading(_) => 0.0,
        }
    }

    /// The article's BM25F score, scaled for the query's length.
    pub fn evidence(&self, searcher: &Searcher) -> f64 {
        let strength = |own: &[Match]| {
            let count: f32 = own.iter().map(|one| self.field_weight(searcher, one)).sum();
            own[0].spelling.quality * count / (count + HALF_SATURATION)
        };
        let weighed = |(term, spellings): (&Term, _)| {
            term.full_weight * f64::from(Iterator::map(spellings, strength).fold(0.0, f32::max))
        };
        let all: f64 = self.variant.terms.iter().map(|term| term.full_weight).sum();
        self.by_term().map(weighed).sum::<f64>() / all.max(f64::MIN_POSITIVE).sqrt()
    }
}
