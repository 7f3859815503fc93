//! Languages: their names, their stemmers, and the small words that give them away.

use super::small_words::SMALL_WORDS;
use super::words;
use frostem::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, JsonSchema, PartialEq, Serialize)]
#[serde(try_from = "String", into = "&str")]
#[schemars(inline, with = "String")]
pub struct Language(Algorithm);

impl TryFrom<String> for Language {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let expected = "unknown language, expected one of ar, da, de, el, en, es, fi, fr, hu, it, \
                        nl, no, pt, ro, ru, sv, ta, tr";
        Algorithm::from_name(&name).ok().map(Self).or_else(|| Self::named(&name)).ok_or(expected)
    }
}

impl From<Language> for &str {
    fn from(language: Language) -> Self {
        language.name()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    Grammar,
    Filler,
    #[default]
    Subject,
}

/// Each small word's role in each language of [`SMALL_WORDS`].
static ROLES: LazyLock<FxHashMap<&str, [Role; SMALL_WORDS.len()]>> = LazyLock::new(|| {
    let mut roles: FxHashMap<&str, [Role; SMALL_WORDS.len()]> = FxHashMap::default();
    for (row, small) in SMALL_WORDS.iter().enumerate() {
        for (list, role) in [(small.grammar, Role::Grammar), (small.filler, Role::Filler)] {
            list.split(' ').for_each(|word| roles.entry(word).or_default()[row] = role);
        }
    }
    roles
});

impl Language {
    pub const FRENCH: Self = Self(Algorithm::French);
    pub const ENGLISH: Self = Self(Algorithm::English);

    /// Reads "fr", "fr-FR", "fr_CA", "French" or "Français".
    pub fn named(name: &str) -> Option<Self> {
        match words::plain(name).split(' ').next()? {
            "francais" => Some(Self::FRENCH),
            "anglais" => Some(Self::ENGLISH),
            name => Algorithm::from_name(name).ok().map(Self),
        }
    }

    /// The language with the most small words at the start of `text`, if any has one.
    pub fn guess(text: &str) -> Option<Self> {
        Self::most_voted(votes(text))
    }

    /// The same, unless French only ties with English, as over the "on" of "Turn on".
    pub fn guess_unless_tied(text: &str) -> Option<Self> {
        let votes @ [french, english, ..] = votes(text);
        Self::most_voted(votes).filter(|own| *own != Self::FRENCH || french > english)
    }

    fn most_voted(mut votes: [usize; SMALL_WORDS.len()]) -> Option<Self> {
        // French and English are the usual case: another language must show two words.
        votes.iter_mut().skip(2).filter(|count| **count < 2).for_each(|count| *count = 0);
        let most = votes.iter().max().filter(|most| **most > 0)?;
        SMALL_WORDS
            .iter()
            .zip(&votes)
            .find(|(_, count)| *count == most)
            .map(|(row, _)| Self(row.language))
    }

    /// The language of `text` where its small words leave no doubt: it has more of them than any
    /// other, and two more than the `usual` one, which one shared or chance word must not overrule.
    pub fn evident(text: &str, usual: Self) -> Option<Self> {
        let votes = votes(text);
        let (best, most) = SMALL_WORDS.iter().zip(votes).max_by_key(|(_, count)| *count)?;
        let is_alone = votes.iter().filter(|count| **count == most).count() == 1;
        let expected = usual.votes_in(text).unwrap_or(0);
        (is_alone && most >= expected + 2).then_some(Self(best.language))
    }

    /// How many of this language's small words `text` has, if they are known.
    pub fn votes_in(self, text: &str) -> Option<usize> {
        Some(votes(text)[SMALL_WORDS.iter().position(|small| small.language == self.0)?])
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The two-letter code, for the languages that can be guessed.
    pub fn code(self) -> Option<&'static str> {
        let codes = ["fr", "en", "es", "de", "it", "pt", "nl"];
        codes.into_iter().find(|code| Algorithm::from_name(code).is_ok_and(|own| own == self.0))
    }

    /// The Snowball stem of a lowercase word.
    pub fn stem(self, word: &str) -> Cow<'_, str> {
        Stemmer::new(self.0).stem(word)
    }

    /// The role of a lowercase word.
    pub fn role(self, word: &str) -> Role {
        let row = SMALL_WORDS.iter().position(|small| small.language == self.0);
        row.zip(ROLES.get(&*words::fold(word))).map_or(Role::Subject, |(row, roles)| roles[row])
    }
}

fn votes(text: &str) -> [usize; SMALL_WORDS.len()] {
    let mut votes = [0; SMALL_WORDS.len()];
    // The "c" of "c'est" is French, and that of "C#" or "USB-C" is not.
    let is_a_name = |span: &Range<usize>| {
        let (word, rest) = (&text[span.clone()], &text[span.end..]);
        let is_a_consonant = word.len() == 1 && !"aeiouyAEIOUY".contains(word);
        let may_be_elided = rest.starts_with(['\'', '’'])
            || (rest.starts_with(' ') && word.starts_with(char::is_lowercase));
        is_a_consonant && !may_be_elided
    };
    let spans = words::spans(text).take(100).filter(|span| !is_a_name(span));
    for word in spans.map(|span| words::lowercase(&text[span])) {
        let roles = ROLES.get(&*words::fold(&word)).into_iter().flatten();
        for (count, role) in votes.iter_mut().zip(roles) {
            *count += usize::from(*role != Role::Subject);
        }
        votes[0] += usize::from(word.contains(['é', 'è', 'ê', 'ç', 'œ']));
    }
    votes
}

#[cfg(test)]
mod tests {
    use super::Language;

    #[test]
    fn guesses_from_small_words() {
        for (text, name) in [
            ("Quel temps fera-t-il demain sur Mars ?", Some("french")),
            ("I can't log in", Some("english")),
            ("facture impayée", Some("french")),
            ("Wie wird das Wetter?", Some("german")),
            ("¿Cómo puedo cambiar mi contraseña?", Some("spanish")),
            ("wifi 5 GHz", None),
            ("C# tips, USB-C", None),
            ("C'est lent", Some("french")),
        ] {
            assert_eq!(Language::guess(text).map(Language::name), name, "{text}");
        }
    }

    #[test]
    fn a_language_is_not_evident_from_few_words_or_shared_ones() {
        for (text, usual, name) in [
            ("", "en", None),
            ("café", "en", None),
            ("la page de test", "en", None),
            ("comment on a ticket", "en", None),
            ("mot de passe oublié", "en", Some("french")),
            ("Will it rain on Mars?", "fr", Some("english")),
            ("Wie wird das Wetter?", "sv", Some("german")),
        ] {
            let evident = Language::evident(text, Language::named(usual).unwrap());
            assert_eq!(evident.map(Language::name), name, "{text}");
        }
    }
}
