//! Writes what an icon says beside words, such as the cross before a feature that a plan lacks.

use super::dom::{element_node, is_named, is_within, select, text_node};
use crate::markup::icons;
use scraper::{ElementRef, Html, Node};

/// There, an icon decorates a name.
const CONTROLS: [&str; 11] =
    ["a", "button", "summary", "label", "pre", "h1", "h2", "h3", "h4", "h5", "h6"];

pub fn spell_out(document: &mut Html) {
    let said = select(document, ":is(li, p, td, th) :is(i, span, svg, img), body > :is(i, svg)");
    let said = said.into_iter().filter(|icon| !is_within(*icon, &CONTROLS));
    let said = Vec::from_iter(
        said.filter_map(|icon| words(icon).map(|words| (icon.id(), span_like(icon), words))),
    );
    for (id, element, words) in said {
        let Some(mut icon) = document.tree.get_mut(id) else { continue };
        *icon.value() = element;
        while let Some(mut drawing) = icon.first_child() {
            drawing.detach();
        }
        icon.append(text_node(words));
    }
}

/// Whatever hides the icon hides its words, but for what only spares a screen reader.
fn span_like(icon: ElementRef) -> Node {
    element_node(
        "span",
        icon.value().attrs().filter(|(name, _)| !["aria-hidden", "title"].contains(name)),
    )
}

fn words(icon: ElementRef) -> Option<String> {
    let stated = |name| icon.attr(name).map(str::trim).filter(|words| !words.is_empty());
    if is_named(icon, &["img"]) {
        let file = stated("src").filter(|_| stated("alt").is_none())?.rsplit('/').next()?;
        // A screenshot's name has more words, as in "check-your-email.png".
        let name = file.split('.').next().filter(|name| name.split(['-', '_']).count() <= 2)?;
        return icons::mark_by_every_word(name).map(str::to_owned);
    }
    if !is_icon(&icon) || (icon.has_children() && !is_named(icon, &["svg"])) {
        return None;
    }
    let mut names = icon.value().classes().chain(icon.attr("data-icon"));
    // One that opens a paragraph is decoration, and would hide a banner such as "Confidential".
    let follows_words = icon.prev_sibling().is_some_and(|before| {
        before.value().as_text().is_none_or(|text| {
            text.trim_end_matches(' ').ends_with(|last: char| !last.is_whitespace())
        })
    });
    let label = stated("aria-label")
        .filter(|_| follows_words || is_within(icon, &["li", "td", "th"]))
        .map(|label| format!("[{label}]"));
    label.or_else(|| names.find_map(icons::mark_by_every_word).map(str::to_owned))
}

pub fn is_icon(element: &ElementRef) -> bool {
    let is_font = |class: &str| {
        class.contains("icon")
            || ["fa-", "bi-", "glyphicon"].iter().any(|start| class.starts_with(start))
    };
    element.value().name() == "svg"
        || element.attr("role") == Some("img")
        || element.value().classes().any(is_font)
        || (!element.has_children()
            && element.value().classes().any(|class| icons::mark(class).is_some()))
}
