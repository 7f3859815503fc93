//! Takes out the line numbers that highlighters put beside code.

use super::dom::{holds, ids, is_named, is_within, remove, rename, select};
use content::text::pattern;
use regex::Regex;
use scraper::{ElementRef, Html};
use std::sync::LazyLock;

/// A class that says so, or a style that keeps the number from being copied.
static GUTTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(^|[\s-])(lnt?|gl)($|[\s-])|line[-_]?(no|num)|gutter|user-select\s*:\s*none")
});

pub fn clear(document: &mut Html) {
    let (mut numbers, mut frames, mut code) = (Vec::new(), Vec::new(), Vec::new());
    for table in select(document, "table") {
        let cells = table.descendent_elements().filter(|cell| is_named(*cell, &["td", "th"]));
        let [gutter, lines] = Vec::from_iter(cells.take(3))[..] else { continue };
        let is_gutter = is_only_numbers(gutter)
            && (is_marked(gutter)
                || holds(gutter, &["pre"]) && holds(lines, &["pre"]) && counts(gutter));
        if is_gutter && holds(lines, &["pre", "code"]) && !is_within(table, &["pre"]) {
            numbers.push(gutter.id());
            frames.extend(
                lines
                    .ancestors()
                    .map(|above| above.id())
                    .take_while(|id| *id != table.id())
                    .chain([table.id()]),
            );
            if holds(lines, &["pre"]) { &mut frames } else { &mut code }.push(lines.id());
        }
    }
    let near_code = select(document, "pre *, code *, pre + *").into_iter();
    numbers.extend(ids(near_code
        .filter(|one| is_marked(*one) && !holds(*one, &["pre", "code"]) && is_only_numbers(*one))));
    remove(document, numbers);
    rename(document, frames, "div");
    rename(document, code, "pre");
}

fn is_marked(element: ElementRef) -> bool {
    ["class", "style"].iter().filter_map(|name| element.attr(name)).any(|all| GUTTER.is_match(all))
}

fn is_only_numbers(element: ElementRef) -> bool {
    element.text().flat_map(str::chars).all(|sign| sign.is_ascii_digit() || sign.is_whitespace())
}

fn counts(gutter: ElementRef) -> bool {
    let numbers = Vec::from_iter(
        gutter.text().flat_map(str::split_whitespace).map(|number| number.parse::<u32>().ok()),
    );
    numbers.windows(2).all(|pair| pair[0].and_then(|number| number.checked_add(1)) == pair[1])
}
