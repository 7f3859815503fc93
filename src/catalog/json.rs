//! A JSON catalogue: a list of entries, each judged on its own.

use super::article::{MAX_ID_BYTES, text_of};
use super::{Article, ArticleId, Digest, Problem};
use crate::text;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub fn parse(file: &str, source: &str, extra_fields: &[String]) -> Vec<Result<Article, Problem>> {
    let entries: Vec<&RawValue> = match serde_json::from_str(source) {
        Ok(entries) => entries,
        Err(error) => {
            let message = format!("not a JSON list of articles ({error}); correct the file");
            return vec![Err(Problem::new(file, error.line(), message))];
        }
    };
    let (mut line, mut counted) = (1, 0);
    let judge = |(position, entry): (usize, &&RawValue)| {
        let offset = entry.get().as_ptr().addr() - source.as_ptr().addr();
        line += text::line_at(&source[counted..], offset - counted) - 1;
        counted = offset;
        article(entry, file, line, extra_fields).map_err(|fault| {
            Problem::new(file, line, format!("entry {} is withheld: {fault}", position + 1))
        })
    };
    entries.iter().enumerate().map(judge).collect()
}

fn article(
    entry: &RawValue,
    file: &str,
    line: usize,
    extra_fields: &[String],
) -> Result<Article, String> {
    let fields: Map<String, Value> = serde_json::from_str(entry.get())
        .map_err(|_| "it must be an object with id, title and body")?;
    let optional =
        |name: &str| fields.get(name).map(text_of).filter(|text| !text.trim().is_empty());
    let required = |name: &str| optional(name).ok_or(format!("it has no {name}; add one"));
    let list = |name: &str| optional(name).unwrap_or_default().lines().map(str::to_owned).collect();
    let id = required("id")?.trim().to_owned();
    if id.len() > MAX_ID_BYTES {
        return Err(format!("its id is over {MAX_ID_BYTES} bytes; shorten it"));
    }
    let extra = fields.iter().filter(|(name, _)| extra_fields.contains(name));
    let article = Article {
        id: ArticleId(id),
        title: required("title")?,
        summary: optional("summary").unwrap_or_default(),
        body: required("body")?,
        tags: list("tags"),
        questions: list("questions"),
        url: optional("url"),
        language: optional("language"),
        extra: extra.map(|(name, value)| (name.clone(), value.clone())).collect(),
        source: file.to_owned(),
        line,
        digest: Digest::default(),
    };
    Ok(article.sealed())
}
