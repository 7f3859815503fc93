//! What one page's own structure shows to be no part of its content.

use super::dom::{is_named, remove, select};
use super::html_text::is_heading;
use crate::markings::doubts;
use content::Marking;
use content::text::pattern;
use ego_tree::{NodeId, NodeRef};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use scraper::{ElementRef, Html, Node};
use std::sync::LazyLock;

const AROUND_CONTENT: &str = "header, footer, aside, .sidebar, .navbar, #sidebar";
/// As in "On this page".
const MAX_CAPTION_LETTERS: usize = 30;

/// Removes the furniture, and returns the element that holds the content, if one says so.
pub fn clear(document: &mut Html) -> Option<NodeId> {
    let only = |query| match select(document, query)[..] {
        [only] => Some(only.id()),
        _ => None,
    };
    // Confluence puts the author and the comments around this.
    let wiki = only("#main-content.wiki-content");
    let content = wiki.or_else(|| only("main, [role=main]")).or_else(|| only("article"));
    let mut furniture = select(document, "pre button");
    furniture.extend(select(document, "pre").into_iter().flat_map(tools_of_code));
    furniture.extend(tables_of_contents(document));
    if content.is_none() {
        furniture.extend(select(document, AROUND_CONTENT).into_iter().filter(is_around_content));
    }
    let furniture = furniture.iter().map(|element| element.id()).collect();
    remove(document, furniture);
    content
}

/// The texts in these `parts` that would mark the page if they stood outside its content. A menu's entry is none.
pub fn stamps(parts: Vec<ElementRef>) -> Vec<(NodeId, Marking)> {
    let stamp = |node: NodeRef<Node>| {
        let doubt = doubts::of_frame(node.value().as_text()?)?;
        let mut above = node.ancestors().filter_map(ElementRef::wrap);
        (!above.any(|one| is_named(one, &["a", "button", "label", "li"])))
            .then_some((node.id(), doubt))
    };
    parts.iter().flat_map(|part| part.descendants()).filter_map(stamp).collect()
}

/// Leaves a link such as "¶" without its sign, but in place, since it may hold its heading's id.
pub fn blank_permalinks(document: &mut Html) {
    let is_permalink = |link: &ElementRef| {
        let mut near = link.parent().into_iter().chain(link.prev_siblings().take(2));
        !link.text().any(|text| text.contains(char::is_alphanumeric))
            && (link.text().any(|text| text.contains(['¶', '#', '§', '🔗', '\u{200b}']))
                || near.any(|node| ElementRef::wrap(node).is_some_and(is_heading)))
    };
    let links = select(document, "a[href*='#']").into_iter().filter(is_permalink);
    let signs = links.flat_map(|link| link.children().map(|sign| sign.id())).collect();
    remove(document, signs);
}

pub fn is_marked_as_remark(element: &ElementRef) -> bool {
    static REMARK: LazyLock<Regex> = LazyLock::new(|| {
        pattern("(?i)note|tip|info|warn|caution|danger|important|alert|admonition|callout")
    });
    ["class", "role"].iter().filter_map(|name| element.attr(name)).any(|all| REMARK.is_match(all))
}

fn is_around_content(frame: &ElementRef) -> bool {
    let mut above = frame.ancestors().filter_map(ElementRef::wrap);
    !above.any(|above| above.value().name() == "article") && !is_a_remark(frame)
}

/// An aside that is a warning or a note, and no list of links beside the content.
fn is_a_remark(aside: &ElementRef) -> bool {
    let is_bare = aside.value().classes().all(|class| !class.contains("side"))
        && aside.descendent_elements().all(|inner| inner.value().name() != "a");
    aside.value().name() == "aside" && (is_marked_as_remark(aside) || is_bare)
}

/// The copy button just beside a block of code, and the label that repeats its language.
fn tools_of_code(code: ElementRef<'_>) -> Vec<ElementRef<'_>> {
    let holder = code.parent().and_then(ElementRef::wrap);
    let Some(holder) = holder.filter(|holder| holder.child_elements().nth(3).is_none()) else {
        return Vec::new();
    };
    let language = holder.value().classes().find_map(|class| class.strip_prefix("language-"));
    let is_tool = |near: &ElementRef| match near.value().name() {
        "button" => near.attr("aria-expanded").is_none(),
        "span" => language.is_some() && near.text().next() == language,
        _ => false,
    };
    holder.child_elements().filter(is_tool).collect()
}

/// Lists of nothing but links to the page's own parts, each with the box that captions it.
fn tables_of_contents(document: &Html) -> Vec<ElementRef<'_>> {
    let names = select(document, "[id], a[name]");
    let names =
        FxHashSet::from_iter(names.iter().filter_map(|one| one.attr("id").or(one.attr("name"))));
    let (mut found, mut listed) = (Vec::new(), FxHashSet::default());
    for list in select(document, "ul, ol, dl") {
        listed.insert(list.id());
        if list.ancestors().any(|above| listed.contains(&above.id())) {
            continue;
        }
        // Some generators write the page's own file before the "#".
        let inward = list.descendent_elements().filter_map(|link| {
            let (file, name) = link.attr("href")?.split_once('#')?;
            let is_route = name.contains('/');
            (names.contains(name) || (file.is_empty() && !is_route))
                .then_some((name, letters(link)))
        });
        let (inward, size) = (FxHashMap::from_iter(inward), letters(list));
        if inward.len() < 2 || inward.values().sum::<usize>() < size {
            continue;
        }
        let is_its_box = |holder: &ElementRef| {
            matches!(holder.value().name(), "div" | "aside" | "details")
                && holder.child_elements().nth(2).is_none()
                && holder.child_elements().all(|inner| inner.value().name() != "h1")
                && letters(*holder) <= size + MAX_CAPTION_LETTERS
        };
        let boxes = list.ancestors().filter_map(ElementRef::wrap).take(2).take_while(is_its_box);
        found.push(boxes.last().unwrap_or(list));
    }
    found
}

fn letters(element: ElementRef) -> usize {
    element.text().flat_map(str::chars).filter(|letter| letter.is_alphabetic()).count()
}
