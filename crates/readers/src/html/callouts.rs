//! Keeps a warning, a note or the like with what it governs, and ties its headings to it.

use super::dom::{attached, is_named, rename, select, text_node, words_of};
use super::html_text::{is_division, is_heading};
use crate::markup::panels::{self, BOXES, MAX_ASIDE_BYTES};
use content::text::{WARNINGS, words};
use ego_tree::NodeId;
use rustc_hash::FxHashSet;
use scraper::{ElementRef, Html};

/// A longer first line is no title.
const MAX_TITLE_BYTES: usize = 80;
/// Themes also name a warning by these.
const ALARMS: &str = "error|red|yellow";

/// Returns the boxes that still hold a section.
pub fn settle(document: &mut Html) -> Vec<NodeId> {
    let (mut signs, mut plain, mut endings) = (Vec::new(), Vec::new(), Vec::new());
    let (mut with_sections, mut settled) = (Vec::new(), FxHashSet::default());
    for callout in select(document, "[class]").into_iter().filter(|one| is_callout(*one)) {
        // A box's own parts have classes like its own.
        if callout.ancestors().any(|above| settled.contains(&above.id())) {
            continue;
        }
        let headings = Vec::from_iter(callout.descendent_elements().filter(|one| is_heading(*one)));
        let is_the_page = headings.iter().any(|one| is_named(*one, &["h1"]));
        let Some(first) = first_block(callout).filter(|_| !is_the_page) else { continue };
        let title = words_of(&[first]).unwrap_or_default();
        let warns = kinds(callout)
            .any(|kind| WARNINGS.split('|').chain(ALARMS.split('|')).any(|known| known == kind));
        let is_short =
            callout.text().map(|text| text.trim().len()).sum::<usize>() <= MAX_ASIDE_BYTES;
        settled.extend((is_short || warns).then(|| callout.id()));
        // Its colour is lost.
        let says_so = words::split(&title)
            .next()
            .is_some_and(|word| WARNINGS.split('|').any(|known| known.eq_ignore_ascii_case(word)));
        signs.extend(
            (warns && !says_so && !callout.text().any(|text| text.contains('⚠')))
                .then(|| first.id()),
        );
        let is_folded = is_named(callout, &["details"]);
        match headings[..] {
            [] => {}
            // As a section, it would be parted from what it speaks of.
            [only] if only == first && is_short && (warns || !is_folded) => {
                endings.extend(
                    title.ends_with(char::is_alphanumeric).then(|| (only.id(), ":".to_owned())),
                );
                plain.extend([callout.id(), only.id()]);
            }
            _ if is_folded => {}
            _ => {
                let is_titled = !is_heading(first)
                    && title.len() <= MAX_TITLE_BYTES
                    && is_marked_as_title(first);
                let name = is_titled.then_some(title).or_else(|| warns.then(|| "⚠".to_owned()));
                let ending = name.map(|name| format!(" ({})", name.trim_end_matches([':', ' '])));
                endings.extend(
                    headings
                        .iter()
                        .filter(|one| **one != first)
                        .filter_map(|one| Some((one.id(), ending.clone()?))),
                );
                with_sections.push(callout.id());
            }
        }
    }
    rename(document, plain, "div");
    for id in signs {
        if let Some(mut block) = attached(document, id) {
            block.prepend(text_node("⚠ "));
        }
    }
    for (id, ending) in endings {
        if let Some(mut heading) = attached(document, id) {
            heading.append(text_node(ending));
        }
    }
    with_sections
}

/// The first and the last word of each class, as in "warning-box" and "alert--danger".
fn kinds(element: ElementRef<'_>) -> impl Iterator<Item = &str> {
    element.value().classes().flat_map(|class| {
        let mut words = class.split(['-', '_']);
        words.next().into_iter().chain(words.next_back())
    })
}

/// A class such as "product-info" makes none.
fn is_callout(element: ElementRef) -> bool {
    is_named(element, &["div", "aside", "section", "details", "p"])
        && (kinds(element).any(|kind| BOXES.contains(&kind) || kind == "warning")
            || element.value().classes().any(panels::is_box))
}

fn is_marked_as_title(element: ElementRef) -> bool {
    let classes = element.attr("class").unwrap_or_default().to_lowercase();
    classes.contains("title") || classes.contains("heading")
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
