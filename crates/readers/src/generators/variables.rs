//! What a page keeps under a name, with Liquid's `capture` and `assign` or Jinja's `set`, is served
//! where the page shows it, and nowhere else.

use super::rendering::Rendering;
use super::templates;
use crate::markup::{code, pictures};
use content::text::pattern;
use content::{MAX_PARTIAL_BYTES, Marking};
use regex::Regex;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::LazyLock;

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\{%-?\s*(?:(?:assign|set)\s+(?<assigned>[\w-]+)\s*=(?<value>[^{}]*?)"#,
        r#"|capture\s+["']?(?<captured>[\w-]*)[^{}]*?|set\s+(?<set>\w+)"#,
        r"|(?<word>endcapture|endset|raw|endraw))\s*-?%\}",
        r"|\{\{-?(?<shown>[^{}<%][^{}]*?)-?\}\}",
    ))
});

/// The names to which `text` gives a value.
pub fn named_in(text: &str) -> impl Iterator<Item = String> {
    TAG.captures_iter(text).filter_map(|tag| {
        Some(tag.name("assigned").or(tag.name("captured")).or(tag.name("set"))?.as_str().to_owned())
    })
}

pub fn shown<'a>(source: Cow<'a, str>, page: &mut Rendering) -> Cow<'a, str> {
    if !source.contains("{%") || named_in(&source).next().is_none() {
        return source;
    }
    let code = code::spans(&source, page.is_mdx);
    let (mut known, mut room) = (FxHashMap::<&str, String>::default(), MAX_PARTIAL_BYTES);
    // Each open capture has its name, and where it starts in `text`.
    let (mut text, mut done, mut open, mut is_raw) = (String::new(), 0, Vec::new(), false);
    for tag in TAG.captures_iter(&source) {
        let (span, part) =
            (tag.get_match().range(), |name| tag.name(name).map(|part| part.as_str()));
        text += &source[std::mem::replace(&mut done, span.end)..span.start];
        let mut kept = |expression: &str| {
            let name = templates::unfiltered(expression)
                .filter(|name| !page.unsure_names.contains(*name))?;
            let value = known.get(name)?;
            room = room.checked_sub(value.len())?;
            Some(value.clone())
        };
        let is_in_code = code::holds(&code, span.start);
        match (part("word"), part("shown"), part("assigned"), part("captured").or(part("set"))) {
            (Some(word @ ("raw" | "endraw")), ..) => {
                is_raw = word == "raw";
                text += &tag[0];
            }

            (Some(_), ..) if !open.is_empty() => {
                known.extend(open.pop().map(|(name, start)| (name, text.split_off(start))))
            }
            (_, Some(expression), ..) if !is_raw => match kept(expression) {
                Some(value) if pictures::is_alone(&source[..span.start], &source[span.end..]) => {
                    text += &value
                }
                Some(value) => text += value.trim_matches('\n'),
                None => text += &tag[0],
            },
            (_, _, Some(name), _) if !is_in_code => {
                match kept(&tag["value"]).or_else(|| templates::value(&tag["value"], page)) {
                    Some(value) => known.insert(name, value),
                    None => known.remove(name),
                };
            }
            (.., Some(name)) if !is_in_code => open.push((name, text.len())),
            _ => text += &tag[0],
        }
    }
    text += &source[done..];
    if let Some((_, start)) = open.first() {
        page.note(Marking::Faulty("a `capture` in it is never closed; close it".to_owned()));
        text.truncate(*start);
    }
    text.into()
}
