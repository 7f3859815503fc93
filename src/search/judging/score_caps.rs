//! Signs that the best article shares a question's words and still does not answer it.

use super::opposites;
use crate::search::analysis::{self, Word};
use crate::search::features::candidates::Candidate;
use crate::search::query::terms::{QueryVariant, Term};
use content::text::{self, Language};

/// How much of a section is read for the words that would clear it.
const READ_BYTES: usize = 6000;
const HALF_A_HEADING: f64 = 0.67;

#[derive(Clone, Copy, PartialEq)]
pub enum ScoreCap {
    Opposite,
    OtherName,
    OneWord,
    Scattered,
    NoText,
}
impl ScoreCap {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Opposite => "its heading says the opposite of the query, which caps its score",
            Self::OtherName => {
                "its heading has another name, version or code than the query, which caps its score"
            }
            Self::Scattered => {
                "the query's words are scattered over its sections, which caps its score"
            }
            Self::NoText => "it has no text to answer with, which caps its score",
            Self::OneWord => {
                "it shares one word with a query about something else, which caps its score"
            }
        }
    }
}

/// Only the lack of text holds against an article that the query names.
pub fn doubt(variant: &QueryVariant, first: &Candidate) -> Option<ScoreCap> {
    let (article, part) = (&first.article, first.parts.get(first.part)?);
    if first.named || !part.can_answer {
        return (!part.can_answer).then_some(ScoreCap::NoText);
    }
    let (section, missing) =
        (part.section, &Vec::from_iter(first.missing.iter().map(|at| &variant.terms[*at])));
    let heading = section.map_or("", |at| &article.sections[at].heading);
    let headings = [&article.title, heading];
    let body = text::prefix(&article.body[article.whole_span(section)], READ_BYTES);
    let phrasings = Vec::from_iter(
        article.tags.iter().map(String::as_str).chain(article.phrasings().map(|(text, _)| text)),
    )
    .join("\n");
    let text = [text::prefix(&phrasings, READ_BYTES), &article.summary, body].join("\n");
    if opposites::contradict(&variant.text, &headings.join(" | "), &text) {
        Some(ScoreCap::Opposite)
    } else if headings
        .iter()
        .any(|heading| names_another(variant, (article.read_as(), missing), heading, &text))
    {
        Some(ScoreCap::OtherName)
    } else if shares_one_word(variant, first, missing) {
        Some(ScoreCap::OneWord)
    } else {
        first.is_scattered.then_some(ScoreCap::Scattered)
    }
}

/// One subject of the query is in the article, and the query is about what no article names.
fn shares_one_word(variant: &QueryVariant, first: &Candidate, missing: &[&Term]) -> bool {
    let is_foreign = |asked: Language| !first.article.read_as().contains(&asked);
    // A model reads across languages, where shared words are the exception.
    if variant.meaning.is_some() && Language::guess(&variant.text).is_some_and(is_foreign) {
        return false;
    }
    let held = variant.subjects().count() - missing.len();
    let is_word = |word: &str| word.len() > 2 && word.chars().all(char::is_alphabetic);
    let unknown =
        variant.subjects().filter(|term| term.variants.is_empty() && is_word(&term.word)).count();
    // "Reset my router" leaves half of "Reset your password" unasked.
    let asks_half =
        first.heading_coverage() < HALF_A_HEADING && first.article.phrasings().next().is_none();
    held == 1 && (unknown >= 2 || (unknown == 1 && asks_half))
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// At least three digits, as in an error code.
    Code,
    Number,
    Name,
    Common,
}

/// A capital marks a name inside a word, or after the start where `text` is not in title case.
fn kind(text: &str, words: &[Word], at: usize) -> Kind {
    let raw = |word: &Word| text.get(word.span.clone()).unwrap_or_default();
    let written = raw(&words[at]);
    let opens = at == 0 || text[..words[at].span.start].trim_end().ends_with(['.', '!', '?', ':']);
    let is_small = |word: &Word| word.text.len() > 3 && raw(word).starts_with(char::is_lowercase);
    let is_title_case = words.len() > 4 && !words.iter().any(is_small);
    match written.bytes().filter(u8::is_ascii_digit).count() {
        3.. => Kind::Code,
        1.. => Kind::Number,
        _ if words[at].text == "faq" => Kind::Common,
        _ if written
            .chars()
            .skip(1)
            .any(|letter| letter.is_uppercase() || "+#".contains(letter)) =>
        {
            Kind::Name
        }
        _ if written.starts_with(char::is_uppercase) && !opens && !is_title_case => Kind::Name,
        _ => Kind::Common,
    }
}

/// The heading has a name or a number where the query has another, which the article lacks.
fn names_another(
    variant: &QueryVariant,
    (languages, missing): (&[Language], &[&Term]),
    heading: &str,
    text: &str,
) -> bool {
    let (asked, own) = (&variant.words, analysis::words(heading));
    let is_asked = |word: &Word| {
        let spelt = |one: &Word| {
            one.spellings().any(|spelling| word.spellings().any(|same| same == spelling))
        };
        asked.iter().any(spelt)
    };
    let lacks = |word: &Word, kind: Kind| {
        missing.iter().any(|term| term.word == word.text)
            // A long article has any small number somewhere.
            || (kind == Kind::Number && !analysis::words(&format!("{heading} {text}")).iter().any(|one| one.text == word.text))
    };
    // "Shipping to the UK" and "ship to US" have the same word before the name.
    let neighbour = |words: &[Word], at: usize, step: isize| {
        let places =
            std::iter::successors(at.checked_add_signed(step), |at| at.checked_add_signed(step));
        let word = places
            .map_while(|at| words.get(at))
            .find(|word| !analysis::is_grammar(&word.text, languages))?;
        Some(analysis::stems(&word.text, languages))
    };
    let names = (0..own.len()).map(|at| (at, kind(heading, &own, at)));
    let names = names.filter(|(_, kind)| *kind != Kind::Common);
    let (met, unasked): (Vec<_>, Vec<_>) = names.partition(|(at, _)| is_asked(&own[*at]));
    unasked.into_iter().any(|(at, own_kind)| {
        (0..asked.len()).any(|other| {
            let asked_kind = kind(&variant.text, asked, other);
            let beside = |step| {
                neighbour(&own, at, step)
                    .is_some_and(|word| neighbour(asked, other, step) == Some(word))
            };
            let rivals = match (own_kind, asked_kind) {
                (Kind::Code, Kind::Code) => true,
                (Kind::Name, Kind::Name) => {
                    beside(-1) || beside(1) || (own.len() <= 6 && met.is_empty())
                }
                // People type names in small letters too.
                (Kind::Name, Kind::Common) => {
                    (beside(-1) || (beside(1) && other > 0)) && is_unknown(variant, &asked[other])
                }
                // As in "Windows 10" and "Windows XP".
                (Kind::Number, Kind::Name) | (Kind::Name, Kind::Number) => beside(-1),
                (Kind::Code | Kind::Number, Kind::Code | Kind::Number) => {
                    beside(-1) || beside(1) || asked[other].text.contains('.')
                }
                _ => false,
            };
            rivals && lacks(&asked[other], asked_kind)
        })
    })
}

fn is_unknown(variant: &QueryVariant, word: &Word) -> bool {
    variant.subjects().any(|term| term.word == word.text && term.variants.is_empty())
}
