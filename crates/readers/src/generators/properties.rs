//! Makes a component's tag one that a pattern can read, whatever code its properties hold.

use crate::markup::code;
use content::edits::edited;
use content::text::pattern;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r"<[A-Za-z][A-Za-z0-9_.]*\s"));
static PROPERTY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\A\s*([A-Za-z0-9_:-]+)(?:=("[^"]*"|'[^']*'|\{))?"#));

/// These only style the words of a title.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| pattern("</?(?:b|strong|i|em|code|kbd|span)?>"));

pub fn plain(source: &str, is_mdx: bool) -> Cow<'_, str> {
    if !(source.contains("={") || source.contains('`')) || !OPENING.is_match(source) {
        return source.into();
    }
    let (code, mut edits, mut at) = (code::spans(source, is_mdx), Vec::new(), 0);
    while let Some(opening) = OPENING.find_at(source, at) {
        at = opening.end();
        if code::holds(&code, opening.start()) {
            continue;
        }
        while let Some(property) = PROPERTY.captures(&source[at..]) {
            at += property[0].len();
            let Some(value) = property.get(2) else { continue };
            let start = at - value.len();
            if value.as_str() != "{" {
                let has_code = value.as_str().contains('`') && !value.as_str().contains("\n\n");
                edits.extend(has_code.then(|| (start..at, value.as_str().replace('`', "&#96;"))));
            } else if let Some(length) = expression_length(&source[start..]) {
                at = start + length;
                edits.extend(
                    rewritten(&property[1], &source[start..at]).map(|new| (start..at, new)),
                );
            } else {
                at = source.len();
            }
        }
    }
    if edits.is_empty() { source.into() } else { edited(source, &edits).into() }
}

/// Up to the brace that closes the first one.
fn expression_length(text: &str) -> Option<usize> {
    let (mut depth, mut is_quoted) = (0, false);
    let mut marks =
        text.match_indices(['{', '}', '`']).filter(|(at, _)| !text[..*at].ends_with('\\'));
    let (end, _) = marks.find(|(_, mark)| {
        match *mark {
            "`" => is_quoted = !is_quoted,
            _ if is_quoted => {}
            brace => depth += if brace == "{" { 1 } else { -1 },
        }
        depth == 0
    })?;
    Some(end + 1)
}

/// A text in backticks becomes a quoted one, and any other code an empty expression.
fn rewritten(name: &str, expression: &str) -> Option<String> {
    let inside = expression[1..expression.len() - 1].trim();
    // A template's tag is read later.
    if !inside.contains(['`', '<']) || inside.starts_with("{<") || inside.starts_with('%') {
        return None;
    }
    let quoted = |quote: char| {
        inside.strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains(quote))
    };
    let is_markup = matches!(name, "title" | "label") && inside.starts_with('<');
    let literal = ['`', '"', '\''].into_iter().find_map(quoted).filter(|text| !text.contains("${"));
    let words = is_markup.then(|| MARKUP.replace_all(inside, ""));
    let literal = literal.or(words.as_deref().filter(|words| !words.contains(['<', '{'])));
    let escaped = |letter: char| match letter {
        '"' | '\'' | '<' | '>' | '{' | '}' | '`' | '\n' => format!("&#{};", u32::from(letter)),
        _ => letter.to_string(),
    };
    Some(match literal {
        Some(text) => format!("\"{}\"", String::from_iter(text.chars().map(escaped))),
        // These may hide the element.
        None if matches!(name, "style" | "className") => {
            expression.replace('`', "\"").replace('<', " ")
        }
        None => "{}".to_owned(),
    })
}
