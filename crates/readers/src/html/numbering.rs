//! The numbers, letters and Roman numerals of ordered lists.

use super::dom::{element_node, is_named, select};
use super::styles::Styles;
use content::text::pattern;
use regex::Regex;
use rustc_hash::FxHashMap;
use scraper::Html;
use std::sync::LazyLock;

static STYLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)list-style(?:-type)?\s*:[^;]*?((?:lower|upper)-(?:alpha|latin|roman)|decimal)")
});

const NUMERALS: [(i64, &str); 13] = [
    (1000, "m"),
    (900, "cm"),
    (500, "d"),
    (400, "cd"),
    (100, "c"),
    (90, "xc"),
    (50, "l"),
    (40, "xl"),
    (10, "x"),
    (9, "ix"),
    (5, "v"),
    (4, "iv"),
    (1, "i"),
];

/// Gives a `type` to each list that has its letters from a style, or from a class as in Sphinx.
pub fn settle(document: &mut Html, styles: &Styles) {
    let classes = select(document, "ol[class]")
        .into_iter()
        .filter_map(|list| Some((list, list.value().classes().find_map(kind)?)));
    let styled = styles
        .like(document, &STYLE)
        .into_iter()
        .filter_map(|(list, style)| Some((list, kind(&STYLE.captures(style)?[1])?)));
    let lists = FxHashMap::from_iter(
        classes
            .chain(styled)
            .filter(|(list, _)| is_named(*list, &["ol"]))
            .map(|(list, kind)| (list.id(), (list, kind))),
    );
    let typed = lists.into_iter().map(|(id, (list, kind))| {
        let others = list.value().attrs().filter(|(name, _)| *name != "type");
        (id, element_node("ol", others.chain([("type", kind)])))
    });
    for (id, list) in Vec::from_iter(typed) {
        if let Some(mut node) = document.tree.get_mut(id) {
            *node.value() = list;
        }
    }
}

fn kind(name: &str) -> Option<&'static str> {
    Some(match &*name.to_lowercase().replace('-', "") {
        "loweralpha" | "lowerlatin" => "a",
        "upperalpha" | "upperlatin" => "A",
        "lowerroman" => "i",
        "upperroman" => "I",
        "decimal" => "1",
        _ => return None,
    })
}

/// As a browser shows it in a list of this `type`.
pub fn label(number: i64, kind: &str) -> String {
    let (mut label, mut left) = (String::new(), number);
    match kind {
        "a" | "A" if number > 0 => {
            while left > 0 {
                label.insert(0, char::from(b'a' + ((left - 1) % 26) as u8));
                left = (left - 1) / 26;
            }
        }
        "i" | "I" if (1..4000).contains(&number) => {
            for (value, numeral) in NUMERALS {
                label.push_str(&numeral.repeat((left / value) as usize));
                left %= value;
            }
        }
        _ => return number.to_string(),
    }
    if matches!(kind, "A" | "I") { label.to_uppercase() } else { label }
}
