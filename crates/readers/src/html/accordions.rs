//! Makes each question of an accordion or a definition list a heading, as a `<summary>` is.

use super::dom::{ids, is_named, is_within, rename, select, words_of};
use super::html_text::is_heading;
use ego_tree::NodeId;
use rustc_hash::FxHashMap;
use scraper::{ElementRef, Html};

const BUTTONS: &str = "[aria-expanded], [data-toggle=collapse], [data-bs-toggle=collapse], button.accordion, .accordion__item-title";
const MAX_QUESTION_NODES: usize = 40;

/// Returns the panels, which a click would show, each with its button.
pub fn open(document: &mut Html) -> FxHashMap<NodeId, NodeId> {
    let by_id = FxHashMap::from_iter(
        select(document, "[id]")
            .into_iter()
            .filter_map(|element| Some((element.attr("id")?, element))),
    );
    let (mut panels, mut questions) = (FxHashMap::default(), Vec::new());
    for button in select(document, BUTTONS) {
        let target = ["aria-controls", "data-bs-target", "data-target", "href"]
            .iter()
            .find_map(|name| by_id.get(button.attr(name)?.trim_start_matches('#')));
        let Some(panel) = target.copied().or_else(|| panel_after(button)) else { continue };
        let opens_a_menu = button.attr("aria-haspopup").is_some_and(|kind| kind != "false")
            || matches!(button.attr("role"), Some("tab" | "combobox"));
        if *panels.entry(panel.id()).or_insert(button.id()) == button.id()
            && !opens_a_menu
            && can_be_a_heading(button)
            && has_prose(panel)
        {
            questions.push(button.id());
        }
    }
    questions.extend(ids(select(document, "dt").into_iter().filter(|term| {
        can_be_a_heading(*term)
            && asks(*term)
            && !term.descendent_elements().any(|inner| inner.attr("aria-expanded").is_some())
    })));
    // A heading within a list's item would start no section.
    let items = questions.iter().filter_map(|id| {
        document
            .tree
            .get(*id)?
            .ancestors()
            .take(3)
            .filter_map(ElementRef::wrap)
            .find(|above| is_named(*above, &["li"]))
    });
    let lists = items
        .filter_map(|item| ElementRef::wrap(item.parent()?))
        .filter(|list| is_named(*list, &["ul"]));
    let lists = FxHashMap::from_iter(lists.map(|list| (list.id(), list)));
    let unlisted = ids(lists.into_values().flat_map(|list| list.child_elements().chain([list])));
    rename(document, unlisted, "div");
    rename(document, questions, "summary");
    panels
}

/// A question that names no panel opens what follows it, or what follows its heading.
fn panel_after(button: ElementRef<'_>) -> Option<ElementRef<'_>> {
    let is_sure = is_short(button)
        && (asks(button) || button.value().classes().any(|class| class.contains("accordion")));
    let mut near = std::iter::once(*button).chain(button.parent()).filter(|_| is_sure);
    near.find_map(|node| node.next_siblings().find_map(ElementRef::wrap))
}

fn is_short(element: ElementRef) -> bool {
    element.descendants().nth(MAX_QUESTION_NODES).is_none()
}

fn asks(element: ElementRef) -> bool {
    words_of(&[element]).is_some_and(|words| {
        words
            .trim_end_matches(|sign: char| !sign.is_alphanumeric() && !"?？؟".contains(sign))
            .ends_with(['?', '？', '؟'])
    })
}

/// It stands on a line of its own, and is no heading yet.
fn can_be_a_heading(element: ElementRef) -> bool {
    let beside = element.prev_sibling().into_iter().chain(element.next_sibling());
    let mut around =
        element.ancestors().filter_map(ElementRef::wrap).chain(element.descendent_elements());
    is_short(element)
        && element.text().any(|text| text.contains(char::is_alphabetic))
        && beside.filter_map(|node| node.value().as_text()).all(|text| text.trim().is_empty())
        && !around.any(is_heading)
        && !is_within(element, &["pre", "blockquote", "ol"])
}

/// A menu has only links.
fn has_prose(panel: ElementRef) -> bool {
    let texts = panel.descendants().filter(|node| {
        node.value().as_text().is_some_and(|text| text.contains(char::is_alphanumeric))
    });
    texts.take(MAX_QUESTION_NODES).any(|text| {
        !text.ancestors().filter_map(ElementRef::wrap).any(|above| {
            is_named(above, &["a", "button", "nav", "label", "script", "style", "svg"])
        })
    })
}
