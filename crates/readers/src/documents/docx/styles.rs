//! What a style means for the text, with all that it inherits.

use super::colours::{self, Colour};
use super::xml::{Element, Result, elements};
use roxmltree::{Document, Node};
use std::collections::BTreeMap;

const MAX_ANCESTORS: usize = 64;

/// `None` leaves the matter to the next style down.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub hidden: Option<bool>,
    pub ink: Option<Colour>,
    pub ground: Option<Colour>,
    /// In half points.
    pub size: Option<usize>,
    pub bold: Option<bool>,
    pub struck: Option<bool>,
    pub twice_struck: Option<bool>,
    pub raised: Option<bool>,
    /// The title is 0, headings are 1 to 9, and body text is 10.
    pub outline: Option<usize>,
    pub list: Option<usize>,
    pub level: Option<usize>,
    /// "List Bullet 2" is the top level of a list of its own, yet is shown nested.
    pub nesting: Option<usize>,
}

impl Style {
    /// What a run, paragraph or style states in its own `rPr` and `pPr`.
    pub fn stated(node: Node) -> Self {
        let (run, paragraph) = (node.child("rPr"), node.child("pPr"));
        Self {
            // A run of an equation has two `rPr`.
            hidden: elements(node)
                .filter(|run| run.name() == "rPr")
                .find_map(|run| run.flag("vanish")),
            ink: run.value("color").map(Colour::of),
            ground: colours::ground(run).or(colours::ground(paragraph)),
            size: run.number("sz"),
            bold: run.flag("b"),
            struck: run.flag("strike"),
            twice_struck: run.flag("dstrike"),
            raised: run
                .value("vertAlign")
                .map(|place| place == "superscript")
                .max(run.value("position").map(is_lifted)),
            outline: paragraph.number("outlineLvl").map(|level| level.min(9) + 1),
            list: paragraph.child("numPr").number("numId"),
            level: paragraph.child("numPr").number("ilvl"),
            nesting: None,
        }
    }

    /// Word's own styles have English names in every language; only their ids are translated.
    fn named(name: &str) -> Self {
        let name = name.to_ascii_lowercase().replace(' ', "");
        let level = |prefix| {
            name.strip_prefix(prefix)?.parse().ok().filter(|level| (1..=9).contains(level))
        };
        let outline = if name == "title" { Some(0) } else { level("heading") };
        let nesting = level("listbullet").or(level("listnumber")).map(|level: usize| level - 1);
        Self { outline, nesting, ..Self::default() }
    }

    pub fn over(self, base: Self) -> Self {
        Self {
            hidden: self.hidden.or(base.hidden),
            ink: self.ink.or(base.ink),
            ground: self.ground.or(base.ground),
            size: self.size.or(base.size),
            bold: self.bold.or(base.bold),
            struck: self.struck.or(base.struck),
            twice_struck: self.twice_struck.or(base.twice_struck),
            raised: self.raised.or(base.raised),
            outline: self.outline.or(base.outline),
            list: self.list.or(base.list),
            level: self.level.or(base.level),
            nesting: self.nesting.or(base.nesting),
        }
    }

    /// For styles of different kinds. Programs differ on whether one undoes another's hiding, so none does.
    pub fn within(self, outer: Self) -> Self {
        Self { hidden: self.hidden.max(outer.hidden), ..self.over(outer) }
    }
}

#[derive(Default)]
pub struct Styles {
    pub base: Style,
    by_id: BTreeMap<String, Style>,
    default_ids: BTreeMap<String, String>,
}

impl Styles {
    pub fn new(trees: &[Document]) -> Result<Self> {
        let mut styles = Self::default();
        let mut stated = BTreeMap::new();
        for node in trees.iter().flat_map(|tree| tree.descendants()) {
            if node.name() == "rPrDefault" {
                styles.base = Style::stated(node);
            }
            let ("style", Some(id)) = (node.name(), node.attr("styleId")) else { continue };
            let mut style =
                Style::named(node.value("name").unwrap_or(id)).over(Style::stated(node));
            // A table style that hides some rows or columns is taken to hide them all.
            if elements(node).any(|region| region.child("rPr").flag("vanish") == Some(true)) {
                style.hidden = Some(true);
            }
            // Which of its cells it shades is not worked out.
            if node.attr("type") == Some("table")
                && node.descendants().any(|inner| inner.name() == "shd")
            {
                style.ground = Some(Colour::Unstated);
            }
            if matches!(node.attr("default"), Some("1" | "true" | "on")) {
                styles
                    .default_ids
                    .insert(node.attr("type").unwrap_or("paragraph").to_owned(), id.to_owned());
            }
            stated.insert(id, (style, node.value("basedOn")));
        }
        for (&id, &(mut style, mut parent)) in &stated {
            let mut seen = vec![id];
            while let Some((&id, &(base, next))) = parent.and_then(|id| stated.get_key_value(id)) {
                if seen.contains(&id) {
                    break;
                } else if seen.len() > MAX_ANCESTORS {
                    return Err(format!(
                        "a style is based on over {MAX_ANCESTORS} others; simplify the styles"
                    ));
                }
                seen.push(id);
                // A subtitle or byline is often based on the title, without being one.
                let outline = base.outline.filter(|&level| level > 0);
                (style, parent) = (style.over(Style { outline, ..base }), next);
            }
            styles.by_id.insert(id.to_owned(), style);
        }
        Ok(styles)
    }

    /// `kind` is "paragraph", "character" or "table".
    pub fn get(&self, kind: &str, id: Option<&str>) -> Style {
        if let Some(style) = id.and_then(|id| self.by_id.get(id)) {
            return *style;
        }
        let default = self.default_ids.get(kind).and_then(|id| self.by_id.get(id));
        Style::named(id.unwrap_or_default()).over(default.copied().unwrap_or_default())
    }
}

/// A position is in half points, or in points if it says so. A smaller shift only aligns text.
fn is_lifted(position: &str) -> bool {
    let (number, least) =
        position.strip_suffix("pt").map_or((position, 3.0), |points| (points, 1.5));
    number.parse::<f64>().is_ok_and(|number| number >= least)
}
