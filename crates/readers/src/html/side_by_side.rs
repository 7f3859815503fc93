//! Keeps apart the words that only a layout separates, so that "1" beside "50 GB" is not "150 GB".

use super::dom::{attached, is_within, select, text_node};
use super::styles::Styles;
use content::text::pattern;
use ego_tree::NodeRef;
use regex::Regex;
use rustc_hash::FxHashSet;
use scraper::{Html, Node};
use std::sync::LazyLock;

/// Tailwind's and Bootstrap's, whose style sheets are other files.
const CLASSES: &str = ".flex, .inline-flex, .grid, .d-flex, .d-inline-flex, .d-grid";
/// How far into an item its first or its last text is sought.
const MAX_NODES: usize = 20;

static LAYOUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)display\s*:\s*(inline-)?(flex|grid|table-row)"));

pub fn part(document: &mut Html, styles: &Styles) {
    let styled = styles.like(document, &LAYOUT).into_iter().map(|(row, _)| row);
    let mut seen = FxHashSet::default();
    let rows = styled.chain(select(document, CLASSES)).filter(|row| seen.insert(row.id()));
    let items = rows.filter(|row| !is_within(*row, &["pre"])).flat_map(|row| row.children());
    let joined = items.filter(|item| {
        let before = item.prev_sibling().and_then(|before| edge(before, NodeRef::last_child));
        before.is_some_and(|text| text.ends_with(char::is_alphanumeric))
            && edge(*item, NodeRef::first_child).is_some_and(|text| !text.starts_with(['.', ',']))
    });
    for id in Vec::from_iter(joined.map(|item| item.id())) {
        if let Some(mut item) = attached(document, id) {
            item.insert_before(text_node(" "));
        }
    }
}

fn edge<'a>(
    item: NodeRef<'a, Node>,
    inward: fn(&NodeRef<'a, Node>) -> Option<NodeRef<'a, Node>>,
) -> Option<&'a str> {
    let mut inner = std::iter::successors(Some(item), inward).take(MAX_NODES);
    inner.find_map(|node| node.value().as_text().map(|text| &**text))
}
