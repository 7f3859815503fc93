//! A word as it is typed on a keyboard that lacks some of its letters.

use content::text::words;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_script::{Script, UnicodeScript};

/// Letters that are also spelt out as two.
const SPELT_OUT: [(&str, &str); 5] =
    [("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("ø", "oe"), ("å", "aa")];

/// A lowercase word without accents, strokes, optional vowel marks and variant forms.
pub fn plain(word: &str) -> Cow<'_, str> {
    let folded = words::fold(word);
    if folded.is_ascii() {
        return folded;
    }
    let mut plain = String::new();
    for letter in folded.nfd() {
        match letter {
            'ـ' => {}
            // In Hebrew and Arabic. A hamza on an alef is such a mark too.
            '\u{591}'..='\u{6ff}' if is_combining_mark(letter) => {}
            'ٱ' => plain.push('ا'),
            'ى' | 'ی' => plain.push('ي'),
            'ة' => plain.push('ه'),
            'ک' => plain.push('ك'),
            _ => match deunicode::deunicode_char(letter)
                .filter(|_| letter.script() == Script::Latin)
            {
                Some(ascii) => plain.extend(ascii.chars().filter(char::is_ascii_alphanumeric)),
                None => plain.push(letter),
            },
        }
    }
    if plain.is_empty() { folded } else { plain.nfc().collect::<String>().into() }
}

/// "gebuehren" for "gebühren", or none where that changes nothing.
pub fn spelt_out(word: &str) -> Option<String> {
    let spelt = SPELT_OUT.iter().fold(word.to_owned(), |word, (one, two)| word.replace(one, two));
    (spelt != word).then_some(spelt)
}

/// "für" for "fuer".
pub fn with_umlauts(word: &str) -> String {
    SPELT_OUT[..3].iter().fold(word.to_owned(), |word, (one, two)| word.replace(two, one))
}
