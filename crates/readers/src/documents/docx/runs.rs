//! What a run holds: text, breaks, symbols, field marks, form fields and references to notes.

use super::blocks::{Block, Kind};
use super::inline::{Emphasis, Span};
use super::legibility;
use super::reader::{Output, Reader, Scope};
use super::styles::Style;
use super::xml::{Element, Result, alternative, elements};
use crate::documents::symbols;
use crate::markup::hole::HOLE;
use roxmltree::Node;

impl<'a> Reader<'a> {
    pub fn run(&mut self, run: Node<'a, 'a>, scope: &Scope<'a>, out: &mut Output) -> Result<()> {
        let id = elements(run).find_map(|properties| properties.value("rStyle"));
        let mut style =
            Style::stated(run).over(self.styles.get("character", id).within(scope.style));
        // A header's white stamp may lie on a picture.
        if !self.is_margin && legibility::is_unreadable(run, style, self.styles) {
            style.hidden = Some(true);
        }
        let font = run.child("rPr").child("rFonts").attr("ascii").unwrap_or_default();
        self.run_content(run, font, &Scope { style, ..scope.clone() }, out)
    }

    fn run_content(
        &mut self,
        run: Node<'a, 'a>,
        font: &str,
        scope: &Scope<'a>,
        out: &mut Output,
    ) -> Result<()> {
        elements(run).try_for_each(|node| match node.name() {
            "t" => self.text(&node.content(), font, scope, out),
            // They set a stamp apart from the title or page number beside it.
            "tab" | "ptab" | "br" | "cr" if self.is_margin => self.write("\t", scope, out),
            "tab" | "ptab" => self.write(" ", scope, out),
            "br" | "cr" => self.write("\n", scope, out),
            "noBreakHyphen" => self.write("-", scope, out),
            "sym" => {
                let code = node.attr("char").and_then(|code| u32::from_str_radix(code, 16).ok());
                match code.and_then(|code| symbols::decode(node.attr("font").unwrap_or(font), code))
                {
                    Some(symbol) => self.text(&symbol.to_string(), "", scope, out),
                    None => self.write(HOLE, scope, out),
                }
            }
            "instrText" => {
                self.fields.instruct(&node.content());
                Ok(())
            }
            "fldChar" => self.field_mark(node, scope, out),
            "footnoteReference" => self.note("footnote", node, scope, out),
            "endnoteReference" => self.note("endnote", node, scope, out),
            "drawing" | "pict" | "object" if self.is_shown(scope, true) => {
                self.drawing(node, scope, out)
            }
            "contentPart" => self.write(HOLE, scope, out),
            "AlternateContent" => {
                alternative(node).map_or(Ok(()), |one| self.run_content(one, font, scope, out))
            }
            "ruby" => node.child("rubyBase").map_or(Ok(()), |base| self.children(base, scope, out)),
            // In an equation, the insertion is inside the run.
            "ins" | "moveTo" | "r" => self.run(node, scope, out),
            _ => Ok(()),
        })
    }

    fn text(&mut self, stored: &str, font: &str, scope: &Scope, out: &mut Output) -> Result<()> {
        let mut text = String::new();
        for c in stored.chars().filter(|&c| c != '\u{AD}') {
            match symbols::decode(font, c.into()) {
                _ if c.is_control() => text.push(' '),
                Some(c) if scope.style.raised == Some(true) => text.push(symbols::raise(c)),
                Some(c) => text.push(c),
                None => text += HOLE,
            }
        }
        self.has_text |= !text.trim().is_empty() && self.is_shown(scope, true);
        self.write(&text, scope, out)
    }

    fn field_mark(&mut self, node: Node, scope: &Scope, out: &mut Output) -> Result<()> {
        match node.attr("fldCharType") {
            Some("begin") => {
                self.write(form_value(node.child("ffData")).unwrap_or_default(), scope, out)?;
                self.fields.begin()?;
            }
            Some("separate") => self.fields.separate(),
            Some("end") if self.fields.end() => self.write(HOLE, scope, out)?,
            _ => {}
        }
        Ok(())
    }

    /// A note follows the paragraph that first cites it, so that a section is served with its own notes.
    fn note(
        &mut self,
        kind: &'a str,
        node: Node<'a, 'a>,
        scope: &Scope,
        out: &mut Output,
    ) -> Result<()> {
        if !self.is_shown(scope, true) {
            return Ok(());
        }
        let note = self.notes.get_mut(&(kind, node.attr("id").unwrap_or_default()));
        // Word has no notes within notes, and following them would recurse without bound.
        let Some(note) = note.filter(|_| !self.is_in_note) else {
            return self.write(HOLE, scope, out);
        };
        let is_new = note.number.is_none();
        self.notes_cited += usize::from(is_new);
        let mark = format!("[{}]", note.number.get_or_insert(self.notes_cited));
        let (content, relations) = (note.node, note.relations);
        self.write(&mark, scope, out)?;
        if is_new {
            self.is_in_note = true;
            let mut blocks = self.story(content, relations)?;
            self.is_in_note = false;
            if let Some(Block::Paragraph { kind, spans, .. }) = blocks.first_mut() {
                *kind = Kind::Text;
                let gap = if spans.first().is_some_and(|span| span.text.starts_with(' ')) {
                    ""
                } else {
                    " "
                };
                spans.insert(0, Span { text: mark + gap, emphasis: Emphasis::Plain, link: None });
            }
            out.blocks.push(Block::Note(blocks));
        }
        Ok(())
    }
}

/// A check box or drop-down list of a form keeps its state in place of a result.
fn form_value<'a>(form: Option<Node<'a, '_>>) -> Option<&'a str> {
    if let Some(check) = form.child("checkBox") {
        return Some(if check.flag("checked").or(check.flag("default")) == Some(true) {
            "☒"
        } else {
            "☐"
        });
    }
    let list = form.child("ddList")?;
    let chosen = list.number("result").or(list.number("default")).unwrap_or(0);
    elements(list).filter(|entry| entry.name() == "listEntry").nth(chosen).attr("val")
}
