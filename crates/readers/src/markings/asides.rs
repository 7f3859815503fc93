//! A part for staff that a label opens and nothing closes, as in "Internal note: use code 4". Where
//! it ends cannot be told, so its whole page is doubted.

use super::doubts;
use super::wording::{self, Force};
use crate::markup::code;
use crate::markup::panels::ADMONITIONS;
use content::Marking;
use content::text::{pattern, prefix, words};
use regex::Regex;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::sync::LazyLock;

const MAX_LINE_BYTES: usize = 200;
/// Each is sought in the whole page. Any further one counts as a label.
const MAX_SUBJECTS: usize = 20;

/// A heading or a tab beside which "Internal" is one kind of two.
static OPPOSITE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?im)^#.*(?:extern|public repl|réponses? publique)|^ *extern\w+:\s*$")
});

pub fn within(title: &str, body: &str) -> Option<Marking> {
    let (mut end, mut code) = (0, None);
    let (mut signs, mut prose) = (Vec::new(), vec![title]);
    for line in body.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let short = prefix(line.trim(), MAX_LINE_BYTES);
        let short = short.rsplit_once(" {#").map_or(short, |(words, _id)| words);
        let (sign, subject) = match label(short) {
            Some(sign) => (sign, None),
            None if let Some(found) = heading(short, &body[end..]) => found,
            None => {
                prose.push(line);
                continue;
            }
        };
        let beside =
            [body[..start].trim_end().lines().next_back(), body[end..].trim_start().lines().next()];
        let code = code.get_or_insert_with(|| code::spans(body, false));
        let is_an_example = code::holds(code, end - line.trim_start().len())
            || (is_a_term(line) && beside.into_iter().flatten().any(is_a_term));
        signs.extend((!is_an_example).then_some((sign, subject)));
    }
    // A help desk's own manual has a section on "Internal notes", and then speaks of them.
    let (text, mut spoken) = (OnceCell::new(), FxHashMap::default());
    let mut is_spoken_of = |subject: &str| {
        let has_room = spoken.len() < MAX_SUBJECTS;
        *spoken.entry(singular(subject)).or_insert_with_key(|subject| {
            has_room && text.get_or_init(|| singular(&prose.join(" "))).contains(subject)
        })
    };
    let has_an_opposite = OnceCell::new();
    signs.retain(|(sign, subject)| {
        let is_one_of_two = || {
            sign.starts_with("intern") && *has_an_opposite.get_or_init(|| OPPOSITE.is_match(body))
        };
        !subject.is_some_and(|subject| is_spoken_of(subject) || is_one_of_two())
    });
    let signs = Vec::from_iter(signs.into_iter().map(|(sign, _)| sign));
    doubts::of_parts("a heading or a label in it says", &signs)
}

fn singular(text: &str) -> String {
    format!(" {} ", words::plain(text)).replace("s ", " ")
}

/// The marking words of a heading, a tab or a column that may also name a subject, and that name.
fn heading<'a>(line: &'a str, rest: &str) -> Option<(String, Option<&'a str>)> {
    let marking = |name: &'a str, least| {
        let is_telling = |sign: &String| {
            ["intern", "draft", "brouillon", "wip"].iter().any(|start| sign.starts_with(start))
        };
        // As in "Draft 7" and "500 Internal".
        let sign = wording::label(name, least).filter(|_| !name.contains(char::is_numeric));
        Some((sign.filter(is_telling)?, Some(name)))
    };
    let internal = |name| marking(name, Force::Weak).filter(|(sign, _)| sign.starts_with("intern"));
    if line.starts_with('#') {
        let bracketed =
            line.split(['[', '(']).skip(1).filter_map(|rest| rest.split([']', ')']).next());
        // In capitals it is a stamp, whatever the page is about.
        let subject = |name: &'a str| Some(name).filter(|name| name.contains(char::is_lowercase));
        let mut stamps = bracketed.filter_map(|name| marking(name, Force::Plain));
        internal(line).or_else(|| stamps.next().map(|(sign, name)| (sign, name.and_then(subject))))
    } else if line.starts_with('|') && rest.trim_start_matches(['|', ' ', ':']).starts_with("--") {
        line.split('|').filter(|name| note(name).is_some()).find_map(internal)
    } else {
        internal(line.strip_suffix(':')?)
    }
}

fn label(line: &str) -> Option<String> {
    // An item or a cell may name a feature.
    if ["- ", "* ", "+ ", "|"].iter().any(|mark| line.starts_with(mark)) {
        return None;
    }
    let remarked = |name: &str| {
        let (words, _remark) = name.split_once('(')?;
        for_staff(words).or_else(|| note(words).and(wording::label(name, Force::Firm)))
    };
    match line.split_once([':', '：']).filter(|_| !line.starts_with('#')) {
        Some((name, rest)) if is_a_box(name) => for_staff(rest).or_else(|| note(rest)),
        Some((name, _)) => for_staff(name).or_else(|| note(name)).or_else(|| remarked(name)),
        None => for_staff(line).or_else(|| remarked(line)),
    }
}

/// "Staff only". A help desk's own manual says "Agents only" of its features.
fn for_staff(name: &str) -> Option<String> {
    let says = |sign: &str, words: &[&str]| words.iter().any(|word| sign.contains(word));
    wording::label(name, Force::Firm)
        .filter(|sign| says(sign, &["only", "uniquement", "reserve"]) && !says(sign, &["agent"]))
}

fn note(name: &str) -> Option<String> {
    let sign = wording::label(name, Force::Weak).filter(|sign| sign.starts_with("intern"))?;
    ["note", "comment"].iter().any(|noun| name.to_lowercase().contains(noun)).then_some(sign)
}

fn is_a_box(name: &str) -> bool {
    let kind = name.trim_matches(|sign: char| !sign.is_alphabetic());
    ADMONITIONS.split(' ').any(|known| known.eq_ignore_ascii_case(kind))
}

/// Two of these in a row explain features, as "Public reply: …" and "Internal note: …" do.
fn is_a_term(line: &str) -> bool {
    let term = prefix(line, MAX_LINE_BYTES)
        .split_once(':')
        .filter(|(name, rest)| !is_a_box(name) && rest.contains(' ') && !rest.starts_with('/'));
    term.is_some_and(|(name, _)| !name.starts_with('#') && name.split_whitespace().count() <= 3)
}
