//! Tables, with merged cells filled in so that each row can be read alone.

use super::blocks::{self, Block};
use super::inline;
use super::reader::{Output, Reader, Scope};
use super::styles::Style;
use super::xml::{Element, Result, alternative, elements, is_left_out};
use roxmltree::Node;

/// Word allows 63.
const MAX_SPAN: usize = 64;
const CELL_BYTES: usize = size_of::<String>();

impl<'a> Reader<'a> {
    pub fn table(&mut self, node: Node<'a, 'a>, scope: &Scope<'a>, out: &mut Output) -> Result<()> {
        let hidden = self.styles.get("table", node.child("tblPr").value("tblStyle")).hidden;
        let base = Style { hidden, ..Style::default() }.within(scope.base);
        let scope = &Scope { base, ..scope.clone() };
        let mut rows = Vec::new();
        for row in find(node, "tr") {
            if row.child("trPr").flag("hidden") == Some(true) {
                self.has_hidden_text = true;
            } else {
                rows.push((row, find(row, "tc")));
            }
        }
        out.close_paragraph();
        // One column is a frame around ordinary text, and a header or footer is read by paragraph.
        if self.is_margin || rows.iter().all(|(_, cells)| cells.len() < 2) {
            for cell in rows.into_iter().flat_map(|(_, cells)| cells) {
                out.blocks.extend(self.blocks(cell, scope)?);
            }
            return Ok(());
        }
        let (mut grid, mut notes) = (Vec::<Vec<String>>::new(), Vec::new());
        for (row, cells) in rows {
            let skipped = row.child("trPr").number("gridBefore").unwrap_or(0).min(MAX_SPAN);
            self.spend(skipped * CELL_BYTES)?;
            let mut texts = vec![String::new(); skipped];
            for &cell in &cells {
                let properties = cell.child("tcPr");
                let continues = |merge| {
                    properties.child(merge).is_some_and(|m| m.attr("val") != Some("restart"))
                };
                let text = if continues("vMerge") {
                    grid.last()
                        .and_then(|above| above.get(texts.len()))
                        .cloned()
                        .unwrap_or_default()
                } else if continues("hMerge") {
                    texts.last().cloned().unwrap_or_default()
                } else {
                    self.cell(cell, scope, &mut notes)?
                };
                // A cell that is the whole row is a caption, and is said once.
                let span = properties.number("gridSpan").filter(|_| cells.len() > 1).unwrap_or(1);
                let span = span.clamp(1, MAX_SPAN);
                self.spend(span * (text.len() + CELL_BYTES))?;
                texts.extend(std::iter::repeat_n(text, span));
            }
            grid.push(texts);
        }
        let width = grid.iter().map(Vec::len).max().unwrap_or(0);
        self.spend(width.saturating_mul(grid.len()))?;
        if grid.iter().flatten().any(|text| !text.is_empty()) {
            out.blocks.push(Block::Table(grid));
        }
        out.blocks.append(&mut notes);
        Ok(())
    }

    fn cell(
        &mut self,
        cell: Node<'a, 'a>,
        scope: &Scope<'a>,
        notes: &mut Vec<Block>,
    ) -> Result<String> {
        let mut content = self.blocks(cell, scope)?;
        notes.extend(content.extract_if(.., |block| matches!(block, Block::Note(_))));
        Ok(blocks::lines(&content, &|spans| inline::lines(spans).join("<br>")).join("<br>"))
    }
}

/// Rows and cells may be wrapped in content controls.
fn find<'a>(node: Node<'a, 'a>, name: &str) -> Vec<Node<'a, 'a>> {
    let inside = |child: Node<'a, 'a>| match child.name() {
        // A cell that only prompts for text still holds its column: its properties stand in for it.
        "sdt" if name == "tc" && is_left_out(child) => child.child("sdtPr").into_iter().collect(),
        _ if is_left_out(child) => Vec::new(),
        found if found == name => vec![child],
        "AlternateContent" => alternative(child).map(|one| find(one, name)).unwrap_or_default(),
        _ => find(child, name),
    };
    elements(node).flat_map(inside).collect()
}
