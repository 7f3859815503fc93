//! Admonitions and tabs that are written as lines of marks. Each becomes its label and its text.

use super::panels::{self, Kind};
use content::text::pattern;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

pub const ADMONITIONS: &str = "note tip info warning caution danger important success check";

/// Shortcodes whose first value is one of those.
pub const BOXES: [&str; 5] = ["hint", "alert", "callout", "notice", "admonition"];

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        // Docusaurus and VitePress; GitHub and Obsidian; MkDocs, whose text is indented.
        r"(?m)^(?<margin>[ \t]*)(?:(?::::+|///+(?: +|$)) *\{?(?<kind>[\w-]*)\}?(?: *\|)?(?<title>.*)|> *\[!(?<alert>\w+)\][+-]?(?<headline>.*)",
        r#"|(?:(?:!!!|\?\?\?\+?) +(?<box>[\w-]+)[\w -]*|===[!+]* +)(?:"(?<name>.*)")? *)$"#,
    ))
});

/// As in "Warning: Mind the gap". A title that repeats its kind stands alone.
pub fn label(kind: &str, title: &str) -> String {
    let (mut letters, title) = (kind.chars(), title.trim());
    let kind: String = letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters.flat_map(char::to_lowercase))
        .collect();
    match (kind.is_empty(), title.is_empty() || title.eq_ignore_ascii_case(&kind)) {
        (true, true) => String::new(),
        (true, false) => format!("{title}:"),
        (false, true) => format!("{kind}:"),
        (false, false) => format!("{kind}: {title}"),
    }
}

pub fn plain(source: Cow<'_, str>) -> Cow<'_, str> {
    if !OPENING.is_match(&source) {
        return source;
    }
    // The margins of the indented boxes that are open, and the fence of the code that is.
    let (mut text, mut open, mut fence) = (String::new(), Vec::<(usize, bool)>::new(), None);
    // Whether each open box between colons or slashes is a panel.
    let mut fenced = Vec::new();
    for line in source.lines() {
        let words = line.trim_start_matches([' ', '\t']);
        let width: usize = line[..line.len() - words.len()]
            .chars()
            .map(|space| if space == '\t' { 4 } else { 1 })
            .sum();
        while let Some((_, is_panel)) =
            open.pop_if(|(margin, _)| !words.is_empty() && width < *margin + 4)
        {
            if is_panel {
                end_panel(&mut text);
            }
        }
        let margin = " ".repeat(width.saturating_sub(4 * open.len()));
        let marks =
            ['`', '~'].map(|mark| &words[..words.len() - words.trim_start_matches(mark).len()]);
        let marks =
            marks.into_iter().find(|marks| marks.len() >= 3 && !words[marks.len()..].contains('`'));
        let opening =
            OPENING.captures(line).filter(|found| fence.is_none() && (found[0].trim() != "==="));
        fence = match (fence, marks) {
            (Some(opened), Some(closing))
                if closing.starts_with(opened) && words.trim_end() == closing =>
            {
                None
            }
            (fence, marks) => fence.or(marks),
        };
        let Some(found) = opening else {
            text.extend([
                if open.is_empty() { line } else { &margin },
                if open.is_empty() { "" } else { words },
                "\n",
            ]);
            continue;
        };
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let title = part("title")
            .split('{')
            .next()
            .unwrap_or_default()
            .trim()
            .trim_start_matches('[')
            .trim_end_matches(']');
        let line = match (found.name("kind"), found.name("alert")) {
            (Some(kind), _) if kind.is_empty() && title.is_empty() => {
                if fenced.pop() == Some(true) {
                    end_panel(&mut text);
                }
                String::new()
            }
            (Some(_), _) => {
                let panel = Kind::of(part("kind"));
                fenced.push(panel.is_some());
                panel.map_or_else(
                    || label(part("kind"), title),
                    |panel| panel.opening(&label("", title)),
                )
            }
            (_, Some(_)) => format!("> {}", label(part("alert"), part("headline"))),
            _ => {
                let (kind, name) = (part("box"), part("name"));
                // A folded warning stays in the section that it warns of.
                let is_question = matches!(kind, "question" | "faq") || name.ends_with(['?', '？']);
                let panel = match kind {
                    "" => Some(Kind::Tab),
                    _ => (words.starts_with('?') && is_question).then_some(Kind::Fold),
                };
                open.push((width, panel.is_some()));
                match panel {
                    Some(panel) if !name.is_empty() && !ADMONITIONS.contains(kind) => {
                        panel.opening(&label("", name))
                    }
                    Some(panel) => panel.opening(&label(kind, name)),
                    None => label(kind, name),
                }
            }
        };
        text.extend([&margin, &line, "\n"]);
    }
    text.into()
}

/// On a line of its own, since beside a fence or a heading the mark would undo it.
fn end_panel(text: &mut String) {
    text.extend([panels::END, "\n"]);
}
