//! Walks the elements of a part in reading order, gathering paragraphs.

use super::blocks::{Block, Kind, Look};
use super::fields::{self, Fields};
use super::headings::{self, DEFAULT_SIZE, Sizes};
use super::inline::{Emphasis, Span};
use super::numbering::Numbering;
use super::package::Relations;
use super::styles::{Style, Styles};
use super::xml::{Element, Result, alternative, elements, is_left_out};
use crate::markup::hole::HOLE;
use roxmltree::Node;
use std::collections::BTreeMap;
use std::mem::take;
use std::rc::Rc;

/// Links, labels and merged cells are stored once but written many times.
const MAX_TEXT_MIB: usize = 16;

/// What the enclosing elements say about the text inside them.
#[derive(Clone)]
pub struct Scope<'a> {
    pub relations: &'a Relations,
    /// From the defaults and the table, for paragraphs to build on.
    pub base: Style,
    pub style: Style,
    pub link: Option<Rc<str>>,
}

/// Spans of the open paragraph, and the text boxes and notes that are to follow it.
#[derive(Default)]
pub struct Output {
    pub spans: Vec<Span>,
    pub blocks: Vec<Block>,
    drop_cap: Vec<Span>,
    /// That of the least prominent of `spans`.
    look: Option<Look>,
}

pub struct Note<'a> {
    pub node: Node<'a, 'a>,
    pub relations: &'a Relations,
    pub number: Option<usize>,
}

pub struct Reader<'a> {
    pub styles: &'a Styles,
    numbering: Numbering,
    pub fields: Fields,
    /// By kind and id.
    pub notes: BTreeMap<(&'a str, &'a str), Note<'a>>,
    pub notes_cited: usize,
    pub is_in_note: bool,
    pub is_margin: bool,
    pub watermarks: Vec<String>,
    pub sizes: Sizes,
    pub has_text: bool,
    pub has_hidden_text: bool,
    spent: usize,
}

impl<'a> Reader<'a> {
    pub fn new(styles: &'a Styles, numbering: Numbering) -> Self {
        Self {
            styles,
            numbering,
            fields: Fields::default(),
            notes: BTreeMap::new(),
            notes_cited: 0,
            is_in_note: false,
            is_margin: false,
            watermarks: Vec::new(),
            sizes: Sizes::default(),
            has_text: false,
            has_hidden_text: false,
            spent: 0,
        }
    }

    pub fn add_notes(&mut self, root: Node<'a, 'a>, relations: &'a Relations) {
        for node in elements(root) {
            let key = (node.name(), node.attr("id").unwrap_or_default());
            self.notes.insert(key, Note { node, relations, number: None });
        }
    }

    /// The body, a note, a text box, a header or a footer. No field reaches from one into another.
    pub fn story(&mut self, node: Node<'a, 'a>, relations: &'a Relations) -> Result<Vec<Block>> {
        let (outer, base) = (take(&mut self.fields), self.styles.base);
        let blocks = self.blocks(node, &Scope { relations, base, style: base, link: None })?;
        if self.fields.is_muted() {
            return Err(
                "a field never ends, so text would be lost; save it again from Word".to_owned()
            );
        }
        self.fields = outer;
        Ok(blocks)
    }

    pub fn blocks(&mut self, node: Node<'a, 'a>, scope: &Scope<'a>) -> Result<Vec<Block>> {
        let mut out = Output::default();
        self.children(node, scope, &mut out)?;
        out.close_paragraph();
        Ok(out.blocks)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > MAX_TEXT_MIB << 20 {
            return Err(format!("its text comes to over {MAX_TEXT_MIB} MiB; split it up"));
        }
        Ok(())
    }

    /// All text goes through here, so this is where hidden text stops.
    pub fn write(&mut self, text: &str, scope: &Scope, out: &mut Output) -> Result<()> {
        if text.is_empty() || !self.is_shown(scope, !text.trim().is_empty()) {
            return Ok(());
        }
        let emphasis = match scope.style {
            Style { struck: Some(true), .. } | Style { twice_struck: Some(true), .. } => {
                Emphasis::Struck
            }
            Style { bold: Some(true), .. } => Emphasis::Bold,
            _ => Emphasis::Plain,
        };
        let link = scope.link.clone().or_else(|| self.fields.link());
        self.spend(text.len() + link.as_ref().map_or(0, |link| link.len() * text.lines().count()))?;
        if text.contains(char::is_alphabetic) {
            let look = Look {
                size: scope.style.size.unwrap_or(DEFAULT_SIZE),
                is_bold: emphasis == Emphasis::Bold,
            };
            self.sizes.add(look, text.len());
            out.look = Some(out.look.map_or(look, |least| least.min(look)));
        }
        out.spans.push(Span { text: text.to_owned(), emphasis, link });
        Ok(())
    }

    pub fn is_shown(&mut self, scope: &Scope, has_content: bool) -> bool {
        let (is_hidden, is_muted) = (scope.style.hidden == Some(true), self.fields.is_muted());
        self.has_hidden_text |= is_hidden && has_content && !is_muted;
        !is_hidden && !is_muted
    }

    pub fn children(
        &mut self,
        node: Node<'a, 'a>,
        scope: &Scope<'a>,
        out: &mut Output,
    ) -> Result<()> {
        elements(node).try_for_each(|child| self.element(child, scope, out))
    }

    pub fn element(
        &mut self,
        node: Node<'a, 'a>,
        scope: &Scope<'a>,
        out: &mut Output,
    ) -> Result<()> {
        match node.name() {
            // A field that nobody has filled in, inside a sentence.
            "sdt"
                if is_left_out(node) && node.parent().is_some_and(|above| above.name() == "p") =>
            {
                self.write(HOLE, scope, out)
            }
            _ if is_left_out(node) => Ok(()),
            "p" => self.paragraph(node, scope, out),
            "tbl" => self.table(node, scope, out),
            "r" => self.run(node, scope, out),
            "oMath" => self.math(node, scope, out),
            "oMathPara" => elements(node).try_for_each(|line| {
                self.element(line, scope, out)?;
                self.write("\n", scope, out)
            }),
            "AlternateContent" => {
                alternative(node).map_or(Ok(()), |one| self.children(one, scope, out))
            }
            "hyperlink" => {
                let relation = node.attr("id").and_then(|id| scope.relations.by_id.get(id));
                let link =
                    relation.map(|relation| fields::link(&relation.target, node.attr("anchor")));
                self.spend(link.as_ref().map_or(0, |link| link.len()))?;
                self.children(node, &Scope { link, ..scope.clone() }, out)
            }
            "fldSimple" => {
                self.fields.begin()?;
                self.fields.instruct(node.attr("instr").unwrap_or_default());
                if node.first_element_child().is_some() {
                    self.fields.separate();
                }
                self.children(node, scope, out)?;
                if self.fields.end() { self.write(HOLE, scope, out) } else { Ok(()) }
            }
            "altChunk" | "subDoc" | "contentPart" => self.write(HOLE, scope, out),
            // Content controls, smart tags, insertions and whatever else only wraps text.
            _ => self.children(node, scope, out),
        }
    }

    fn paragraph(&mut self, node: Node<'a, 'a>, scope: &Scope<'a>, out: &mut Output) -> Result<()> {
        let id = node.child("pPr").value("pStyle");
        let own = Style::stated(node);
        let style = own.over(self.styles.get("paragraph", id).within(scope.base));
        let mut inner = Output { spans: take(&mut out.drop_cap), ..Output::default() };
        self.children(node, &Scope { style, ..scope.clone() }, &mut inner)?;

        // A large first letter is stored as a paragraph of its own.
        let is_drop_cap =
            matches!(node.child("pPr").child("framePr").attr("dropCap"), Some("drop" | "margin"));
        if is_drop_cap && node.next_sibling_element().name() == "p" {
            out.drop_cap = inner.spans;
            out.blocks.append(&mut inner.blocks);
            return Ok(());
        }
        let is_empty = inner.spans.iter().all(|span| span.text.trim().is_empty());
        let mark = node.child("pPr").child("rPr");
        let is_mark_hidden = mark.flag("vanish").or(style.hidden) == Some(true);
        let is_mark_gone = is_mark_hidden || mark.child("del").or(mark.child("moveFrom")).is_some();
        let level_of_style = || self.numbering.level_of_style(style.list?, id?);
        let level = own.level.or_else(level_of_style).or(style.level).unwrap_or(0);
        // An empty item still takes a number, unless the paragraph itself is out of sight.
        let list = style.list.filter(|_| !(is_empty && is_mark_gone));
        let label =
            list.and_then(|list| self.numbering.next(list, level)).filter(|_| !is_mark_hidden);
        self.spend(label.as_ref().map_or(0, String::len))?;
        let kind = match (style.outline, &label) {
            (Some(level @ 0..=9), _) => Kind::Heading(level),
            (_, Some(_)) => Kind::Item(level.max(style.nesting.unwrap_or(0))),
            _ => inner
                .look
                .filter(|_| headings::is_phrase(&inner.spans))
                .map_or(Kind::Text, Kind::Phrase),
        };
        out.close_paragraph();
        if !is_empty {
            out.blocks.push(Block::Paragraph {
                kind,
                label: label.unwrap_or_default(),
                spans: inner.spans,
            });
        }
        out.blocks.append(&mut inner.blocks);
        Ok(())
    }
}

impl Output {
    /// For text that stands outside any paragraph.
    pub fn close_paragraph(&mut self) {
        if !self.spans.is_empty() {
            let spans = take(&mut self.spans);
            self.blocks.push(Block::Paragraph { kind: Kind::Text, label: String::new(), spans });
        }
    }
}
