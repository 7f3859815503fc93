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
    let (mut text, mut open, mut fence) = (String::new(), Vec::<(usize, Open)>::new(), None);
    // The open boxes between colons or slashes, and where the last heading is in `text`.
    let (mut fenced, mut heading) = (Vec::<Open>::new(), 0);
    for line in source.lines() {
        let words = line.trim_start_matches([' ', '\t']);
        let width: usize = line[..line.len() - words.len()]
            .chars()
            .map(|space| if space == '\t' { 4 } else { 1 })
            .sum();
        while let Some((_, own)) =
            open.pop_if(|(margin, _)| !words.is_empty() && width < *margin + 4)
        {
            own.close(&mut text, heading, open.len());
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
        if let Some(name) = words.strip_prefix("== ").filter(|_| fence.is_none())
            && let Some(row @ (Open::Tabs | Open::Panel)) = fenced.last_mut()
        {
            std::mem::replace(row, Open::Panel).close(&mut text, heading, 0);
            text.extend([&margin, &Kind::Tab.opening(&label("", name)), "\n"]);
            continue;
        }
        let Some(found) = opening else {
            heading = if fence.is_none() && words.starts_with("##") { text.len() } else { heading };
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
        let start = text.len() + margin.len();
        let line = match (found.name("kind"), found.name("alert")) {
            (Some(kind), _) if kind.is_empty() && title.is_empty() => {
                if let Some(own) = fenced.pop() {
                    own.close(&mut text, heading, fenced.len());
                }
                String::new()
            }
            (Some(_), _) => {
                let panel = Kind::of(part("kind"));
                fenced.push(Open::of(panel, part("kind"), start));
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
                open.push((width, Open::of(panel, kind, start)));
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

/// A box that has not ended yet.
enum Open {
    Panel,
    /// VitePress starts each tab in it with "== Name".
    Tabs,
    /// With the start of its label.
    Warning(usize),
    Other,
}

impl Open {
    fn of(panel: Option<Kind>, kind: &str, start: usize) -> Self {
        match kind {
            _ if panel.is_some() => Self::Panel,
            "tabs" => Self::Tabs,
            "warning" | "caution" | "danger" | "important" => Self::Warning(start),
            _ => Self::Other,
        }
    }

    /// A warning that holds a heading becomes a panel, so that its sections keep its label.
    fn close(self, text: &mut String, last_heading: usize, depth: usize) {
        // Each one moves the text that it holds.
        const MAX_DEPTH: usize = 8;
        match self {
            Self::Panel => {}
            Self::Warning(start) if start < last_heading && depth < MAX_DEPTH => {
                let start = text.floor_char_boundary(start);
                let label = text[start..].lines().next().unwrap_or_default().to_owned();
                text.replace_range(start..start + label.len(), &Kind::Tab.opening(&label));
            }
            _ => return,
        }
        // On a line of its own, since beside a fence or a heading the mark would undo it.
        text.extend([panels::END, "\n"]);
    }
}
