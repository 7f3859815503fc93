//! Whether a run can be seen against what is behind it.

use super::colours::{BLACK, Colour, WHITE, ground};
use super::styles::{Style, Styles};
use super::xml::Element;
use roxmltree::Node;

/// In half points.
const MAX_UNREADABLE_SIZE: usize = 4;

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
