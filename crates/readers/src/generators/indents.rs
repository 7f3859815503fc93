//! In MDX, the indent of a tab's or a folded panel's text means nothing. In the Markdown that is
//! served it would make code of that text, and hide its headings.

use crate::markup::code;
use crate::markup::panels::Kind;
use content::text::pattern;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(/?)([A-Z][A-Za-z.]*)[^<>\n]*>?"));

pub fn without_those_of_panels(source: Cow<'_, str>) -> Cow<'_, str> {
    if !TAG.captures_iter(&source).any(|tag| is_panel(&tag[2])) {
        return source;
    }
    // Each open panel has the indent of its first line, once that is known.
    let (mut text, mut open) = (String::new(), Vec::<Option<usize>>::new());
    let (code, mut at) = (code::spans(&source, true), 0);
    for line in source.split_inclusive('\n') {
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        let margin = open
            .last_mut()
            .filter(|_| !line.trim().is_empty())
            .map_or(0, |own| *own.get_or_insert(indent));
        let mut opens = false;
        for tag in
            TAG.captures_iter(line).filter(|tag| is_panel(&tag[2]) && !tag[0].ends_with("/>"))
        {
            match &tag[1] {
                _ if code::holds(&code, at + tag.get_match().start()) => {}
                "/" => drop(open.pop()),
                _ => {
                    opens = true;
                    open.push(None);
                }
            }
        }
        text += &line[if opens { indent } else { indent.min(margin) }..];
        at += line.len();
    }
    text.into()
}

/// A box keeps its indent, which may tie it to a step of a list.
fn is_panel(name: &str) -> bool {
    matches!(Kind::of(name), Some(Kind::Tab | Kind::Fold))
}
