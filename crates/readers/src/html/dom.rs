//! Finding, making and removing the elements of a parsed HTML document.

use ego_tree::{NodeId, NodeMut};
use html5ever::{Attribute, QualName, ns};
use scraper::node::{Element, Text};
use scraper::{ElementRef, Html, Node, Selector};

/// From the root, since removed elements stay in the tree's storage.
pub fn select<'a>(document: &'a Html, query: &str) -> Vec<ElementRef<'a>> {
    let (Ok(selector), root) = (Selector::parse(query), document.root_element()) else {
        return Vec::new();
    };
    selector.matches(&root).then_some(root).into_iter().chain(root.select(&selector)).collect()
}

pub fn remove(document: &mut Html, elements: Vec<NodeId>) {
    let root = document.root_element().id();
    for id in elements.into_iter().filter(|id| *id != root) {
        if let Some(mut element) = document.tree.get_mut(id) {
            element.detach();
        }
    }
}

pub fn words_of(elements: &[ElementRef]) -> Option<String> {
    let text: String = elements.first()?.text().collect();
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
}

pub fn ids<'a>(elements: impl IntoIterator<Item = ElementRef<'a>>) -> Vec<NodeId> {
    elements.into_iter().map(|element| element.id()).collect()
}

pub fn is_named(element: ElementRef, names: &[&str]) -> bool {
    names.contains(&element.value().name())
}

/// Whether it, or anything in it, has one of these names.
pub fn holds(element: ElementRef, names: &[&str]) -> bool {
    element.descendent_elements().any(|inner| is_named(inner, names))
}

pub fn is_within(element: ElementRef, names: &[&str]) -> bool {
    element.ancestors().filter_map(ElementRef::wrap).any(|above| is_named(above, names))
}

pub fn text_node(text: impl AsRef<str>) -> Node {
    Node::Text(Text { text: text.as_ref().into() })
}

pub fn element_node<'a>(
    name: &str,
    attributes: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Node {
    let attribute = |(name, value): (&str, &str)| Attribute {
        name: QualName::new(None, ns!(), name.into()),
        value: value.into(),
    };
    Node::Element(Element::new(
        QualName::new(None, ns!(html), name.into()),
        attributes.into_iter().map(attribute).collect(),
    ))
}

pub fn rename(document: &mut Html, elements: Vec<NodeId>, name: &str) {
    for id in elements {
        if let Some(mut node) = document.tree.get_mut(id)
            && let Node::Element(element) = node.value()
        {
            element.name.local = name.into();
        }
    }
}

/// None for a node that was removed, since putting another beside it would panic.
pub fn attached(document: &mut Html, id: NodeId) -> Option<NodeMut<'_, Node>> {
    document.tree.get(id)?.parent()?;
    document.tree.get_mut(id)
}
