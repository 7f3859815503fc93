//! What has strayed into a page's text, outside its code: a merge conflict, or markings that are
//! not where a generator reads them.

use super::search::Search;
use super::values::kept_from_search;
use crate::markup::code;
use content::text::pattern;
use content::{Doubt, Format, Marking, field};
use regex::Regex;
use std::sync::LazyLock;

pub fn conflict(source: &str, format: Format) -> Option<Marking> {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^(?:<<<<<<<(?: |$)|>>>>>>> \S)"));
    // An example in HTML has to escape only its opening marker.
    let counts = |marker: &str| format != Format::Html || marker.starts_with('<');
    let words = "it has the markers of a merge conflict";
    is_in_prose(source, &MARKER, counts).then(|| Marking::Doubt(Doubt::Conflict, words.to_owned()))
}

/// `text` is what follows the real front matter, if there is any.
pub fn front_matter(text: &str, search: Search) -> Option<Marking> {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m)^ {0,3}(?:---|\+\+\+) *\n *[A-Za-z_-]+ *[:=].*\n(?:(?:[A-Za-z0-9_-]+ *[:=].*|(?:[\t#\[]|- | +[^ \n+-]| +- ).*)?\n)*? {0,3}(?:---|\+\+\+|\.\.\.) *$",
        )
    });
    // Two rules may also frame a line such as "Note: mind the lid".
    let is_field = |line: &str| {
        let name = line.split([':', '=']).next().unwrap_or_default().trim();
        let is_usual =
            ["title", "description", "slug", "layout", "tags", "date", "hidden"].contains(&name);
        is_usual || search.rule(&field::key(name)).is_some()
    };
    let words = "it has a second block of front matter, or one that does not open the file";
    is_in_prose(text, &BLOCK, |block| block.lines().any(is_field))
        .then(|| Marking::Doubt(Doubt::FrontMatter, words.to_owned()))
}

/// Docusaurus lets a Markdown page add to its own `<head>`.
pub fn robots(source: &str) -> Option<Marking> {
    static META: LazyLock<Regex> = LazyLock::new(|| pattern(r"<meta\s[^<>]*noindex[^<>]*>"));
    is_in_prose(source, &META, |_| true).then(|| kept_from_search("robots"))
}

fn is_in_prose(source: &str, wanted: &Regex, counts: impl Fn(&str) -> bool) -> bool {
    let code = std::cell::LazyCell::new(|| code::spans(source, false));
    wanted
        .find_iter(source)
        .any(|found| counts(found.as_str()) && !code::holds(&code, found.start()))
}
