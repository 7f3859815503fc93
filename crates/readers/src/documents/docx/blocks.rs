//! Lays out headings, paragraphs, lists and tables as Markdown.

use super::inline::{self, Emphasis, Span};

/// Ordered so that a paragraph's least is that of its least prominent word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Look {
    pub size: usize,
    pub is_bold: bool,
}

pub enum Kind {
    Text,
    /// The title is level 0.
    Heading(usize),
    Item(usize),
    /// Text that is a heading if it is larger than the file's usual text.
    Phrase(Look),
}

pub enum Block {
    /// `label` is the number that Word puts in front, if any.
    Paragraph {
        kind: Kind,
        label: String,
        spans: Vec<Span>,
    },
    /// The cells are Markdown already.
    Table(Vec<Vec<String>>),
    Note(Vec<Block>),
}

pub fn markdown(blocks: &[Block]) -> String {
    let has_title =
        blocks.iter().any(|block| matches!(block, Block::Paragraph { kind: Kind::Heading(0), .. }));
    let mut out = String::new();
    // The level of each open list item, and the column where its text starts.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for block in blocks {
        let text = match block {
            Block::Paragraph { kind: Kind::Item(level), label, spans } => {
                item(*level, label, spans, &mut open, &mut out);
                continue;
            }
            Block::Note(blocks) => {
                let indent = " ".repeat(open.last().map_or(0, |item| item.1));
                out.extend(markdown(blocks).lines().map(|line| format!("\n{indent}{line}")));
                out.push('\n');
                continue;
            }
            Block::Paragraph { kind: Kind::Heading(level), label, spans } => {
                heading(level + usize::from(has_title), label, spans)
            }
            Block::Paragraph { spans, .. } => paragraph(&inline::lines(spans), 0),
            Block::Table(rows) => table(rows),
        };
        if !text.is_empty() {
            open.clear();
            out.extend(["\n", &text, "\n"]);
        }
    }
    out.trim_start_matches('\n').to_owned()
}

fn paragraph(lines: &[String], indent: usize) -> String {
    let lines: Vec<_> = lines.iter().map(|line| inline::guard(line)).collect();
    lines.join(&format!("  \n{:indent$}", ""))
}

fn heading(level: usize, label: &str, spans: &[Span]) -> String {
    let unbolded = |span: &Span| match span.emphasis {
        Emphasis::Bold => Span { emphasis: Emphasis::Plain, ..span.clone() },
        _ => span.clone(),
    };
    let mut text = labelled(label, &spans.iter().map(unbolded).collect::<Vec<_>>()).join(" ");
    // Markdown drops a closing row of `#`.
    if text.ends_with('#') {
        text.insert(text.len() - 1, '\\');
    }
    format!("{} {text}", "#".repeat(level.clamp(1, 6)))
}

fn labelled(label: &str, spans: &[Span]) -> Vec<String> {
    let mut lines = inline::lines(spans);
    if let Some(first) = lines.first_mut().filter(|_| !label.is_empty()) {
        *first = format!("{} {first}", inline::escape(&label.replace(char::is_control, " ")));
    }
    lines
}

fn item(
    level: usize,
    label: &str,
    spans: &[Span],
    open: &mut Vec<(usize, usize)>,
    out: &mut String,
) {
    let is_number = |digits: &str| {
        (1..=9).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit())
    };
    // Markdown has no "a)" or "2.1", so those follow a bullet.
    let (marker, label) = if label.strip_suffix(['.', ')']).is_some_and(is_number) {
        (label, "")
    } else {
        ("-", label)
    };
    // Only a bullet or a 1 may start a list on the line after other text.
    let cannot_interrupt =
        open.last().is_some_and(|item| item.0 != level) && !matches!(marker, "-" | "1." | "1)");
    if open.is_empty() || cannot_interrupt {
        out.push('\n');
    }
    open.retain(|item| item.0 < level);
    let indent = open.last().map_or(0, |item| item.1);
    let column = indent + marker.len() + 1;
    open.push((level, column));
    *out += &format!("{:indent$}{marker} {}\n", "", paragraph(&labelled(label, spans), column));
}

fn table(rows: &[Vec<String>]) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut lines = Vec::new();
    for row in rows.iter().filter(|row| row.iter().any(|cell| !cell.is_empty())) {
        let cells: String =
            row.iter().map(|cell| format!(" {} |", cell.replace('|', "\\|"))).collect();
        lines.push(format!("|{cells}{}", " |".repeat(width - row.len())));
        if lines.len() == 1 {
            lines.push(format!("|{}", " --- |".repeat(width)));
        }
    }
    lines.join("\n")
}

/// One string for each paragraph or row, for places that cannot hold blocks.
pub fn lines(blocks: &[Block], write: &dyn Fn(&[Span]) -> String) -> Vec<String> {
    let mut out = Vec::new();
    for block in blocks {
        match block {
            Block::Paragraph { kind, label, spans } => {
                let is_bullet = matches!(kind, Kind::Item(_)) && label.is_empty();
                let label = inline::escape(&label.replace(char::is_control, " "));
                out.push(
                    format!("{} {}", if is_bullet { "•" } else { &label }, write(spans))
                        .trim()
                        .to_owned(),
                );
            }
            Block::Table(rows) => out.extend(rows.iter().map(|row| row.join("; "))),
            Block::Note(blocks) => out.extend(lines(blocks, write)),
        }
    }
    out.retain(|line| !line.is_empty());
    out
}
