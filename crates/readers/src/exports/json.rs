//! JSON and JSON Lines: a list, an export that wraps one, or a single article.

use super::export_envelope::Wrapper;
use super::{confluence, data_files, nested_translations};
use crate::articles::building::Identity;
use crate::articles::reader::{Reader, too_many};
use crate::markings::search::Search;
use crate::raw_entry::RawEntry;
use crate::records::record::{Pairs, Record, from_json as record};
use content::{Field, Level, MAX_ARTICLES, Unreadable, field, text};
use rustc_hash::FxHashMap;
use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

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
const NO_ARTICLE: &str = "translations without their article do not say who may read them; \
    export the articles with `include=translations`";

/// The translations beside a list of articles, by their article's id.
type SideLoaded = FxHashMap<Option<String>, Vec<Record>>;

pub fn is_list_name(name: &str) -> bool {
    WRAPPERS.contains(&&*field::key(name))
}

pub fn read(source: &str, reader: &mut Reader) -> Result<(), Unreadable> {
    let unreadable = |error: serde_json::Error| {
        // That message would quote the text.
        let is_text = source.trim_start().starts_with('"');
        let cause =
            if is_text { "it is no list of articles".to_owned() } else { error.to_string() };
        Unreadable(error.line(), format!("{cause}; correct the JSON"))
    };
    let (mut list, mut beside, mut wrapper) =
        (source.trim_start(), SideLoaded::default(), Wrapper::default());
    if list.starts_with('{') {
        let Pairs::<&RawValue>(fields) = serde_json::from_str(source).map_err(unreadable)?;
        let mut wrapped = fields
            .iter()
            .filter(|(name, value)| is_list_name(name) && value.get().starts_with('['));
        list = match (wrapped.next(), wrapped.next()) {
            (None, _)
                if fields
                    .first()
                    .is_some_and(|(name, _)| nested_translations::is_list_name(name))
                    && fields.iter().all(|(name, _)| name != "title") =>
            {
                reader.report(Level::Fault, 1, format!("the file is withheld: {NO_ARTICLE}"));
                return Ok(());
            }
            (None, _) => return entries(&[(1, source)], Identity::Path, (beside, wrapper), reader),
            (Some((_, list)), None) => list.get(),
            _ => {
                return Err(Unreadable(
                    1,
                    "it has several lists of articles; give each its own file".to_owned(),
                ));
            }
        };
        let lists = fields.iter().filter(|(name, _)| nested_translations::is_list_name(name));
        for translation in lists.flat_map(|(_, list)| nested_translations::items(list.get())) {
            // Sections and categories have translations too.
            if nested_translations::value(&translation, "source_type")
                .is_none_or(|kind| kind == "Article")
            {
                beside
                    .entry(nested_translations::value(&translation, "source_id"))
                    .or_default()
                    .push(translation);
            }
        }
        let is_note = |(name, value): &&(String, &RawValue)| {
            !std::ptr::eq(value.get(), list) && !nested_translations::is_list_name(name)
        };
        let note = |(name, value): &(String, &RawValue)| {
            (name.clone(), serde_json::from_str(value.get()).unwrap_or_default())
        };
        wrapper = Wrapper(fields.iter().filter(is_note).map(note).collect());
    } else {
        list = source;
    }
    let Items(items) = serde_json::from_str(list).map_err(unreadable)?;
    reader.parsed.paging = wrapper.paging(items.len());
    let (mut line, mut counted) = (1, 0);
    let placed = items.iter().map(|item| {
        let offset = item.get().as_ptr().addr() - source.as_ptr().addr();
        line += text::line_at(&source[counted..], offset - counted) - 1;
        counted = offset;
        (line, item.get())
    });
    entries(&placed.collect::<Vec<_>>(), Identity::Title, (beside, wrapper), reader)
}

pub fn read_lines(source: &str, reader: &mut Reader) -> Result<(), Unreadable> {
    let filled = (1..).zip(source.lines()).filter(|(_, text)| !text.trim().is_empty());
    let lines: Vec<(usize, &str)> = filled.take(MAX_ARTICLES + 1).collect();
    if lines.len() > MAX_ARTICLES {
        return Err(too_many(1));
    }
    reader.parsed.broken = lines.last().is_some_and(|(_, text)| record(text).is_err());
    entries(&lines, Identity::Title, Default::default(), reader)
}

fn entries(
    texts: &[(usize, &str)],
    mut identity: Identity,
    (mut beside, wrapper): (SideLoaded, Wrapper),
    reader: &mut Reader,
) -> Result<(), Unreadable> {
    let settings = reader.settings;
    let records: Vec<Record> =
        texts.iter().take(SAMPLE).filter_map(|(_, text)| record(text).ok()).collect();
    let is_question = |record: &Record| record.iter().any(|(name, _)| name == "relevant");
    let for_eval = !records.is_empty() && records.iter().all(is_question);
    let sample: Vec<RawEntry> =
        records.into_iter().map(|record| RawEntry::new(record, settings)).collect();
    if texts.is_empty() || (for_eval && !sample.iter().any(RawEntry::names_an_article)) {
        let kind = if for_eval { "questions for `supportkb eval`" } else { "an empty list" };
        reader.report(Level::Ignored, 1, format!("it holds {kind}"));
        return Ok(());
    }
    let export = sample.iter().find_map(RawEntry::recognise);
    let is_whole_file = matches!(identity, Identity::Path);
    if export.is_none()
        && !texts
            .iter()
            .any(|(_, text)| data_files::may_be_an_article(text, !is_whole_file, settings))
    {
        reader.report(
            Level::Ignored,
            1,
            "it holds data, and nothing with an article's title and body",
        );
        return Ok(());
    }
    let search = Search { settings, export };
    reader.markings.extend(wrapper.markings(search));
    let folders = wrapper.folders(search);
    let site = wrapper
        .0
        .iter()
        .find(|(name, _)| name == "_links")
        .and_then(|(_, links)| links["base"].as_str());
    if sample.iter().any(|entry| entry.has(Field::Id)) {
        identity = Identity::Required;
    }
    for (line, text) in texts {
        match record(text) {
            Ok(mut record) => {
                confluence::flatten(&mut record, site);
                let mut translations = nested_translations::take(&mut record, text);
                if !beside.is_empty() {
                    let id = nested_translations::value(&record, "id");
                    translations
                        .extend(id.and_then(|id| beside.remove(&Some(id))).into_iter().flatten());
                }
                let markings = folders.over(&record);
                let mut entry = RawEntry::new(record, settings);
                entry.markings = markings;
                entry.export = entry.recognise().or(export);
                entry.is_whole_file = is_whole_file;
                match translations.is_empty() {
                    true => reader.add(entry, *line, identity)?,
                    false => {
                        nested_translations::add(entry, translations, (*line, identity), reader)?
                    }
                }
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
    if let count @ 1.. = beside.values().map(Vec::len).sum::<usize>() {
        reader.report(Level::Fault, 1, format!("{count} translations are withheld: {NO_ARTICLE}"));
    }
    Ok(())
}

/// A list that stops at the limit, before it fills the memory.
struct Items<'a>(Vec<&'a RawValue>);

impl<'de> Deserialize<'de> for Items<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(Collect)
    }
}

struct Collect;

impl<'de> Visitor<'de> for Collect {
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
