//! Counts list items and numbered headings as Word does: the file does not store their numbers.

use super::xml::{Element, elements};
use crate::documents::symbols;
use roxmltree::{Document, Node};
use std::collections::{BTreeMap, BTreeSet};

const LEVELS: usize = 9;
const MAX_PATTERN_CHARS: usize = 255;

struct Level {
    start: usize,
    format: String,
    /// Such as "%1.%2)".
    pattern: String,
    /// It starts again after an item of one of this many top levels.
    restart: Option<usize>,
    is_all_decimal: bool,
    style: Option<String>,
}

type Levels = BTreeMap<usize, Level>;

struct List {
    definition: usize,
    levels: Levels,
    starts: BTreeMap<usize, usize>,
}

#[derive(Default)]
pub struct Numbering {
    definitions: BTreeMap<usize, Levels>,
    lists: BTreeMap<usize, List>,
    /// By definition and level: lists that share a definition go on from one another.
    counts: BTreeMap<(usize, usize), usize>,
    begun: BTreeSet<(usize, usize)>,
}

impl Numbering {
    pub fn new(trees: &[Document]) -> Self {
        let all = |name| {
            trees
                .iter()
                .flat_map(|tree| elements(tree.root_element()))
                .filter(move |node| node.name() == name)
        };
        let mut numbering = Self::default();
        let (mut owners, mut borrowers) = (BTreeMap::new(), BTreeMap::new());
        for node in all("abstractNum") {
            let Some(id) = index(node, "abstractNumId") else { continue };
            owners.extend(node.value("styleLink").map(|style| (style, id)));
            borrowers.extend(node.value("numStyleLink").map(|style| (id, style)));
            numbering.definitions.insert(id, elements(node).filter_map(level).collect());
        }
        for node in all("num") {
            let (Some(id), Some(own)) = (index(node, "numId"), node.number("abstractNumId")) else {
                continue;
            };
            let definition =
                borrowers.get(&own).and_then(|style| owners.get(style)).copied().unwrap_or(own);
            let levels = elements(node).filter_map(|change| level(change.child("lvl")?)).collect();
            let start = |change| Some((index(change, "ilvl")?, change.number("startOverride")?));
            let starts = elements(node).filter_map(start).collect();
            numbering.lists.insert(id, List { definition, levels, starts });
        }
        numbering
    }

    pub fn level_of_style(&self, list: usize, style: &str) -> Option<usize> {
        let levels = self.definitions.get(&self.lists.get(&list)?.definition)?;
        levels.iter().find(|(_, level)| level.style.as_deref() == Some(style)).map(|(&at, _)| at)
    }

    /// Counts an item and gives its label, which is empty for a plain bullet.
    pub fn next(&mut self, id: usize, at: usize) -> Option<String> {
        let list = self.lists.get(&id).filter(|_| id != 0)?;
        let shared = self.definitions.get(&list.definition)?;
        let level_at = |at| list.levels.get(&at).or_else(|| shared.get(&at));
        let level = level_at(at)?;
        for above in 0..=at {
            let (key, own_start) = ((list.definition, above), list.starts.get(&above).copied());
            if self.begun.insert((id, above)) && own_start.is_some() {
                self.counts.remove(&key);
            }
            let start = own_start.or(level_at(above).map(|level| level.start)).unwrap_or(1);
            let step = usize::from(above == at);
            self.counts
                .entry(key)
                .and_modify(|count| *count = count.saturating_add(step))
                .or_insert(start);
        }
        for below in at + 1..LEVELS {
            if level_at(below).and_then(|level| level.restart).is_none_or(|top| at < top) {
                self.counts.remove(&(list.definition, below));
            }
        }
        if level.format == "bullet" {
            return Some(level.pattern.clone());
        }
        let mut label = level.pattern.clone();
        for shown in 0..LEVELS {
            let count = self.counts.get(&(list.definition, shown));
            let format =
                level_at(shown).filter(|_| !level.is_all_decimal).map_or("", |level| &level.format);
            let number = count.map(|&count| spell(count, format)).unwrap_or_default();
            label = label.replace(&format!("%{}", shown + 1), &number);
        }
        Some(label.trim().to_owned()).filter(|label| !label.is_empty())
    }
}

fn index(node: Node, name: &str) -> Option<usize> {
    node.attr(name)?.parse().ok()
}

fn level(node: Node) -> Option<(usize, Level)> {
    let format =
        node.descendants().find(|inner| inner.name() == "numFmt").attr("val").unwrap_or_default();
    let mut pattern: String =
        node.value("lvlText").unwrap_or_default().chars().take(MAX_PATTERN_CHARS).collect();
    if format == "bullet" {
        // A tick or a cross says something that a dot does not.
        let font = node.child("rPr").child("rFonts").attr("ascii").unwrap_or_default();
        let shown = pattern.chars().map(|c| symbols::decode(font, c.into()).unwrap_or(c));
        pattern = shown.filter(|c| "✓✔✗✘☐☑☒".contains(*c)).collect();
    }
    let level = Level {
        start: node.number("start").unwrap_or(0),
        format: format.to_owned(),
        pattern,
        restart: node.number("lvlRestart"),
        is_all_decimal: node.flag("isLgl") == Some(true),
        style: node.value("pStyle").map(str::to_owned),
    };
    Some((index(node, "ilvl").filter(|&at| at < LEVELS)?, level))
}

/// Other ways of counting give the same number in digits.
fn spell(count: usize, format: &str) -> String {
    match (format, count) {
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{count:02}"),
        ("upperLetter", _) => spell(count, "lowerLetter").to_uppercase(),
        ("upperRoman", _) => spell(count, "lowerRoman").to_uppercase(),
        ("lowerLetter", 1..=780) => ('a'..='z')
            .nth((count - 1) % 26)
            .map(String::from)
            .unwrap_or_default()
            .repeat(count.div_ceil(26)),
        ("lowerRoman", 1..4000) => {
            let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
            let (mut rest, mut roman) = (count, String::new());
            for (value, letters) in
                values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' '))
            {
                roman += &letters.repeat(rest / value);
                rest %= value;
            }
            roman
        }
        _ => count.to_string(),
    }
}
