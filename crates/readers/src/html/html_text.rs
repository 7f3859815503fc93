//! Writes HTML as light Markdown. So that codes and paths read as on the page, nothing is escaped
//! but a "#" or a ">" that would start a section or a quotation.

use super::dom::is_named;
use super::heading_ids::{heading_id, id_of, is_target};
use super::{numbering, tables};
use crate::markup::panels;
use content::addresses::is_script;
use ego_tree::NodeRef;
use ego_tree::iter::Edge;
use scraper::{ElementRef, Node};

/// Guards the stack. Deeper elements keep their text and lose their layout.
const MAX_DEPTH: usize = 300;
const BLOCKS: &str = "p div section article main header footer aside details figure \
    figcaption dl dt dd address form fieldset hr caption center";

/// An empty element that `panel_bounds` puts last in a panel.
pub const PANEL_END: &str = "panel-end";

#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Collapsed,
    /// For Markdown, where line ends and indents have a meaning.
    Kept,
}

pub fn render(root: ElementRef, spacing: Spacing) -> String {
    let text = Writer::new(spacing).inside(root);
    text.trim_start_matches('\n').trim_end().to_owned()
}

/// Neighbours that make one block.
pub fn render_nodes(nodes: &[NodeRef<Node>]) -> String {
    let mut writer = Writer::new(Spacing::Collapsed);
    writer.nodes(nodes.iter().copied());
    writer.text.trim().to_owned()
}

/// A block that has no marks of its own.
pub fn is_division(name: &str) -> bool {
    BLOCKS.split_whitespace().any(|block| block == name)
}

pub fn is_heading(element: ElementRef) -> bool {
    matches!(element.value().name(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "summary")
}

struct Writer {
    text: String,
    spacing: Spacing,
    depth: usize,
    /// The id of an empty link, for the Markdown heading that may follow it.
    waiting_id: Option<String>,
    is_in_cell: bool,
    is_struck: bool,
    /// Its text goes inside a line.
    is_inline: bool,
}

impl Writer {
    fn new(spacing: Spacing) -> Self {
        Self {
            text: String::new(),
            spacing,
            depth: 0,
            waiting_id: None,
            is_in_cell: false,
            is_struck: false,
            is_inline: false,
        }
    }

    /// An empty one for the same place.
    fn apart(&self) -> Self {
        Self { text: String::new(), depth: self.depth + 1, waiting_id: None, ..*self }
    }

    /// The text of an element's children, written apart.
    fn inside(&self, element: ElementRef) -> String {
        let mut writer = self.apart();
        writer.children(element);
        writer.text
    }

    fn line_of(&self, element: ElementRef) -> String {
        self.inline(element).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn inline(&self, element: ElementRef) -> String {
        Self { text: String::new(), waiting_id: None, is_inline: true, ..*self }.inside(element)
    }

    fn children(&mut self, element: ElementRef) {
        self.nodes(element.children());
    }

    fn nodes<'a>(&mut self, nodes: impl Iterator<Item = NodeRef<'a, Node>>) {
        for child in nodes {
            match (ElementRef::wrap(child), child.value().as_text()) {
                (Some(inner), _) if self.depth < MAX_DEPTH => {
                    self.depth += 1;
                    self.element(inner);
                    self.depth -= 1;
                }
                (Some(inner), _) => inner.text().for_each(|text| self.words(text)),
                (_, Some(text)) => self.words(text),
                _ => {}
            }
        }
    }

    fn words(&mut self, text: &str) {
        if self.spacing == Spacing::Kept {
            self.text.push_str(text);
            if !text.trim().is_empty() && self.waiting_id.is_some() {
                let start = self.text.len() - text.trim_start().len();
                if self.text[..start].ends_with('\n') {
                    self.mark_heading(start);
                }
                self.waiting_id = None;
            }
            return;
        }
        for letter in text.chars() {
            if !letter.is_ascii_whitespace() && letter != '\u{a0}' {
                if letter == '>' {
                    self.escape_if_a_line_starts(self.text.len());
                }
                self.text.push(letter);
            } else if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
                self.escape_if_a_line_starts(self.text.trim_end_matches('#').len());
                self.text.push(' ');
            }
        }
    }

    fn escape_if_a_line_starts(&mut self, at: usize) {
        if !self.is_inline && (at == 0 || self.text[..at].ends_with('\n')) {
            self.text.insert(at, '\\');
        }
    }

    fn block(&mut self, text: &str) {
        panels::end_paragraph(&mut self.text);
        if !text.trim().is_empty() {
            self.text.push_str(text.trim());
            panels::end_paragraph(&mut self.text);
        }
    }

    fn element(&mut self, element: ElementRef) {
        let attribute = |name| element.attr(name).map(str::trim).filter(|value| !value.is_empty());
        match element.value().name() {
            "head" => {}
            PANEL_END => panels::end_panel(&mut self.text),
            "ri:page"
                if element
                    .parent()
                    .is_some_and(|link| link.descendants().all(|node| !node.value().is_text())) =>
            {
                self.words(attribute("ri:content-title").unwrap_or_default())
            }
            "br" => self.text.push('\n'),
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                self.heading(element, name[1..].parse().unwrap_or(1))
            }
            "summary" => self.heading(element, 6),
            "pre" => {
                self.block(&format!("```\n{}\n```", code(element).trim_matches('\n')));
            }
            "code" | "kbd" => self.text.push_str(&format!("`{}`", self.inline(element).trim())),
            "del" | "s" | "strike" if !self.is_struck => self.struck(element),
            "sup" => {
                let raised = self.line_of(element);
                let is_ordinal =
                    ["er", "re", "ère", "e", "ème", "st", "nd", "rd", "th"].contains(&&*raised);
                let is_plain =
                    is_ordinal || raised.is_empty() || raised.starts_with(['^', '®', '™', '©']);
                self.text.extend([if is_plain { "" } else { "^" }, &raised]);
            }
            "sub" => {
                let joins_a_number = self.text.ends_with(char::is_numeric)
                    && element.text().next().is_some_and(|text| text.starts_with(char::is_numeric));
                self.text.extend(joins_a_number.then_some('_'));
                self.children(element);
            }
            "ul" | "ol" => self.block(&self.list(element)),
            "table" if !tables::is_layout(element) => {
                let in_cell = Self { is_in_cell: true, ..self.apart() };
                self.block(&tables::written(element, |cell| in_cell.inline(cell)))
            }
            "table" | "td" | "th" => self.block(&self.inside(element)),
            "blockquote" => {
                self.block(&format!("> {}", self.inside(element).trim().replace('\n', "\n> ")))
            }
            "img" => {
                self.words(&attribute("alt").map(|alt| format!("[{alt}]")).unwrap_or_default())
            }
            "iframe" | "video" => {
                self.block(attribute("src").filter(|url| is_address(url)).unwrap_or_default())
            }
            "a" if self.spacing == Spacing::Kept && is_target(element) => self.target(element),
            "a" => self.link(element, attribute("href").filter(|url| is_link(element, url))),
            name if is_division(name) => self.block(&self.inside(element)),
            _ => {
                // A custom element, such as a tab, has its heading in an attribute.
                if self.spacing == Spacing::Kept
                    && !element.value().name().starts_with("x-")
                    && let Some(label) = attribute("label").or(attribute("title"))
                {
                    self.text.push_str(&format!("{label}: "));
                }
                self.children(element);
            }
        }
    }

    fn struck(&mut self, element: ElementRef) {
        let words = Self { is_struck: true, ..self.apart() }.line_of(element);
        let raw = String::from_iter(element.text());
        let space = |is_there| if is_there { " " } else { "" };
        self.words(space(raw.starts_with(char::is_whitespace)));
        if !words.is_empty() {
            // Four tildes in a row would end no mark.
            self.text.extend([space(self.text.ends_with('~')), "~~", &words, "~~"]);
            self.words(space(raw.ends_with(char::is_whitespace)));
        }
    }

    /// Its id goes with it as "{#id}", which the outline reads and takes out.
    fn heading(&mut self, element: ElementRef, level: usize) {
        let line = self.line_of(element);
        // The marks stay out of the words, which are trimmed and may end with an id.
        let openings = panels::UNNAMED.repeat(line.matches(panels::UNNAMED).count());
        let line = line.replace(panels::UNNAMED, "");
        let line = line.trim_end();
        // A summary may hold a heading of its own.
        let holds_a_heading = element.descendent_elements().skip(1).any(is_heading);
        let words = line
            .trim_start_matches('#')
            .strip_prefix(' ')
            .filter(|_| holds_a_heading)
            .unwrap_or(line);
        let is_nested = element
            .ancestors()
            .filter_map(ElementRef::wrap)
            .any(|above| is_named(above, &["li", "blockquote", "summary", "a"]));
        let id =
            heading_id(element).filter(|_| !is_nested && !self.is_in_cell && !words.ends_with('}'));
        let id = id.map(|id| format!(" {{#{id}}}")).unwrap_or_default();
        let marks = "#".repeat(level);
        self.block(&if words.is_empty() {
            String::new()
        } else {
            format!("{marks} {openings}{words}{id}")
        });
    }

    /// In Markdown, an empty link in a heading or just above it gives that heading's id.
    fn target(&mut self, element: ElementRef) {
        self.waiting_id = id_of(element).map(str::to_owned);
        self.mark_heading(self.text.rfind('\n').map_or(0, |end| end + 1));
    }

    fn mark_heading(&mut self, line_start: usize) {
        let line = &self.text[line_start..];
        let marks = line.len() - line.trim_start_matches('#').len();
        if marks > 0
            && line[marks..].starts_with(' ')
            && let Some(id) = self.waiting_id.take()
        {
            self.text.insert_str(line_start + marks, &format!(" {{#{id}}}"));
        }
    }

    fn link(&mut self, element: ElementRef, address: Option<&str>) {
        let Some(address) = address else { return self.children(element) };
        // Written once only: twice at each level of nesting would take exponential time.
        let (words, raw) = (self.line_of(element), element.text().collect::<String>());
        let [before, after] =
            [raw.starts_with(' '), raw.ends_with(' ')].map(|space| if space { " " } else { "" });
        self.words(&match words.is_empty() || address.trim_start_matches("mailto:") == words {
            true => format!("{before}{words}{after}"),
            false => format!("{before}[{words}]({}){after}", address.replace(' ', "%20")),
        });
    }

    fn list(&self, list: ElementRef) -> String {
        let stated = |element: ElementRef, name| {
            element.attr(name)?.trim().parse::<i32>().ok().map(i64::from)
        };
        let (first, step) = match list.attr("reversed") {
            Some(_) => (list.child_elements().count() as i64, -1),
            None => (1, 1),
        };
        let mut number = stated(list, "start").unwrap_or(first);
        let mut lines = Vec::new();
        for child in list.children() {
            let Some(item) = ElementRef::wrap(child) else {
                lines.extend(child.value().as_text().map(|text| text.trim().to_owned()));
                continue;
            };
            number = stated(item, "value").unwrap_or(number);
            let kind = item.attr("type").or(list.attr("type")).unwrap_or_default();
            let (marker, text) = match (list.value().name(), item.value().name()) {
                ("ol", "li") => (numbering::label(number, kind) + ". ", self.inside(item)),
                (_, "li") => ("- ".to_owned(), self.inside(item)),
                // Editors put a nested list beside its item.
                (_, "ul" | "ol") => ("  ".to_owned(), self.list(item)),
                _ => (String::new(), self.inside(item)),
            };
            number += step * i64::from(item.value().name() == "li");
            // Markdown has no lettered lists, and would take a deeper indent under one for code.
            let width = if marker.starts_with(char::is_alphabetic) { 3 } else { marker.len() };
            let indent = format!("\n{}", " ".repeat(width));
            lines.push(format!(
                "{marker}{}",
                text.trim().replace("\n\n", "\n").replace('\n', &indent)
            ));
        }
        lines.retain(|line| !line.trim().is_empty());
        lines.join("\n")
    }
}

fn is_address(url: &str) -> bool {
    !url.starts_with('#') && !is_script(url)
}

/// A link within the page counts, unless it is a button or a heading's link to itself.
fn is_link(element: ElementRef, url: &str) -> bool {
    let Some(anchor) = url.strip_prefix('#') else { return is_address(url) };
    let mut near =
        element.ancestors().filter_map(ElementRef::wrap).chain(element.descendent_elements());
    anchor.contains(char::is_alphanumeric) && !near.any(is_heading)
}

fn code(element: ElementRef) -> String {
    let pieces = element.traverse().map(|edge| match edge {
        Edge::Open(node) | Edge::Close(node)
            if ElementRef::wrap(node)
                .is_some_and(|inner| is_named(inner, &["del", "s", "strike"])) =>
        {
            "~~"
        }
        Edge::Open(node) => match node.value() {
            Node::Text(text) => text,
            Node::Element(inner) if matches!(inner.name(), "br" | "div" | "tr") => "\n",
            _ => "",
        },
        Edge::Close(_) => "",
    });
    pieces.collect()
}
