//! Finding and removing the elements of a parsed HTML document.

use ego_tree::NodeId;
use scraper::{ElementRef, Html, Selector};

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
