//! A sentence as the things that it claims: figures, links, codes and words, each negated or not.

use crate::text::{Language, Role, pattern, words};
use regex::Regex;
use std::sync::LazyLock;

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?<literal>(?i:[a-z]+://|www\.)[^\s<>"')\]]*[\w/]|[\w.+-]+@[\w.-]*\w|`[^`]+`|[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,}\b(?:/[\w/.?=&%-]*[\w/])?"#,
        r"|\b\p{L}[\p{L}_-]*[0-9][\w-]*|\B--?\p{L}[\w-]*|\B(?:/[\w.-]*\w)+|\b0x\w+|\w+_\w+)",
        r"|(?<number>(?:\B-)?[0-9]+(?:[.,:/][0-9]+|[ \u{a0}\u{202f}][0-9]{3}\b)*)",
        r"|(?<word>(?i:\p{L}+n['’]t\b)|[\p{L}\p{M}]+|[^\s\p{P}`|#>~]|%)|(?<pause>[,;:()—–])",
    ))
});

const COUNTS: [&str; 21] = [
    "zero",
    "one un une a an",
    "two deux twice",
    "three trois",
    "four quatre",
    "five cinq",
    "six",
    "seven sept",
    "eight huit",
    "nine neuf",
    "ten dix",
    "eleven onze",
    "twelve douze",
    "thirteen treize",
    "fourteen quatorze",
    "fifteen quinze",
    "sixteen seize",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty vingt vingts",
];
const ROUND: [(u64, &str); 9] = [
    (30, "thirty trente"),
    (40, "forty quarante"),
    (50, "fifty cinquante"),
    (60, "sixty soixante"),
    (70, "seventy"),
    (80, "eighty"),
    (90, "ninety"),
    (100, "hundred cent cents"),
    (1000, "thousand mille"),
];
/// The first spelling names the unit.
const UNITS: [&str; 11] = [
    "second seconds seconde secondes sec",
    "minute minutes min mn",
    "hour hours heure heures h",
    "day days jour jours",
    "week weeks semaine semaines",
    "month months mois",
    "year years an ans annee annees",
    "% percent",
    "€ euro euros eur",
    "$ dollar dollars usd",
    "time times fois",
];
const NEGATIONS: &str =
    "not no never cannot nobody nothing none neither without pas jamais aucun aucune rien non sans";
const CLAUSE_WORDS: &str = "but mais then puis however";
/// Small words that change what a sentence promises.
const WEIGHTY: &str = "after apres before avant all tout tous toute toutes toujours plus more must doit doivent \
    devez faut if si or ou since depuis during pendant again up out may might quelques some";

#[derive(Clone, PartialEq)]
pub enum Claim {
    /// A number in digits, and its unit.
    Figure(String, Option<&'static str>),
    /// A link or a code, which must match to the letter.
    Literal(String),
    /// A word's stems, and how many negations govern it.
    Word(Vec<String>, u8),
}

#[derive(Default)]
pub struct Sentence {
    /// Each with its words as written.
    pub claims: Vec<(Claim, String)>,
    /// The claims with which a new statement starts, as after ", and".
    pub restarts: Vec<usize>,
    /// It has a full negation, where "ne" alone may be "ne … que".
    pub denies: bool,
    pub has_ne: bool,
}

impl Claim {
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Word(left, negated), Self::Word(right, too)) => {
                negated == too && left.iter().any(|stem| right.contains(stem))
            }
            _ => self == other,
        }
    }
}

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn unit(word: &str) -> Option<&'static str> {
    UNITS.iter().find(|spellings| among(spellings, word))?.split(' ').next()
}

fn count(word: &str) -> Option<u64> {
    (0..)
        .zip(COUNTS)
        .chain(ROUND)
        .find(|(_, spellings)| among(spellings, word))
        .map(|(value, _)| value)
}

/// A number in words at the start of `words`, and how many words it takes.
fn spelt_number(words: &[String]) -> Option<(u64, usize)> {
    let (mut thousands, mut rest, mut taken) = (0_u64, 0_u64, 0);
    for (at, word) in words.iter().enumerate().take(12) {
        match count(word) {
            None if word == "et" && taken == at && rest % 10 == 0 && at > 0 => continue,
            Some(1) if at > 0 && among("a an", word) => break,
            Some(1000) => (thousands, rest) = (rest.max(1) * 1000, 0),
            Some(100) => rest = rest.clamp(1, 99) * 100,
            Some(20) if rest % 100 == 4 => rest += 76,
            // "two three" is not five.
            Some(value) if at == 0 || rest % 10 == 0 => rest += value,
            _ => break,
        }
        taken = at + 1;
    }
    // "un" and "a" are articles, unless a unit follows.
    let is_article = taken == 1
        && among("un une a an", &words[0])
        && words.get(1).and_then(|next| unit(next)).is_none();
    (taken > 0 && !is_article).then_some((thousands + rest, taken))
}

pub fn read(sentence: &str) -> Sentence {
    let pieces: Vec<_> = PIECE.captures_iter(sentence).collect();
    let plain: Vec<String> =
        pieces.iter().map(|piece| words::fold(&words::lowercase(&piece[0])).into_owned()).collect();
    let languages = [Language::FRENCH, Language::ENGLISH];
    let (mut read, mut at, mut negations, mut after_ne) = (Sentence::default(), 0, 0_u8, false);
    while let (Some(piece), Some(word)) = (pieces.get(at), plain.get(at)) {
        let start = at;
        at += 1;
        let digits = piece
            .name("number")
            .map(|number| (number.as_str().replace([' ', '\u{a0}', '\u{202f}'], ""), 1));
        let claim = if piece.name("literal").is_some() {
            Claim::Literal(piece[0].trim_matches('`').to_owned())
        } else if let Some((value, taken)) = digits.or_else(|| {
            spelt_number(&plain[start..])
                .filter(|_| &piece[0] != "à")
                .map(|(value, taken)| (value.to_string(), taken))
        }) {
            let unit = plain.get(start + taken).and_then(|next| unit(next));
            at = start + taken + usize::from(unit.is_some());
            Claim::Figure(value, unit)
        } else if piece.name("pause").is_some() || among(CLAUSE_WORDS, word) {
            if word == ";"
                || (word == "," && plain.get(at).is_some_and(|next| among("and et", next)))
            {
                read.restarts.push(read.claims.len());
            }
            (negations, after_ne) = (0, false);
            continue;
        } else if among("ne n", word) {
            (negations, after_ne, read.has_ne) = (negations.max(1), true, true);
            continue;
        } else if among(NEGATIONS, word) || word.ends_with("n't") || word.ends_with("n’t") {
            // "ne … pas" is one negation.
            negations = negations.saturating_add(u8::from(!std::mem::take(&mut after_ne)));
            read.denies = true;
            continue;
        } else if among(WEIGHTY, word)
            || languages.iter().all(|language| language.role(word) == Role::Subject)
        {
            let lowercase = words::lowercase(&piece[0]);
            let stems = languages.iter().flat_map(|language| {
                [
                    words::fold(&language.stem(&lowercase)).into_owned(),
                    language.stem(word).into_owned(),
                ]
            });
            Claim::Word(stems.collect(), negations)
        } else {
            continue;
        };
        let end = pieces[at - 1].get_match().end();
        read.claims.push((claim, sentence[piece.get_match().start()..end].to_owned()));
    }
    read
}
