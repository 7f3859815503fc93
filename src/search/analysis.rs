//! From text to the keys that are indexed and looked up. Articles and queries share this code.

use super::keyboard;
use compact_str::{CompactString, format_compact};
use content::text::{Language, Role, words};
use std::cell::LazyCell;
use std::ops::Range;

/// Longer runs are hashes or encoded data, which nobody types.
const MAX_WORD_BYTES: usize = 80;
/// In capitals these are names, and not the grammar words that they spell.
const ACRONYMS: [&str; 7] = ["AI", "CA", "CE", "EU", "IT", "SA", "US"];

pub struct Word {
    pub span: Range<usize>,
    /// In lowercase, with its accents. Only one of [`ACRONYMS`] keeps its capitals.
    pub text: CompactString,
    /// The word joined to a neighbour that a hyphen ties it to: "wifi" for both parts of "Wi-Fi".
    pub compounds: Vec<CompactString>,
    /// The words inside it: "max", "retry" and "count" for "maxRetryCount".
    pub pieces: Vec<CompactString>,
}

impl Word {
    fn new(span: Range<usize>, text: CompactString) -> Self {
        Self { span, text, compounds: Vec::new(), pieces: Vec::new() }
    }

    /// Its pieces, each as a word of its own.
    pub fn taken_apart(&self) -> impl Iterator<Item = Self> {
        self.pieces.iter().map(|piece| Self::new(self.span.clone(), piece.clone()))
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.text).chain(&self.compounds).map(CompactString::as_str)
    }
}

pub fn words(text: &str) -> Vec<Word> {
    let mut found: Vec<Word> = Vec::with_capacity(text.len().min(4000) / 5);
    let mut spans = words::spans(text).peekable();
    let shouts = LazyCell::new(|| text.len() > 3 && !text.contains(char::is_lowercase));
    while let Some(mut span) = spans.next() {
        // "38.101" and "2.4.1" are one word each.
        while let Some(next) = spans.next_if(|next| is_decimal_point(text, span.end..next.start)) {
            span.end = next.end;
        }
        span.end += sign_length(text, &span);
        let raw = &text[span.clone()];
        let contracted =
            |next: &Range<usize>| matches!(&text[span.end..next.end], "'t" | "’t" | "'T" | "’T");
        if raw.starts_with(words::is_unspaced) {
            found.extend(character_pairs(raw, span.start));
        } else if (raw.ends_with(['n', 'N']) && spans.next_if(contracted).is_some())
            || raw.eq_ignore_ascii_case("cannot")
        {
            found.push(Word::new(span, "not".into()));
        } else if is_version(raw) {
            let number = Word::new(span, raw[1..].into());
            found.push(Word { compounds: vec![words::lowercase(raw)], ..number });
        } else if ACRONYMS.contains(&raw) && !*shouts {
            found.push(Word {
                compounds: vec![words::lowercase(raw)],
                ..Word::new(span, raw.into())
            });
        } else if raw.len() <= MAX_WORD_BYTES {
            // "ERR4012" reads as "ERR-4012" does.
            let letters = raw.trim_end_matches(|letter: char| letter.is_ascii_digit());
            if (2..raw.len()).contains(&letters.len())
                && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            {
                push(&mut found, text, span.start..span.start + letters.len());
                span.start += letters.len();
            }
            push(&mut found, text, span);
        }
    }
    join_snake_case(&mut found, text);
    found
}

/// "C++", "C#" and "F#" are three names, and none of them is a letter.
fn sign_length(text: &str, word: &Range<usize>) -> usize {
    if word.len() != 1 || !text[word.clone()].starts_with(char::is_alphabetic) {
        return 0;
    }
    let ends_with = |sign: &&str| {
        text[word.end..]
            .strip_prefix(*sign)
            .is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    };
    ["++", "#"].into_iter().find(ends_with).map_or(0, str::len)
}

/// "v2.1" reads as the number in "version 2.1" does.
fn is_version(word: &str) -> bool {
    word.len() <= MAX_WORD_BYTES
        && word.strip_prefix(['v', 'V']).is_some_and(|number| {
            number.starts_with(|first: char| first.is_ascii_digit())
                && number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        })
}

/// Each word of "max_retry_count" also stands for the whole. A pair is joined already.
fn join_snake_case(found: &mut [Word], text: &str) {
    let is_tied =
        |left: &Word, right: &Word| text.get(left.span.end..right.span.start) == Some("_");
    for run in found.chunk_by_mut(is_tied).filter(|run| run.len() > 2) {
        let whole: CompactString = run.iter().map(|word| word.text.as_str()).collect();
        if whole.len() <= MAX_WORD_BYTES {
            run.iter_mut().for_each(|word| word.compounds.push(whole.clone()));
        }
    }
}

/// A piece starts at a capital that follows a small letter, or that ends a run as in "HTTPProxy".
fn camel_pieces(word: &str) -> Vec<CompactString> {
    let bytes = word.as_bytes();
    let is_small = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let starts_piece = |at: &usize| {
        // The last letter of "URLs" makes a plural.
        bytes[*at].is_ascii_uppercase()
            && (is_small(at - 1) || (is_small(at + 1) && is_small(at + 2)))
    };
    let starts: Vec<usize> = (1..bytes.len()).filter(starts_piece).collect();
    if starts.is_empty() {
        return Vec::new();
    }
    let spans = [0].iter().chain(&starts).zip(starts.iter().copied().chain([word.len()]));
    spans
        .filter(|(start, end)| end - **start > 1)
        .map(|(start, end)| words::lowercase(&word[*start..end]))
        .collect()
}

fn is_decimal_point(text: &str, gap: Range<usize>) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    &text[gap.clone()] == "."
        && text[..gap.start].ends_with(is_digit)
        && text[gap.end..].starts_with(is_digit)
}

fn push(found: &mut Vec<Word>, text: &str, span: Range<usize>) {
    let raw = &text[span.clone()];
    let mut word = Word { pieces: camel_pieces(raw), ..Word::new(span, words::lowercase(raw)) };
    if let Some(last) = found.last_mut()
        && matches!(
            text.get(last.span.end..word.span.start),
            Some("" | "-" | "_" | "\u{2010}" | "\u{2011}")
        )
        && !last.text.starts_with(words::is_unspaced)
    {
        word.compounds.push(format_compact!("{}{}", last.text, word.text));
        last.compounds.extend(word.compounds.clone());
    }
    found.push(word);
}

/// Overlapping pairs of characters stand in for words where no space marks them.
fn character_pairs(run: &str, start: usize) -> Vec<Word> {
    let letters: Vec<char> = words::lowercase(run).chars().collect();
    // Normalising can shorten the run, so a span is near its pair and not always on it.
    let spans = run.char_indices().map(|(at, letter)| start + at..start + at + letter.len_utf8());
    let pairs = letters.windows(letters.len().clamp(1, 2)).zip(spans);
    pairs.map(|(pair, span)| Word::new(span, pair.iter().collect())).collect()
}

/// A word's keys, sorted. French needs both orders: stemming first keeps "réservées" with
/// "réserver", and folding first keeps "université" with "universite".
pub fn stems(word: &str, languages: &[Language]) -> Vec<String> {
    let mut stems = Vec::new();
    for language in languages {
        stems.push(keyboard::plain(&language.stem(word)).into_owned());
        if !word.is_ascii() {
            for spelling in keyboard::spelt_out(word).as_deref().into_iter().chain([word]) {
                stems.push(language.stem(&keyboard::plain(spelling)).into_owned());
            }
        }
    }
    stems.sort_unstable();
    stems.dedup();
    stems
}

pub fn stems_of_each(words: &[Word], languages: &[Language]) -> Vec<Vec<String>> {
    words.iter().map(|word| stems(&word.text, languages)).collect()
}

pub fn role(word: &str, language: Language) -> Role {
    match language.role(word) {
        Role::Subject if language.name() == "german" => {
            language.role(&keyboard::with_umlauts(word))
        }
        role => role,
    }
}

pub fn is_grammar(word: &str, languages: &[Language]) -> bool {
    languages.iter().all(|language| role(word, *language) == Role::Grammar)
}

pub fn is_filler(word: &str, languages: &[Language]) -> bool {
    languages.iter().any(|language| role(word, *language) == Role::Filler)
}

/// A title without its case, accents and punctuation.
pub fn plain_title(title: &str) -> String {
    let words = words(content::text::prefix(title, 1000));
    let plain: Vec<_> =
        words.iter().map(|word| keyboard::plain(&word.text).to_lowercase()).collect();
    plain.join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn cuts_codes_contractions_and_unspaced_scripts() {
        let cut = |text| {
            super::words(text)
                .into_iter()
                .map(|word| word.text.to_string())
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            cut("L’écran, ERR4012 0x80070005 TS 38.101. 2FA"),
            "l écran err 4012 0x80070005 ts 38.101 2fa"
        );
        assert_eq!(cut("It doesn't; I can’t"), "it not i not");
        assert_eq!(cut("e\u{301}te\u{301} 重置密码VPN 猫"), "été 重置 置密 密码 vpn 猫");
        assert_eq!(cut("C++ or C#, v2.1 in the US, tell us"), "c++ or c# 2.1 in the US tell us");
        assert_eq!(cut("CONTACT US"), "contact us");
    }

    #[test]
    fn a_programmers_word_has_its_pieces_and_its_whole() {
        let words = super::words("maxRetryCount HTTPProxy URLs max_retry_count");
        assert_eq!(words[0].pieces, ["max", "retry", "count"]);
        assert_eq!(words[1].pieces, ["http", "proxy"]);
        assert!(words[2].pieces.is_empty());
        assert!(words[3..].iter().all(|word| word.spellings().any(|one| one == words[0].text)));
    }
}
