//! Ties the headings in a warning, a note or the like to that box.

use super::dom::{is_named, rename, select, text_node, words_of};
use super::html_text::{is_division, is_heading};
use crate::markup::admonitions;
use crate::markup::panels::{self, BOXES};
use content::text::WARNINGS;
use ego_tree::NodeId;
use scraper::{ElementRef, Html};

/// A longer first line is no title.
const MAX_TITLE_BYTES: usize = 80;
/// Each adds its name to every heading in it.
const MAX_NESTING: usize = 3;

/// Returns the boxes that still hold a section.
pub fn name_headings(document: &mut Html) -> Vec<NodeId> {
    let (mut titles, mut endings, mut with_sections) = (Vec::new(), Vec::new(), Vec::new());
    for callout in select(document, "[class]").into_iter().filter(|one| is_callout(*one)) {
        let around = callout.ancestors().filter_map(ElementRef::wrap);
        if around.filter(|above| is_callout(*above)).nth(MAX_NESTING - 1).is_some() {
            continue;
        }
        let headings = Vec::from_iter(callout.descendent_elements().filter(|one| is_heading(*one)));
        let Some(first) = first_block(callout) else { continue };
        match headings[..] {
            [] => {}
            // The whole page, or a folded panel.
            _ if headings.iter().any(|one| is_named(*one, &["h1", "summary"])) => {}
            // As a section, a warning would be parted from what it warns of.
            [only] if only == first && !is_named(only, &["h2"]) => {
                let is_bare =
                    words_of(&[only]).is_some_and(|all| all.ends_with(char::is_alphanumeric));
                endings.extend(is_bare.then(|| (only.id(), ":".to_owned())));
                titles.push(only.id());
            }
            _ => {
                let title = words_of(&[first]).filter(|all| all.len() <= MAX_TITLE_BYTES);
                let title = title.filter(|_| !is_heading(first));
                // A note's class may also be that of a whole column, so only a warning gives a name.
                let kind = kinds(callout).find(|kind| is_warning(kind));
                let name = kind.map(|kind| title.unwrap_or_else(|| admonitions::label(kind, "")));
                let ending = name.map(|name| format!(" ({})", name.trim_end_matches([':', ' '])));
                endings.extend(headings.iter().filter_map(|one| Some((one.id(), ending.clone()?))));
                with_sections.push(callout.id());
            }
        }
    }
    rename(document, titles, "p");
    for (id, ending) in endings {
        if let Some(mut heading) = document.tree.get_mut(id) {
            heading.append(text_node(ending));
        }
    }
    with_sections
}

/// The last word of each class, as in "alert--danger".
fn kinds(element: ElementRef<'_>) -> impl Iterator<Item = &str> {
    element.value().classes().filter_map(|class| class.rsplit(['-', '_']).next())
}

fn is_warning(kind: &str) -> bool {
    WARNINGS.split('|').any(|known| known == kind)
}

/// A class such as "product-info" makes none.
fn is_callout(element: ElementRef) -> bool {
    is_named(element, &["div", "aside", "section"])
        && (kinds(element).any(|kind| BOXES.contains(&kind))
            || element.value().classes().any(panels::is_box))
}

/// The heading, or else the innermost block, that holds its first words.
fn first_block(callout: ElementRef<'_>) -> Option<ElementRef<'_>> {
    let words = callout.descendants().find(|node| {
        node.value().as_text().is_some_and(|text| text.contains(char::is_alphanumeric))
    })?;
    let above = || words.ancestors().filter_map(ElementRef::wrap);
    above()
        .find(|one| is_heading(*one))
        .or_else(|| above().find(|one| is_division(one.value().name())))
}
