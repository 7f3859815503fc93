//! The words of the baseline ranker. Its alphabet and its stop words are those of the Python
//! server that supportkb replaces, so that scores agree.

use super::indexed::Indexed;
use crate::search::table::Table;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io;

const STOP_WORDS: [&str; 14] = [
    "aux", "avec", "cette", "dans", "des", "les", "mes", "mon", "pas", "plus", "pour", "que",
    "sur", "une",
];

/// The places of the articles that hold each word.
pub struct WordSets(FxHashMap<String, Vec<usize>>);

impl WordSets {
    pub fn of(articles: &Table<Indexed>) -> io::Result<Self> {
        let mut holders: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for article in articles.iter() {
            let article = article?;
            let fields = [
                &article.title,
                &article.summary,
                &article.body,
                &article.tags.join(" "),
                &article.extra_text(),
            ];
            for word in tokens(&fields.map(String::as_str).join(" ")) {
                holders.entry(word).or_default().push(article.place);
            }
        }
        Ok(Self(holders))
    }

    pub fn holders(&self, word: &str) -> &[usize] {
        self.0.get(word).map_or(&[], Vec::as_slice)
    }
}

pub fn tokens(text: &str) -> FxHashSet<String> {
    let in_word = |letter: char| {
        letter.is_ascii_lowercase()
            || letter.is_ascii_digit()
            || "àâçéèêëîïôûùüÿœ-".contains(letter)
    };
    caseless::default_case_fold_str(text)
        .split(|letter| !in_word(letter))
        .filter(|word| word.chars().count() > 2 && !STOP_WORDS.contains(word))
        .map(str::to_owned)
        .collect()
}
