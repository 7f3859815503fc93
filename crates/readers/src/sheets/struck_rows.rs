//! The rows whose meaning lies in a font, which the workbook library does not report: text that is
//! struck out, and a raised number that would join the one before it.

use super::package::{Package, attribute, row_number};
use anyhow::Result;
use std::collections::BTreeSet;

pub const FAULT: &str = "a cell of its row has struck-out text or a raised number, which would be \
    served as plain text; delete or reword that";

/// The numbers of the cell styles and of the shared strings that have such a font.
#[derive(Default)]
pub struct StruckRows {
    styles: BTreeSet<usize>,
    strings: BTreeSet<usize>,
}

impl StruckRows {
    pub fn open(package: &mut Package) -> Result<Self> {
        let (mut found, mut fonts) = (Self::default(), Vec::new());
        let (mut is_in_fonts, mut style) = (false, None);
        package.each_tag("xl/styles.xml", |name, tag| match name {
            "fonts" | "fills" | "cellStyleXfs" | "cellXfs" | "dxfs" => {
                (is_in_fonts, style) = (name == "fonts", (name == "cellXfs").then_some(0))
            }
            "font" if is_in_fonts => fonts.push(false),
            "strike" if is_in_fonts => {
                fonts.last_mut().into_iter().for_each(|own| *own = is_on(tag))
            }
            "xf" if let Some(at) = &mut style => {
                let font = number(attribute(tag, "fontId")).and_then(|font| fonts.get(font));
                found.styles.extend((font == Some(&true)).then_some(*at));
                *at += 1;
            }
            _ => {}
        })?;
        let (mut count, mut runs) = (0_usize, Runs::default());
        package.each_tag("xl/sharedStrings.xml", |name, tag| {
            count += usize::from(name == "si");
            found.strings.extend(runs.misleads(name, tag).then(|| count.saturating_sub(1)));
        })?;
        Ok(found)
    }

    /// By their numbers.
    pub fn of_sheet(&self, package: &mut Package, at: usize) -> Result<BTreeSet<usize>> {
        let (mut lines, mut line, mut runs) = (BTreeSet::new(), 0_usize, Runs::default());
        let (mut is_struck, mut is_shared) = (false, false);
        package.each_tag(&package.sheet(at)?, |name, tag| {
            let is_among =
                |set: &BTreeSet<usize>, text| number(text).is_some_and(|at| set.contains(&at));
            match name {
                "row" => line = row_number(tag, line),
                "c" => {
                    is_struck = is_among(&self.styles, attribute(tag, "s"));
                    is_shared = attribute(tag, "t") == Some("s");
                }
                "v" | "is" => {
                    let has_a_struck_run = is_shared && is_among(&self.strings, Some(text(tag)));
                    lines.extend((is_struck || has_a_struck_run).then_some(line));
                }
                _ => {}
            }
            lines.extend(runs.misleads(name, tag).then_some(line));
        })?;
        Ok(lines)
    }
}

/// The runs of one text, each with its own font.
#[derive(Default)]
struct Runs {
    is_struck: bool,
    is_raised: bool,
    follows_a_digit: bool,
}

impl Runs {
    fn misleads(&mut self, name: &str, tag: &str) -> bool {
        match name {
            "si" | "is" => *self = Self::default(),
            "r" => (self.is_struck, self.is_raised) = (false, false),
            "strike" => self.is_struck = is_on(tag),
            "vertAlign" => self.is_raised = attribute(tag, "val") == Some("superscript"),
            "t" if !text(tag).is_empty() => {
                let joins = self.follows_a_digit && text(tag).starts_with(char::is_numeric);
                self.follows_a_digit = text(tag).ends_with(char::is_numeric);
                return (self.is_struck && !text(tag).trim().is_empty())
                    || (self.is_raised && joins);
            }
            _ => {}
        }
        false
    }
}

fn is_on(tag: &str) -> bool {
    !matches!(attribute(tag, "val"), Some("0" | "false"))
}

/// What follows the tag.
fn text(tag: &str) -> &str {
    tag.split_once('>').map_or("", |(_, text)| text)
}

fn number(text: Option<&str>) -> Option<usize> {
    text?.trim().parse().ok()
}
