//! The tags and placeholders of site generators. Each becomes the text that a reader sees, or a
//! marked hole where that cannot be known. None is run.

use super::rendering::Rendering;
use crate::markup::panels::{self, ADMONITIONS, BOXES, Kind};
use crate::markup::{admonitions, code, icons, pictures};
use content::text::pattern;
use content::{Marking, Settings};
use regex::{Captures, Regex};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::sync::LazyLock;

/// Tags that give a reader no words of their own.
const SILENT: &str = "raw else elsif assign toc tableofcontents tabs tabpane stepper step steps br \
    break anchor set import from extends block load";
/// Filters that leave a value as a reader would take it. Any other makes it unknown.
const HARMLESS_FILTERS: &str = "relative_url absolute_url url relURL absURL escape escape_once e safe safeHTML \
    markdownify strip trim default upcase downcase upper lower capitalize title";
const DEFINE: &str =
    "give its text in [data.variables], or put it in code if readers see it as written";

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:\{%-?|\{\{[<%])\s*(?<name>/?[\w./-]+)(?<arguments>(?:[^{}]|\{\{[^{}]*\}\})*?)/?(?:-?%\}\}?|>\}\})",
        r"|\{\{-?(?<placeholder>[^{}<%][^{}]{0,300}?)-?\}\}",
        r#"|\{(?<expression> *(?:[A-Za-z_$][\w.$]*(?:\([^(){}\n]*\)|(?:\[|\?\.| [-+*/?|&<>=!])[^{}\n]{1,200}?)?|"[^"\n]*"|'[^'\n]*') *)\}"#,
        r"|:(?:material|octicons|fontawesome)-(?<icon>[a-z0-9-]+):",
        // The attributes of kramdown and of Python-Markdown.
        r#"|(?<attributes>(?:[*-] TOC\n)?\{:[^{}\n]*\}|\{ *(?:(?:\.[\w-]+|[\w-]+=(?:"[^"\n]*"|[^\s{}]+)) *)+\})"#,
    ))
});
static CLOSING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\{%-?\s*end_?|\{\{[<%]\s*/\b)([\w./-]*)"));
static ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:([\w-]+) *= *)?(?:"([^"]*)"|'([^']*)')"#));
static CONSTANT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^export const (\w+) *= *["']?([^"'\n;{(\[]+)["']?;?$"#));

pub fn filled<'a>(source: Cow<'a, str>, page: &mut Rendering) -> Cow<'a, str> {
    let paired: FxHashSet<String> =
        CLOSING.captures_iter(&source).map(|end| end[1].to_owned()).collect();
    let constants: Vec<(String, String)> = CONSTANT
        .captures_iter(&source)
        .take(1000)
        .map(|found| (found[1].to_owned(), found[2].to_owned()))
        .collect();
    // A line may be huge, so its start is sought once and not at each tag.
    let (mut line_start, mut seen) = (0, 0);
    code::replaced(source, page.is_mdx, &TAG, |found, source, is_in_code| {
        let (before, after) =
            (&source[..found.get_match().start()], &source[found.get_match().end()..]);
        if let Some(start) =
            before[seen..].rfind('\n').map(|end| seen + end + 1).or((seen == 0).then_some(0))
        {
            line_start = before.len() - before[start..].trim_start().len();
        }
        seen = before.len();
        let line = || &before[line_start..];
        page.reading(&found[0]);
        // In `width={4}`, the braces are a component's.
        if before.ends_with('=') && page.is_mdx
            || before.ends_with("style=")
            || before.ends_with('\\')
        {
            None
        } else if let Some(placeholder) = found.name("placeholder") {
            if page.is_pulled {
                return None;
            }
            value(placeholder.as_str(), page)
                .or_else(|| (!is_in_code).then(|| unknown(placeholder.as_str(), page)))
        } else if let Some(name) = found.name("name").map(|name| name.as_str()) {
            // A generator reads these inside code too.
            let is_read = !is_in_code
                || name == "param" && page.variable(&parameter(&found["arguments"])).is_some();
            is_read.then(|| match name {
                "icon" => icons::text(first_value(&found["arguments"]), before),
                _ => {
                    tag(name, &found["arguments"], pictures::is_alone(before, after), &paired, page)
                }
            })
        } else if is_in_code {
            None
        } else if let Some(icon) = found.name("icon") {
            Some(icons::text(icon.as_str(), before))
        } else if let Some(name) = found.name("expression").map(|name| name.as_str().trim()) {
            let constant =
                || constants.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
            let is_prose =
                page.is_mdx && !line().starts_with("import ") && !line().starts_with("export ");
            is_prose.then(|| {
                constant().or_else(|| value(name, page)).unwrap_or_else(|| unknown(name, page))
            })
        } else {
            attributes(found, before, line().starts_with('#'))
        }
    })
}

/// Zendesk's `{{dc.phone}}` stands in articles of any format.
pub fn with_dynamic_content(
    body: String,
    settings: &Settings,
    markings: &mut Vec<Marking>,
) -> String {
    static DYNAMIC: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{ *(dc\.[\w-]+) *\}\}"));
    let (partials, front_matter) = (&Default::default(), &Vec::new());
    let mut page = Rendering::new(settings, partials, front_matter, false);
    let filled = code::replaced(body.into(), false, &DYNAMIC, |found, _, is_in_code| {
        page.variable(&found[1]).or_else(|| (!is_in_code).then(|| unknown(&found[1], &mut page)))
    });
    markings.extend(page.holes.into_iter().map(|(_, warning)| Marking::Caution(warning)));
    filled.into_owned()
}

/// A heading's own id is left for the outline.
fn attributes(found: &Captures, before: &str, is_heading: bool) -> Option<String> {
    let follows_an_element = before.ends_with([')', ']', '*', '`']) || is_heading;
    let is_mark = found[0].contains("{:") || follows_an_element;
    (is_mark && !(is_heading && found[0].contains('#'))).then(String::new)
}

/// What `{{ expression }}` shows.
pub fn value(expression: &str, page: &Rendering) -> Option<String> {
    let Some(name) = unfiltered(expression) else { return page.variable(expression.trim()) };
    let number =
        Some(name).filter(|name| name.contains(char::is_numeric) && name.parse::<f64>().is_ok());
    let literal =
        ['"', '\''].iter().find_map(|quote| name.strip_prefix(*quote)?.strip_suffix(*quote));
    // Without its start, an address is one from the site's top, which `data.url` completes.
    let is_site =
        ["site.baseurl", "site.url", "site.base_url", "base_url", "base_path", ".Site.BaseURL"]
            .contains(&name);
    literal
        .or(number)
        .map(str::to_owned)
        .or_else(|| page.variable(name))
        .or_else(|| is_site.then(String::new))
}

/// What stands before the filters of `expression`, if they all leave it as a reader would take it.
pub fn unfiltered(expression: &str) -> Option<&str> {
    let mut steps = expression.split('|').map(str::trim);
    let is_harmless = |filter: &str| {
        HARMLESS_FILTERS
            .split_whitespace()
            .any(|known| filter.split([':', '(', ' ']).next() == Some(known))
    };
    steps.next().filter(|_| steps.all(is_harmless))
}

fn unknown(expression: &str, page: &mut Rendering) -> String {
    page.hole("placeholder", expression.trim(), DEFINE)
}

/// Of `"a"`, `path="a"` or `a`.
fn first_value(arguments: &str) -> &str {
    let quoted = ARGUMENT.captures(arguments).and_then(|one| one.get(2).or(one.get(3)));
    quoted.map_or(arguments.trim(), |value| value.as_str())
}

/// Whether the one value that a tag is given names a text, as in `<Var name="quota" />`, and is not itself one.
pub fn is_reference(tag: &str, value: &str) -> bool {
    let is_name = !value.is_empty()
        && value.chars().all(|letter| letter.is_alphanumeric() || "_.-".contains(letter));
    let tag = tag.to_lowercase();
    is_name
        && (value.starts_with(char::is_lowercase)
            || ["var", "param", "const"].iter().any(|part| tag.contains(part)))
}

fn parameter(arguments: &str) -> String {
    format!("param.{}", arguments.trim().trim_matches(['"', '\'']))
}

fn tag(
    name: &str,
    arguments: &str,
    is_alone: bool,
    paired: &FxHashSet<String>,
    page: &mut Rendering,
) -> String {
    let is = |names: &str, name: &str| names.split_whitespace().any(|known| known == name);
    let (bare, closed) = (
        arguments.trim().trim_matches(['"', '\'']),
        name.strip_prefix("end").or(name.strip_prefix('/')),
    );
    let values = |names: &str| {
        let each = ARGUMENT
            .captures_iter(arguments)
            .filter(|one| one.get(1).map_or(is(names, "_"), |own| is(names, own.as_str())));
        each.filter_map(|one| Some(one.get(2).or(one.get(3))?.as_str()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let words = values(
        "_ title label name caption header heading summary text alt content description url src href link",
    );
    let own = closed.map_or(name, |closed| closed.trim_start_matches('_'));
    let panel = Kind::of(own).filter(|_| paired.contains(own));
    let opening = |label: String| panel.map_or(label.clone(), |panel| panel.opening(&label)) + " ";
    match panel {
        Some(_) if closed.is_some() => return panels::END.to_owned(),
        Some(Kind::Tab | Kind::Fold) => {
            let title = if words.is_empty() && !bare.contains('=') { bare } else { &words };
            return opening(admonitions::label("", title));
        }
        _ => {}
    }
    match name {
        "highlight" | "endhighlight" | "/highlight" => {
            format!("```{}", bare.split(' ').next().unwrap_or_default())
        }
        "link" | "post_url" | "ref" | "relref" => first_value(arguments).to_owned(),
        "param" | "data" => {
            let variable = if name == "param" { parameter(arguments) } else { bare.to_owned() };
            page.variable(&variable).unwrap_or_else(|| page.hole("placeholder", bare, DEFINE))
        }
        _ if closed.is_some() || is(SILENT, name) => String::new(),
        "ifversion" | "for" => page.hole("template tag", name, "export the page as HTML"),
        _ if is(ADMONITIONS, name) => opening(admonitions::label(name, &words)),
        _ if BOXES.contains(&name) => {
            let kind = Some(values("style type color context")).filter(|kind| !kind.is_empty());
            let (kind, title) = kind.map_or_else(
                || (bare.split(['"', ' ']).next().unwrap_or_default().to_owned(), values("title")),
                |kind| (kind, words),
            );
            opening(admonitions::label(if is(ADMONITIONS, &kind) { &kind } else { "note" }, &title))
        }
        _ if paired.contains(name) || paired.contains("") => {
            opening(admonitions::label("", &words)).trim_start().to_owned()
        }
        // Its description may follow its file, as in `{% image a.png The menu %}`.
        _ if is_alone
            && pictures::is_picture(name)
            && (words.is_empty() || is_reference(name, &words)) =>
        {
            let after_file = bare
                .split_once(' ')
                .filter(|(file, rest)| file.contains('.') && !rest.contains('='));
            pictures::text(
                &after_file.map_or(values("alt caption title"), |(_, rest)| rest.to_owned()),
            )
        }
        _ if is_reference(name, &words) => page
            .variable(&words)
            .or_else(|| page.variable(name))
            .unwrap_or_else(|| unknown(&words, page)),
        _ => page
            .variable(name)
            .or((!words.is_empty()).then_some(words))
            .unwrap_or_else(|| page.hole("template tag", name, DEFINE)),
    }
}
