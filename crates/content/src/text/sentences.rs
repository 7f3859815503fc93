//! Cuts text into sentences.

use std::ops::Range;

/// Sentences and lines, trimmed. One that is over `most` bytes is cut at a space.
pub fn sentences(body: &str, most: usize) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut rest = body.trim_start();
    while !rest.is_empty() {
        let window = super::whole_words(rest, most);
        let is_end = |(at, letter): &(usize, char)| match letter {
            '\n' | '。' | '！' | '？' => true,
            // Not after "1." or "art.", but before a capital.
            '.' | '!' | '?' => {
                *at > 3
                    && rest[at + 1..]
                        .strip_prefix(' ')
                        .is_some_and(|next| next.starts_with(char::is_uppercase))
            }
            _ => false,
        };
        let length = window
            .char_indices()
            .find(is_end)
            .map_or(window.len(), |(at, letter)| at + letter.len_utf8());
        let start = body.len() - rest.len();
        sentences.push(start..start + rest[..length].trim_end().len());
        rest = rest[length..].trim_start();
    }
    sentences
}
