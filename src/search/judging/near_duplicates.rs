//! Tells two copies of one article from two articles.

use compact_str::CompactString;
use content::Article;
use content::text::{self, words};
use rustc_hash::FxHashSet;

/// The start of a body is enough to recognise it.
const COMPARED_BYTES: usize = 8000;

/// Copies have the same body, or nearly the same under titles of which one contains the other.
/// Twins made from one template, "… on iOS" and "… on Android", are not copies, and neither are
/// two versions that give different figures.
pub fn are_copies(left: &Article, right: &Article) -> bool {
    if left.body == right.body {
        return true;
    }
    let [left_title, right_title] = [left, right].map(|article| vocabulary(&article.title));
    if !left_title.is_subset(&right_title) && !right_title.is_subset(&left_title) {
        return false;
    }
    let [left, right] = [left, right].map(|article| vocabulary(&article.body));
    let has_figure = |word: &CompactString| word.contains(char::is_numeric);
    let contradict =
        left.difference(&right).any(has_figure) && right.difference(&left).any(has_figure);
    !contradict && 10 * left.intersection(&right).count() >= 8 * left.len().min(right.len())
}

fn vocabulary(text: &str) -> FxHashSet<CompactString> {
    words::split(text::prefix(text, COMPARED_BYTES)).map(words::lowercase).collect()
}
