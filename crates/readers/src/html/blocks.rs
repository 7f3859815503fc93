//! Cuts a page's content into blocks, and notes where each stands and what it says.

use super::furniture::is_marked_as_remark;
use super::html_text::{self, PANEL_END};
use super::tables;
use crate::markup::panels;
use content::{Block, BlockKind};
use ego_tree::{NodeId, NodeRef};
use regex::Regex;
use rustc_hash::{FxBuildHasher, FxHashSet};
use scraper::{ElementRef, Node};
use std::hash::BuildHasher;
use std::sync::LazyLock;

/// Guards the stack.
const MAX_DEPTH: usize = 256;
/// As in "Previous article:".
const MAX_LABEL_LETTERS: usize = 20;
/// These are written as one block, whatever they hold.
const WHOLE: [&str; 12] =
    ["h1", "h2", "h3", "h4", "h5", "h6", "summary", "pre", "ul", "ol", "table", "blockquote"];

/// A date, or a count of votes, visits or minutes to read.
static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
    content::text::pattern(
        r"(?i-u)\b(20[0-9]{2}|ago|il y a|helpful|useful|utile|votes?|views|viewed|vues|consult|read|lecture)\b",
    )
});

/// The text of `root`, and its blocks with their spans in that text.
pub fn read(root: ElementRef, title: &str) -> (String, Vec<Block>) {
    let mut holders = FxHashSet::default();
    for block in root.descendent_elements().filter(|element| is_block(*element)) {
        block.ancestors().take_while(|above| holders.insert(above.id())).for_each(drop);
    }
    let mut cutter = Cutter { title, holders, ..Cutter::default() };
    cutter.open(root, Position::default(), 0);
    // A last line that held only a mark would go later, and the blocks are kept by their lines.
    cutter.text.truncate(cutter.blocks.last().map_or(0, |last| last.span.end));
    (cutter.text, cutter.blocks)
}

#[derive(Clone, Copy, Default)]
struct Position {
    place: u64,
    depth: u16,
    is_in_remark: bool,
}

impl Position {
    /// A plain section and a plain paragraph only divide the text that they stand in.
    fn inside(self, element: ElementRef) -> Self {
        let name = element.value().name();
        // Later classes and a closing number tend to name the page or a state, as in "post-12 open".
        let class = element.attr("class").and_then(|all| all.split_whitespace().next());
        let label = class.or(element.attr("id").filter(|_| matches!(name, "div" | "td")));
        let label = label.map(|label| match label.rsplit_once('-') {
            Some((stem, number)) if number.parse::<u64>().is_ok() => stem,
            _ => label,
        });
        let is_plain = label.is_none() && (matches!(name, "section" | "p") || is_whole(element));
        if is_plain || label == Some("section") || matches!(name, "html" | "body") {
            return self;
        }
        // Cells seldom have a class, so their column tells them apart.
        let column = (name == "td").then(|| element.prev_siblings().take(9).count());
        Self {
            place: FxBuildHasher.hash_one((self.place, name, label, column)),
            depth: self.depth + 1,
            is_in_remark: self.is_in_remark || is_marked_as_remark(&element),
        }
    }
}

#[derive(Default)]
struct Cutter<'a> {
    title: &'a str,
    /// The elements that hold a block.
    holders: FxHashSet<NodeId>,
    text: String,
    blocks: Vec<Block>,
    shared_depth: u16,
    is_set_off: bool,
}

impl Cutter<'_> {
    fn open(&mut self, element: ElementRef, position: Position, nesting: usize) {
        let mut inline = Vec::new();
        for child in element.children() {
            let is_cut = |inner: &ElementRef| {
                let is_wrapper = self.holders.contains(&inner.id())
                    && !matches!(inner.value().name(), "a" | "code" | "del" | "s" | "strike");
                nesting < MAX_DEPTH && (is_block(*inner) || is_wrapper)
            };
            let Some(inner) = ElementRef::wrap(child).filter(is_cut) else {
                inline.push(child);
                continue;
            };
            self.add(&std::mem::take(&mut inline), position);
            self.is_set_off |= matches!(inner.value().name(), "hr" | "footer");
            if inner.value().name() == PANEL_END {
                panels::end_panel(&mut self.text);
            } else if is_whole(inner) {
                self.add(&[child], Position { depth: position.depth, ..position.inside(inner) });
            } else if inner.value().name() == "p" {
                self.open(
                    inner,
                    Position { depth: position.depth, ..position.inside(inner) },
                    nesting + 1,
                );
            } else {
                self.open(inner, position.inside(inner), nesting + 1);
            }
            self.shared_depth = self.shared_depth.min(position.depth);
        }
        self.add(&inline, position);
    }

    fn add(&mut self, nodes: &[NodeRef<Node>], position: Position) {
        let text = html_text::render_nodes(nodes);
        if text.is_empty() {
            return;
        }
        let Some((kind, words)) = self.describe(nodes, position) else { return };
        panels::end_paragraph(&mut self.text);
        let span = self.text.len()..self.text.len() + text.len();
        self.text.push_str(&text);
        self.blocks.push(Block {
            span,
            kind,
            place: position.place,
            words: FxBuildHasher.hash_one(words),
            depth: position.depth,
            shared_depth: std::mem::replace(&mut self.shared_depth, position.depth),
            is_set_off: std::mem::take(&mut self.is_set_off) || text.contains('©'),
        });
    }

    /// Its kind, and the words by which it is known on other pages. None for a "previous, next" bar.
    fn describe(&self, nodes: &[NodeRef<Node>], position: Position) -> Option<(BlockKind, String)> {
        let inside = || nodes.iter().flat_map(NodeRef::descendants);
        let has = |names: &[&str]| {
            inside().filter_map(ElementRef::wrap).any(|inner| names.contains(&inner.value().name()))
        };
        let (mut linked, mut unlinked) = (String::new(), String::new());
        for node in inside() {
            let image = node.value().as_element().and_then(|image| image.attr("alt"));
            let Some(text) = node.value().as_text().map(|text| &**text).or(image) else { continue };
            let within = |name| {
                node.ancestors()
                    .filter_map(ElementRef::wrap)
                    .any(|above| above.value().name() == name)
            };
            // A breadcrumb or a menu names the page itself without a link.
            let is_title = !letters(text).is_empty()
                && self.title.starts_with(text.trim_matches(|sign: char| !sign.is_alphanumeric()));
            if !within("time") {
                if within("a") || is_title { &mut linked } else { &mut unlinked }.push_str(text);
            }
        }
        let is_sentence = unlinked.trim_end().ends_with(['.', '!', '。']);
        // A sentence's number is a fact, such as a price, unless it counts something of the page.
        let figures = (is_sentence && !COUNTER.is_match(&unlinked))
            .then(|| unlinked.matches(char::is_numeric));
        let figures = String::from_iter(figures.into_iter().flatten());
        let (linked, label) = (letters(&linked), letters(&unlinked));
        let turns_page = |link: ElementRef| {
            matches!(link.attr("rel"), Some("prev" | "next"))
                || matches!(link.attr("accesskey"), Some("p" | "n" | "P" | "N"))
        };
        let is_bar = !is_sentence && label.chars().count() <= 4 * MAX_LABEL_LETTERS;
        if is_bar && inside().filter_map(ElementRef::wrap).any(turns_page) {
            return None;
        }
        let first = nodes.first().and_then(|node| ElementRef::wrap(*node));
        let is_a_footnote = unlinked.trim_start().starts_with(['*', '†']) && !label.is_empty();
        let kind = if first.is_some_and(html_text::is_heading) {
            BlockKind::Heading
        } else if has(&["pre"]) {
            BlockKind::Remark
        } else if has(&["button", "input"]) && !has(&["li", "td"]) {
            BlockKind::Controls
        } else if position.is_in_remark || is_a_footnote {
            BlockKind::Remark
        } else if has(&["a"]) && !is_sentence && label.chars().count() <= MAX_LABEL_LETTERS {
            BlockKind::Links
        } else {
            BlockKind::Prose
        };
        // In "Next: Refunds" only the label comes back.
        let is_labelled = kind == BlockKind::Links && !label.is_empty();
        Some((kind, if is_labelled { label } else { label + &linked + &figures }))
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphabetic()).collect()
}

fn is_block(element: ElementRef) -> bool {
    let name = element.value().name();
    WHOLE.contains(&name) || html_text::is_division(name) || matches!(name, "td" | "th" | PANEL_END)
}

fn is_whole(element: ElementRef) -> bool {
    WHOLE.contains(&element.value().name()) && !tables::is_layout(element)
}
