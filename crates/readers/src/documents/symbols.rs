//! Characters that a font or a raised position gives another meaning.

/// The Symbol font from 0x20 to 0x7E and from 0xA1 to 0xE5, with `\0` where there is no plain equivalent.
const SYMBOL_LOW: &str = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_\0αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…\0\0↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑";

/// The family of a symbol font, from its name in Word or in a PDF, such as "ABCDEF+Wingdings2".
pub fn family(font: &str) -> Option<&'static str> {
    let name = font.rsplit('+').next()?.replace([' ', '-'], "").to_ascii_lowercase();
    let families = [
        ("wingdings2", "Wingdings 2"),
        ("wingdings3", "Wingdings 3"),
        ("wingdings", "Wingdings"),
        ("webdings", "Webdings"),
        ("zapfdingbats", "ZapfDingbats"),
        ("itczapfdingbats", "ZapfDingbats"),
        ("monotypesorts", "ZapfDingbats"),
        ("symbolmt", "Symbol"),
    ];
    let found = families.into_iter().find(|(start, _)| name.starts_with(start));
    found.map(|(_, family)| family).or((name == "symbol").then_some("Symbol"))
}

pub fn is_symbol_font(font: &str) -> bool {
    family(font).is_some()
}

/// What `font` shows for `code`, if that is known.
pub fn decode(font: &str, code: u32) -> Option<char> {
    // Symbol fonts are addressed both from 0 and from U+F000.
    let is_private = (0xF000..=0xF0FF).contains(&code);
    if !is_private && (code > 0xFF || !is_symbol_font(font)) {
        return char::from_u32(code);
    }
    let byte = code as usize & 0xFF;
    Some(match (family(font).unwrap_or_default(), byte) {
        ("ZapfDingbats", 0x33 | 0x34) => '✓',
        ("ZapfDingbats", 0x35..=0x38) => '✗',
        ("ZapfDingbats", 0x6F..=0x72) => '☐',
        ("ZapfDingbats", 0x6C | 0x6E | 0x75) => '•',
        (_, 0x20 | 0xA0) => ' ',
        ("Symbol", 0x21..=0x7E) => SYMBOL_LOW.chars().nth(byte - 0x20).filter(|&c| c != '\0')?,
        ("Symbol", 0xA1..) => SYMBOL_HIGH.chars().nth(byte - 0xA1).filter(|&c| c != '\0')?,
        ("Wingdings", 0xFC) | ("Wingdings 2", 0x50) | ("Webdings", 0x61) => '✓',
        ("Wingdings", 0xFB) | ("Wingdings 2", 0x4F) | ("Webdings", 0x72) => '✗',
        ("Wingdings", 0xFE) | ("Wingdings 2", 0x52) => '☑',
        ("Wingdings", 0x78 | 0xFD) | ("Wingdings 2", 0x51 | 0x53 | 0x54) => '☒',
        ("Wingdings", 0x6F..=0x72 | 0xA8) | ("Wingdings 2", 0xA3) => '☐',
        ("Wingdings", 0x6C | 0x6E | 0x76 | 0x9F | 0xA7) => '•',
        ("Wingdings", 0xD8 | 0xE0 | 0xE8 | 0xF0) => '→',
        ("Wingdings", 0xDF | 0xE7 | 0xEF) => '←',
        ("Wingdings", 0x28) => '☎',
        ("Wingdings", 0x2A) => '✉',
        ("Wingdings", 0x4A) => '☺',
        ("Wingdings", 0x4C) => '☹',
        _ => return None,
    })
}

/// Keeps 10² from becoming 102, and a price from swallowing the number of its note.
pub fn raise(c: char) -> char {
    "0123456789+-−"
        .chars()
        .zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻".chars())
        .find(|pair| pair.0 == c)
        .map_or(c, |pair| pair.1)
}
