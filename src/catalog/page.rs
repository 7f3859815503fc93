//! A file that is one article: Markdown, HTML or plain text, with front matter or none.

use super::entry::{Entry, Identity, Record};
use super::format::Reader;
use super::problem::Unreadable;
use super::{Field, Format, article, dates, fields, front_matter, html, markdown};
use crate::text::words;

/// What a page's own text gives.
#[derive(Default)]
pub struct Page {
    /// The heading that opens it, and the text after that heading.
    pub heading: Option<(String, String)>,
    /// A title from further down, or from outside the text.
    pub other_title: Option<String>,
    pub text: String,
    pub fields: Record,
    pub warnings: Vec<String>,
}

pub fn read(format: Format, source: &str, reader: &mut Reader) -> Result<(), Unreadable> {
    let (mut record, rest) = front_matter::split(source)?;
    let page = match format {
        Format::Html => html::page(rest),
        Format::Text => Ok(plain(rest)),
        _ => markdown::page(rest, format == Format::Mdx),
    };
    let page = page.map_err(|reason| Unreadable(1, reason))?;
    record.extend(page.fields);
    let mut head = Entry::new(record.clone(), reader.settings);
    let stated = head.text(Field::Title).ok().flatten();
    let (title, body) = match (stated, page.heading) {
        (None, Some((heading, after))) => (Some(heading), after),
        (Some(title), Some((heading, after))) if words::plain(&title) == words::plain(&heading) => {
            (None, after)
        }
        (Some(_), _) => (None, page.text),
        (None, None) => {
            (page.other_title.or_else(|| Some(title_from_name(reader.file))), page.text)
        }
    };
    record.extend(title.map(|title| ("title".to_owned(), title.into())));
    record.push(("body".to_owned(), body.trim_start_matches('\n').trim_end().into()));
    // Hugo and Jekyll do not publish a page whose date has not come.
    let is_date = |(name, value): &&(String, _)| {
        fields::key(name) == "date" && dates::parse(&article::text_of(value), None).is_ok()
    };
    if !head.has(Field::PublishDate) {
        let date = record.iter().find(is_date).map(|(_, value)| value.clone());
        record.extend(date.map(|date| ("publishDate".to_owned(), date)));
    }
    let mut entry = Entry::new(record, reader.settings);
    entry.warnings = page.warnings;
    entry.body_is_text = true;
    reader.add(entry, 1, Identity::Path)
}

fn plain(source: &str) -> Page {
    let text = source.trim();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let is_rule = |line: &str| line.len() >= 3 && line.trim_matches(['=', '-', ' ']).is_empty();
    let rest =
        rest.split_once('\n').filter(|(second, _)| is_rule(second)).map_or(rest, |(_, rest)| rest);
    Page {
        heading: Some((first.to_owned(), rest.to_owned())),
        text: text.to_owned(),
        ..Page::default()
    }
}

fn title_from_name(file: &str) -> String {
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let mut names = stem.rsplit('/').filter(|name| !matches!(*name, "index" | "_index" | "README"));
    names.next().unwrap_or(stem).replace(['-', '_'], " ")
}
