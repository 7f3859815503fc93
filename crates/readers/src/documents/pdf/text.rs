//! Text with links, and how its lines join.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use unicode_normalization::UnicodeNormalization;

pub const UNMAPPED: char = '\u{fffd}';
const BULLETS: &str = "•◦▪▫■□●○‣⁃∙·➢➤►▶❖◆♦";
const HYPHENS: [char; 3] = ['-', '\u{2010}', '\u{ad}'];

#[derive(Clone, Default)]
pub struct Text {
    pub plain: String,
    pub links: Vec<(Range<usize>, Rc<str>)>,
}

/// Expands ligatures, and marks what has no meaning outside its font.
pub fn clean(letters: &str) -> String {
    let mut text = String::new();
    for letter in letters.chars().take(32) {
        match letter {
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => text.extend(letter.nfkc()),
            '\u{200b}' | '\u{feff}' => {}

            _ if letter.is_whitespace() => text.push(' '),
            '\0'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{e000}'..='\u{f8ff}' => text.push(UNMAPPED),
            _ => text.push(letter),
        }
    }
    text
}

/// Whether the word can start a list item: a bullet, "2.", "(b)" or "iv)".
pub fn is_marker(word: &str) -> bool {
    let label = word.strip_suffix(['.', ')']).unwrap_or_default().trim_start_matches('(');
    let all = |test: fn(char) -> bool| label.chars().all(test);
    is_bullet(word)
        || is_sign(word)
        || (label.len() == 1 && all(char::is_alphabetic))
        || ((1..=3).contains(&label.len()) && all(|c| c.is_ascii_digit() || "ivx".contains(c)))
}

pub fn is_bullet(word: &str) -> bool {
    word.chars().count() == 1 && word.starts_with(|c| BULLETS.contains(c) || "-–".contains(c))
}

/// A tick, a cross or an unknown symbol. Unlike a bullet, it says something about its item.
pub fn is_sign(word: &str) -> bool {
    word.chars().count() == 1 && word.starts_with(|c| c == UNMAPPED || "✓✔✕✖✗✘☐☑☒√✅❌".contains(c))
}

/// Right-to-left and Indic scripts. They are drawn in another order than they are read in, and
/// writers map their joined shapes to letters in ways that cannot be told apart.
pub fn is_reordered(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{dff}' | '\u{f00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Scripts that are written without spaces.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3000}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

/// What the document's own spelling says about hyphens at the ends of lines.
pub struct Vocabulary {
    /// Words and compounds, in lower case.
    words: HashSet<String>,
    /// Whether the typesetter breaks words, if that can be told. Most office programs do not.
    breaks_words: Option<bool>,
}

/// The letters on each side of a break.
fn halves<'a>(before: &'a str, after: &'a str) -> (&'a str, &'a str) {
    let is_other = |letter: char| !letter.is_alphabetic();
    (
        before.rsplit(is_other).next().unwrap_or_default(),
        after.split(is_other).next().unwrap_or_default(),
    )
}

impl Vocabulary {
    pub fn of(lines: &[&str]) -> Self {
        let words =
            lines.iter().flat_map(|line| line.split(|c: char| !c.is_alphabetic() && c != '-'));
        let mut this = Self { words: words.map(str::to_lowercase).collect(), breaks_words: None };
        let (mut broken, mut compounds) = (0, 0);
        for (line, next) in lines.iter().zip(lines.iter().skip(1)) {
            let (head, tail) = halves(line.strip_suffix(HYPHENS).unwrap_or_default(), next);
            if !head.is_empty() && !tail.is_empty() {
                broken += usize::from(this.has(&[head, tail]));
                compounds += usize::from(this.has(&[head, "-", tail]));
            }
        }
        this.breaks_words =
            (broken + compounds > 0 || lines.len() > 100).then_some(broken > compounds);
        this
    }

    fn has(&self, parts: &[&str]) -> bool {
        self.words.contains(&parts.concat().to_lowercase())
    }

    /// Whether a hyphen at a line's end belongs to the word, not to the typesetter.
    fn keeps_hyphen(&self, before: &str, after: &str) -> bool {
        let (head, tail) = halves(before, after);
        if head.is_empty() || tail.is_empty() || self.has(&[head, "-", tail]) {
            return true;
        }
        let is_chain =
            before.strip_suffix(head).is_some_and(|rest| rest.ends_with(['-', '/', '@']))
                || after.strip_prefix(tail).is_some_and(|rest| rest.starts_with('-'));
        let is_prefix = ["non", "self", "e"].iter().any(|word| head.eq_ignore_ascii_case(word));
        let is_name = tail.starts_with(char::is_uppercase) && head.ends_with(char::is_lowercase);
        let is_pair = match self.breaks_words {
            Some(breaks_words) => !breaks_words,
            None => head.len() > 3 && tail.len() > 3 && self.has(&[head]),
        };
        !self.has(&[head, tail]) && (is_chain || is_prefix || is_name || is_pair)
    }
}

impl Text {
    pub fn push(&mut self, text: &str, link: Option<&Rc<str>>) {
        let start = self.plain.len();
        self.plain.push_str(text);
        if let Some(uri) = link {
            self.link(start..self.plain.len(), uri);
        }
    }

    fn link(&mut self, range: Range<usize>, uri: &Rc<str>) {
        match self.links.last_mut() {
            Some((last, same)) if same == uri && last.end + 1 >= range.start => {
                last.end = range.end
            }
            _ => self.links.push((range, Rc::clone(uri))),
        }
    }

    /// Returns where `other` starts.
    pub fn append(&mut self, separator: &str, other: &Text) -> usize {
        if !self.plain.is_empty() {
            self.plain.push_str(separator);
        }
        let start = self.plain.len();
        self.plain.push_str(&other.plain);
        for (range, uri) in &other.links {
            self.link(start + range.start..start + range.end, uri);
        }
        start
    }

    /// Adds the next line of a paragraph, and returns where it starts.
    pub fn wrap(&mut self, line: &Text, words: &Vocabulary) -> usize {
        let stem = self.plain.strip_suffix(HYPHENS).filter(|s| s.ends_with(char::is_alphanumeric));
        // As in "pre- and post-sale".
        let is_suspended =
            ["and ", "or ", "und ", "oder "].iter().any(|w| line.plain.starts_with(w));
        let Some(stem) = stem.filter(|_| !is_suspended) else {
            let is_tight = self.plain.ends_with(is_unspaced) && line.plain.starts_with(is_unspaced);
            let is_dashed = self.plain.strip_suffix(['–', '—']).is_some_and(|s| !s.ends_with(' '));
            return self.append(if is_tight || is_dashed { "" } else { " " }, line);
        };
        let end = stem.get(stem.floor_char_boundary(stem.len().saturating_sub(80))..);
        if self.plain.ends_with('\u{ad}') || !words.keeps_hyphen(end.unwrap_or(stem), &line.plain) {
            self.plain.pop();
            if let Some((last, _)) = self.links.last_mut() {
                *last = last.start.min(self.plain.len())..last.end.min(self.plain.len());
            }
        }
        self.append("", line)
    }

    pub fn first_word(&self) -> &str {
        self.plain.split(' ').next().unwrap_or_default()
    }

    pub fn is_figure(&self) -> bool {
        self.plain.contains(char::is_numeric) && !self.plain.contains(char::is_alphabetic)
    }

    pub fn ends_sentence(&self) -> bool {
        self.plain.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?', ':', ';', '。'])
    }
}
