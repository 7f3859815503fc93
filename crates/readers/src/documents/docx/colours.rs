//! Whether a run can be seen against what is behind it.

use super::styles::{Style, Styles};
use super::xml::Element;
use roxmltree::Node;

/// In half points.
const MAX_UNREADABLE_SIZE: usize = 4;
/// Of 255, in each of red, green and blue.
const MAX_UNSEEN_DIFFERENCE: u8 = 16;
const BLACK: Colour = Colour::Rgb([0; 3]);
const WHITE: Colour = Colour::Rgb([255; 3]);

#[derive(Clone, Copy)]
pub enum Colour {
    Rgb([u8; 3]),
    /// Left to Word, or a pattern.
    Unstated,
}

impl Colour {
    pub fn of(code: &str) -> Self {
        match u32::from_str_radix(code, 16).map(u32::to_be_bytes) {
            Ok([_, red, green, blue]) if code.len() == 6 => Self::Rgb([red, green, blue]),
            _ => Self::Unstated,
        }
    }

    fn is_near(self, other: Self) -> bool {
        let (Self::Rgb(own), Self::Rgb(other)) = (self, other) else { return false };
        own.into_iter().zip(other).all(|(own, other)| own.abs_diff(other) <= MAX_UNSEEN_DIFFERENCE)
    }
}

/// The highlight or the shading that these properties give.
pub fn ground(properties: Option<Node>) -> Option<Colour> {
    let highlight =
        properties.value("highlight").filter(|name| *name != "none").map(|name| match name {
            "black" => BLACK,
            "white" => WHITE,
            "yellow" => Colour::of("FFFF00"),
            "red" => Colour::of("FF0000"),
            "green" => Colour::of("00FF00"),
            "blue" => Colour::of("0000FF"),
            _ => Colour::Unstated,
        });
    let shading = properties.child("shd");
    highlight.or_else(|| match shading.attr("val") {
        Some("nil") => None,
        Some("solid") => {
            Some(shading.attr("color").filter(|code| *code != "auto").map_or(BLACK, Colour::of))
        }
        Some("clear") | None => shading.attr("fill").filter(|code| *code != "auto").map(Colour::of),
        Some(_) => Some(Colour::Unstated),
    })
}

pub fn is_unreadable(run: Node, style: Style, styles: &Styles) -> bool {
    let is_unseen = match (style.ink, style.ground) {
        (Some(ink @ Colour::Rgb(_)), ground) => {
            ink.is_near(ground.unwrap_or_else(|| surroundings(run, styles)))
        }
        (_, ground) => ground.is_some_and(|ground| ground.is_near(BLACK)),
    };
    is_unseen || style.size.is_some_and(|size| (1..=MAX_UNREADABLE_SIZE).contains(&size))
}

/// The colour of the cell, the table or the page.
fn surroundings(run: Node, styles: &Styles) -> Colour {
    let colour = |node: Node| {
        let first = node.first_element_child();
        match (node.name(), first.name()) {
            ("txbxContent", _) => Some(Colour::Unstated),
            (_, "tcPr") => ground(first),
            (_, "tblPr") => ground(first).or(styles.get("table", first.value("tblStyle")).ground),
            (_, "background") => Some(Colour::of(first.attr("color").unwrap_or_default())),
            _ => None,
        }
    };
    run.ancestors().find_map(colour).unwrap_or(WHITE)
}
