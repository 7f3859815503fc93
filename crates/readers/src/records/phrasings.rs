//! The file of phrasings: for an article or one of its sections, a list of ways to ask for it.

use content::{PhrasingList, Unreadable, text};
use std::collections::BTreeMap;
use toml::Spanned;

const SHAPE: &str = r#"write each line as "article#section" = ["a question", "another"]"#;

pub fn read(source: &str) -> Result<Vec<PhrasingList>, Unreadable> {
    let lists: BTreeMap<Spanned<String>, Vec<String>> =
        toml::from_str(source).map_err(|error| {
            let line = text::line_at(source, error.span().map_or(0, |span| span.start));
            Unreadable(line, format!("{}; {SHAPE}", text::one_line(error.message(), 200)))
        })?;
    let line_ends = Vec::from_iter(source.match_indices('\n').map(|(at, _)| at));
    let list = |(key, texts): (Spanned<String>, _)| PhrasingList {
        line: 1 + line_ends.partition_point(|end| *end < key.span().start),
        key: key.into_inner(),
        texts,
    };
    Ok(lists.into_iter().map(list).collect())
}
