//! Puts text that a style strikes out in `<del>`.

use super::dom::{attached, element_node, ids, is_named, rename, select};
use super::html_text::{is_division, is_heading};
use super::styles::Styles;
use content::text::pattern;
use regex::Regex;
use rustc_hash::FxHashSet;
use scraper::{ElementRef, Html};
use std::sync::LazyLock;

/// Tailwind's, Bootstrap's and Shiki's, whose style sheets are other files.
const CLASSES: &str =
    ".line-through, .text-decoration-line-through, .strikethrough, .strike, .diff.remove";
const AROUND_BLOCKS: &str = ":is(del, s, strike):has(> :is(p, div, ul, ol, table, h2, h3, h4))";
const STRUCTURE: [&str; 12] =
    ["ul", "ol", "li", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "pre", "blockquote"];

static STRIKING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)text-decoration(-line)?\s*:[^;]*line-through"));
static PLAIN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)text-decoration(-line)?\s*:\s*none"));

pub fn mark(document: &mut Html, styles: &Styles) {
    let is_undone = |element: &ElementRef| {
        element.attr("style").is_some_and(|own| PLAIN.is_match(own) && !STRIKING.is_match(own))
    };
    let styled = styles.like(document, &STRIKING).into_iter().map(|(element, _)| element);
    let styled = styled.chain(select(document, CLASSES)).filter(|element| !is_undone(element));
    let mut struck = FxHashSet::from_iter(styled.map(|element| element.id()));
    let around_blocks = ids(select(document, AROUND_BLOCKS));
    struck.extend(&around_blocks);
    rename(document, around_blocks, "div");
    if struck.is_empty() {
        return;
    }
    // A mark cannot reach over blocks, so each run of text within them gets its own.
    let is_block = |element: &ElementRef| {
        is_named(*element, &STRUCTURE)
            || is_heading(*element)
            || is_division(element.value().name())
    };
    let (root, mut holders, mut pieces) =
        (document.root_element(), FxHashSet::default(), Vec::new());
    for block in root.descendent_elements().filter(is_block).chain([root]) {
        std::iter::once(*block)
            .chain(block.ancestors())
            .take_while(|above| holders.insert(above.id()))
            .for_each(drop);
    }
    for node in root.descendants() {
        let struck_parent =
            node.parent().map(|parent| parent.id()).filter(|id| struck.contains(id));
        if struck_parent.is_some() {
            struck.insert(node.id());
        }
        if struck.contains(&node.id())
            && !holders.contains(&node.id())
            && struck_parent.is_none_or(|id| holders.contains(&id))
        {
            let is_blank = node.value().as_text().is_some_and(|text| text.trim().is_empty());
            pieces.push((node.id(), is_blank));
        }
    }
    let mut open = None;
    for (id, is_blank) in pieces {
        let Some(mut piece) = attached(document, id) else { continue };
        if open.is_none() || piece.prev_sibling().map(|before| before.id()) != open {
            open = (!is_blank).then(|| piece.insert_before(element_node("del", [])).id());
        }
        if let Some(mut mark) = open.and_then(|open| document.tree.get_mut(open)) {
            mark.append_id(id);
        }
    }
}
