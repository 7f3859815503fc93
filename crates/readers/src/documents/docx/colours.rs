//! The colours of text, and of what is behind it.

use super::xml::Element;
use roxmltree::Node;

/// Of 255, in each of red, green and blue.
const MAX_UNSEEN_DIFFERENCE: u8 = 16;
pub const BLACK: Colour = Colour::Rgb([0; 3]);
pub const WHITE: Colour = Colour::Rgb([255; 3]);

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

    pub fn is_near(self, other: Self) -> bool {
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
