//! Which letters a glyph stands for.

use hayro_interpret::font::Glyph;
use hayro_interpret::hayro_cmap::BfString;

use super::text::{self, UNMAPPED};
use crate::documents::symbols;

pub fn of(glyph: &Glyph) -> String {
    match glyph.as_unicode() {
        Some(BfString::Char(letter)) => {
            text::clean(&shown(letter, font_name(glyph).as_deref()).to_string())
        }
        Some(BfString::String(letters)) => text::clean(&letters),
        None => UNMAPPED.to_string(),
    }
}

fn font_name(glyph: &Glyph) -> Option<String> {
    let Glyph::Outline(glyph) = glyph else { return None };
    glyph.font_data()?.postscript_name
}

/// A symbol font's map often gives the font's own code, as a Latin letter or from U+F000.
fn shown(letter: char, font: Option<&str>) -> char {
    let is_private = ('\u{f000}'..='\u{f0ff}').contains(&letter);
    let family = match (font.and_then(symbols::family), letter) {
        // The bullets that Word takes from Symbol and Wingdings.
        (None | Some("Wingdings"), '\u{f0b7}' | '\u{f0a7}' | '\u{f0d8}' | '\u{f076}') => {
            return '•';
        }
        (Some("Symbol"), _) if !is_private => return letter,
        (Some(family), _) => family,
        // Of Word's symbol fonts, Wingdings is the one whose last codes are in common use.
        (None, '\u{f0fb}'..='\u{f0fe}') if font.is_none_or(|name| name.contains("OpenSymbol")) => {
            "Wingdings"
        }
        (None, _) => return letter,
    };
    symbols::decode(family, letter.into()).unwrap_or(UNMAPPED)
}

#[test]
fn a_symbol_is_read_by_its_font() {
    for (letter, font, expected) in [
        ('\u{f0fc}', None, '✓'),
        ('û', Some("ABCDEF+Wingdings-Regular"), '✗'),
        ('\u{f050}', Some("Wingdings2"), '✓'),
        ('O', Some("Wingdings 2"), '✗'),
        ('8', Some("ZapfDingbats"), '✗'),
        ('\u{f0d6}', Some("SymbolMT"), '√'),
        ('×', Some("SymbolMT"), '×'),
        ('ü', Some("SegoeUISymbol"), 'ü'),
        ('a', Some("Wingdings3"), UNMAPPED),
    ] {
        assert_eq!(shown(letter, font), expected, "{font:?}");
    }
}
