//! Writes what an icon says beside words, such as the cross before a feature that a plan lacks.

use super::dom::{attached, is_named, is_within, remove, select, text_node};
use crate::markup::icons;
use scraper::{ElementRef, Html};

/// There, an icon decorates a name.
const CONTROLS: [&str; 11] =
    ["a", "button", "summary", "label", "pre", "h1", "h2", "h3", "h4", "h5", "h6"];

pub fn spell_out(document: &mut Html) {
    let said = select(document, ":is(li, p, td, th) :is(i, span, svg, img), body > :is(i, svg)");
    let said = said.into_iter().filter(|icon| !is_within(*icon, &CONTROLS));
    let said = Vec::from_iter(said.filter_map(|icon| Some((icon.id(), words(icon)?))));
    for (id, words) in &said {
        if let Some(mut icon) = attached(document, *id) {
            icon.insert_before(text_node(words));
        }
    }
    remove(document, said.into_iter().map(|(id, _)| id).collect());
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
    let label = stated("aria-label").map(|label| format!("[{label}]"));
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
