//! The only way from a query, or from a person's name, to the log.

use super::dictionary::Dictionary;
use super::vocabulary::Vocabulary;
use crate::policy::{Log, Policy, QueryLogging};
use crate::search::gists;
use crate::wire::ClientText;
use anyhow::{Context, Result, anyhow, ensure};
use compact_str::CompactString;
use content::text::{Language, Role, words};
use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use sha2::Sha256;
use std::collections::BTreeSet;
use unicode_normalization::UnicodeNormalization;

const MIN_KEY_BYTES: usize = 16;
const MAX_KEYWORDS: usize = 5;
/// Long enough for a subject to be recognised, too short for most secrets.
const MAX_KEYWORD_CHARS: usize = 12;
/// A pasted e-mail must not reach the log as a whole bag of words.
pub const MAX_CATALOG_WORDS: usize = 24;

/// What is kept of a query. The fields are private, so only this file can fill them.
#[derive(Clone, Default, Serialize)]
pub struct QueryTrace {
    query_chars: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    redacted: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    keywords: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    catalog_words: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_words: Option<usize>,
}

impl QueryTrace {
    /// For a query that is refused for its size, and so is never analysed.
    pub fn length_of(query: &ClientText) -> Self {
        let query_chars = query.expose().chars().count();
        Self { query_chars, ..Self::default() }
    }
}

/// A keyed hash of who has signed in.
#[derive(Clone, Eq, Hash, PartialEq, Serialize)]
pub struct Subject(String);

pub struct Redactor {
    /// Keyed, since a plain hash of a short question is undone by guessing.
    fingerprint: Hmac<Sha256>,
    dictionary: Dictionary,
}

impl Redactor {
    /// It reads the policy's key file and word list, so it comes before confining.
    pub fn new(policy: &Policy) -> Result<Self> {
        let mut key = vec![0; 32];
        getrandom::fill(&mut key).map_err(|error| anyhow!("no random numbers: {error}"))?;
        if let Some(file) = policy.key_file() {
            let remedy = || {
                format!(
                    "log.key_file {} is unusable; write one with `openssl rand -hex 32`",
                    file.display()
                )
            };
            key = crate::files::read_bounded(&file, 1).with_context(remedy)?.trim_ascii().to_vec();
            ensure!(key.len() >= MIN_KEY_BYTES, "{}: it is under {MIN_KEY_BYTES} bytes", remedy());
        }
        Ok(Self { fingerprint: Hmac::new_from_slice(&key)?, dictionary: Dictionary::of(policy)? })
    }

    /// No query holds a NUL once it is plain, so none has the hash of a subject.
    pub fn subject(&self, subject: &str) -> Subject {
        let hash = self.fingerprint.clone().chain_update("\0").chain_update(subject);
        Subject(hex::encode(&hash.finalize().into_bytes()[..16]))
    }

    /// `vocabulary` is the client's own, and is asked for only where the policy needs it.
    pub fn trace<'a>(
        &self,
        rules: &Log,
        query: &ClientText,
        vocabulary: impl FnOnce() -> &'a Vocabulary,
    ) -> QueryTrace {
        let mut trace = QueryTrace::length_of(query);
        // A number pasted with narrow spaces or wide digits must meet the rules as plain text.
        let plain: String = query.expose().nfkc().collect();
        // Every rule sees the whole query, so one cannot hide half of a match from another.
        let mut hidden = vec![false; plain.len()];
        for rule in &rules.redact {
            let mut found = rule.pattern.0.find_iter(&plain).peekable();
            if found.peek().is_some() {
                trace.redacted.push(rule.name.clone());
            }
            found.for_each(|found| hidden[found.range()].fill(true));
        }
        let redacted: String = plain
            .char_indices()
            .map(|(at, letter)| if hidden[at] { ' ' } else { letter })
            .collect();

        if rules.query >= QueryLogging::Fingerprint {
            let hash = self.fingerprint.clone().chain_update(words::plain(&redacted));
            trace.fingerprint = Some(hex::encode(&hash.finalize().into_bytes()[..8]));
        }
        if rules.query == QueryLogging::Keywords {
            trace.keywords = Some(keywords(&redacted));
        }
        if rules.query == QueryLogging::CatalogWords {
            let (held, others) = catalog_words(&redacted, vocabulary(), &self.dictionary);
            (trace.catalog_words, trace.other_words) = (Some(held), Some(others));
        }
        trace
    }
}

/// The query's subjects that the articles or the dictionary hold, as those spell them, and the count
/// of the others.
fn catalog_words(
    query: &str,
    vocabulary: &Vocabulary,
    dictionary: &Dictionary,
) -> (BTreeSet<String>, usize) {
    let languages =
        Language::guess(query).map_or([Language::FRENCH, Language::ENGLISH], |own| [own; 2]);
    let is_subject =
        |word: &str| languages.iter().all(|language| language.role(word) == Role::Subject);
    let (mut held, mut others) = (BTreeSet::new(), BTreeSet::new());
    let ordinary = ordinary_words(query);
    for word in words::split(query).map(words::lowercase).filter(|word| is_subject(word)) {
        let listed = || dictionary.spelling_of(&word).filter(|_| ordinary.contains(&word));
        // Single letters could spell out initials.
        match vocabulary.spelling_of(&word).or_else(listed).filter(|own| own.chars().count() > 1) {
            Some(own) if held.len() < MAX_CATALOG_WORDS || held.contains(own) => {
                held.insert(own.to_owned())
            }
            _ => others.insert(word),
        };
    }
    (held, others.len())
}

/// The words that the dictionary may let through: those of the question itself, without a message's
/// greeting and signature, and none with a capital, unless opening the query explains it.
fn ordinary_words(query: &str) -> BTreeSet<CompactString> {
    let question = gists(query).into_iter().next().unwrap_or_default();
    let asked = BTreeSet::from_iter(words::split(&question));
    let is_plain = |word: &str| !word.contains(char::is_uppercase);
    let opens_with_a_name = words::split(query).nth(1).is_some_and(|second| !is_plain(second));
    words::split(query)
        .enumerate()
        .filter(|(at, word)| {
            asked.contains(word) && (is_plain(word) || (*at == 0 && !opens_with_a_name))
        })
        .map(|(_, word)| words::lowercase(word))
        .collect()
}

fn keywords(query: &str) -> BTreeSet<String> {
    let language = Language::guess(query).unwrap_or(Language::FRENCH);
    let stems: BTreeSet<String> = words::split(query)
        .map(words::lowercase)
        .filter(|word| word.chars().all(char::is_alphabetic) && !word.contains(words::is_unspaced))
        .filter(|word| language.role(word) == Role::Subject)
        .map(|word| words::fold(&language.stem(&word)).into_owned())
        .filter(|stem| stem.chars().count() <= MAX_KEYWORD_CHARS)
        .collect();
    stems.into_iter().take(MAX_KEYWORDS).collect()
}

#[cfg(test)]
mod tests;
