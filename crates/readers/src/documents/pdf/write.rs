//! Writes blocks as Markdown.

use crate::markup::hole::HOLE;
use std::collections::BTreeSet;

use super::blocks::{Block, Paragraph};
use super::text::{self, Text};

#[derive(Default)]
struct Writer {
    out: String,
    page_starts: Vec<usize>,
    /// For each open list item, where it stands on the page and how far its content is indented.
    items: Vec<(f64, usize)>,
}

/// The text, and where each page starts in it.
pub fn markdown(blocks: &[Block], pages: usize) -> (String, Vec<usize>) {
    let rank = |block: &Block| match block {
        Block::Paragraph(paragraph) => paragraph.heading,
        _ => None,
    };
    let ranks: BTreeSet<u32> = blocks.iter().filter_map(rank).collect();
    let mut writer = Writer::default();
    for block in blocks {
        let items = std::mem::take(&mut writer.items);
        if !writer.out.is_empty() {
            writer.out.push('\n');
        }
        match block {
            Block::Paragraph(paragraph) => {
                let level = paragraph.heading.map(|rank| ranks.range(rank..).take(6).count());
                writer.paragraph(paragraph, level, items);
            }
            Block::Table(rows, pages) => writer.table(rows, pages),
            Block::Missing(page) => {
                writer.reach(*page);
                writer.out.extend([HOLE, "\n"]);
            }
        }
    }
    writer.page_starts.resize(pages, writer.out.len());
    (writer.out, writer.page_starts)
}

impl Writer {
    fn reach(&mut self, page: usize) {
        if self.page_starts.len() <= page {
            self.page_starts.resize(page + 1, self.out.len());
        }
    }

    fn paragraph(&mut self, block: &Paragraph, level: Option<usize>, mut items: Vec<(f64, usize)>) {
        let (plain, word) = (&block.text.plain, block.text.first_word());
        let digits = word.strip_suffix(['.', ')']).unwrap_or_default();
        let is_number =
            (1..=9).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit());
        let is_item = level.is_none()
            && word.len() < plain.len()
            && (text::is_bullet(word)
                || text::is_sign(word)
                || (is_number && text::is_marker(word)));
        if is_item && !items.is_empty() {
            self.out.pop();
        }
        self.reach(block.pages.first().map_or(0, |&(page, _)| page));
        let mut start = 0;
        if let Some(level) = level {
            self.out.push_str(&format!("{} ", "#".repeat(level)));
        } else if is_item {
            items.retain(|&(left, _)| left < block.left - 8.0 && left > block.left - 100.0);
            items.truncate(8);
            let indent = items.last().map_or(0, |&(_, indent)| indent);
            let marker = if is_number { word } else { "-" };
            self.out.push_str(&format!("{}{marker} ", " ".repeat(indent)));
            items.push((block.left, indent + marker.len() + 1));
            self.items = items;
            start = if text::is_sign(word) { 0 } else { word.len() + 1 };
        }
        let rest = plain.get(start..).unwrap_or_default();
        let opener = match level {
            Some(_) => rest.ends_with('#').then(|| rest.trim_end_matches('#').len()),
            None => block_markup(rest),
        };
        self.inline(&block.text, start, opener.map(|at| start + at), &block.pages, false);
        self.out.push('\n');
    }

    fn table(&mut self, rows: &[Vec<Text>], pages: &[usize]) {
        for (index, (row, &page)) in rows.iter().zip(pages).enumerate() {
            self.reach(page);
            for cell in row {
                self.out.push_str("| ");
                self.inline(cell, 0, None, &[], true);
                self.out.push(' ');
            }
            self.out.push_str("|\n");
            if index == 0 {
                self.out.push_str(&format!("{}|\n", "| --- ".repeat(row.len())));
            }
        }
    }

    /// Words that cannot be read make one hole together.
    fn letter(&mut self, letter: char) {
        let is_lost = letter == text::UNMAPPED || text::is_reordered(letter);
        match letter {
            _ if is_lost && self.out.trim_end_matches(' ').ends_with(HOLE) => {}
            _ if is_lost => self.out.push_str(HOLE),
            ' ' if self.out.strip_suffix(' ').is_some_and(|out| out.ends_with(HOLE)) => {}
            // A soft hyphen that was drawn within a line is a visible one.
            '\u{ad}' => self.out.push('-'),
            _ => self.out.push(letter),
        }
    }

    /// Writes `text` from `start`. The character at `opener` is escaped whatever it is.
    fn inline(
        &mut self,
        text: &Text,
        start: usize,
        opener: Option<usize>,
        pages: &[(usize, usize)],
        in_table: bool,
    ) {
        let mut pages = pages.iter().peekable();
        let links = text.links.iter().filter(|(range, _)| range.end > start && !range.is_empty());
        let mut links = links.peekable();
        let has_many = |mark| text.plain.matches(mark).nth(1).is_some();
        let paired: String = ['*', '_', '`', '~'].into_iter().filter(|&c| has_many(c)).collect();
        let has_link_syntax = ["](", "]:", "[^"].iter().any(|syntax| text.plain.contains(syntax));
        let (mut before, mut in_link) = (' ', false);
        for (at, letter) in text.plain.char_indices().skip_while(|&(at, _)| at < start) {
            while let Some(&(page, _)) = pages.next_if(|&&(_, from)| from <= at) {
                self.reach(page);
            }
            if !in_link && links.peek().is_some_and(|(range, _)| range.start <= at) {
                // "![" would make an image of the link.
                if self.out.ends_with('!') {
                    self.out.insert(self.out.len() - 1, '\\');
                }
                self.out.push('[');
                in_link = true;
            }
            let end = at + letter.len_utf8();
            let rest = text.plain.get(end..).unwrap_or_default();
            let after = rest.chars().next().unwrap_or(' ');
            let is_markup = match letter {
                '\\' => !after.is_alphanumeric() || !text.links.is_empty(),
                '_' if before.is_alphanumeric() && after.is_alphanumeric() => false,
                '*' | '_' | '~' => paired.contains(letter) && (before != ' ' || after != ' '),
                '`' => paired.contains(letter),
                '[' | ']' => has_link_syntax || !text.links.is_empty(),
                '<' => after.is_ascii_alphabetic() || "/!?".contains(after),
                '&' => {
                    let mut name = rest.chars().take(34);
                    after != ';'
                        && name.find(|&c| !c.is_ascii_alphanumeric() && c != '#') == Some(';')
                }
                '|' => in_table,
                // These would make a link of a hole.
                '(' | ':' => self.out.ends_with(HOLE),
                _ => false,
            };
            if is_markup || opener == Some(at) {
                self.out.push('\\');
            }
            self.letter(letter);
            if in_link && let Some((_, uri)) = links.next_if(|(range, _)| range.end <= end) {
                self.out.push_str(&format!("]({})", destination(uri)));
                in_link = false;
            }
            before = letter;
        }
    }
}

/// Where the line has a character that would make it a heading, quote, list, rule or fence.
fn block_markup(line: &str) -> Option<usize> {
    let word = line.split(' ').next().unwrap_or_default();
    let digits = word.strip_suffix(['.', ')']).unwrap_or_default();
    if (1..=9).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(digits.len());
    }
    let is_markup = matches!(word, "-" | "+" | "*")
        || word.starts_with('>')
        || (!word.is_empty() && word.bytes().all(|byte| byte == b'#'))
        || (line.starts_with(['-', '_']) && line.chars().all(|letter| "-_ ".contains(letter)));
    is_markup.then_some(0)
}

fn destination(uri: &str) -> String {
    let encode = |letter: char| match letter {
        ' ' | '(' | ')' | '<' | '>' | '\\' | '|' | '`' => format!("%{:02X}", u32::from(letter)),
        _ => letter.to_string(),
    };
    uri.chars().map(encode).collect()
}
