//! The word list of `log.dictionary`: what `catalog_words` may log beside the articles' own words.

use crate::policy::Policy;
use anyhow::{Context, Result, anyhow, ensure};
use content::text::{self, words};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use unicode_normalization::char::is_combining_mark;

const MAX_MEBIBYTES: u64 = 64;

/// One string and eight bytes a word, since each server on stdio holds its own copy.
#[derive(Default)]
pub struct Dictionary {
    lines: String,
    /// The hash of each entry without its accents, and where its line starts. Sorted.
    entries: Vec<(u32, u32)>,
}

impl Dictionary {
    /// It is empty where the policy names none. It reads the file, so it comes before confining.
    pub fn of(policy: &Policy) -> Result<Self> {
        let Some(file) = policy.dictionary() else { return Ok(Self::default()) };
        crate::files::read_bounded(&file, MAX_MEBIBYTES)
            .map_err(|error| anyhow!("{error}; name a word list, such as one in /usr/share/dict"))
            .and_then(|bytes| Self::parse(&bytes))
            .with_context(|| format!("log.dictionary {} is unusable", file.display()))
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let list = text::decode(bytes, text::UTF_8)
            .map_err(|error| anyhow!("{error}; convert the list to UTF-8, as with `iconv`"))?;
        // "Baker", "iPad" and "d'Arezzo" let nothing through, in whole or in part.
        let is_lowercase_word = |line: &&str| {
            line.starts_with(char::is_lowercase)
                && line.chars().all(|letter| letter.is_lowercase() || is_combining_mark(letter))
        };
        let (mut lines, mut entries) = (String::with_capacity(list.len()), Vec::new());
        for word in list.lines().map(str::trim).filter(is_lowercase_word) {
            entries.push((hash(&words::fold(word)), u32::try_from(lines.len())?));
            lines.extend([word, "\n"]);
        }
        ensure!(!entries.is_empty(), "no line is a word in lower case; write one word a line");
        entries.sort_unstable();
        Ok(Self { lines, entries })
    }

    /// The entry that is spelt as this lowercase word, or else the first that differs only in accents.
    pub(super) fn spelling_of(&self, word: &str) -> Option<&str> {
        let bare = words::fold(word);
        let wanted = hash(&bare);
        self.entries[self.entries.partition_point(|(own, _)| *own < wanted)..]
            .iter()
            .take_while(|(own, _)| *own == wanted)
            .filter_map(|(_, start)| self.lines[*start as usize..].lines().next())
            .filter(|entry| words::fold(entry) == bare)
            .min_by_key(|entry| *entry != word)
    }
}

fn hash(bare: &str) -> u32 {
    FxBuildHasher.hash_one(bare) as u32
}
