//! The ids that a link can reach a heading by.

use ego_tree::NodeRef;
use scraper::{ElementRef, Node};

/// An empty link that only marks a place.
pub fn is_target(element: ElementRef) -> bool {
    element.value().name() == "a"
        && element.text().all(|text| text.trim().is_empty())
        && element.child_elements().next().is_none()
}

pub fn id_of<'a>(element: ElementRef<'a>) -> Option<&'a str> {
    let is_plain = |id: &&str| {
        (1..=200).contains(&id.len())
            && !id.contains(|letter: char| letter.is_whitespace() || "{}\\".contains(letter))
    };
    element
        .attr("id")
        .or(element.attr("name").filter(|_| element.value().name() == "a"))
        .filter(is_plain)
}

/// Its own id, else one inside it, else that of an empty element just above it or of a block that
/// it opens, so that no text stands between the id and the heading.
pub fn heading_id<'a>(heading: ElementRef<'a>) -> Option<&'a str> {
    const MAX_STEPS: usize = 8;
    if let Some(id) = heading.descendent_elements().find_map(id_of) {
        return Some(id);
    }
    let is_blank = |node: NodeRef<Node>| match node.value() {
        Node::Text(text) => text.trim().is_empty(),
        Node::Element(element) => element.name() != "img",
        _ => true,
    };
    let (mut node, mut above) = (*heading, None);
    for _ in 0..MAX_STEPS {
        if let Some(before) = node.prev_sibling() {
            if !before.descendants().all(is_blank) {
                break;
            }
            above = above.or(before.descendants().filter_map(ElementRef::wrap).find_map(id_of));
            node = before;
            continue;
        }
        let Some(block) = node.parent().and_then(ElementRef::wrap) else { break };
        match (block.value().name(), id_of(block)) {
            // Sphinx puts a section's other names in spans, and links to the section's own.
            ("section" | "details", Some(id)) => return Some(id),
            ("body" | "main", _) => break,
            (_, Some(id)) => return above.or(Some(id)),
            _ => node = *block,
        }
    }
    above
}
