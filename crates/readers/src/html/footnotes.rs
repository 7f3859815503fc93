//! Puts each footnote just after the block that calls it, so that it is served with that section.

use super::dom::{
    attached, element_node, holds, ids, is_named, is_within, remove, select, text_node, words_of,
};
use super::html_text::{is_division, is_heading};
use ego_tree::{NodeId, NodeRef};
use rustc_hash::{FxHashMap, FxHashSet};
use scraper::{ElementRef, Html, Node};

/// Beyond twice the page's own size. Past it, notes stay where they are.
const SPARE_BYTES: usize = 100_000;
const MAX_MARK_BYTES: usize = 20;
const WAYS_BACK: &str = "[role=doc-backlink], [data-footnote-backref], .footnote-backref, .footnote-back, .reversefootnote, .mw-cite-backlink, .footnote > .label, .footnote > .backrefs, a[href*=ftnref], a[href*=ednref]";
const BLOCKS: [&str; 6] = ["p", "ul", "ol", "table", "blockquote", "pre"];

struct Call {
    /// The link, with the `<sup>` around it.
    link: NodeId,
    mark: String,
    note: NodeId,
    /// None where its section has the note already.
    after: Option<NodeId>,
}

pub fn place(document: &mut Html) {
    let calls = calls(document);
    if calls.is_empty() {
        return;
    }
    let is_an_arrow = |link: &ElementRef| {
        words_of(&[*link]).is_some_and(|sign| sign.starts_with(['↩', '↑', '^']))
    };
    let arrows = select(document, "a[href^='#']").into_iter().filter(is_an_arrow);
    let ways_back = ids(arrows.chain(select(document, WAYS_BACK)));
    remove(document, ways_back);
    // Backwards, so that the notes of one block come in order.
    for Call { link, mark, note, after } in calls.iter().rev() {
        if let Some(after) = after {
            copy(document, *note, *after, mark);
        }
        if let Some(mut link) = attached(document, *link) {
            link.insert_before(text_node(mark));
        }
    }
    remove(document, calls.iter().flat_map(|call| [call.link, call.note]).collect());
}

fn calls(document: &Html) -> Vec<Call> {
    let root = document.root_element();
    let notes = FxHashMap::from_iter(
        select(document, "li[id], aside[id], div[id], p[id]")
            .into_iter()
            .filter_map(|note| Some((note.attr("id")?, note))),
    );
    let (mut calls, mut placed, mut section) = (Vec::new(), FxHashSet::default(), 0);
    let mut room = 2 * size(root) + SPARE_BYTES;
    for link in root.descendent_elements() {
        section += usize::from(is_heading(link));
        let Some(note) = link.attr("href").and_then(|address| {
            // Word's call to "#_ftn1" leads into the note "ftn1".
            let id = address.strip_prefix('#')?;
            notes.get(id).or_else(|| notes.get(id.strip_prefix('_')?))
        }) else {
            continue;
        };
        let Some(mark) = mark(link, *note) else { continue };
        let is_new = placed.insert((section, note.id()));
        let Some(left) = room.checked_sub(if is_new { size(*note) } else { 0 }) else {
            return Vec::new();
        };
        room = left;
        let is_alone =
            |raised: &ElementRef| is_named(*raised, &["sup"]) && raised.children().nth(1).is_none();
        let whole = link.parent().and_then(ElementRef::wrap).filter(is_alone).unwrap_or(link);
        calls.push(Call {
            link: whole.id(),
            mark,
            note: note.id(),
            after: is_new.then(|| end_of_block(whole)),
        });
    }
    calls
}

/// As in "[1]", if the link calls a note.
fn mark(link: ElementRef, note: ElementRef) -> Option<String> {
    let says_so = |element: ElementRef| {
        ["class", "role", "id", "name"].iter().filter_map(|name| element.attr(name)).any(|name| {
            ["footnote", "endnote", "noteref", "ftnref", "ednref"]
                .iter()
                .any(|word| name.contains(word))
        })
    };
    let is_raised = is_within(link, &["sup"]) || holds(link, &["sup"]);
    let leads_back = link.attr("class").is_some_and(|class| class.contains("back"));
    let is_call = (is_raised || says_so(link))
        && !leads_back
        && !link.ancestors().any(|above| above.id() == note.id());
    let words = words_of(&[link]).filter(|words| {
        is_call && words.len() <= MAX_MARK_BYTES && !words.starts_with(['↩', '↑', '^'])
    })?;
    // A raised link may also lead to a step, or to a whole part of the page.
    let mut around =
        std::iter::once(note).chain(note.ancestors().take(2).filter_map(ElementRef::wrap));
    let repeats_the_mark =
        |first| is_named(first, &["sup"]) && words_of(&[first]).as_ref() == Some(&words);
    let is_note = (says_so(link)
        || around.any(says_so)
        || note.first_child().and_then(ElementRef::wrap).is_some_and(repeats_the_mark)
        || note.attr("id").is_some_and(|id| id.starts_with("fn") || id.contains("note")))
        && !note.descendent_elements().take(200).any(is_heading);
    is_note.then(|| format!("[{}]", words.trim_matches(['[', ']'])))
}

fn size(element: ElementRef) -> usize {
    element.descendants().map(|node| node.value().as_text().map_or(1, |text| text.len())).sum()
}

fn end_of_block(link: ElementRef) -> NodeId {
    let is_whole = |element: &ElementRef| is_named(*element, &BLOCKS) || is_heading(*element);
    let is_inline = |node: &NodeRef<Node>| {
        ElementRef::wrap(*node).is_none_or(|one| {
            !is_whole(&one) && !is_division(one.value().name()) && !is_named(one, &["body", "td"])
        })
    };
    let above = link.ancestors().filter_map(ElementRef::wrap);
    // A table with headings lays out several sections.
    let blocks = above
        .take_while(|above| {
            !above
                .child_elements()
                .take(50)
                .any(|inner| is_heading(inner) && !is_named(inner, &["summary"]))
        })
        .filter(is_whole);
    if let Some(block) = blocks.last() {
        return block.id();
    }
    let outer = link.ancestors().take_while(is_inline).last().unwrap_or(*link);
    outer.next_siblings().take(200).take_while(is_inline).last().unwrap_or(outer).id()
}

fn copy(document: &mut Html, note: NodeId, after: NodeId, mark: &str) {
    let Some(original) = document.tree.get(note) else { return };
    let nodes = Vec::from_iter(
        original
            .descendants()
            .skip(1)
            .filter_map(|node| Some((node.id(), node.parent()?.id(), node.value().clone()))),
    );
    let first = original
        .children()
        .find(|node| node.value().as_text().is_none_or(|text| !text.trim().is_empty()));
    let opening = first
        .and_then(ElementRef::wrap)
        .filter(|first| is_named(*first, &["p"]))
        .map_or(note, |first| first.id());
    let Some(mut block) = attached(document, after) else { return };
    let mut copies =
        FxHashMap::from_iter([(note, block.insert_after(element_node("div", [])).id())]);
    for (id, parent, value) in nodes {
        let Some(mut parent) = copies.get(&parent).and_then(|id| document.tree.get_mut(*id)) else {
            continue;
        };
        copies.insert(id, parent.append(value).id());
    }
    if let Some(mut opening) = copies.get(&opening).and_then(|id| document.tree.get_mut(*id)) {
        opening.prepend(text_node(format!("{mark} ")));
    }
}
