//! Marks where each tab, folded panel and box starts and ends, so that the text after it is not its own.

use super::dom::{element_node, is_named, is_within, select, text_node};
use super::html_text::{PANEL_END, is_division, is_heading};
use crate::markup::panels;
use ego_tree::NodeId;
use rustc_hash::FxHashMap;
use scraper::{ElementRef, Html};

/// Each panel comes with what opens it: its button, or itself.
pub fn mark(document: &mut Html, mut openers: FxHashMap<NodeId, NodeId>) {
    openers.extend(select(document, "details").iter().map(|own| (own.id(), own.id())));
    let bounds = document.root_element().descendent_elements().filter_map(|panel| {
        let opener = ElementRef::wrap(document.tree.get(*openers.get(&panel.id())?)?)?;
        let above = opener.ancestors().filter_map(ElementRef::wrap);
        let heading = opener.descendent_elements().chain(above).find(|one| is_heading(*one))?;
        let starts_a_section = !is_named(heading, &["h1"])
            && heading.text().any(|text| !text.trim().is_empty())
            && !is_within(panel, &["li", "td", "th", "blockquote", "a", "pre"]);
        (starts_a_section && is_division(panel.value().name())).then(|| (heading.id(), panel.id()))
    });
    for (heading, panel) in Vec::from_iter(bounds) {
        let marks = [(heading, text_node(panels::UNNAMED)), (panel, element_node(PANEL_END, []))];
        for (holder, mark) in marks {
            if let Some(mut holder) = document.tree.get_mut(holder) {
                holder.append(mark);
            }
        }
    }
}
