//! Puts each partial in the place of the tag that includes it.

use super::rendering::Rendering;
use super::{hidden_blocks, partial_markings, properties, templates, unknown_includes, variables};
use crate::markup::delimited_spans::Marks;
use crate::markup::hole::HOLE;
use crate::markup::{code, pictures};

use crate::records::front_matter;
use content::text::pattern;
use content::{Format, MAX_PARTIAL_BYTES, MAX_PARTIAL_DEPTH, Marking, Wanted};
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::LazyLock;

const ABSENT: &str = "put it in the data folder, readable, outside data.exclude and under 4 MiB";

/// Each has the path as `path`, and may have more after it.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?m)-+8<-+[ \t]+["'](?<snippet>[^"'\n]+)["']|-+8<-+\n(?<snippets>(?:[^\n<]+\n)+?)[ \t]*-+8<-+$"#,
        r#"|(?:\{%-?|\{\{[<%])\s*(?:include(?:_relative|_cached|-markdown)?|readfile|insert)\s+"#,
        r#"(?:(?:file|path)=)?["']?(?<path>[^\s"'{}%>]+)["']?(?<more>[^{}]*?)(?:-?%\}\}?|>\}\})"#,
        r"|\{!\s*(?<short>[^\s{}!]+)\s*!\}|<!--\s*@include:\s*(?<comment>[^\s<>]+?)\s*-->",
        r#"|<(?<component>[A-Z]\w*)(?<properties>(?:\s(?:"[^"<]*"|[^<>"])*?)?)(?:/>|>\s*</[A-Z]\w*>|>)"#,
    ))
});
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^import +(\w+)[^\n]*? from +['"]([^'"\n]+\.mdx?)['"]"#));
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([\w-]+)=(?:"([^"]*)"|'([^']*)')"#));
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\{\{-? *include\.(\w+(?: *\|[^{}]*?)?) *-?\}\}|\{ *(?:props\.)?(\w+) *\}")
});
static SECTION_MARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^.*-8<-+ *\[(start|end):([\w-]+)\].*\n?"));

static HTML_COMMENT: LazyLock<Marks> =
    LazyLock::new(|| Marks { openings: pattern("(<!--)"), closings: vec![pattern("-->")] });

/// Every partial that `source` names, whether or not it would be included.
pub fn mentions(source: &str, file: &str) -> Vec<Wanted> {
    static IMPORTED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"from\s+['"]([^'"\n]+\.mdx?)['"]"#));
    let imported =
        IMPORTED.captures_iter(source).filter_map(|import| Some(import.get(1)?.as_str()));
    let tagged = TAG.captures_iter(source).filter_map(|tag| named_by(&tag));
    let wanted = |written: &str| Wanted {
        from: file.to_owned(),
        path: written.split([':', '#', '{']).next().unwrap_or(written).to_owned(),
    };
    imported
        .chain(tagged)
        .flat_map(str::lines)
        .map(|line| line.trim_matches([' ', '\t', ';']))
        .filter(|path| !path.is_empty())
        .map(wanted)
        .collect()
}

/// The paths that a tag itself gives, one a line.
fn named_by<'a>(tag: &Captures<'a>) -> Option<&'a str> {
    let text_of = |name| tag.name(name).map(|found| found.as_str());
    if text_of("component") == Some("Snippet") {
        return arguments(text_of("properties")?).get("file").copied();
    }
    ["snippet", "snippets", "path", "short", "comment"].into_iter().find_map(text_of)
}

/// Inside each comment, since VitePress's own tag is one.
pub fn commented(source: &str, is_mdx: bool) -> Vec<std::ops::Range<usize>> {
    if !source.contains("<!--") {
        return Vec::new();
    }
    let comments = HTML_COMMENT.find(source, &code::spans(source, is_mdx)).into_iter();
    comments
        .filter(|comment| comment.is_closed)
        .map(|comment| comment.span.start + 1..comment.span.end)
        .collect()
}

/// `source` is the text of `file`. What no reader sees is taken out of it and of each partial.
pub fn expand<'a>(source: &'a str, file: &str, page: &mut Rendering) -> Cow<'a, str> {
    let text = within(source, &mut vec![file.to_owned()], &mut { MAX_PARTIAL_BYTES }, page);
    let text = variables::shown(text, page);
    let comments = commented(&text, page.is_mdx);
    unknown_includes::marked(text, &comments, page)
}

/// `open` are the files that are being included, from the page down.
fn within<'a>(
    source: &'a str,
    open: &mut Vec<String>,
    room: &mut usize,
    page: &mut Rendering,
) -> Cow<'a, str> {
    let source = match properties::plain(source, page.is_mdx) {
        Cow::Borrowed(source) => hidden_blocks::removed(source, page),
        Cow::Owned(source) => hidden_blocks::removed(&source, page).into_owned().into(),
    };
    let imports: FxHashMap<String, String> = IMPORT
        .captures_iter(&source)
        .map(|import| (import[1].to_owned(), import[2].to_owned()))
        .collect();
    let comments = commented(&source, page.is_mdx);
    code::replaced(source, page.is_mdx, &TAG, |tag, source, is_in_code| {
        let text_of = |name| tag.name(name).map(|found| found.as_str());
        let arguments = arguments(text_of("more").or(text_of("properties")).unwrap_or_default());
        let snippets = text_of("snippet").or(text_of("snippets"));
        let paths =
            named_by(tag).or_else(|| imports.get(text_of("component")?).map(String::as_str))?;
        if code::holds(&comments, tag.get_match().start()) {
            return Some(String::new());
        }
        let before = &source[..tag.get_match().start()];
        let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
        let opens_line =
            before.len() == indent.len() || before[..before.len() - indent.len()].ends_with('\n');
        // MkDocs includes a snippet inside a code block too, and a semicolon escapes one.
        if (is_in_code && !(snippets.is_some() && opens_line)) || before.ends_with(';') {
            return None;
        }
        let (mut texts, after) = (Vec::new(), &source[tag.get_match().end()..]);
        for path in
            paths.lines().map(str::trim).filter(|path| !path.is_empty() && !path.starts_with(';'))
        {
            let text = match arguments.contains_key("start") || arguments.contains_key("end") {
                true => {
                    Err("its `start` and `end` are not followed; give that part a file of its own")
                }
                false => included(
                    path,
                    (&arguments, text_of("more").unwrap_or_default()),
                    open,
                    room,
                    page,
                ),
            };
            page.reading(&tag[0]);
            texts.push(match text {
                // A theme keeps its own partials outside the site's folder.
                Err(ABSENT) if pictures::is_picture(path) && pictures::is_alone(before, after) => {
                    pictures::text(
                        &Vec::from_iter(
                            ["alt", "caption"]
                                .iter()
                                .filter_map(|name| arguments.get(name).copied()),
                        )
                        .join(" "),
                    )
                }
                Err(remedy) => page.hole("partial", path, remedy),
                Ok(text) => text,
            });
        }
        let text = texts.join("\n\n");
        page.included.extend((open.len() == 1).then(|| (page.tag.clone(), text.clone())));
        Some(if opens_line {
            text.trim_matches('\n').replace('\n', &format!("\n{indent}"))
        } else {
            text.trim().to_owned()
        })
    })
}

fn arguments(text: &str) -> FxHashMap<&str, &str> {
    let each = ARGUMENT.captures_iter(text);
    each.filter_map(|found| Some((found.get(1)?.as_str(), found.get(2).or(found.get(3))?.as_str())))
        .collect()
}

/// The error is the remedy.
fn included(
    written: &str,
    (arguments, more): (&FxHashMap<&str, &str>, &str),
    open: &mut Vec<String>,
    room: &mut usize,
    page: &mut Rendering,
) -> Result<String, &'static str> {
    let (path, part) = written.split_once(':').unwrap_or((written, ""));
    let wanted = Wanted { from: open.last().cloned().unwrap_or_default(), path: path.to_owned() };
    if open.len() > MAX_PARTIAL_DEPTH {
        return Err("partials go at most 8 deep");
    }
    let given = page.partials.get(&wanted);
    page.wanted.extend(given.is_none().then_some(wanted));
    let (file, bytes) = given.and_then(Option::as_ref).ok_or(ABSENT)?;
    page.note(Marking::Includes(file.clone()));
    if open.contains(file) {
        return Err("it includes itself; break that circle");
    }
    *room = room.checked_sub(bytes.len().max(100)).ok_or("a page includes at most 4 MiB")?;
    let source = page.settings.text(bytes).map_err(|_| "save it as UTF-8 text")?;
    let text = approved(&source, (file, bytes), page)?;
    let text =
        SECTION_MARK.replace_all(chosen(text, part).ok_or("it has no such section or lines")?, "");
    if text.contains("children}") {
        page.hole("placeholder", "props.children", "pass that text as a property");
    }
    // In Liquid, a value without quotes is a variable's name.
    let unquoted: FxHashMap<&str, &str> =
        more.split_whitespace().filter_map(|one| one.split_once('=')).collect();
    let fill = |found: &Captures| {
        let written = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
        let name = templates::unfiltered(written).unwrap_or_default();
        let given = arguments.get(name).copied().or((name == "children").then_some(HOLE));
        let passed = || {
            Some(["{{ ", unquoted.get(name).filter(|_| found.get(1).is_some())?, " }}"].concat())
        };
        given.map(str::to_owned).or_else(passed).unwrap_or_else(|| found[0].to_owned())
    };
    let text = PARAMETER.replace_all(&text, fill);
    open.push(file.clone());
    let text = within(&text, open, room, page).into_owned();
    open.pop();
    Ok(text)
}

/// A partial's text, if every reader of the page may read it.
fn approved<'a>(
    source: &'a str,
    (file, bytes): (&str, &[u8]),
    page: &mut Rendering,
) -> Result<&'a str, &'static str> {
    let text = match partial_markings::format_of(file) {
        Format::Json | Format::JsonLines | Format::Delimited => source,
        _ => front_matter::split(source).map_err(|_| "correct its front matter")?.1,
    };
    partial_markings::allow(file, bytes, page)
        .then_some(text)
        .ok_or("it is not approved for every reader of this page; approve it, or remove the tag")
}

/// All of `text`, the lines "3:7", or a named section.
fn chosen<'a>(text: &'a str, part: &str) -> Option<&'a str> {
    if part.starts_with(char::is_alphabetic) {
        let mark = |edge: &str| {
            SECTION_MARK
                .captures_iter(text)
                .find(|mark| mark[1] == *edge && mark[2] == *part)
                .map(|mark| mark.get_match())
        };
        return text.get(mark("start")?.end()..mark("end")?.start());
    }
    let (first, last) = part.split_once(':').unwrap_or((part, ""));
    let after = |lines: usize| text.split_inclusive('\n').take(lines).map(str::len).sum::<usize>();
    let number = |digits: &str, usual: usize| {
        if digits.is_empty() { Some(usual) } else { digits.parse().ok() }
    };
    text.get(after(number(first, 1)?.saturating_sub(1))..after(number(last, usize::MAX)?))
}
