//! Keeps a warning, a note or the like with what it governs, and ties its headings to it.

use super::dom::{attached, is_named, rename, select, text_node, words_of};
use super::html_text::{is_division, is_heading};
use crate::markup::panels::{self, MAX_ASIDE_BYTES};
use content::text::{WARNINGS, pattern};
use ego_tree::NodeId;
use regex::Regex;
use rustc_hash::FxHashSet;
use scraper::{ElementRef, Html};
use std::sync::LazyLock;

/// A longer first line is no title.
const MAX_TITLE_BYTES: usize = 80;
/// It stands for the box's colour.
const SIGN: &str = "⚠";

/// Whole classes, since "tag-warning" and "product-info" make no box.
static BOX_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:(?:\S+-)?(?:admonition|callout|alert)|callout-\w+|hint|notice|note|tip)$")
});
static WARNING_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    let kinds =
        format!(r"\S*(?:admonition|callout|alert|notice|hint)[-_]+(?:{WARNINGS}|error|red)");
    pattern(&format!("^(?:{kinds}|(?:{WARNINGS})(?:-box|-block|-message)?)$"))
});

/// Returns the boxes that still hold a section.
pub fn settle(document: &mut Html) -> Vec<NodeId> {
    let (mut signed, mut plain, mut endings) = (Vec::new(), Vec::new(), Vec::new());
    let (mut with_sections, mut settled) = (Vec::new(), FxHashSet::default());
    for callout in select(document, ":is(div, aside, section, details, p)[class]") {
        let has = |class: &Regex| callout.value().classes().any(|own| class.is_match(own));
        let warns = has(&WARNING_CLASS);
        if !(warns || has(&BOX_CLASS))
            || callout.ancestors().any(|above| settled.contains(&above.id()))
        {
            continue;
        }
        settled.insert(callout.id());
        let headings = Vec::from_iter(callout.descendent_elements().filter(|one| is_heading(*one)));
        let is_the_page = headings.iter().any(|one| is_named(*one, &["h1"]));
        let Some(first) = first_block(callout).filter(|_| !is_the_page) else { continue };
        let title = words_of(&[first]).unwrap_or_default();
        let says_so =
            panels::is_a_warning(&title) || callout.text().any(|text| text.contains(SIGN));
        signed.extend((warns && !says_so).then(|| first.id()));
        let is_short =
            callout.text().map(|text| text.trim().len()).sum::<usize>() <= MAX_ASIDE_BYTES;
        let is_a_part = match first.value().name() {
            "summary" => !warns || title.ends_with('?'),
            "h2" => !warns && first.attr("role").is_none(),
            _ => !warns && first.attr("id").is_some(),
        };
        match headings[..] {
            [] => {}
            // As a section, it would be parted from what it speaks of.
            [only] if only == first && is_short && !is_a_part => {
                endings.extend(
                    (!title.ends_with([':', '.', '!', '?'])).then(|| (only.id(), ":".to_owned())),
                );
                plain.extend([callout.id(), only.id()]);
            }
            _ if is_named(callout, &["details"]) => {}
            _ => {
                let is_titled = !is_heading(first)
                    && title.len() <= MAX_TITLE_BYTES
                    && is_marked_as_title(first);
                let name = if is_titled {
                    Some(title.trim_end_matches([':', ' ']))
                } else {
                    warns.then_some(SIGN)
                };
                let inner = headings.iter().filter(|one| **one != first);
                endings.extend(inner.filter_map(|one| Some((one.id(), format!(" ({})", name?)))));
                with_sections.push(callout.id());
            }
        }
    }
    rename(document, plain, "div");
    for id in signed {
        if let Some(mut block) = attached(document, id) {
            block.prepend(text_node(format!("{SIGN} ")));
        }
    }
    for (id, ending) in endings {
        if let Some(mut heading) = attached(document, id) {
            heading.append(text_node(ending));
        }
    }
    with_sections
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
