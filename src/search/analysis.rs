//! From text to the keys that are indexed and looked up. Articles and queries share this code.

use crate::text::{Language, Role, words};
use compact_str::{CompactString, format_compact};
use std::ops::Range;

/// Longer runs are hashes or encoded data, which nobody types.
const MAX_WORD_BYTES: usize = 80;

pub struct Word {
    pub span: Range<usize>,
    /// In lowercase, with its accents.
    pub text: CompactString,
    /// The word joined to a neighbour that a hyphen ties it to: "wifi" for both parts of "Wi-Fi".
    pub compounds: Vec<CompactString>,
}

impl Word {
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.text).chain(&self.compounds).map(CompactString::as_str)
    }
}

pub fn words(text: &str) -> Vec<Word> {
    let mut found: Vec<Word> = Vec::with_capacity(text.len().min(4000) / 5);
    let mut spans = words::spans(text).peekable();
    while let Some(mut span) = spans.next() {
        // "38.101" and "2.4.1" are one word each.
        while let Some(next) = spans.next_if(|next| is_decimal_point(text, span.end..next.start)) {
            span.end = next.end;
        }
        let raw = &text[span.clone()];
        let contracted =
            |next: &Range<usize>| matches!(&text[span.end..next.end], "'t" | "’t" | "'T" | "’T");
        if raw.starts_with(words::is_unspaced) {
            found.extend(character_pairs(raw, span.start));
        } else if (raw.ends_with(['n', 'N']) && spans.next_if(contracted).is_some())
            || raw.eq_ignore_ascii_case("cannot")
        {
            found.push(Word { span, text: "not".into(), compounds: Vec::new() });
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
    found
}

fn is_decimal_point(text: &str, gap: Range<usize>) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    &text[gap.clone()] == "."
        && text[..gap.start].ends_with(is_digit)
        && text[gap.end..].starts_with(is_digit)
}

fn push(found: &mut Vec<Word>, text: &str, span: Range<usize>) {
    let mut word =
        Word { text: words::lowercase(&text[span.clone()]), span, compounds: Vec::new() };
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
    pairs
        .map(|(pair, span)| Word { span, text: pair.iter().collect(), compounds: Vec::new() })
        .collect()
}

/// A word's keys, sorted. French needs both orders: stemming first keeps "réservées" with
/// "réserver", and folding first keeps "université" with "universite".
pub fn stems(word: &str, languages: &[Language]) -> Vec<String> {
    let mut stems = Vec::new();
    for language in languages {
        stems.push(words::fold(&language.stem(word)).into_owned());
        if !word.is_ascii() {
            stems.push(language.stem(&words::fold(word)).into_owned());
        }
    }
    stems.sort_unstable();
    stems.dedup();
    stems
}

pub fn stems_of_each(words: &[Word], languages: &[Language]) -> Vec<Vec<String>> {
    words.iter().map(|word| stems(&word.text, languages)).collect()
}

pub fn is_grammar(word: &str, languages: &[Language]) -> bool {
    languages.iter().all(|language| language.role(word) == Role::Grammar)
}

pub fn is_filler(word: &str, languages: &[Language]) -> bool {
    languages.iter().any(|language| language.role(word) == Role::Filler)
}

/// One key for a whole title. No word starts with "=", so no word can match it.
pub fn title_key(title: &str) -> String {
    format!("={}", words::plain(crate::text::prefix(title, 1000)).replace(' ', "_"))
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
    }
}
