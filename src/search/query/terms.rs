//! A query as terms: each word, the spellings that stand for it, and where they occur.

use super::spellings::{Spelling, Spellings};
use crate::search::analysis::{self, Word};
use crate::search::index::lexicon::Holders;
use crate::search::index::postings::{self, Postings};
use crate::search::index::searcher::Searcher;
use crate::search::index::tokens::{FAMILY_LETTERS, Token};
use crate::search::semantic::meaning::Nearness;
use crate::search::semantic::vector::Vector;
use content::text::{Language, Role, words};
use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use std::io;
use std::sync::LazyLock;
use tantivy_fst::Automaton;
use tantivy_fst::automaton::AlwaysMatch;

/// BM25's k1: the weighted count at which a word gives half of its weight.
pub const HALF_SATURATION: f32 = 4.0;
/// The rarest word of a question is often the one that is beside the point.
const RARITY_POWER: f64 = 0.7;
const FILLER_WEIGHT: f64 = 0.4;
/// What a match is worth beside an exact one: a typo, and a word of the same family.
const TYPO: f32 = 0.8;
const RELATIVE: f32 = 0.5;
const MAX_INEXACT_VARIANTS: usize = 8;
/// Correcting a word is the costliest step, so only a reading's first unknown words get it.
const MAX_CORRECTIONS: usize = 24;

/// One way to read a query. It has no `Debug`, since it holds the client's words.
pub struct QueryVariant {
    pub text: String,
    pub words: Vec<Word>,
    pub terms: Vec<Term>,
    pub spellings: Spellings,
    /// The tokens of each word, with its position.
    pub word_tokens: Vec<(Token, usize)>,
    /// For the hybrid ranker.
    pub meaning: Option<Vector>,
}

pub struct Term {
    pub word: String,
    /// A negation, a question word or a word that fits any subject.
    pub is_filler: bool,
    /// From 0 to 1: how much a match says.
    pub weight: f64,
    /// The same, with rarity counted in full.
    pub full_weight: f64,
    /// The keys of the index that stand for the word, and what each is worth.
    pub variants: Vec<(String, f32)>,
    /// From 0 to 1: how strongly each article holds the word, by all the variants but the unread.
    read: Postings,
    /// Those of the variants that so many articles hold that they are read only on demand.
    unread: Vec<(String, f32)>,
}

impl Term {
    /// From 0 to 1: how strongly each article holds the word, or each of `places` alone.
    pub fn strengths(&self, searcher: &Searcher, places: Option<&[usize]>) -> io::Result<Postings> {
        let own = |place: &usize| Some((*place as u32, postings::find(&self.read, *place)?));
        let mut all = places
            .map_or_else(|| self.read.clone(), |places| places.iter().filter_map(own).collect());
        for (key, quality) in &self.unread {
            let frequencies = match places {
                Some(places) => searcher.lexicon.frequencies_among(key, places)?,
                None => searcher.lexicon.frequencies(key)?,
            };
            all = postings::joined(all, saturated(frequencies, *quality), f32::max);
        }
        Ok(all)
    }

    /// No article gets more than this from the word.
    pub fn most(&self) -> f32 {
        self.weight as f32 * self.variants.iter().map(|(_, quality)| *quality).fold(0.0, f32::max)
    }

    /// The word, with the spellings that stood in for it if no article has it as typed.
    pub fn as_found(&self) -> String {
        if self.variants.iter().any(|(_, quality)| *quality >= 1.0) {
            return self.word.clone();
        }
        let keys: Vec<&str> = self.variants.iter().map(|(key, _)| key.as_str()).collect();
        format!("{} (as {})", self.word, keys.join(" or "))
    }
}

/// "maxRetryCount" is one word where an article has it so, and three where none does.
fn known_words(searcher: &Searcher, text: &str) -> io::Result<Vec<Word>> {
    let mut words = Vec::new();
    for word in analysis::words(text) {
        match word.pieces.len() > 1 && exact(searcher, std::slice::from_ref(&word), 0)?.is_empty() {
            true => words.extend(word.taken_apart()),
            false => words.push(word),
        }
    }
    Ok(words)
}

impl QueryVariant {
    /// The terms that name a subject.
    pub fn subjects(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| !term.is_filler)
    }

    /// Several words, of which each names a subject: no sentence, but the words that the text should have.
    pub fn is_keywords(&self) -> bool {
        self.words.len() > 1 && self.subjects().count() == self.words.len()
    }

    /// The weight of all the terms.
    pub fn weight(&self) -> f64 {
        self.terms.iter().map(|term| term.weight).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// Dividing by the whole weight would punish long questions, and by nothing, short ones.
    pub fn scale(&self) -> f64 {
        self.weight().sqrt()
    }

    pub fn nearness(&self, searcher: &Searcher, place: usize) -> io::Result<Option<Nearness>> {
        let both = searcher.neighbours.as_ref().zip(self.meaning.as_ref());
        both.map(|(known, query)| Ok(known.embedded.get(place)?.nearness(query))).transpose()
    }

    pub fn new(searcher: &Searcher, text: &str) -> io::Result<Self> {
        let words = known_words(searcher, text)?;
        let guess = Language::guess(text);
        let asked_in = guess.filter(|guess| searcher.statistics.languages.contains(guess));
        let (mut terms, mut seen, mut corrections) = (Vec::new(), Vec::new(), 0);
        let (mut spellings, mut word_tokens) = (Vec::new(), Vec::new());
        for (at, word) in words.iter().enumerate() {
            let stems = analysis::stems(&word.text, &searcher.statistics.languages);
            word_tokens.extend(stems.iter().map(|stem| (Token::of(stem), at)));
            let grammar_in =
                |language: &Language| analysis::role(&word.text, *language) == Role::Grammar;
            // In a mixed catalogue, "car" and "son" are grammar only in a French question.
            let grammar = asked_in
                .as_ref()
                .map_or(searcher.statistics.languages.iter().all(grammar_in), grammar_in);
            if grammar || stems.iter().any(|stem| seen.contains(stem)) {
                continue;
            }
            let mut variants = exact(searcher, &words, at)?;
            if variants.is_empty()
                && searcher.statistics.languages.iter().chain(&guess).any(grammar_in)
            {
                continue;
            }
            let may_vary = word.text.chars().all(char::is_alphabetic)
                && !analysis::is_filler(&word.text, &searcher.statistics.languages);
            if may_vary && variants.iter().all(|variant| variant.quality < 1.0) {
                let misspelt = word.text.chars().count() >= 4 && corrections < MAX_CORRECTIONS;
                corrections += usize::from(misspelt);
                variants.extend(inexact(searcher, &stems, misspelt, &variants)?);
            }
            let spelt = |key: &str, quality, is_family| Spelling {
                term: terms.len(),
                token: Token::of(key),
                quality,
                is_family,
            };
            spellings
                .extend(variants.iter().map(|variant| spelt(&variant.key, variant.quality, false)));
            // The family of a known word picks no candidate, and only helps to measure one.
            let has_family = |stem: &&String| {
                may_vary && !variants.is_empty() && stem.chars().count() >= FAMILY_LETTERS
            };
            spellings
                .extend(stems.iter().filter(has_family).map(|stem| spelt(stem, RELATIVE, true)));
            terms.push(term(searcher, &word.text, variants));
            seen.extend(stems);
        }
        Ok(Self {
            text: text.to_owned(),
            words,
            terms,
            spellings: Spellings::new(spellings),
            word_tokens,
            meaning: None,
        })
    }
}

struct Variant {
    key: String,
    quality: f32,
    holders: Holders,
    frequencies: Option<Postings>,
}

/// Those of `keys` that some article holds.
fn held(
    searcher: &Searcher,
    keys: Vec<(String, f32)>,
) -> impl Iterator<Item = io::Result<Variant>> {
    let variant = |(key, quality): (String, f32)| {
        let (holders, frequencies) = searcher.lexicon.look_up(&key)?;
        Ok(Variant { key, quality, holders, frequencies })
    };
    keys.into_iter()
        .map(variant)
        .filter(|found| !found.as_ref().is_ok_and(|found: &Variant| found.holders.articles == 0))
}

/// The word's stems, and those of its compounds, even if typed apart as in "pass word".
fn exact(searcher: &Searcher, words: &[Word], at: usize) -> io::Result<Vec<Variant>> {
    let (word, languages) = (&words[at], &searcher.statistics.languages);
    let pairs = words[at.saturating_sub(1)..words.len().min(at + 2)].windows(2);
    let apart = pairs
        .filter(|pair| !analysis::is_grammar(&pair[0].text, languages) && pair[1].text.len() > 1);
    let apart: Vec<String> =
        apart.map(|pair| format!("{}{}", pair[0].text, pair[1].text)).collect();
    let mut keys: Vec<(String, f32)> = Vec::new();
    let spellings = word
        .spellings()
        .map(|spelling| (spelling, 1.0))
        .chain(apart.iter().map(|joined| (&joined[..], TYPO)));
    for (spelling, quality) in spellings {
        for key in analysis::stems(spelling, languages) {
            // "pase" is a typo, though its stem is the negation "pas".
            let accident = key.len() <= 3
                && analysis::is_filler(&key, languages)
                && !analysis::is_filler(spelling, languages);
            if !accident && keys.iter().all(|(known, _)| *known != key) {
                keys.push((key, quality));
            }
        }
    }
    held(searcher, keys).collect()
}

/// For a word that no article holds: keys a typo away, and keys of the same family.
fn inexact(
    searcher: &Searcher,
    stems: &[String],
    misspelt: bool,
    exact: &[Variant],
) -> io::Result<Vec<Variant>> {
    let mut keys = Vec::new();
    for stem in stems.iter().filter(|stem| !stem.starts_with(words::is_unspaced)) {
        let length = stem.chars().count();
        let start = |letters: usize| stem.chars().take(letters).collect::<String>();
        if misspelt {
            // A short word is one letter away from too many others: it may only have lost one.
            let plausible = |key: &String| length >= 5 || key.chars().count() > length;
            let near = searcher.lexicon.keys(&start(1), &Typos::of(stem, length))?;
            keys.extend(near.into_iter().filter(plausible).map(|key| (key, TYPO)));
        }
        if length >= FAMILY_LETTERS {
            let related = |key: &String| {
                let shared =
                    key.chars().zip(stem.chars()).take_while(|(left, right)| left == right).count();
                10 * shared >= 7 * length.min(key.chars().count())
            };
            keys.extend(
                searcher
                    .lexicon
                    .keys(&start(FAMILY_LETTERS), &AlwaysMatch)?
                    .into_iter()
                    .filter(related)
                    .map(|key| (key, RELATIVE)),
            );
        }
    }
    keys.sort_by(|left, right| left.0.cmp(&right.0).then(right.1.total_cmp(&left.1)));
    keys.dedup_by(|next, kept| next.0 == kept.0);
    keys.retain(|(key, _)| exact.iter().all(|variant| variant.key != *key));
    keys.sort_by(|left, right| right.1.total_cmp(&left.1));
    let mut variants =
        held(searcher, keys).take(4 * MAX_INEXACT_VARIANTS).collect::<io::Result<Vec<_>>>()?;
    variants.sort_by(|left, right| {
        right
            .quality
            .total_cmp(&left.quality)
            .then(right.holders.articles.cmp(&left.holders.articles))
    });
    variants.truncate(MAX_INEXACT_VARIANTS);
    Ok(variants)
}

fn term(searcher: &Searcher, word: &str, variants: Vec<Variant>) -> Term {
    let best = variants.iter().map(|variant| variant.quality).fold(0.0, f32::max);
    let holders = variants
        .iter()
        .filter(|variant| variant.quality == best)
        .map(|variant| variant.holders.families);
    let is_filler = analysis::is_filler(word, &searcher.statistics.languages);
    let (rarity, role) = (
        searcher.statistics.rarity(holders.max().unwrap_or(0)),
        if is_filler { FILLER_WEIGHT } else { 1.0 },
    );
    let mut term = Term {
        word: word.to_owned(),
        is_filler,
        weight: rarity.powf(RARITY_POWER) * role,
        full_weight: rarity * role,
        variants: Vec::new(),
        read: Postings::new(),
        unread: Vec::new(),
    };
    // The rarest come last, and short lists are the cheapest to join first.
    for Variant { key, quality, frequencies, .. } in variants.into_iter().rev() {
        match frequencies.map(|frequencies| saturated(frequencies, quality)) {
            Some(own) => term.read = postings::joined(term.read, own, f32::max),
            None => term.unread.push((key.clone(), quality)),
        }
        term.variants.insert(0, (key, quality));
    }
    term
}

fn saturated(mut frequencies: Postings, quality: f32) -> Postings {
    frequencies
        .iter_mut()
        .for_each(|(_, count)| *count = quality * *count / (*count + HALF_SATURATION));
    frequencies
}

/// Accepts keys one edit away, or two for a long word. Swapping two letters is one edit.
struct Typos(DFA);

impl Typos {
    fn of(stem: &str, length: usize) -> Self {
        static ONE: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
        static TWO: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true));
        Self(if length >= 8 { &TWO } else { &ONE }.build_dfa(stem))
    }
}

impl Automaton for Typos {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
