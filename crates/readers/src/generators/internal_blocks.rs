//! Blocks whose name or properties say that they are for staff, in any generator's spelling.

use crate::markings::doubts::of_parts;
use crate::markings::wording::{self, Force};
use crate::markup::code;
use crate::markup::panels::BOXES;
use content::Marking;
use content::text::{one_line, pattern};
use regex::{Captures, Regex};
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::LazyLock;

/// Each spelling has three groups: what opens it, its name, and the rest.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?m)(</?)([A-Za-z][A-Za-z0-9_.-]*)((?:\s(?:"[^"<]*"|[^<>"])*)?/?)>"#,
        r"|(\{\{[<%]\s*/?|\{%-?\s*(?:end_?|/)?)([A-Za-z][A-Za-z0-9_.-]*)([^{}]*)[>%]\}\}?",
        r"|^[ \t]*(:::+|///+) *\{?\.?([A-Za-z0-9_-]*)(.*)",
        r"|^[ \t]*(!!! +|\?\?\?\+? +|> *\[!)([A-Za-z0-9_-]+)(.*)",
    ))
});
static PROPERTY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([A-Za-z-]+)=\{?\[?(?:"([^"]*)"|'([^']*)'|([A-Za-z_-]+))"#));

struct Mark<'a> {
    span: Range<usize>,
    opening: &'a str,
    name: &'a str,
    rest: &'a str,
}

/// Whether an element's property keeps it for some readers. `least` is what a class must say.
pub fn is_closing_property(name: &str, value: &str, least: Force) -> bool {
    match name.trim_start_matches("data-") {
        "class" | "className" => {
            value.split_whitespace().any(|class| wording::identifier(class, least).is_some())
        }
        "audience" | "visibility" | "access" => wording::readers(value).is_some(),
        _ => false,
    }
}

/// Where they are. One whose end cannot be told is a doubt.
pub fn find(source: &str, is_mdx: bool, doubts: &mut Vec<Marking>) -> Vec<Range<usize>> {
    let marks = || MARK.captures_iter(source).filter_map(Mark::new);
    if !marks().any(|mark| mark.is_internal() || mark.warning().is_some()) {
        return Vec::new();
    }
    let code = code::spans(source, is_mdx);
    let marks = || marks().filter(|mark| !code::holds(&code, mark.span.start));
    let closed: FxHashSet<&str> = marks().filter(Mark::closes).map(|mark| mark.pair()).collect();
    let (mut spans, mut signs, mut rest) = (Vec::<Range<usize>>::new(), Vec::new(), marks());
    while let Some(mark) = rest.next() {
        if mark.closes() || spans.last().is_some_and(|last| mark.span.start < last.end) {
            continue;
        }
        if !mark.is_internal() {
            signs.extend(mark.warning());
        } else if mark.opening.starts_with(['!', '?', '>']) {
            spans.push(mark.span.start..mark.end_of_box(source));
        } else if !mark.is_empty() && closed.contains(mark.pair()) {
            let mut depth = 1;
            let end = rest
                .by_ref()
                .filter(|inner| inner.pair() == mark.pair() && !inner.is_empty())
                .find(|inner| {
                    depth += if inner.closes() { -1 } else { 1 };
                    depth == 0
                });
            spans.push(mark.span.start..end.map_or(source.len(), |end| end.span.end));
        } else if !mark.may_be_a_word() {
            signs.push(one_line(mark.name, 40));
        }
    }
    doubts.extend(of_parts("a box or a tag in it marks a draft or a part for staff, by", &signs));
    spans
}

impl<'a> Mark<'a> {
    fn new(found: Captures<'a>) -> Option<Self> {
        let mut parts = found.iter().skip(1).flatten().map(|part| part.as_str());
        Some(Self {
            span: found.get_match().range(),
            opening: parts.next()?,
            name: parts.next()?,
            rest: parts.next()?,
        })
    }

    fn is_fence(&self) -> bool {
        self.opening.starts_with([':', '/'])
    }

    /// What its two ends have in common.
    fn pair(&self) -> &'a str {
        if self.is_fence() { &self.opening[..1] } else { self.name }
    }

    fn closes(&self) -> bool {
        if self.is_fence() {
            self.name.is_empty()
        } else {
            self.opening.ends_with('/') || self.opening.contains("end")
        }
    }

    fn is_empty(&self) -> bool {
        self.rest.trim_end().ends_with('/')
    }

    /// As in "replace <private> with your key".
    fn may_be_a_word(&self) -> bool {
        self.opening == "<"
            && self.rest.is_empty()
            && wording::identifier(self.name, Force::Firm).is_none()
            && !self.name.starts_with(char::is_uppercase)
    }

    fn properties(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        PROPERTY.captures_iter(self.rest).filter_map(|found| {
            Some((found.get(1)?.as_str(), found.iter().skip(2).flatten().next()?.as_str()))
        })
    }

    fn is_internal(&self) -> bool {
        let is_closing = |(name, value): (&str, &str)| match name {
            "for" if self.name == "Visibility" => !matches!(value, "all" | "everyone" | "public"),
            "type" | "for" | "style" => {
                (self.opening != "<" || BOXES.contains(&&*self.name.to_lowercase()))
                    && wording::label(value, Force::Plain).is_some()
                    || wording::label(value, Force::Firm).is_some()
            }
            _ => is_closing_property(name, value, Force::Firm),
        };
        // As in `{% callout internal %}`.
        let is_its_kind = BOXES.contains(&self.name)
            && self.warning().is_none()
            && self
                .rest
                .split_whitespace()
                .next()
                .is_some_and(|kind| wording::label(kind, Force::Plain).is_some());
        is_its_kind
            || wording::identifier(self.name, Force::Weak).is_some()
            || self.properties().any(is_closing)
    }

    /// A box titled "Internal only" may speak of itself or of the whole page.
    fn warning(&self) -> Option<String> {
        let title = self.properties().find(|(name, _)| *name == "title").map(|(_, title)| title);
        let is_element = self.opening == "<" && self.name.starts_with(char::is_lowercase);
        let mut phrases = wording::phrases(title.unwrap_or(self.rest)).filter(|_| !is_element);
        phrases.find_map(|phrase| wording::label(phrase, Force::Firm))
    }

    /// A quotation ends at a blank line, and MkDocs' box where its indent does.
    fn end_of_box(&self, source: &str) -> usize {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let own = indent(&source[self.span.clone()]);
        let is_inside = |line: &&str| match self.opening.starts_with('>') {
            true => !line.trim().is_empty(),
            false => line.trim().is_empty() || indent(line) > own,
        };
        let lines = source[self.span.end..].split('\n').skip(1).take_while(is_inside);
        self.span.end + lines.map(|line| line.len() + 1).sum::<usize>()
    }
}
