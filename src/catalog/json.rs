//! JSON and JSON Lines: a list, an export that wraps one, or a single article.

use super::entry::{Entry, Identity, Record};
use super::format::{MAX_ARTICLES, Reader, too_many};
use super::problem::Unreadable;
use super::{Field, Level, approval, fields};
use crate::text;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use std::marker::PhantomData;

const WRAPPERS: [&str; 10] = [
    "articles",
    "data",
    "result",
    "records",
    "results",
    "items",
    "faq",
    "faqs",
    "documents",
    "topics",
];
/// So many entries tell which export a file is, and whether its entries have ids.
const SAMPLE: usize = 50;

pub fn read(source: &str, reader: &mut Reader) -> Result<(), Unreadable> {
    let unreadable =
        |error: serde_json::Error| Unreadable(error.line(), format!("{error}; correct the JSON"));
    let mut list = source.trim_start();
    if list.starts_with('{') {
        let Pairs::<&RawValue>(fields) = serde_json::from_str(source).map_err(unreadable)?;
        let mut wrapped = fields.iter().filter(|(name, value)| {
            WRAPPERS.contains(&&*fields::key(name)) && value.get().starts_with('[')
        });
        list = match (wrapped.next(), wrapped.next()) {
            (None, _) => return entries(&[(1, source)], Identity::Path, reader),
            (Some((_, list)), None) => list.get(),
            _ => {
                return Err(Unreadable(
                    1,
                    "it has several lists of articles; give each its own file".to_owned(),
                ));
            }
        };
        let small = fields.iter().filter(|(_, value)| !value.get().starts_with('['));
        let notes: Vec<(&String, Value)> = small
            .map(|(name, value)| (name, serde_json::from_str(value.get()).unwrap_or_default()))
            .collect();
        if notes.iter().any(|(name, value)| approval::seems_a_veto(name, value)) {
            reader.report(
                Level::Withheld,
                1,
                "the file is withheld: it says that it is not approved",
            );
            return Ok(());
        }
        if notes.iter().any(|(name, value)| {
            (*name == "next_page" && !value.is_null()) || !value["next"].is_null()
        }) {
            reader.report(
                Level::Warning,
                1,
                "this is one page of a longer export; save the other pages beside it",
            );
        }
    } else {
        list = source;
    }
    let Items(items) = serde_json::from_str(list).map_err(unreadable)?;
    let (mut line, mut counted) = (1, 0);
    let placed = items.iter().map(|item| {
        let offset = item.get().as_ptr().addr() - source.as_ptr().addr();
        line += text::line_at(&source[counted..], offset - counted) - 1;
        counted = offset;
        (line, item.get())
    });
    entries(&placed.collect::<Vec<_>>(), Identity::Title, reader)
}

pub fn read_lines(source: &str, reader: &mut Reader) -> Result<(), Unreadable> {
    let filled = (1..).zip(source.lines()).filter(|(_, text)| !text.trim().is_empty());
    let lines: Vec<(usize, &str)> = filled.take(MAX_ARTICLES + 1).collect();
    if lines.len() > MAX_ARTICLES {
        return Err(too_many(1));
    }
    reader.parsed.broken = lines.last().is_some_and(|(_, text)| record(text).is_err());
    entries(&lines, Identity::Title, reader)
}

fn entries(
    texts: &[(usize, &str)],
    mut identity: Identity,
    reader: &mut Reader,
) -> Result<(), Unreadable> {
    let settings = reader.settings;
    let records: Vec<Record> =
        texts.iter().take(SAMPLE).filter_map(|(_, text)| record(text).ok()).collect();
    let is_question = |record: &Record| record.iter().any(|(name, _)| name == "relevant");
    let for_eval = !records.is_empty() && records.iter().all(is_question);
    let sample: Vec<Entry> =
        records.into_iter().map(|record| Entry::new(record, settings)).collect();
    if texts.is_empty() || (for_eval && !sample.iter().any(Entry::names_an_article)) {
        let kind = if for_eval { "questions for `supportkb eval`" } else { "an empty list" };
        reader.report(Level::Ignored, 1, format!("it holds {kind}"));
        return Ok(());
    }
    let export = sample.iter().find_map(Entry::recognise);
    if sample.iter().any(|entry| entry.has(Field::Id)) {
        identity = Identity::Required;
    }
    for (line, text) in texts {
        match record(text) {
            Ok(record) => {
                let mut entry = Entry::new(record, settings);
                entry.export = entry.recognise().or(export);
                reader.add(entry, *line, identity)?;
            }
            Err(error) => {
                let cause = if error.is_data() {
                    "not an object".to_owned()
                } else {
                    format!("not JSON ({error})")
                };
                reader.report(
                    Level::Fault,
                    *line,
                    format!("this entry is withheld: it is {cause}; give it id, title and body"),
                );
            }
        }
    }
    Ok(())
}

fn record(text: &str) -> serde_json::Result<Record> {
    serde_json::from_str(text).map(|Pairs(fields)| fields)
}

/// An object with its repeated names kept, so that a second `draft` cannot hide the first.
struct Pairs<T>(Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pairs<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Collect(PhantomData::<Self>))
    }
}

/// A list that stops at the limit, before it fills the memory.
struct Items<'a>(Vec<&'a RawValue>);

impl<'de> Deserialize<'de> for Items<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(Collect(PhantomData::<Self>))
    }
}

struct Collect<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Collect<Pairs<T>> {
    type Value = Pairs<T>;

    fn expecting(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Pairs<T>, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Pairs)
    }
}

impl<'de> Visitor<'de> for Collect<Items<'de>> {
    type Value = Items<'de>;

    fn expecting(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str("a list of articles")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Items<'de>, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose()).take(MAX_ARTICLES + 1);
        let items: Vec<&RawValue> = items.collect::<Result<_, _>>()?;
        if items.len() > MAX_ARTICLES {
            return Err(A::Error::custom(too_many(1).1));
        }
        Ok(Items(items))
    }
}
