//! Language tags such as `fr` and `pt-BR`, and whether a text bears one out.

use crate::text::{Language, Role, pattern, words};
use regex::Regex;
use std::sync::LazyLock;

const IN_LATIN_SCRIPT: &str = "af az bs ca cs cy da de en eo es et eu fi fil fr ga gl hr hu id is \
    it ku lb lt lv ms mt nb nl nn no pl pt ro sk sl sq sv sw tl tr uz vi";
const IN_OTHER_SCRIPT: &str = "am ar be bg bn el fa gu he hi hy ja ka kk km kn ko ky lo mk ml mn \
    mr my ne pa ps ru si ta te th uk ur zh";
const IN_EITHER_SCRIPT: &str = "sr";
/// These are also departments, countries or words.
const FALSE_FRIENDS: &str = "ca cs et eu fi ga hr id is it lb lt ms mt nb no sl";
const WITH_SMALL_WORDS: &str = "de en es fr it nl pt";
/// These share their small words with a neighbour.
const CLOSE_TO_ANOTHER: &str = "af ca gl lb ro";
const NAMES: [(&str, &str); 7] = [
    ("de", "german deutsch allemand"),
    ("en", "english anglais"),
    ("es", "spanish espanol espagnol"),
    ("fr", "french francais"),
    ("it", "italian italiano italien"),
    ("nl", "dutch nederlands"),
    ("pt", "portuguese portugues"),
];
const WORDS_READ: usize = 100;

fn has(list: &str, code: &str) -> bool {
    list.split(' ').any(|known| known == code)
}

/// The tag, if `written` is one: "pt_BR" gives "pt-BR".
pub fn tag(written: &str) -> Option<String> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i-u)^[a-z]{2,3}([-_](hans|hant|latn|cyrl))?([-_]([a-z]{2}|419))?$")
    });
    let code = TAG.is_match(written).then(|| code(written))?;
    [IN_LATIN_SCRIPT, IN_OTHER_SCRIPT, IN_EITHER_SCRIPT]
        .iter()
        .any(|list| has(list, &code))
        .then(|| format!("{code}{}", written[code.len()..].replace('_', "-")))
}

/// The tag of a language that is spelt out, as in "Français".
pub fn named(name: &str) -> Option<String> {
    let name = (5..=12).contains(&name.len()).then(|| words::plain(name))?;
    NAMES.iter().find(|(_, names)| has(names, &name)).map(|(code, _)| (*code).to_owned())
}

/// One spelling for each language, for comparing. A region makes another language.
pub fn normal(language: &str) -> String {
    named(language).unwrap_or_else(|| language.to_lowercase().replace('_', "-"))
}

/// A tag without its script and region.
pub fn code(tag: &str) -> String {
    normal(tag).split('-').next().unwrap_or_default().to_owned()
}

pub fn is_false_friend(code: &str) -> bool {
    has(FALSE_FRIENDS, code)
}

pub fn code_of(language: Language) -> Option<String> {
    let mut codes = IN_LATIN_SCRIPT.split(' ').chain(IN_OTHER_SCRIPT.split(' '));
    codes.find(|code| Language::named(code) == Some(language)).map(str::to_owned)
}

fn small_words(text: &str, language: Language) -> usize {
    let read = words::split(text).take(WORDS_READ);
    read.filter(|word| language.role(&words::lowercase(word)) != Role::Subject).count()
}

/// The language of `text`, if no other one fits it as well.
pub fn likely(text: &str) -> Option<String> {
    let guess = Language::guess(text).filter(|_| !is_in_other_script(text))?;
    let most = small_words(text, guess);
    let mut others =
        WITH_SMALL_WORDS.split(' ').filter_map(Language::named).filter(|other| *other != guess);
    others.all(|other| small_words(text, other) < most).then(|| code_of(guess))?
}

/// Such text often holds Latin names and addresses, so a tenth of its letters is enough.
fn is_in_other_script(text: &str) -> bool {
    let letters = || text.chars().filter(|letter| letter.is_alphabetic());
    let is_latin = |letter: &char| matches!(letter, '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}');
    10 * letters().filter(|letter| !is_latin(letter)).count() > letters().count()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    For,
    Against,
    /// It is in none of the languages whose small words are known.
    Foreign,
    TooLittle,
}

/// What `text` says of the claim that it is in the language `code`.
pub fn evidence(code: &str, text: &str) -> Evidence {
    match (is_in_other_script(text), has(IN_OTHER_SCRIPT, code)) {
        (true, true) => return Evidence::For,
        (true, false) if has(IN_EITHER_SCRIPT, code) => return Evidence::For,
        (true, false) | (false, true) => return Evidence::Against,
        (false, false) => {}
    }
    let guess = Language::guess(text);
    let seen = guess.map_or(0, |guess| small_words(text, guess));
    if let Some(claimed) = Language::named(code).filter(|_| has(WITH_SMALL_WORDS, code)) {
        return match guess == Some(claimed) {
            true => Evidence::For,
            false if seen > 2 * small_words(text, claimed) => Evidence::Against,
            false => Evidence::TooLittle,
        };
    }
    // Small words are over a third of a text in their language, and a few in any other by chance.
    let length = words::split(text).take(WORDS_READ).count();
    let may_mislead = has(CLOSE_TO_ANOTHER, code) && guess != Some(Language::ENGLISH);
    if 4 * seen >= length && seen > 0 && !may_mislead {
        Evidence::Against
    } else if 7 * seen < length && length >= 8 {
        Evidence::Foreign
    } else {
        Evidence::TooLittle
    }
}
