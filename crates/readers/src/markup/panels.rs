//! Tabs, folded panels and boxes. Whatever their spelling, the readers put the same marks around them.
//! The marks are taken out of the finished body, and its sections are told what they stand in.

use super::outline;
use content::Section;
use content::edits::edited;
use content::text::{WARNINGS, one_line, pattern, words};
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

// Unicode keeps these for a program's own use.
const TAB: char = '\u{fdd0}';
const FOLD: char = '\u{fdd1}';
const NAMED: char = '\u{fdd2}';
pub const END: &str = "\u{fdd3}";
/// Opens a panel at the start of its line. HTML has it, whose reader names the headings itself.
pub const UNNAMED: &str = "\u{fdd4}";
const BOX: char = '\u{fdd5}';
pub const MARKS: [char; 6] = [TAB, FOLD, NAMED, '\u{fdd3}', '\u{fdd4}', BOX];

/// Lines that hold only the ends of panels, and the blank lines around them.
static ENDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\n(?:[ \t\n]*{END})+(?:[ \t]*\n)+")));

/// That of HTML's `<summary>`.
const FOLD_LEVEL: u8 = 6;
pub const MAX_NAME_BYTES: usize = 200;
/// A longer box with a heading is a section, and no aside of the section around it.
pub const MAX_ASIDE_BYTES: usize = 1000;
/// A heading names no more of the panels around it.
const MAX_NAMES: usize = 3;

pub const ADMONITIONS: &str = "note tip info warning caution danger important success check";

/// Shortcodes whose first value is one of those.
pub const BOXES: [&str; 5] = ["hint", "alert", "callout", "notice", "admonition"];

pub fn is_a_warning(label: &str) -> bool {
    let kind = words::split(label).next().unwrap_or_default();
    WARNINGS.split('|').any(|known| known.eq_ignore_ascii_case(kind))
}

fn is_box(name: &str) -> bool {
    ADMONITIONS.split(' ').chain(BOXES).any(|known| known == name)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Tab,
    Fold,
    /// A warning, a note or the like.
    Box,
}

impl Kind {
    /// Of a component, a shortcode or a box.
    pub fn of(name: &str) -> Option<Self> {
        match &*name.to_lowercase().replace(['-', '_', '.'], "") {
            "tab" | "tabitem" | "tabpanel" | "tabsitem" | "tabstab" | "grouptab" | "codetab" => {
                Some(Self::Tab)
            }
            "accordion" | "accordionitem" | "expandable" | "expand" | "expander" | "details"
            | "collapse" | "collapsible" | "dropdown" | "disclosure" | "faqitem" => {
                Some(Self::Fold)
            }
            name => is_box(name).then_some(Self::Box),
        }
    }

    /// `label`, as the start of a panel that runs to the next `END`.
    pub fn opening(self, label: &str) -> String {
        let mark = match self {
            Self::Tab => TAB,
            Self::Fold => FOLD,
            Self::Box => BOX,
        };
        format!("{mark}{label}{NAMED}")
    }
}

pub struct Panel {
    kind: Kind,
    name: String,
    label: Range<usize>,
    end: usize,
}

impl Panel {
    pub fn offsets(&mut self) -> [&mut usize; 3] {
        [&mut self.label.start, &mut self.label.end, &mut self.end]
    }
}

/// For whatever reads the text before that is a finished body.
pub fn unmarked(text: &str) -> Cow<'_, str> {
    if text.contains(MARKS) { text.replace(MARKS, "").into() } else { text.into() }
}

/// Leaves `text` empty, or with one line that is blank but for the ends of panels.
pub fn end_paragraph(text: &mut String) {
    text.truncate(text.trim_end().len());
    if !text.is_empty() {
        text.push_str(if text.ends_with(END) { "\n" } else { "\n\n" });
    }
}

pub fn end_panel(text: &mut String) {
    end_paragraph(text);
    if !text.is_empty() {
        text.insert_str(text.len() - 1, END);
    }
}

/// So that a definition on the next line is not taken for more of a paragraph. [`taken_out`] undoes it.
pub fn with_ends_apart(text: String) -> String {
    static ALONE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\n[ \t]*{END}+\n")));
    if text.contains(END) { ALONE.replace_all(&text, "$0\n").into_owned() } else { text }
}

/// A short box that opens with its only heading stays in the section that it speaks of.
fn with_titles_as_labels(body: &str) -> Cow<'_, str> {
    static TITLED: LazyLock<Regex> = LazyLock::new(|| {
        let text = format!("[^{}]*", String::from_iter(MARKS));
        pattern(&format!(r"{BOX}({text}){NAMED}\s*(#{{2,6}}) +(.+)\n({text}){END}"))
    });
    TITLED.replace_all(body, |found: &Captures| {
        let (whole, [label, marks, title, text]) = found.extract();
        let is_a_part = !is_a_warning(label) && (marks == "##" || outline::own_id(title).is_some());
        if is_a_part
            || text.len() > MAX_ASIDE_BYTES
            || title.contains(MARKS)
            || !outline::headings(text).is_empty()
        {
            return whole.to_owned();
        }
        let title = outline::own_id(title).map_or(title, |(_, id)| &title[..id.start]);
        let gap = if label.ends_with(':') { " " } else { "\n\n" };
        let label = format!("{label}{gap}{title}");
        format!(
            "{}\n\n{}{END}",
            Kind::Box.opening(label.trim_start()),
            text.trim_start_matches('\n')
        )
    })
}

/// The body without its marks, and its panels in order.
pub fn taken_out(body: String) -> (String, Vec<Panel>) {
    if !body.contains(MARKS) {
        return (body, Vec::new());
    }
    let body = with_titles_as_labels(&body);
    let body = ENDS.replace_all(&body, |ends: &Captures| {
        format!("\n{}\n", END.repeat(ends[0].matches(END).count()))
    });
    let (mut text, mut panels, mut open) = (String::new(), Vec::<Panel>::new(), Vec::new());
    let mut line_start = 0;
    for letter in body.chars() {
        let at = if UNNAMED.starts_with(letter) { line_start } else { text.len() };
        line_start = if letter == '\n' { at + 1 } else { line_start };
        match letter {
            _ if matches!(letter, TAB | FOLD | BOX) || UNNAMED.starts_with(letter) => {
                let kind = match letter {
                    TAB => Kind::Tab,
                    BOX => Kind::Box,
                    _ => Kind::Fold,
                };
                open.push(panels.len());
                panels.push(Panel { kind, name: String::new(), label: at..at, end: usize::MAX });
            }
            NAMED => {
                if let Some(panel) = panels.last_mut().filter(|panel| panel.label.is_empty()) {
                    let words = text[panel.label.start..].trim_end_matches(':');
                    (panel.name, panel.label.end) = (one_line(words, MAX_NAME_BYTES), at);
                }
            }
            _ if END.starts_with(letter) => {
                open.pop().into_iter().for_each(|last| panels[last].end = at)
            }
            _ => text.push(letter),
        }
    }
    text.truncate(text.trim_end().len());
    panels.retain(|panel| panel.label.end <= text.len());
    (text, panels)
}

fn named(panels: &[Panel]) -> impl Iterator<Item = &Panel> {
    panels.iter().filter(|panel| !panel.name.is_empty())
}

/// Starts a section at each folded panel, and at each tab whose first words would otherwise fall
/// in a section of the tab before it. The headings keep their ids.
pub fn add_sections(body: &str, panels: &[Panel], sections: &mut Vec<Section>) {
    if panels.is_empty() {
        return;
    }
    let mut uses: FxHashMap<_, _> = sections.iter().map(|one| (one.id.clone(), 0)).collect();
    let mut headings = std::mem::take(sections).into_iter().peekable();
    // For each open tab, its end and the number of its first section.
    let mut tabs: Vec<(usize, usize)> = Vec::new();
    for panel in named(panels).filter(|panel| panel.kind != Kind::Box) {
        let Range { start, end } = panel.label;
        sections.extend(std::iter::from_fn(|| headings.next_if(|one| one.span.start <= start)));
        let mut left = None;
        while let Some(tab) = tabs.pop_if(|(end, _)| *end <= start) {
            left = Some(tab);
        }
        let next = headings.peek().map_or(body.len(), |next| next.span.start);
        let level = match (panel.kind, left) {
            (Kind::Fold, _) => Some(FOLD_LEVEL),
            (Kind::Tab, Some((left_at, first))) => {
                let has_words =
                    body.get(end..next).is_some_and(|lead| !lead.trim_start().is_empty());
                let is_still_there = sections.last().is_some_and(|last| last.span.start < left_at);
                let levels = sections[first..].iter().map(|one| one.level);
                levels.min().filter(|_| has_words && is_still_there)
            }
            _ => None,
        };
        tabs.extend((panel.kind == Kind::Tab).then_some((panel.end, sections.len())));
        let is_apart = end <= next && sections.last().is_none_or(|last| last.span.end <= start);
        if let Some(level) = level.filter(|_| is_apart) {
            let id = outline::unused(outline::slug(&panel.name), '-', &mut uses);
            sections.push(Section {
                id,
                anchor: None,
                heading: panel.name.clone(),
                level,
                span: start..end,
            });
        }
    }
    sections.extend(headings);
}

/// Text after a panel is no part of that panel's last section. It starts one that is named after the
/// heading above the panel, or after the `title`, and whose heading takes no room in the body.
pub fn resume_sections(body: &str, title: &str, panels: &[Panel], sections: &mut Vec<Section>) {
    if panels.is_empty() {
        return;
    }
    let mut uses: FxHashMap<_, _> = sections.iter().map(|one| (one.id.clone(), 0)).collect();
    let mut later = std::mem::take(sections).into_iter().peekable();
    // Where a panel opens or ends, whether it opens, and where the next words may start.
    let mut bounds = Vec::from_iter(panels.iter().flat_map(|panel| {
        [(panel.label.start, true, panel.label.end), (panel.end, false, panel.end)]
    }));
    bounds.sort_unstable();
    // The text belongs to the last of the first `own` sections. Each open panel keeps that count.
    let (mut own, mut around) = (0, Vec::new());
    for (number, &(at, opens, words_start)) in bounds.iter().enumerate() {
        while let Some(section) = later.next_if(|one| one.span.start < at) {
            sections.push(section);
            own = sections.len();
        }
        if !opens {
            own = around.pop().unwrap_or(own);
        }
        let next_bound = bounds.get(number + 1).map_or(usize::MAX, |(next, ..)| *next);
        let end = later.peek().map_or(body.len(), |next| next.span.start).min(next_bound);
        if let Some(first) = sections.get(own)
            && let Some(last) = sections.last().filter(|last| last.span.end <= at)
            && body.get(words_start..end).is_some_and(|text| text.contains(char::is_alphanumeric))
        {
            let above = sections[..own].last();
            let heading = above.map_or(title, |above| &above.heading).to_owned();
            let start = end - body[at..end].trim_start().len();
            sections.push(Section {
                id: outline::unused(outline::slug(&heading), '-', &mut uses),
                anchor: above.and_then(|above| above.anchor.clone()),
                heading,
                level: first.level.min(last.level),
                span: start..start,
            });
            own = sections.len();
        }
        around.extend(opens.then_some(own));
    }
    sections.extend(later);
}

/// Writes after each heading the panels that it stands in, as in "Uninstall (macOS)". A tab or
/// a box that opens with a heading then needs no label, which would end the section before it.
pub fn with_headings_named(body: String, panels: &[Panel], sections: &mut [Section]) -> String {
    let (mut later, mut open, mut edits, mut added) =
        (named(panels).peekable(), Vec::new(), Vec::new(), 0);
    let (mut removed, mut last_end) = (0, 0);
    for section in sections {
        let Range { start, end } = section.span;
        while let Some(panel) = later.next_if(|panel| panel.label.start < start) {
            while open.pop_if(|last: &mut &Panel| last.end <= panel.label.start).is_some() {}
            open.push(panel);
            let label = &panel.label;
            let is_needless = panel.kind != Kind::Fold
                && last_end <= label.start
                && start < end.min(panel.end)
                && body.get(label.end..start).is_some_and(|gap| gap.trim_start().is_empty())
                && body[..label.start].chars().next_back().is_none_or(|last| last == '\n');
            if is_needless {
                edits.push((label.start..start, String::new()));
                (removed, last_end) = (removed + start - label.start, start);
            }
        }
        while open.pop_if(|last| last.end <= start).is_some() {}
        section.span.start = start + added - removed;
        if !open.is_empty() {
            let names =
                open[open.len().saturating_sub(MAX_NAMES)..].iter().map(|panel| &*panel.name);
            let names = format!(" ({})", Vec::from_iter(names).join(", "));
            // Before an underline, closing marks or a label's colon.
            let line = body[start..end].lines().next().unwrap_or_default();
            let words =
                line.trim_end_matches('#').strip_suffix(' ').unwrap_or(line).trim_end_matches(':');
            section.heading += &names;
            if start < end {
                added += names.len();
                edits.push((start + words.len()..start + words.len(), names));
            }
        }
        (section.span.end, last_end) = (end + added - removed, end);
    }
    if edits.is_empty() { body } else { edited(&body, &edits) }
}
