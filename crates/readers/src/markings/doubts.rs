//! Signs in names and in named values that an article may not be meant for its readers.

use super::table::NO;
use super::values::Stated;
use super::wording::{self, Force};
use crate::records::record::{items_of, names_in};
use content::text::{one_line, prefix};
use content::{Doubt, Marking, paths};
use serde_json::Value;

/// A longer value is prose.
const MAX_LABEL_BYTES: usize = 300;
pub const MAX_STATUS_WORDS: usize = 6;

pub fn of_path(file: &str) -> Vec<Marking> {
    let (folders, name) = paths::split(file);
    let folder = folders.split('/').find(|folder| {
        wording::identifier(folder, Force::Weak).or_else(|| wording::in_title(folder)).is_some()
    });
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
    let words = match key {
        _ if is_an_address => None,
        "reviewed" | "ready" | "relu" | "relue" | "pret" | "signedoff" => {
            Stated::new(name, value).is(NO).then(|| "no".to_owned())
        }
        _ if is_status_name(key) && text.split_whitespace().nth(MAX_STATUS_WORDS).is_none() => {
            wording::status(text)
        }
        // These repeat the title, or name a picture.
        _ if ["title", "label", "name", "icon"].iter().any(|end| key.ends_with(end)) => {
            wording::in_title(text)
        }
        _ => wording::phrases(text).find_map(|phrase| wording::label(phrase, Force::Plain)),
    }?;
    Some(Marking::Doubt(Doubt::Status, format!("`{}` says \"{words}\"", one_line(name, 40))))
}

pub fn of_confluence() -> Marking {
    let words = "a Confluence export does not say who may read it, since the pages above it can restrict it";
    Marking::Doubt(Doubt::UnknownReaders, words.to_owned())
}
