//! Joins lines into paragraphs, and tells which are headings and list items.

use super::columns;
use super::lines::{Row, Span};
use super::page::Page;
use super::quantile::quantile;
use super::rules::Rules;
use super::tables::{self, Cells};
use super::text::{self, Text, Vocabulary};

pub enum Block {
    Paragraph(Paragraph),
    /// The rows, and the page that each is on.
    Table(Cells, Vec<usize>),
    /// A page that is only a picture.
    Missing(usize),
}

pub struct Paragraph {
    pub text: Text,
    /// Each page that it is on, and where that starts in `text`.
    pub pages: Vec<(usize, usize)>,
    pub left: f64,
    /// A heading's rank: the greater, the more prominent.
    pub heading: Option<u32>,
    /// As a footnote is.
    pub is_small: bool,
    last: Line,
    lines: usize,
    /// It runs across the page's other text, as a stamp or a label does, so it heads nothing.
    is_turned: bool,
}

struct Line {
    span: Span,
    page: usize,
    /// The unused width at the end of the line.
    room: f64,
    starts_region: bool,
}

/// How the document's ordinary text is set.
struct Style {
    size: f64,
    weight: f64,
    /// From one baseline to the next, as a multiple of the size.
    leading: f64,
    words: Vocabulary,
}

impl Style {
    fn of(pages: &[Page]) -> Self {
        let spans = || pages.iter().flat_map(|page| &page.rows).flat_map(|row| &row.0);
        let usual = |of: fn(&Span) -> f64, share| {
            let votes = |span| std::iter::repeat_n(of(span), 1 + span.text.plain.len() / 10);
            quantile(spans().flat_map(votes), share)
        };
        let pairs = pages.iter().flat_map(|page| page.rows.iter().zip(page.rows.iter().skip(1)));
        let steps = pairs.map(|(above, below)| (below.y() - above.y()) / below.size());
        let leading = quantile(steps.filter(|step| (1.0..2.5).contains(step)), 0.3).max(1.2);
        let mut lines = Vec::new();
        for page in pages {
            let mut drawn: Vec<&Span> = page.rows.iter().flat_map(|row| &row.0).collect();
            drawn.sort_by_key(|span| span.order);
            lines.extend(drawn.iter().map(|span| span.text.plain.as_str()));
        }
        let words = Vocabulary::of(&lines);
        Self { size: usual(|s| s.size, 0.45), weight: usual(|s| s.weight, 0.4), leading, words }
    }

    fn is_bold(&self, span: &Span) -> bool {
        self.weight > 0.0 && span.weight > 1.25 * self.weight
    }

    fn is_large(&self, span: &Span) -> bool {
        span.size > 1.12 * self.size
    }

    fn continues(&self, paragraph: &Paragraph, line: &Line) -> bool {
        let (last, next) = (&paragraph.last.span, &line.span);
        let word = next.text.first_word();
        let letters = next.text.plain.chars().count().max(1) as f64;
        let word_width = (next.right - next.left) * word.chars().count() as f64 / letters;
        let is_full = paragraph.last.room < word_width + 2.0 * next.size;
        let is_open = !last.text.ends_sentence();
        let runs_on = is_open && next.text.plain.starts_with(char::is_lowercase);
        let is_item = text::is_marker(paragraph.text.first_word());
        // A wrapped sentence can start a line with "30." or a dash.
        let may_be_wrapped = is_full && is_open && !is_item && last.text.plain.len() > 50;
        let is_sure = word == "1." || word == "•" || text::is_sign(word);
        if (text::is_marker(word) && (is_sure || !may_be_wrapped))
            || (last.size - next.size).abs() > 0.08 * next.size
            || (self.is_bold(last) != self.is_bold(next) && !runs_on && !may_be_wrapped)
        {
            return false;
        }
        if line.starts_region {
            return !self.is_large(next) && (runs_on || (may_be_wrapped && !self.is_bold(next)));
        }
        let step = (next.y - last.y) / next.size;
        let shift = (next.left - last.left) / next.size;
        let is_indented = shift > 0.8 && !is_open && !(is_item && paragraph.lines == 1);
        let leaves_item = is_item && next.left < paragraph.left + 1.0 && (!is_open || !is_full);
        if step > self.leading * if runs_on && is_full { 1.7 } else { 1.2 } {
            return false;
        }
        let is_long = last.text.plain.len() > 22;
        runs_on
            || (self.is_large(next) && is_open && step < 1.4 && !word.starts_with(char::is_numeric))
            || (is_full && is_long && !is_indented && !leaves_item)
    }

    fn heading(&self, paragraph: &Paragraph) -> Option<u32> {
        let (span, text) = (&paragraph.last.span, &paragraph.text);
        let length = text.plain.chars().count();
        let is_title = if self.is_large(span) {
            paragraph.lines <= 3 && length <= 200 && !(length > 60 && text.plain.ends_with('.'))
        } else {
            let is_short =
                paragraph.lines == 1 || (paragraph.lines == 2 && text.plain.ends_with('?'));
            let is_phrase = length <= 120 && !text.plain.ends_with(['.', ',', ';']);
            self.is_bold(span) && is_short && is_phrase && span.size > 0.93 * self.size
        };
        let has_words = text.plain.chars().filter(|letter| letter.is_alphabetic()).count() > 1;
        let size = if self.is_large(span) { span.size } else { self.size };
        (is_title && has_words && !paragraph.is_turned && !text::is_bullet(text.first_word()))
            .then(|| size.round() as u32)
    }
}

pub fn gather(pages: Vec<Page>) -> Vec<Block> {
    let style = Style::of(&pages);
    let mut blocks = Vec::new();
    for (index, page) in pages.into_iter().enumerate() {
        if page.rows.is_empty() && page.is_picture {
            blocks.push(Block::Missing(index));
        }
        for region in columns::regions(&page.rows, &page.rules, 0) {
            add_region(&mut blocks, &region, index, &page.rules, &style);
        }
        let upright = blocks.len();
        for region in &page.turned {
            add_region(&mut blocks, region, index, &Rules::default(), &style);
        }
        for block in blocks.iter_mut().skip(upright) {
            if let Block::Paragraph(paragraph) = block {
                paragraph.is_turned = true;
            }
        }
    }
    for block in &mut blocks {
        if let Block::Paragraph(paragraph) = block {
            paragraph.heading = style.heading(paragraph);
        }
    }
    blocks
}

fn add_region(blocks: &mut Vec<Block>, rows: &[Row], page: usize, rules: &Rules, style: &Style) {
    let edge = quantile(rows.iter().filter_map(|row| row.0.last()).map(|span| span.right), 0.9);
    let mut rest = rows;
    while let Some(row) = rest.first() {
        let starts_region = rest.len() == rows.len();
        let mut taken = 1;
        if let Some((cells, length)) = tables::find(rest, rules, &style.words) {
            let has_head = tables::has_head(rest.get(..length).unwrap_or_default(), &cells);
            add_table(blocks, cells, has_head, page);
            taken = length;
        } else if let Some(span) = row.joined() {
            add_line(blocks, Line { room: edge - span.right, span, page, starts_region }, style);
        }
        rest = rest.get(taken..).unwrap_or_default();
    }
}

fn add_line(blocks: &mut Vec<Block>, line: Line, style: &Style) {
    match blocks.last_mut() {
        Some(Block::Paragraph(paragraph)) if style.continues(paragraph, &line) => {
            let start = paragraph.text.wrap(&line.span.text, &style.words);
            if line.page != paragraph.last.page {
                paragraph.pages.push((line.page, start));
            }
            paragraph.last = line;
            paragraph.lines += 1;
        }
        _ => blocks.push(Block::Paragraph(Paragraph {
            text: line.span.text.clone(),
            pages: vec![(line.page, 0)],
            left: line.span.left,
            heading: None,
            is_small: line.span.size < 0.92 * style.size,
            last: line,
            lines: 1,
            is_turned: false,
        })),
    }
}

/// A table that goes on from the page before stays under its heading row, unless it has another.
fn add_table(blocks: &mut Vec<Block>, cells: Cells, has_head: bool, page: usize) {
    let head = |cells: &Cells| -> Vec<String> {
        cells.first().into_iter().flatten().map(|cell| cell.plain.clone()).collect()
    };
    match blocks.last_mut() {
        Some(Block::Table(rows, pages))
            if pages.last() != Some(&page)
                && head(rows).len() == head(&cells).len()
                && (!has_head || head(rows) == head(&cells)) =>
        {
            let repeats_head = head(rows) == head(&cells);
            rows.extend(cells.into_iter().skip(repeats_head.into()));
            pages.resize(rows.len(), page);
        }
        _ => {
            let pages = vec![page; cells.len()];
            blocks.push(Block::Table(cells, pages));
        }
    }
}
