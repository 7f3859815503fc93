//! The words that one client's articles hold, which `catalog_words` may log.

use crate::catalog::Approved;
use compact_str::CompactString;
use content::text::words;
use rustc_hash::FxHashMap;

/// Each word as an article spells it, in lower case, under its spelling without accents.
pub struct Vocabulary(FxHashMap<CompactString, CompactString>);

impl Vocabulary {
    pub fn of(articles: impl IntoIterator<Item = Approved>) -> Self {
        let mut spellings = FxHashMap::default();
        for article in articles {
            for text in article.texts() {
                let lowercase = words::split(&text).map(words::lowercase);
                for word in lowercase.filter(|word| !word.contains(char::is_numeric)) {
                    spellings.entry(words::fold(&word).into()).or_insert(word);
                }
            }
        }
        Self(spellings)
    }

    /// Whole words are compared, and not stems: "bill" in an article must not let "Billings" through.
    pub(super) fn spelling_of(&self, word: &str) -> Option<&str> {
        self.0.get(&*words::fold(word)).map(CompactString::as_str)
    }
}
