//! Signs in names and in named values that an article may not be meant for its readers.

use super::table::{NO, YES};
use super::values::Stated;
use super::wording::{self, Force};
use crate::records::record::{items_of, names_in};
use content::text::{one_line, pattern, prefix};
use content::{Doubt, Marking, paths};
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

/// A longer value is prose.
const MAX_LABEL_BYTES: usize = 300;
pub const MAX_STATUS_WORDS: usize = 6;

/// The names of fields that must not say no.
static SHOWING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        "^(is)?(reviewed|ready|relue?|pret|signedoff|live|online|enligne|(customer|client|external)facing|",
        "(show|shown|display|affiche|afficher)(on|in|to|sur|aux)(the|le)?(website|site|helpcent(er|re)|portal|customers|clients))$",
    ))
});

pub fn of_path(file: &str) -> Vec<Marking> {
    let (folders, name) = paths::split(file);
    let folder = folders.split('/').find(|folder| names_a_closed_group(folder));
    let folder = folder.map(|folder| {
        Marking::Doubt(
            Doubt::FolderName,
            format!("its folder is called \"{}\"", one_line(folder, 80)),
        )
    });
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let said = wording::in_title(&stem.replace('.', ":"));
    let name = said.map(|words| Marking::Doubt(Doubt::Title, format!("its name says \"{words}\"")));
    folder.into_iter().chain(name).collect()
}

pub fn of_sheet(name: &str) -> Option<Marking> {
    names_a_closed_group(name)
        .then(|| Marking::Doubt(Doubt::Title, format!("its sheet is called \"{name}\"")))
}

fn names_a_closed_group(name: &str) -> bool {
    wording::identifier(name, Force::Weak).or_else(|| wording::in_title(name)).is_some()
}

/// A file's name may end with its state, as "prices-draft-v2.md" does. It is a subject instead
/// where the title has such a word too, as in "Save a draft", and in French "virement-interne.md".
pub fn of_name(file: &str, title: &str) -> Option<Marking> {
    static STATE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)(?:^|(?:^|[-_ ])([a-z0-9]*)[-_ ])(draft|brouillon|internal|confidential|wip)(?:[-_ ]?v?[0-9]+)*\.\w+$",
        )
    });
    let found = STATE.captures(paths::split(file).1)?;
    let follows_a_small_word = found.get(1).is_some_and(|word| {
        ["a", "as", "an", "the", "to", "or", "un", "en", "le", "ou"].contains(&word.as_str())
    });
    (!follows_a_small_word && !wording::is_in(prefix(title, 1000)))
        .then(|| Marking::Doubt(Doubt::Title, format!("its name says \"{}\"", &found[2])))
}

pub fn of_title(title: &str) -> Option<Marking> {
    let words = wording::in_title(prefix(title, 1000))?;
    Some(Marking::Doubt(Doubt::Title, format!("its title says \"{words}\"")))
}

pub fn of_tags(tags: &Value) -> Option<Marking> {
    let tags = items_of(tags, &['|', ',', ';']);
    let mut parts = tags.iter().flat_map(|tag| tag.split([':', '/']));
    let words = parts.find_map(|tag| wording::label(tag, Force::Plain))?;
    Some(Marking::Doubt(Doubt::Tag, format!("one of its tags says \"{words}\"")))
}

/// Whether a field's name says that it holds a state or a circle of readers.
pub fn is_status_name(key: &str) -> bool {
    const STEMS: &str = "status statut state etat stage workflow lifecycle review relecture approv approb \
        validation publication visib audience access classif confiden sensitiv diffusion";
    STEMS.split(' ').any(|stem| key.contains(stem)) && !key.contains("preview")
}

/// For a field that is no known marking, such as "Review status" or "Notes".
pub fn of_field(name: &str, key: &str, value: &Value) -> Option<Marking> {
    let text = names_in(value);
    let text = prefix(&text, MAX_LABEL_BYTES);
    let is_an_address = text.contains('/') && !text.contains(' ');
    let is_short = text.split_whitespace().nth(MAX_STATUS_WORDS).is_none();
    let words = match key {
        _ if is_an_address => None,
        _ if SHOWING.is_match(key) => Stated::new(name, value).is(NO).then(|| "no".to_owned()),
        _ if text.len() < 8 && Stated::new(name, value).is(YES) => {
            wording::identifier(name, Force::Plain)
        }
        _ if is_short
            && ["audience", "permission", "destinataire"].iter().any(|stem| key.contains(stem)) =>
        {
            wording::status(text).or_else(|| wording::readers(text))
        }
        _ if is_short && is_status_name(key) => wording::status(text),
        // These repeat the title, or name a picture.
        _ if ["title", "label", "name", "icon"].iter().any(|end| key.ends_with(end)) => {
            wording::in_title(text)
        }
        _ => wording::phrases(text).find_map(|phrase| wording::label(phrase, Force::Plain)),
    }?;
    Some(Marking::Doubt(Doubt::Status, format!("`{}` says \"{words}\"", one_line(name, 40))))
}

/// One doubt for all the parts of a page that have these `signs`. The lock keeps what it quotes, so
/// that an approval covers no further part.
pub fn of_parts(what: &str, signs: &[String]) -> Option<Marking> {
    let (first, more) = signs.split_first()?;
    let mut words = format!("{what} \"{first}\"");
    if !more.is_empty() {
        let others = one_line(&more.join(", "), 80);
        words += &format!(", and others say \"{others} ({} more)\"", more.len());
    }
    Some(Marking::Doubt(Doubt::Status, words))
}

/// For a whole text outside a page's content. There a menu may have a part called "Internal", and
/// "Staff only:" may lead to a link.
pub fn of_frame(text: &str) -> Option<Marking> {
    let text =
        Some(text.trim()).filter(|text| text.len() <= MAX_LABEL_BYTES && !text.ends_with(':'))?;
    let sign = wording::stamp(text).filter(|sign| wording::is_of_a_page(sign))?;
    let is_capitals =
        !text.contains(char::is_lowercase) && !sign.starts_with("intern") && !sign.ends_with('s');
    (is_capitals || sign.contains(' ')).then(|| {
        Marking::Doubt(Doubt::Stamp, format!("its header, footer or banner says \"{sign}\""))
    })
}

pub fn of_summary(summary: &str) -> Option<Marking> {
    let mut signs = wording::phrases(prefix(summary, MAX_LABEL_BYTES))
        .filter_map(|phrase| wording::label(phrase, Force::Firm));
    let sign = signs.find(|sign| wording::is_of_a_page(sign))?;
    Some(Marking::Doubt(Doubt::Status, format!("its summary says \"{sign}\"")))
}

pub fn of_confluence() -> Marking {
    let words = "a Confluence export does not say who may read it, since the pages above it can restrict it";
    Marking::Doubt(Doubt::UnknownReaders, words.to_owned())
}
