//! Where the code is in a Markdown page. No comment, tag or placeholder counts there.

use content::text::pattern;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

pub static MARKED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)```.*?```|~~~.*?~~~|`[^`\n]+`"));
static RAW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)\{%-? *raw *-?%\}([^`]*?)\{%-? *endraw *-?%\}"));

/// In MDX and in MkDocs' boxes, an indent makes no code.
pub fn indents_prose(source: &str, mdx: bool) -> bool {
    static NESTING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^(!!! |\?\?\?\+? |===[!+]* ")"#));
    mdx || NESTING.is_match(source)
}

/// In order, and with no overlap.
pub fn spans(source: &str, mdx: bool) -> Vec<Range<usize>> {
    let indents_prose = indents_prose(source, mdx);
    let mut spans: Vec<_> =
        RAW.captures_iter(source).filter_map(|raw| Some(raw.get(1)?.range())).collect();
    // Parsing takes several times a page's size in memory.
    let may_have_code = source.contains(['`', '~', '\t']) || source.contains("    ");
    let parser =
        may_have_code.then(|| Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter());
    for (event, span) in parser.into_iter().flatten() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if !indents_prose => {
                spans.push(span)
            }
            // Markdown inside an element is code where it is marked as such.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented) | Tag::HtmlBlock) => {
                let marked = MARKED.find_iter(&source[span.clone()]);
                spans.extend(marked.map(|code| span.start + code.start()..span.start + code.end()));
            }
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => spans.push(span),
            _ => {}
        }
    }
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| next.start < kept.end);
    spans
}

pub fn holds(code: &[Range<usize>], at: usize) -> bool {
    code.get(code.partition_point(|span| span.end <= at)).is_some_and(|span| span.start <= at)
}

/// Puts what `replace` gives in the place of each match. It is told whether the match is in code.
pub fn replaced<'a>(
    source: Cow<'a, str>,
    mdx: bool,
    wanted: &Regex,
    mut replace: impl FnMut(&Captures, &str, bool) -> Option<String>,
) -> Cow<'a, str> {
    if !wanted.is_match(&source) {
        return source;
    }
    let code = spans(&source, mdx);
    let each = |found: &Captures| {
        replace(found, &source, holds(&code, found.get_match().start()))
            .unwrap_or_else(|| found[0].to_owned())
    };
    wanted.replace_all(&source, each).into_owned().into()
}
