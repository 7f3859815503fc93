//! Makes words, spans and rows of glyphs that run in one direction.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::glyph::{Glyph, gap};
use super::quantile::quantile;
use super::rules::Rules;
use super::seams;
use super::text::{self, Text};
use crate::documents::symbols;

/// Gaps, as shares of the font size, that part two words and two spans.
const WORD_GAP: f64 = 0.12;
const SPAN_GAP: f64 = 0.85;

/// Text on one baseline with no wide gap: a line of one column or cell.
#[derive(Clone)]
pub struct Span {
    pub text: Text,
    pub left: f64,
    pub right: f64,
    pub y: f64,
    pub size: f64,
    /// Low unless nearly all of it is bold.
    pub weight: f64,
    /// Its place in the order of drawing, which is usually the author's order.
    pub order: usize,
}

/// The spans on one baseline, from the left.
#[derive(Clone)]
pub struct Row(pub Vec<Span>);

impl Row {
    pub fn y(&self) -> f64 {
        self.0.first().map_or(0.0, |span| span.y)
    }

    pub fn size(&self) -> f64 {
        self.0.first().map_or(0.0, |span| span.size)
    }

    /// Whether all its words are bold, and those of `other` are not.
    pub fn is_bolder_than(&self, other: &Row) -> bool {
        let weight = |row: &Row| {
            quantile(row.0.iter().map(|span| span.weight).filter(|&weight| weight > 0.0), 0.0)
        };
        weight(other) > 0.0 && weight(self) > 1.25 * weight(other)
    }

    pub fn joined(&self) -> Option<Span> {
        let mut line = self.0.first()?.clone();
        for span in self.0.iter().skip(1) {
            line.text.append(" ", &span.text);
            line.right = line.right.max(span.right);
            line.weight = line.weight.min(span.weight);
        }
        Some(line)
    }
}

/// Glyphs drawn one after another along a line, and the place of the first in that order.
struct Run(Vec<Glyph>, usize);

pub fn rows(glyphs: Vec<Glyph>, rules: &Rules) -> Vec<Row> {
    let mut runs: Vec<Run> = Vec::new();
    let mut glyphs: Vec<Glyph> = without_overprint(glyphs).collect();
    seams::mark(&mut glyphs);
    for (order, glyph) in glyphs.into_iter().enumerate() {
        match runs.last_mut() {
            Some(run) if run.0.last().is_some_and(|last| follows(last, &glyph, rules)) => {
                run.0.push(glyph);
            }
            _ => runs.push(Run(vec![glyph], order)),
        }
    }
    let middle = |run: &Run, of: fn(&Glyph) -> f64| quantile(run.0.iter().map(of), 0.5);
    let placed = runs.into_iter().map(|run| (middle(&run, |g| g.y), middle(&run, |g| g.size), run));
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut levels: Vec<(f64, f64, Vec<Run>)> = Vec::new();
    for (y, size, run) in placed {
        match levels.last_mut() {
            Some((top, other, runs)) if y - *top < 0.45 * size.min(*other) => runs.push(run),
            _ => levels.push((y, size, vec![run])),
        }
    }
    levels.into_iter().map(|(_, _, runs)| row(runs, rules)).collect()
}

/// Text is drawn twice for a shadow, an outline or a makeshift bold.
fn without_overprint(glyphs: Vec<Glyph>) -> impl Iterator<Item = Glyph> {
    let mut seen = HashSet::new();
    glyphs.into_iter().filter(move |glyph| {
        let step = |at: f64| (at / (0.06 * glyph.size.round())) as i32;
        let (x, y, letter) = (step(glyph.x), step(glyph.y), glyph.text.chars().next());
        let key = |dx, dy| (letter, glyph.size as u32, x.wrapping_add(dx), y.wrapping_add(dy));
        !(-1..=1).any(|dx| (-1..=1).any(|dy| seen.contains(&key(dx, dy)))) && seen.insert(key(0, 0))
    })
}

fn follows(last: &Glyph, next: &Glyph, rules: &Rules) -> bool {
    let gap = gap(last, next);
    let is_ruled = || rules.stands_between(last.x + last.width, next.x, next.y - 0.3 * next.size);
    // A note's number may stand higher still: it is small, and close to its word.
    let is_note =
        last.size.min(next.size) < 0.85 * last.size.max(next.size) && (-0.1..0.4).contains(&gap);
    let reach = if is_note { 0.75 } else { 0.55 };
    (next.y - last.y).abs() < reach * last.size.max(next.size)
        && (-0.9..SPAN_GAP).contains(&gap)
        && !next.starts_cell
        && !(gap > 0.1 && is_ruled())
}

fn row(mut runs: Vec<Run>, rules: &Rules) -> Row {
    let left = |run: &Run| run.0.first().map_or(0.0, |glyph| glyph.x);
    runs.sort_by(|a, b| left(a).total_cmp(&left(b)));
    let is_pair = runs.len() == 2;
    let mut merged: Vec<Run> = Vec::new();
    for run in runs {
        let is_near = |before: &Run| {
            before.0.last().zip(run.0.first()).is_some_and(|(last, next)| {
                // Runs drawn far apart in time are likely to be in different columns.
                let is_next = before.1 + before.0.len() == run.1 || gap(last, next) < 0.5;
                let is_item = before.0.len() <= 5
                    && gap(last, next) < 3.0
                    && is_marker(
                        &before.0,
                        is_pair && next.text.starts_with(char::is_alphanumeric),
                    );
                (is_next && follows(last, next, rules))
                    || (is_item && !rules.stands_between(last.x + last.width, next.x, next.y))
            })
        };
        match merged.last_mut() {
            Some(before) if is_near(before) => before.0.extend(run.0),
            _ => merged.push(run),
        }
    }
    Row(merged.into_iter().filter_map(|run| span(run, rules)).collect())
}

/// A tick marks an item only before a single text. Elsewhere it is a cell.
fn is_marker(glyphs: &[Glyph], is_before_text: bool) -> bool {
    let word: String = glyphs.iter().map(|glyph| glyph.text.as_str()).collect();
    text::is_marker(&word) && (is_before_text || !text::is_sign(&word))
}

fn span(Run(mut glyphs, order): Run, rules: &Rules) -> Option<Span> {
    let y = quantile(glyphs.iter().map(|glyph| glyph.y), 0.5);
    let size = quantile(glyphs.iter().map(|glyph| glyph.size), 0.5);
    let (left, right) = (glyphs.first()?.x, glyphs.last().map(|last| last.x + last.width)?);
    // An "o" set off before a line is a bullet.
    if let [first, second, ..] = glyphs.as_mut_slice()
        && first.text == "o"
        && gap(first, second) > 0.6
    {
        first.text = "•".into();
    }
    place_accents(&mut glyphs);
    let gaps = || glyphs.iter().zip(glyphs.iter().skip(1)).map(|(last, next)| gap(last, next));
    let is_wordy = glyphs.iter().filter(|g| g.text.starts_with(char::is_alphabetic)).count() >= 5;
    let has_dots = glyphs.iter().filter(|glyph| glyph.text == ".").count() > 3;
    let tracking = if is_wordy && !has_dots { quantile(gaps(), 0.25).clamp(0.0, 0.3) } else { 0.0 };

    let bullet = rules.bullet(left, y, size);
    let left = bullet.unwrap_or(left);
    let mut text = Text::default();
    text.push(bullet.map_or("", |_| "• "), None);
    let (mut last, mut is_up) = (None, false);
    for glyph in &glyphs {
        if let Some(last) = last {
            let gap = gap(last, glyph);
            if gap > WORD_GAP + tracking || (glyph.follows_space && gap > 0.0) {
                text.push(" ", None);
            }
            is_up = is_raised(glyph, last, is_up);
        }
        // A footnote's number must not become a digit of the amount beside it.
        is_up |= glyph.size < 0.85 * size && glyph.y < y - 0.2 * size;
        let letters: String =
            glyph.text.chars().map(|c| if is_up { symbols::raise(c) } else { c }).collect();
        text.push(&letters, glyph.link.as_ref());
        last = Some(glyph);
    }
    let letters = glyphs.iter().filter(|glyph| glyph.text.starts_with(char::is_alphabetic));
    let weight = quantile(letters.map(|glyph| glyph.weight), 0.2);
    (!text.plain.is_empty()).then_some(Span { text, left, right, y, size, weight, order })
}

/// TeX draws an accent and then its letter in the same place.
fn place_accents(glyphs: &mut Vec<Glyph>) {
    const MARKS: &str = "\u{300}\u{301}\u{302}\u{303}\u{308}\u{30a}\u{30c}\u{327}";
    glyphs.dedup_by(|letter, accent| {
        let mark = "`´ˆ˜¨˚ˇ¸".chars().zip(MARKS.chars()).find(|m| accent.text.starts_with(m.0));
        let Some((_, mark)) = mark.filter(|_| gap(accent, letter) < -0.2) else { return false };
        letter.text = letter.text.replace('ı', "i").chars().chain([mark]).nfc().collect();
        letter.follows_space = accent.follows_space;
        std::mem::swap(letter, accent);
        true
    });
}

/// Whether `glyph` steps up from the line of `last`, or stays up there with it.
fn is_raised(glyph: &Glyph, last: &Glyph, is_last_raised: bool) -> bool {
    let (rise, scale) = ((last.y - glyph.y) / last.size, glyph.size / last.size);
    match scale {
        // The words of an OCR layer each have a baseline of their own.
        _ if glyph.is_inkless => false,
        _ if is_last_raised => rise.abs() < 0.05 && scale < 1.05,
        ..0.9 => rise > 0.12,
        _ => rise > 0.2 && scale < 1.05 && gap(last, glyph) < WORD_GAP,
    }
}
