//! Cuts text into words and reduces their spellings.

use compact_str::CompactString;
use std::borrow::Cow;
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Where the words are: runs of letters and digits. Apostrophes and hyphens separate them,
/// and so does a change between a spaced and an unspaced script.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(is_letter)?;
        let unspaced = text[start..].starts_with(is_unspaced);
        let goes_on = |letter: char| {
            (is_letter(letter) && is_unspaced(letter) == unspaced)
                || (!letter.is_ascii() && is_combining_mark(letter))
                || letter == SOFT_HYPHEN
        };
        // Most words are ASCII, which needs no decoding.
        let ascii = text[start..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        end = text.len() - text[start + ascii..].trim_start_matches(goes_on).len();
        Some(start..end)
    })
}

const SOFT_HYPHEN: char = '\u{ad}';

fn is_letter(letter: char) -> bool {
    // U+02BC is a letter to Unicode and an apostrophe to those who type it.
    letter.is_alphanumeric() && letter != '\u{2bc}'
}

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    spans(text).map(|span| &text[span])
}

/// Thai, Chinese, Japanese and Korean, whose words cannot be found by spaces.
pub fn is_unspaced(letter: char) -> bool {
    letter >= '\u{e00}'
        && matches!(letter,
            '\u{e00}'..='\u{e7f}' | '\u{1100}'..='\u{11ff}' | '\u{3005}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
            | '\u{20000}'..='\u{3ffff}')
}

/// One spelling for composed and decomposed accents, wide letters, ligatures and letter case.
pub fn lowercase(word: &str) -> CompactString {
    if word.is_ascii() {
        let mut lowercase = CompactString::new(word);
        lowercase.make_ascii_lowercase();
        return lowercase;
    }
    word.nfkc().filter(|letter| *letter != SOFT_HYPHEN).collect::<CompactString>().to_lowercase()
}

/// A lowercase word as it is typed without accents.
pub fn fold(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    let bare = word.nfd().filter(|letter| !('\u{300}'..='\u{36f}').contains(letter));
    bare.nfc().collect::<String>().replace('œ', "oe").replace('æ', "ae").replace('ß', "ss").into()
}

/// Lowercase, unaccented words with one space between them, to compare two labels.
pub fn plain(text: &str) -> String {
    split(text).map(|word| fold(&lowercase(word)).into_owned()).collect::<Vec<_>>().join(" ")
}
