//! Fields, whose start, instruction, result and end are spread over runs and even paragraphs.

use super::xml::Result;
use std::rc::Rc;

const MAX_OPEN: usize = 64;

#[derive(Default)]
struct Field {
    instruction: String,
    is_in_result: bool,
    is_contents: bool,
    link: Option<Rc<str>>,
}

#[derive(Default)]
pub struct Fields(Vec<Field>);

impl Fields {
    pub fn begin(&mut self) -> Result<()> {
        if self.0.len() == MAX_OPEN {
            return Err(format!("its fields are nested over {MAX_OPEN} deep; turn them into text"));
        }
        self.0.push(Field::default());
        Ok(())
    }

    pub fn instruct(&mut self, text: &str) {
        if let Some(field) = self.0.last_mut() {
            field.instruction += text;
        }
    }

    pub fn separate(&mut self) {
        let Some(field) = self.0.last_mut().filter(|field| !field.is_in_result) else { return };
        field.is_in_result = true;
        let words = words(&field.instruction);
        field.is_contents = is_one_of(&words, &["TOC"]);
        if is_one_of(&words, &["HYPERLINK"]) {
            let pairs = || words.iter().zip(words.iter().skip(1));
            let address = pairs().find(|(before, word)| {
                !word.starts_with('\\') && !matches!(**before, "\\l" | "\\o" | "\\t")
            });
            let anchor = pairs().find(|(before, _)| **before == "\\l").map(|pair| *pair.1);
            field.link = address.map(|(_, address)| link(address, anchor));
        }
    }

    /// Whether the field shows text that Word works out afresh and does not store.
    pub fn end(&mut self) -> bool {
        let unstored =
            ["EQ", "SYMBOL", "LISTNUM", "AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "MACROBUTTON"];
        self.0.pop().is_some_and(|field| {
            !field.is_in_result && is_one_of(&words(&field.instruction), &unstored)
        })
    }

    /// Inside an instruction or a table of contents.
    pub fn is_muted(&self) -> bool {
        self.0.iter().any(|field| !field.is_in_result || field.is_contents)
    }

    pub fn link(&self) -> Option<Rc<str>> {
        self.0.iter().rev().find_map(|field| field.link.clone())
    }
}

pub fn link(address: &str, anchor: Option<&str>) -> Rc<str> {
    anchor.map_or_else(|| address.into(), |anchor| format!("{address}#{anchor}").into())
}

fn words(instruction: &str) -> Vec<&str> {
    let pieces = instruction.split('"').zip([false, true].into_iter().cycle());
    let words = pieces
        .flat_map(|(piece, is_quoted)| piece.split(move |c: char| !is_quoted && c.is_whitespace()));
    words.filter(|word| !word.is_empty()).collect()
}

fn is_one_of(words: &[&str], names: &[&str]) -> bool {
    words.first().is_some_and(|first| names.iter().any(|name| first.eq_ignore_ascii_case(name)))
}
