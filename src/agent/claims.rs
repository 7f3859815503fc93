//! A sentence as the things that it claims: figures, links, codes and words, each negated or not.

use content::text::{Language, Role, pattern, words};
use regex::{Captures, Regex};
use std::sync::LazyLock;

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?<literal>(?i:[a-z]+://|www\.)[^\s<>"')\]]*[\w/]|[\w.+-]+@[\w.-]*\w|`[^`]+`|[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,}\b(?:/[\w/.?=&%-]*[\w/])?"#,
        r"|\b\p{L}[\p{L}_-]*[0-9][\w-]*|\B--?\p{L}[\w-]*|\B(?:/[\w.-]*\w)+|\[ \]|\b0x\w+|\w+_\w+|\b[kKMGT]i?[bBo]\b)",
        r"|(?<number>(?:\B-)?[0-9]+(?:[.,:/][0-9]+|[ \u{a0}\u{202f}][0-9]{3}\b)*)",
        r"|(?<word>(?i:\p{L}+n['’]t\b|\bs['’]ils?\b(?: [vt]\w+ pla[iî]t)?)|[\p{L}\p{M}]+|[^\s\p{P}`|#]|%)|(?<pause>[,;:()—–])",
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
const FRACTIONS: &str =
    "half quarter third demi demie quart tiers moitie million millions billion milliard milliards";
const NEGATIONS: &str = "not no never cannot nobody nothing none neither nor without unable \
    pas jamais aucun aucune rien non ni sans";
/// They negate too, but no other word can stand in for one.
const PROHIBITIONS: &str = "avoid avoids refrain impossible forbidden prohibited instead rather \
    evitez eviter interdit interdite interdits deconseille lieu plutot";
/// Each starts a statement that can stand alone; "and" and "et" do so after a comma.
const RESTARTS: &str = "; but mais then puis however";
/// What follows one of these, up to the next pause, limits the statement.
const CONDITIONS: &str = "if unless except when whenever until provided si s'il s’il s'ils s’ils sauf lorsque \
 lorsqu quand condition";
/// They may be neither dropped nor added.
const QUALIFIERS: &str = "only seul seule seuls seules seulement uniquement may might usually sometimes \
    generalement parfois environ approximately least most moins less fewer more up within jusqu maximum minimum \
    by par before avant after apres off down under over above below < > ~ ≤ ≥";
/// They may be dropped, but not added.
const EMPHASES: &str = "all tout tous toute toutes toujours plus must doit doivent devez faut or ou since depuis \
 during pendant again out from to into vers on with avec can could should peut pouvez peuvent devrait devriez";

#[derive(Clone, PartialEq)]
pub enum Claim {
    /// A number in digits, and its unit.
    Figure(String, Option<&'static str>),
    /// A link, a code or an unticked box, which must match to the letter.
    Literal(String),
    /// A word's stems, and how many negations govern it.
    Word(Vec<String>, u8),
    /// A negation. It is not full where "ne" stands alone, as in "ne … que".
    Denial { full: bool },
}

pub struct Stated {
    pub claim: Claim,
    /// Which of its sentence's statements it is in.
    pub statement: usize,
    /// The statement is no longer true without it.
    pub binding: bool,
    /// It follows a figure and belongs to it, as in "5 working days" or "an hour and a half".
    pub attached: bool,
    /// It only stresses or joins other words.
    pub slight: bool,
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

pub fn read(sentence: &str) -> Vec<Stated> {
    let pieces: Vec<_> = PIECE.captures_iter(sentence).collect();
    let plain: Vec<String> =
        pieces.iter().map(|piece| words::fold(&words::lowercase(&piece[0])).into_owned()).collect();
    let languages = [Language::FRENCH, Language::ENGLISH];
    let (mut read, mut at, mut statement, mut figure_end) = (Vec::<Stated>::new(), 0, 0, None);
    let (mut negations, mut open_ne, mut conditional) = (0_u8, None::<usize>, false);
    while let (Some(piece), Some(word)) = (pieces.get(at), plain.get(at)) {
        let (start, next) = (at, plain.get(at + 1).map_or("", String::as_str));
        at += 1;
        // "au moins" is not "moins de", and "from 30 days" is not "30 days".
        let is_bound = (word == "au" && among("moins plus", next))
            || (word == "from" && figure(&pieces[at..], &plain[at..]).is_some());
        conditional |= among(CONDITIONS, word);
        let claim = if piece.name("literal").is_some() {
            Claim::Literal(piece[0].trim_matches('`').to_owned())
        } else if let Some((figure, taken)) = figure(&pieces[start..], &plain[start..]) {
            at = start + taken;
            figure
        } else if piece.name("pause").is_some() || among(RESTARTS, word) {
            statement +=
                usize::from(among(RESTARTS, word) || (word == "," && among("and et", next)));
            (negations, open_ne, conditional, figure_end) = (0, None, false, None);
            continue;
        } else if among("ne n", word) {
            (negations, open_ne) = (negations.saturating_add(1), Some(read.len()));
            Claim::Denial { full: false }
        } else if among(NEGATIONS, word) || word.ends_with("n't") || word.ends_with("n’t") {
            // "ne … pas" is one negation.
            if let Some(ne) = open_ne.take() {
                read[ne].claim = Claim::Denial { full: true };
                continue;
            }
            negations = negations.saturating_add(1);
            Claim::Denial { full: true }
        } else if is_bound
            || [CONDITIONS, QUALIFIERS, EMPHASES].iter().any(|list| among(list, word))
            || languages.iter().all(|language| language.role(word) == Role::Subject)
        {
            let lowercase = words::lowercase(&piece[0]);
            let stems = languages.iter().flat_map(|language| {
                [
                    words::fold(&language.stem(&lowercase)).into_owned(),
                    language.stem(word).into_owned(),
                ]
            });
            let claim = Claim::Word(stems.collect(), negations);
            negations = negations.saturating_add(among(PROHIBITIONS, word).into());
            claim
        } else {
            continue;
        };
        let is_figure = matches!(claim, Claim::Figure(..));
        let binding = conditional
            || is_bound
            || matches!(claim, Claim::Denial { .. })
            || among(QUALIFIERS, word)
            || among(PROHIBITIONS, word);
        let attached = figure_end.is_some_and(|end| end == start || is_figure);
        figure_end = is_figure.then_some(at);
        read.push(Stated { claim, statement, binding, attached, slight: among(EMPHASES, word) });
    }
    read
}

/// The figure that the pieces start with, and how many of them it takes.
fn figure(pieces: &[Captures], plain: &[String]) -> Option<(Claim, usize)> {
    let (first, word) = (pieces.first()?, plain.first()?);
    let (value, taken) = match first.name("number") {
        Some(number) => (number.as_str().replace([' ', '\u{a0}', '\u{202f}'], ""), 1),
        None if among(FRACTIONS, word) => (word.clone(), 1),
        None => spelt_number(plain)
            .filter(|_| &first[0] != "à")
            .map(|(value, taken)| (value.to_string(), taken))?,
    };
    let unit = plain.get(taken).and_then(|next| unit(next));
    Some((Claim::Figure(value, unit), taken + usize::from(unit.is_some())))
}
