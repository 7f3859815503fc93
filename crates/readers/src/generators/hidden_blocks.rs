//! The parts of a Markdown page that its readers never see, or not all of them: comments, and
//! blocks under a condition.

use super::rendering::Rendering;
use super::{internal_blocks, internal_passages, variables};
use crate::markup::delimited_spans::{Enclosed, Marks};
use crate::markup::hole::HOLE;
use crate::markup::{anchors, code};
use content::text::pattern;
use content::{Marking, edits};
use regex::Regex;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
enum Unclosed {
    /// The mark was a word of the text.
    IsText,
    /// All the rest may be meant to be hidden.
    Withholds,
    /// As in Obsidian, a mark that opens its line hides the rest.
    HidesTheRest,
}

const COMMENTS: [(&str, &str, Unclosed); 16] = [
    // What a template only defines is not shown where it is written.
    (r"\{%-?\s*macro\s[^{}]*%\}", r"\{%-?\s*endmacro\s*-?%\}", Unclosed::Withholds),
    (r"\{%-?\s*#", r"%\}", Unclosed::IsText),
    (r"\{>>", r"<<\}", Unclosed::IsText),
    (r"\{%-?\s*comment(?:\s[^{}]*)?-?%\}", r"\{%-?\s*endcomment\s*-?%\}", Unclosed::Withholds),
    (r"\{\{[<%] *comment *[>%]\}\}", r"\{\{[<%] */comment *[>%]\}\}", Unclosed::Withholds),
    (r"\{::comment\}", r"\{:/(comment)?\}", Unclosed::Withholds),
    (r"\{\{-?\s*/\*", r"\*/\s*-?\}\}", Unclosed::IsText),
    (r"\{\{~?!--", r"--~?\}\}", Unclosed::Withholds),
    (r"\{\{~?!", r"\}\}", Unclosed::IsText),
    ("<%#", "%>", Unclosed::IsText),
    (r"\{\s*/\*", r"\*/\s*\}", Unclosed::IsText),
    // With no space after its mark, only its end tells a comment from a heading's `{#id}`.
    (r"\{#(?:[^{}]|\{\{[^{}]*\}\}|\{%[^{}]*%\})*?#\}", "", Unclosed::IsText),
    (r"\{#(?:-\s| *\n)", r"#\}", Unclosed::Withholds),
    (r"\{#\s", r"#\}", Unclosed::IsText),
    (r"(?m:^)\[[^\[\]\n]*\]: *(?:#|<>)[ (]", r"(?m)$", Unclosed::IsText),
    ("%%", "%%", Unclosed::HidesTheRest),
];

static MARKS: LazyLock<Marks> = LazyLock::new(|| Marks {
    openings: pattern(&COMMENTS.map(|(opening, ..)| format!("({opening})")).join("|")),
    closings: COMMENTS.iter().map(|(_, closing, _)| pattern(closing)).collect(),
});
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\{%-?\s*(if|unless|ifversion|case|endif|endunless|endcase)\b[^{}]*%\}")
});
/// MDX, as in `{user.isAdmin && (<p>…</p>)}`.
static SCRIPTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[^=])(\{)[^{}\n]{1,200}?(?:&&|\?)\s*[(<]"));

pub fn removed<'a>(source: &'a str, page: &mut Rendering) -> Cow<'a, str> {
    // A tag in a comment opens no block.
    let text = without_comments_and_conditions(source, page);
    let mut notes = Vec::new();
    let blocks = internal_blocks::find(&text, page.is_mdx, &mut notes);
    notes.extend((!blocks.is_empty()).then(Marking::hidden_text));
    notes.into_iter().for_each(|marking| page.note(marking));
    if blocks.is_empty() {
        return text;
    }
    edits::edited(&text, &Vec::from_iter(blocks.into_iter().map(|span| (span, String::new()))))
        .into()
}

fn without_comments_and_conditions<'a>(source: &'a str, page: &mut Rendering) -> Cow<'a, str> {
    let is_scripted = page.is_mdx && SCRIPTED.is_match(source);
    if !MARKS.openings.is_match(source)
        && !CONDITION.is_match(source)
        && !is_scripted
        && !internal_passages::may_be_in(source)
    {
        return source.into();
    }
    let code = code::spans(source, page.is_mdx);
    let heading_id = |span: &Range<usize>| {
        let line = source[span.end..].trim_start_matches([' ', '\t']);
        let ends_line = line.is_empty() || line.starts_with('\n');
        let is_heading =
            || source[..span.start].rsplit('\n').next().is_some_and(|line| line.starts_with('#'));
        anchors::carried_id(&source[span.clone()]).filter(|_| ends_line && is_heading())
    };
    let comments = comments(source, &code, page).into_iter();
    let mut spans: Vec<_> =
        comments.map(|span| (span.clone(), heading_id(&span).unwrap_or_default())).collect();
    let scripted = if is_scripted { scripted(source, &code) } else { Vec::new() };
    let mut conditions = [conditional(source, &code), scripted].concat();
    conditions.sort_by_key(|span| span.start);
    conditions.dedup_by(|inner, outer| inner.end <= outer.end);
    for span in conditions {
        page.unsure_names.extend(variables::named_in(&source[span.clone()]));
        let caution = "what it has under a condition is for some readers only, and is not served; move what \
            all may read out of it";
        page.reading(&source[span.clone()]);
        page.warn(caution.to_owned());
        let is_in_a_sentence = !opens_line(source, span.start) || opens_a_sentence(source, &span);
        spans.push((span, if is_in_a_sentence { HOLE } else { "" }.to_owned()));
    }
    let mut notes = Vec::new();
    let passages = internal_passages::find(source, &code, &mut notes);
    notes.extend((!passages.is_empty()).then(Marking::hidden_text));
    notes.into_iter().for_each(|marking| page.note(marking));
    spans.extend(passages.into_iter().map(|span| (span, String::new())));
    spans.sort_by_key(|(span, _)| span.start);
    let (mut text, mut done) = (String::new(), 0);
    for (span, hole) in spans {
        text.extend(source.get(done..span.start).into_iter().flat_map(|kept| [kept, &hole]));
        done = done.max(span.end);
    }
    (text + &source[done..]).into()
}

fn opens_line(source: &str, at: usize) -> bool {
    source[..at].trim_end_matches(' ').chars().next_back().is_none_or(|last| last == '\n')
}

/// Whether the text after `condition` goes on with a sentence that starts in it.
fn opens_a_sentence(source: &str, condition: &Range<usize>) -> bool {
    let rest = source[condition.end..].trim_start_matches([' ', '\t']);
    if let Some(next_line) = rest.strip_prefix('\n') {
        return next_line.trim_start_matches([' ', '\t']).starts_with(char::is_lowercase);
    }
    let hidden = source[condition.clone()].rsplit_once("{%").map_or("", |(hidden, _)| hidden);
    let has_words = !rest.is_empty() && !rest.starts_with("<!--") && !rest.starts_with("{%");
    has_words && !hidden.trim_end().ends_with(['.', '!', '?'])
}

fn comments(source: &str, code: &[Range<usize>], page: &mut Rendering) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for Enclosed { kind, span, is_closed } in MARKS.find(source, code) {
        let unclosed = COMMENTS[kind].2;
        let end = match unclosed {
            _ if is_closed => span.end,
            Unclosed::HidesTheRest if opens_line(source, span.start) => source.len(),
            Unclosed::Withholds => {
                page.note(Marking::Faulty("a comment in it is never closed; close it".to_owned()));
                source.len()
            }
            _ => continue,
        };
        if unclosed == Unclosed::HidesTheRest {
            page.note(Marking::Caution("what it has between %% marks is a comment, and is not served; put any other %% in code".to_owned()));
        }
        spans.push(span.start..end);
    }
    spans
}

/// With every branch, since the condition cannot be run. One that is never closed runs to the end.
fn conditional(source: &str, code: &[Range<usize>]) -> Vec<Range<usize>> {
    let (mut spans, mut open) = (Vec::new(), Vec::new());
    for tag in CONDITION.captures_iter(source) {
        let span = tag.get_match().range();
        if code::holds(code, span.start) {
            continue;
        }
        match &tag[1] {
            "endif" | "endunless" | "endcase" => {
                spans.extend(open.pop().flatten().map(|start| start..span.end))
            }
            // A version is no audience.
            name => open.push((name != "ifversion").then_some(span.start)),
        }
    }
    spans.extend(open.into_iter().flatten().map(|start| start..source.len()));
    spans
}

/// Each runs to the brace that closes it, or to the end.
fn scripted(source: &str, code: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for start in SCRIPTED.captures_iter(source).filter_map(|found| Some(found.get(1)?.start())) {
        if code::holds(code, start) || spans.last().is_some_and(|last| start < last.end) {
            continue;
        }
        let mut open = 0;
        let end = source[start..].match_indices(['{', '}']).find(|(_, brace)| {
            open += if *brace == "{" { 1 } else { -1 };
            open == 0
        });
        spans.push(start..end.map_or(source.len(), |(at, _)| start + at + 1));
    }
    spans
}
