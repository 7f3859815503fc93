//! Makes a `<sup>` of text that a style raises, so that a note's number joins no amount.

use super::dom::{ids, is_named, rename};
use super::styles::Styles;
use content::text::pattern;
use regex::Regex;
use scraper::Html;
use std::sync::LazyLock;

/// They lose nothing with their name.
const PLAIN: [&str; 7] = ["span", "small", "font", "b", "i", "em", "strong"];

static RAISING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)vertical-align\s*:\s*super"));

pub fn mark(document: &mut Html, styles: &Styles) {
    let styled = styles.like(document, &RAISING).into_iter().map(|(element, _)| element);
    let raised = ids(styled.filter(|element| is_named(*element, &PLAIN)));
    rename(document, raised, "sup");
}
