//! Parses one part, and looks things up by local name, so that transitional and strict files read alike.

use roxmltree::{Document, Node, ParsingOptions};

/// The error is the cause and the remedy.
pub type Result<T> = std::result::Result<T, String>;

/// The parser and the reader both recurse once for each level.
const MAX_DEPTH: usize = 128;
/// On an element and its ancestors together: the parser compares each with every other.
const MAX_OPEN_ATTRIBUTES: usize = 512;
const MAX_NODES: u32 = 2_000_000;

pub fn parse(xml: &str) -> Result<Document<'_>> {
    if !is_shallow(xml) {
        return Err(format!(
            "its content is nested too deeply (over {MAX_DEPTH} levels or {MAX_OPEN_ATTRIBUTES} attributes); \
             take out tables within tables, and save it again from Word"
        ));
    }
    let options =
        ParsingOptions { nodes_limit: MAX_NODES, allow_dtd: false, ..ParsingOptions::default() };
    Document::parse_with_options(xml, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => {
            format!("it has over {MAX_NODES} XML nodes; split it up")
        }
        _ => format!("its XML is damaged at {}; save it again from Word", error.pos()),
    })
}

fn is_shallow(mut rest: &str) -> bool {
    // For each open element, its attributes plus those of its ancestors.
    let mut open: Vec<usize> = Vec::new();
    while let Some((_, tag)) = rest.split_once('<') {
        let skipped =
            [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")].iter().find_map(|(start, end)| {
                Some(tag.strip_prefix(start)?.split_once(end).map_or("", |cut| cut.1))
            });
        rest = skipped.unwrap_or(tag);
        if tag.starts_with('/') {
            open.pop();
        } else if skipped.is_none() {
            let mut attributes = open.last().copied().unwrap_or(0);
            let mut quote = None;
            let end = tag.find(|c| {
                match quote {
                    Some(opening) if opening == c => quote = None,
                    None if c == '"' || c == '\'' => {
                        (quote, attributes) = (Some(c), attributes + 1)
                    }
                    _ => {}
                }
                quote.is_none() && c == '>'
            });
            let (inside, after) =
                end.and_then(|end| tag.split_at_checked(end)).unwrap_or((tag, ""));
            if open.len() >= MAX_DEPTH || attributes > MAX_OPEN_ATTRIBUTES {
                return false;
            }
            if !inside.ends_with('/') {
                open.push(attributes);
            }
            rest = after;
        }
    }
    true
}

pub fn elements<'a, 'x>(node: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(Node::is_element)
}

/// The branches say the same thing in two ways, so only one is read.
pub fn alternative<'a, 'x>(node: Node<'a, 'x>) -> Option<Node<'a, 'x>> {
    // `cx` is a newer kind of chart, whose fallback is a picture that would pass unremarked.
    let is_known = |prefix: &str| {
        matches!(prefix, "wps" | "wpg" | "wpc" | "w14" | "wp14" | "v") || prefix.starts_with("cx")
    };
    let is_readable = |choice: &Node| {
        choice.attr("Requires").is_some_and(|all| all.split_whitespace().all(is_known))
    };
    elements(node)
        .find(is_readable)
        .or_else(|| node.child("Fallback"))
        .or_else(|| node.child("Choice"))
}

/// Properties, deletions, prompts to fill in and tables of contents.
pub fn is_left_out(node: Node) -> bool {
    match node.name() {
        "del" | "moveFrom" | "conflictDel" => true,
        "tr" => node.child("trPr").child("del").is_some(),
        "tc" => node.child("tcPr").child("cellDel").is_some(),
        "sdt" => {
            let control = node.child("sdtPr");
            control.flag("showingPlcHdr") == Some(true)
                || control.child("docPartObj").value("docPartGallery") == Some("Table of Contents")
        }
        name => name.ends_with("Pr"),
    }
}

pub trait Element<'a, 'x: 'a>: Copy {
    fn name(self) -> &'a str;
    fn attr(self, name: &str) -> Option<&'a str>;
    fn child(self, name: &str) -> Option<Node<'a, 'x>>;
    /// The text directly inside it.
    fn content(self) -> String;

    fn value(self, child: &str) -> Option<&'a str> {
        self.child(child)?.attr("val")
    }

    fn number(self, child: &str) -> Option<usize> {
        self.value(child)?.trim().parse().ok()
    }

    /// A switch such as `<w:b/>`, which is on unless it says otherwise.
    fn flag(self, child: &str) -> Option<bool> {
        Some(!matches!(self.child(child)?.attr("val"), Some("0" | "false" | "off")))
    }
}

impl<'a, 'x> Element<'a, 'x> for Node<'a, 'x> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn attr(self, name: &str) -> Option<&'a str> {
        self.attributes()
            .find(|attribute| attribute.name() == name)
            .map(|attribute| attribute.value())
    }

    fn child(self, name: &str) -> Option<Node<'a, 'x>> {
        self.children().find(|child| child.name() == name)
    }

    fn content(self) -> String {
        self.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
    }
}

/// Properties are optional everywhere.
impl<'a, 'x> Element<'a, 'x> for Option<Node<'a, 'x>> {
    fn name(self) -> &'a str {
        self.map_or("", Element::name)
    }

    fn attr(self, name: &str) -> Option<&'a str> {
        self?.attr(name)
    }

    fn child(self, name: &str) -> Option<Node<'a, 'x>> {
        self?.child(name)
    }

    fn content(self) -> String {
        self.map(Element::content).unwrap_or_default()
    }
}
