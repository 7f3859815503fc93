//! An article's words as numbers, in their order. A search measures a candidate on these, and so
//! never cuts or stems an article's text.

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::hash::BuildHasher;

/// Keys that share so many first letters are taken for one family of words.
pub const FAMILY_LETTERS: usize = 5;

/// From the top: 20 bits of the hash of a key's family, 10 of the key's own, and two flags.
#[derive(Clone, Copy)]
pub struct Token(u32);

impl Token {
    const GRAMMAR: u32 = 2;
    const SAME_WORD: u32 = 1;

    pub fn of(key: &str) -> Self {
        let hash = |text: &str| {
            (FxBuildHasher.hash_one(text).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
        };
        let family = key.char_indices().nth(FAMILY_LETTERS).map_or(key, |(end, _)| &key[..end]);
        Self(hash(family) & !0xfff | hash(key) & 0xffc)
    }

    pub fn as_grammar(self) -> Self {
        Self(self.0 | Self::GRAMMAR)
    }

    /// For a word's second and later keys.
    pub fn as_same_word(self) -> Self {
        Self(self.0 | Self::SAME_WORD)
    }

    pub fn family(self) -> u32 {
        self.0 >> 12
    }

    pub fn is_key_of(self, other: Self) -> bool {
        self.0 >> 2 == other.0 >> 2
    }

    pub fn is_grammar(self) -> bool {
        self.0 & Self::GRAMMAR > 0
    }

    pub fn starts_a_word(self) -> bool {
        self.0 & Self::SAME_WORD == 0
    }
}

/// One text of an article. They are kept in this order.
#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Text {
    Title,
    Summary,
    ExtraFields,
    Tag(u32),
    Phrasing(u32),
    /// Of the section with this number.
    Heading(u32),
    Part(u32),
}

#[derive(Default, Deserialize, Serialize)]
pub struct Tokens {
    /// Each text that has a word, and where its tokens end.
    ends: Vec<(Text, u32)>,
    #[serde(serialize_with = "to_bytes", deserialize_with = "from_bytes")]
    tokens: Vec<[u8; 4]>,
}

impl Tokens {
    pub fn push(&mut self, token: Token) {
        self.tokens.push(token.0.to_le_bytes());
    }

    /// The tokens since the last call are those of `text`.
    pub fn end(&mut self, text: Text) {
        let end = self.tokens.len() as u32;
        if end > self.ends.last().map_or(0, |(_, end)| *end) {
            self.ends.push((text, end));
        }
    }

    pub fn shrunk(&self) -> Self {
        Self { ends: self.ends.clone(), tokens: self.tokens.clone() }
    }

    pub fn clear(&mut self) {
        self.ends.clear();
        self.tokens.clear();
    }

    pub fn texts(&self) -> impl Iterator<Item = (Text, impl Iterator<Item = Token>)> {
        self.ends.iter().enumerate().map(|(at, (text, _))| (*text, self.at(Some(at))))
    }

    pub fn of(&self, text: Text) -> impl Iterator<Item = Token> {
        self.at(self.ends.binary_search_by_key(&text, |(own, _)| *own).ok())
    }

    fn at(&self, number: Option<usize>) -> impl Iterator<Item = Token> {
        let end = |at: Option<usize>| at.map_or(0, |at| self.ends[at].1 as usize);
        let own = self.tokens.get(end(number.and_then(|at| at.checked_sub(1)))..end(number));
        own.unwrap_or_default().iter().map(|bytes| Token(u32::from_le_bytes(*bytes)))
    }
}

fn to_bytes<S: Serializer>(tokens: &[[u8; 4]], output: S) -> Result<S::Ok, S::Error> {
    output.serialize_bytes(tokens.as_flattened())
}

fn from_bytes<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<[u8; 4]>, D::Error> {
    Ok(<&[u8]>::deserialize(input)?.as_chunks().0.to_vec())
}
