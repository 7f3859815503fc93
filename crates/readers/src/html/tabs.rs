//! Writes a tab's name in its panel, and in each heading there.

use super::dom::{element_node, is_named, remove, select, text_node, words_of};
use super::html_text::{Spacing, is_heading};
use crate::markup::admonitions;
use crate::markup::panels::{END, Kind};
use content::text;
use ego_tree::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};
use scraper::{ElementRef, Html};

const PANELS: &str = "[role=tabpanel], .tab-pane, .tab-panel, .tabbed-block, .tabs-section";
const TABS: &str =
    "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], .tabbed-labels > label, .tabs-link";

/// It is repeated in each heading.
const MAX_NAME_BYTES: usize = 80;

/// Returns the panels, which a click would show.
pub fn open(document: &mut Html, spacing: Spacing) -> Vec<NodeId> {
    let pairs = panels_with_tabs(document);
    let row_of = |panel: &ElementRef| panel.parent().map(|row| row.id());
    let mut levels = FxHashMap::default();
    for (panel, _) in &pairs {
        if let Some(first) = headings(*panel).find(|heading| !is_named(*heading, &["summary"])) {
            levels.entry(row_of(panel)).or_insert(first.value().name().to_owned());
        }
    }
    let (mut labels, mut endings) = (Vec::new(), Vec::new());
    for (panel, tab) in &pairs {
        let Some(name) = words_of(tab.as_slice()) else { continue };
        let ending = format!(" ({})", text::whole_words(&name, MAX_NAME_BYTES));
        endings.extend(headings(*panel).map(|heading| (heading.id(), ending.clone())));
        let first = panel
            .descendants()
            .find(|node| node.value().as_text().is_some_and(|text| !text.trim().is_empty()));
        let mut above = first
            .iter()
            .flat_map(|text| text.ancestors())
            .take_while(|above| above.id() != panel.id())
            .filter_map(ElementRef::wrap);
        if !above.any(takes_a_name) {
            labels.push((panel.id(), name, levels.get(&row_of(panel))));
        }
    }
    let (panels, tabs): (Vec<_>, Vec<_>) =
        pairs.iter().map(|(panel, tab)| (panel.id(), tab.map(|tab| tab.id()))).unzip();
    for (id, ending) in endings {
        if let Some(mut heading) = document.tree.get_mut(id) {
            heading.append(text_node(ending));
        }
    }
    for (id, name, level) in labels {
        let Some(mut panel) = document.tree.get_mut(id) else { continue };
        match level {
            // Its text would otherwise fall under the last heading of another tab.
            Some(level) => {
                panel.prepend(element_node(level, [])).append(text_node(name));
            }
            // Markdown's headings are still text here.
            None if spacing == Spacing::Kept => {
                panel.prepend(text_node(Kind::Tab.opening(&admonitions::label("", &name)) + " "));
                panel.append(text_node(format!("\n{END}")));
            }
            None => {
                panel.prepend(text_node(admonitions::label("", &name) + " "));
            }
        }
    }
    remove(document, tabs.into_iter().flatten().collect());
    panels
}

/// The page's title stays as it is.
fn takes_a_name(element: ElementRef) -> bool {
    is_heading(element) && !is_named(element, &["h1"])
}

fn headings(panel: ElementRef<'_>) -> impl Iterator<Item = ElementRef<'_>> {
    panel.descendent_elements().filter(|inner| takes_a_name(*inner))
}

/// A tab and a panel that do not name each other are paired in order, inside the panel that holds them.
fn panels_with_tabs(document: &Html) -> Vec<(ElementRef<'_>, Option<ElementRef<'_>>)> {
    let (mut panels, tabs) = (select(document, PANELS), select(document, TABS));
    // Elsewhere, this class may be a button's or an indent's.
    if panels.is_empty()
        && tabs.iter().any(|tab| tab.value().classes().any(|own| own == "tabs-link"))
    {
        panels = select(document, "div.tab");
    }
    let panel_ids: FxHashSet<NodeId> = panels.iter().map(|panel| panel.id()).collect();
    let holder = |inner: &ElementRef| {
        inner.ancestors().map(|above| above.id()).find(|id| panel_ids.contains(id))
    };
    let mut groups: FxHashMap<Option<NodeId>, [Vec<ElementRef>; 2]> = FxHashMap::default();
    let (mut by_id, mut by_target) = (FxHashMap::default(), FxHashMap::default());
    for tab in &tabs {
        let target = ["aria-controls", "data-bs-target", "data-target", "href"]
            .iter()
            .find_map(|name| tab.attr(name));
        by_target.extend(target.map(|target| (target.trim_start_matches('#'), *tab)));
        by_id.extend(tab.attr("id").map(|id| (id, *tab)));
        groups.entry(holder(tab)).or_default()[0].push(*tab);
    }
    panels.iter().for_each(|panel| groups.entry(holder(panel)).or_default()[1].push(*panel));
    let mut pairs = Vec::new();
    for [tabs, panels] in groups.values() {
        for (at, panel) in panels.iter().enumerate() {
            let named = panel.attr("aria-labelledby").and_then(|id| by_id.get(id));
            let naming = panel.attr("id").and_then(|id| by_target.get(id));
            pairs.push((
                *panel,
                named.or(naming).or(tabs.get(at).filter(|_| tabs.len() == panels.len())).copied(),
            ));
        }
    }
    pairs
}
