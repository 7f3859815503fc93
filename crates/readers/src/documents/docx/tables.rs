//! Tables, with merged cells filled in so that each row can be read alone.

use super::blocks::{self, Block};
use super::headings;
use super::inline;
use super::reader::{Output, Reader, Scope};
use super::styles::Style;
use super::xml::{Element, Result, alternative, elements, is_left_out};
use roxmltree::Node;

/// Word allows 63.
const MAX_SPAN: usize = 64;
const CELL_BYTES: usize = size_of::<String>();

/// A row's element, and that of each cell with its content.
type Row<'a> = (Node<'a, 'a>, Vec<(Node<'a, 'a>, Vec<Block>)>);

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
                let mut cells = Vec::new();
                for cell in find(row, "tc") {
                    let is_merged = continues(cell, "vMerge") || continues(cell, "hMerge");
                    cells.push((
                        cell,
                        if is_merged { Vec::new() } else { self.blocks(cell, scope)? },
                    ));
                }
                rows.push((row, cells));
            }
        }
        out.close_paragraph();
        // One column or a layout is a frame around ordinary text, and a header or footer is read by paragraph.
        if self.is_margin
            || rows.iter().all(|(_, cells)| cells.len() < 2)
            || is_layout(&rows, self.sizes.usual())
        {
            out.blocks.extend(
                rows.into_iter().flat_map(|(_, cells)| cells).flat_map(|(_, content)| content),
            );
            return Ok(());
        }
        let (mut grid, mut notes) = (Vec::<Vec<String>>::new(), Vec::new());
        for (row, cells) in rows {
            let skipped = row.child("trPr").number("gridBefore").unwrap_or(0).min(MAX_SPAN);
            self.spend(skipped * CELL_BYTES)?;
            let mut texts = vec![String::new(); skipped];
            let count = cells.len();
            for (cell, content) in cells {
                let text = if continues(cell, "vMerge") {
                    grid.last()
                        .and_then(|above| above.get(texts.len()))
                        .cloned()
                        .unwrap_or_default()
                } else if continues(cell, "hMerge") {
                    texts.last().cloned().unwrap_or_default()
                } else {
                    cell_text(content, &mut notes)
                };
                // A cell that is the whole row is a caption, and is said once.
                let span = cell.child("tcPr").number("gridSpan").filter(|_| count > 1).unwrap_or(1);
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
}

fn continues(cell: Node, merge: &str) -> bool {
    cell.child("tcPr").child(merge).is_some_and(|merge| merge.attr("val") != Some("restart"))
}

fn cell_text(mut content: Vec<Block>, notes: &mut Vec<Block>) -> String {
    notes.extend(content.extract_if(.., |block| matches!(block, Block::Note(_))));
    blocks::lines(&content, &|spans| inline::lines(spans).join("<br>")).join("<br>")
}

/// Whether the table only places sections on the page. A table of data has headings too, but only
/// in its first row or column.
fn is_layout(rows: &[Row], usual: Option<usize>) -> bool {
    let count = |content: &[Block]| {
        content.iter().filter(|block| headings::is_heading(block, usual)).count()
    };
    let is_title = |content: &[Block]| !content.is_empty() && count(content) == content.len();
    let is_section = |content: &[Block]| count(content) > 0 && !is_title(content);
    let is_side_headed = |(_, cells): &Row| match cells.as_slice() {
        [(_, left), (_, right)] => is_title(left) && !is_title(right),
        cells => cells.len() < 2,
    };
    let has_sections = |(_, cells): &Row| {
        cells.iter().any(|(_, content)| is_section(content) && count(content) > 1)
    };
    let has_section = |(_, cells): &&Row| cells.iter().any(|(_, content)| is_section(content));
    let is_banner = |(_, cells): &&Row| matches!(cells.as_slice(), [(_, only)] if is_title(only));
    let wide = || rows.iter().filter(|(_, cells)| cells.len() > 1);
    rows.iter().all(is_side_headed)
        || rows.iter().skip(usize::from(wide().count() > 2)).any(has_sections)
        || 2 * wide().filter(has_section).count() + rows.iter().filter(is_banner).count()
            >= wide().count()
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
