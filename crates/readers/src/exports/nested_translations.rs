//! Translations that a JSON export keeps inside their article, or in a list beside the articles.

use crate::articles::building::Identity;
use crate::articles::reader::Reader;
use crate::raw_entry::RawEntry;
use crate::records::record::{Pairs, Record, from_json as record};
use content::text::text_of;
use content::{Doubt, Field, Marking, ParsedArticle, Unreadable, field, language_tags as tags};
use serde_json::value::RawValue;
use std::sync::Arc;

pub fn is_list_name(name: &str) -> bool {
    name.starts_with(['t', 'T'])
        && matches!(&*field::key(name), "translations" | "translatedcontent")
}

/// Takes an entry's translations out of it. They are read from its `source` again, so that
/// their repeated names are kept.
pub fn take(entry: &mut Record, source: &str) -> Vec<Record> {
    if !entry.iter().any(|(name, _)| is_list_name(name)) {
        return Vec::new();
    }
    let fields = serde_json::from_str(source).map_or(Vec::new(), |Pairs::<&RawValue>(all)| all);
    let lists = fields.iter().filter(|(name, _)| is_list_name(name));
    let translations: Vec<Record> = lists.flat_map(|(_, list)| items(list.get())).collect();
    if !translations.is_empty() {
        entry.retain(|(name, _)| !is_list_name(name));
    }
    translations
}

/// Zendesk has a list, each with its locale. Intercom has an object, by locale.
pub fn items(list: &str) -> Vec<Record> {
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(list) {
        return items.iter().filter_map(|item| record(item.get()).ok()).collect();
    }
    let by_locale = serde_json::from_str(list).map_or(Vec::new(), |Pairs::<&RawValue>(all)| all);
    let with_locale = |(locale, item): (String, &RawValue)| {
        let mut fields = record(item.get()).ok().filter(|fields| !fields.is_empty())?;
        fields.push(("locale".to_owned(), locale.into()));
        Some(fields)
    };
    by_locale.into_iter().filter_map(with_locale).collect()
}

pub fn value(record: &Record, name: &str) -> Option<String> {
    record.iter().find(|(own, _)| own == name).map(|(_, value)| text_of(value))
}

/// Adds an article and its translations. None of them goes further than the article itself.
pub fn add(
    entry: RawEntry,
    translations: Vec<Record>,
    (line, identity): (usize, Identity),
    reader: &mut Reader,
) -> Result<(), Unreadable> {
    let export = entry.export;
    let mut original = reader.draft(entry, line, identity);
    let bounds: Vec<Marking> =
        original.markings.iter().filter(|one| one.restricts()).cloned().collect();
    let Some(own) = original.article.as_mut().map(Arc::make_mut) else {
        return reader.keep(original);
    };
    let normal = |language: &Option<String>| language.as_deref().map(tags::normal);
    for record in translations {
        let mut entry = RawEntry::new(as_article(record, own.id.as_str()), reader.settings);
        entry.export = export;
        let language = entry.text(Field::Language).ok().flatten();
        let ParsedArticle { mut markings, mut article, .. } = reader.draft(entry, line, identity);
        // Who may read it is for the article to say.
        markings.retain(|marking| {
            !matches!(marking, Marking::Caution(_) | Marking::Doubt(Doubt::UnknownReaders, _))
        });
        // The list repeats the article itself, in its own language.
        if own.language.is_none() && article.as_ref().is_some_and(|one| one.body == own.body) {
            own.language.clone_from(&language);
        }
        if language.is_some() && normal(&language) == normal(&own.language) {
            original.markings.extend(markings.into_iter().filter(Marking::restricts));
            continue;
        }
        markings.extend_from_slice(&bounds);
        markings.extend(
            language.is_none().then(|| Marking::Faulty("it has no locale; add one".to_owned())),
        );
        let label =
            format!("in {}, {}", language.as_deref().unwrap_or("a translation"), own.id.as_str());
        if let Some(article) = article.as_mut().map(Arc::make_mut) {
            // A tag can ask for a person's review, in any language.
            article.tags.extend(own.tags.iter().cloned());
            article.tags.sort();
            article.tags.dedup();
            article.language = language;
            article.seal();
        }
        reader.keep(ParsedArticle { line, markings, article, label: Some(label.into()) })?;
    }
    own.ties.get_or_insert_default().is_original = true;
    own.seal();
    reader.keep(original)
}

/// A translation's own id and API address mean nothing to a reader.
fn as_article(mut record: Record, id: &str) -> Record {
    record.retain(|(name, value)| match name.as_str() {
        "url" => !text_of(value).contains("/api/v2/"),
        name => name != "id",
    });
    record.push(("id".to_owned(), id.into()));
    record
}
