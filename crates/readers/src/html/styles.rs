//! The elements that a style applies to, inline or from the page's own style sheets.

use super::dom::select;
use crate::markup::delimited_spans::Marks;
use content::text::pattern;
use regex::Regex;
use scraper::{ElementRef, Html};
use std::sync::LazyLock;

/// For each kind of style, since every rule is tried on the whole page.
const MAX_RULES: usize = 200;

static COMMENT: LazyLock<Marks> =
    LazyLock::new(|| Marks { openings: pattern(r"(/\*)"), closings: vec![pattern(r"\*/")] });
static AT_RULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"@[^{};@]*(;|\{([^{}]|\{[^{}]*\})*\})"));

/// The rules that hold on any screen.
pub struct Styles(String);

impl Styles {
    pub fn of(document: &Html) -> Self {
        let sheets = select(document, "style:not([media]), style[media=screen], style[media=all]");
        let sheets: String = sheets.iter().flat_map(ElementRef::text).collect();
        let (mut bare, mut done) = (String::new(), 0);
        for comment in COMMENT.find(&sheets, &[]).iter().filter(|comment| comment.is_closed) {
            bare.push_str(
                &sheets[std::mem::replace(&mut done, comment.span.end)..comment.span.start],
            );
        }
        bare.push_str(&sheets[done..]);
        Self(AT_RULE.replace_all(&bare, "").into_owned())
    }

    /// Each element with each style like this that it is given, the inline ones last.
    pub fn like<'a>(&'a self, document: &'a Html, like: &Regex) -> Vec<(ElementRef<'a>, &'a str)> {
        let rules = self.0.split('}').filter_map(|rule| rule.split_once('{'));
        let rules = rules.filter(|(query, style)| {
            like.is_match(style) && query.len() < 500 && !query.contains('~')
        });
        let ruled = rules.take(MAX_RULES).flat_map(|(query, style)| {
            select(document, query).into_iter().map(move |element| (element, style))
        });
        let inline = select(document, "[style]").into_iter().filter_map(|element| {
            Some((element, element.attr("style").filter(|style| like.is_match(style))?))
        });
        ruled.chain(inline).collect()
    }
}
