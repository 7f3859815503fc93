//! HTML that shows a reader more than its visible text: icons and Confluence's macros.

use super::dom::{remove, rename, select, text_node, words_of};
use super::icons::is_icon;
use crate::markup::admonitions;
use crate::markup::delimited_spans::Marks;
use crate::markup::hole::HOLE;
use crate::markup::icons;
use crate::markup::panels::ADMONITIONS;
use content::Marking;
use content::text::{self, pattern};

use scraper::{ElementRef, Html, Node};
use std::borrow::Cow;
use std::sync::LazyLock;

const UNSEEN: [&str; 3] = ["sr-only", "visually-hidden", "screen-reader-text"];

/// Confluence keeps code in CDATA, which HTML reads as a comment that ends at the first ">".
pub fn without_cdata(source: &str) -> Cow<'_, str> {
    static CDATA: LazyLock<Marks> = LazyLock::new(|| Marks {
        openings: pattern(r"(<ac:plain-text-(?:link-)?body>\s*<!\[CDATA\[)"),
        closings: vec![pattern(r"\]\]>")],
    });
    let (mut text, mut done) = (String::new(), 0);
    for found in CDATA.find(source, &[]).into_iter().filter(|found| found.is_closed) {
        let (opening, inside) = source[found.span.start..found.span.end - 3]
            .split_once("<![CDATA[")
            .unwrap_or_default();
        let element = if opening.contains("link") { "span" } else { "pre" };
        let escaped = inside.replace('&', "&amp;").replace('<', "&lt;");
        text += &format!(
            "{}{opening}<{element}>{escaped}</{element}>",
            &source[done..found.span.start]
        );
        done = found.span.end;
    }
    if done == 0 { source.into() } else { (text + &source[done..]).into() }
}

/// Writes their words into the document.
pub fn spell_out(document: &mut Html, markings: &mut Vec<Marking>) {
    let folds = select(document, r"[ac\:name=expand]").into_iter();
    let titles = folds.filter_map(|fold| {
        Some((
            fold.id(),
            fold.child_elements().find(|one| one.attr("ac:name") == Some("title"))?.id(),
        ))
    });
    let (folds, titles) = titles.unzip();
    rename(document, folds, "details");
    rename(document, titles, "summary");
    let (mut labels, mut spent) = (Vec::new(), Vec::new());
    for cell in select(document, "td, th").into_iter().filter(|cell| is_only_an_icon(*cell)) {
        labels.push((cell.id(), meaning(cell).unwrap_or_else(|| {
            let caution = format!("an icon in a table is served as \"{HOLE}\"; give it an aria-label or an alt text");
            markings.push(Marking::Caution(caution));
            HOLE.to_owned()
        })));
        spent.extend(cell.children().map(|child| child.id()));
    }
    for element in document.root_element().descendent_elements() {
        match (element.value().name(), element.attr("ac:name").unwrap_or_default()) {
            ("ac:structured-macro", kind) if ADMONITIONS.split(' ').any(|known| known == kind) => {
                labels.push((element.id(), admonitions::label(kind, "") + " "))
            }
            ("ac:structured-macro", name) if is_for_some_readers(element, name) => {
                let caution = "text that Confluence shows only to some readers is left out";
                markings.push(Marking::Caution(caution.to_owned()));
                spent.push(element.id());
            }
            ("ri:user", _) if is_a_bare_link(element) => {
                let caution = format!(
                    "a person who is named by an account is served as \"{HOLE}\"; write the name"
                );
                markings.push(Marking::Caution(caution));
                labels.push((element.id(), HOLE.to_owned()));
            }
            ("ri:attachment", _) if is_a_bare_link(element) => labels
                .extend(element.attr("ri:filename").map(|name| (element.id(), name.to_owned()))),
            ("ac:parameter", "title") => labels.extend(
                words_of(&[element])
                    .zip(element.parent())
                    .map(|(title, parent)| (parent.id(), title + " ")),
            ),
            ("ac:structured-macro", "include" | "excerpt-include" | "multiexcerpt-include") => {
                let caution = format!(
                    "text from another Confluence page is served as \"{HOLE}\"; export the page as HTML"
                );
                markings.push(Marking::Caution(caution));
                labels.push((element.id(), format!(" {HOLE} ")));
            }
            ("ac:parameter", "hidden") if words_of(&[element]).as_deref() == Some("true") => {
                spent.extend(element.parent().map(|hidden| hidden.id()))
            }
            ("ac:emoticon", name) => {
                let sign = element.attr("ac:emoji-fallback").filter(|sign| !sign.is_ascii());
                labels
                    .extend(icons::mark(name).or(sign).map(|mark| (element.id(), mark.to_owned())))
            }
            // Confluence writes a date as an empty element, which HTML reads as one that is left open.
            ("time", _)
                if !text::prefix(&element.text().take(3).collect::<String>(), 40)
                    .contains(char::is_numeric) =>
            {
                labels.extend(element.attr("datetime").map(|date| (element.id(), date.to_owned())))
            }
            _ => {}
        }
        spent.extend(
            matches!(
                element.value().name(),
                "ac:parameter"
                    | "ac:placeholder"
                    | "ac:task-id"
                    | "ac:task-uuid"
                    | "ac:adf-attribute"
                    | "ac:adf-fallback"
            )
            .then(|| element.id()),
        );
    }
    for (id, label) in labels.into_iter().rev() {
        if let Some(mut element) = document.tree.get_mut(id) {
            element.prepend(text_node(label));
        }
    }
    remove(document, spent);
}

/// By its name, as "show-if" is, or by a parameter that names its readers.
fn is_for_some_readers(own: ElementRef, name: &str) -> bool {
    let names_readers = |child: ElementRef| {
        matches!(child.attr("ac:name"), Some("group" | "groups" | "user" | "users" | "permission"))
    };
    ["show-", "hide-"].iter().any(|start| name.starts_with(start))
        || (own.child_elements().any(names_readers)
            && own.child_elements().any(|child| child.value().name() == "ac:rich-text-body"))
}

/// Confluence then shows the name of what it leads to.
fn is_a_bare_link(target: ElementRef) -> bool {
    let link = target.parent().and_then(ElementRef::wrap);
    link.is_some_and(|link| {
        link.value().name() == "ac:link" && link.text().take(20).all(|text| text.trim().is_empty())
    })
}

/// A cell with a few elements, among them an icon, and no text beside it.
fn is_only_an_icon(cell: ElementRef) -> bool {
    let is_aside = |element: ElementRef| {
        is_icon(&element) || element.value().classes().any(|class| UNSEEN.contains(&class))
    };
    let is_shown = |node: ego_tree::NodeRef<Node>| {
        let mut above = node
            .ancestors()
            .take_while(|above| above.id() != cell.id())
            .filter_map(ElementRef::wrap);
        node.value().as_text().is_some_and(|text| !text.trim().is_empty()) && !above.any(is_aside)
    };
    cell.descendants().nth(200).is_none()
        && cell.descendent_elements().skip(1).any(|inner| is_icon(&inner))
        && !cell.descendants().any(is_shown)
}

fn meaning(cell: ElementRef) -> Option<String> {
    let stated = |element: ElementRef| {
        ["aria-label", "title", "alt"].iter().find_map(|name| element.attr(name)).map(str::to_owned)
    };
    let drawn = |element: ElementRef| {
        element
            .value()
            .classes()
            .chain(element.attr("data-icon"))
            .find_map(icons::mark)
            .map(str::to_owned)
    };
    let inside = || cell.descendent_elements();
    inside()
        .find_map(stated)
        .filter(|label| !label.trim().is_empty())
        .or_else(|| words_of(&[cell]))
        .or_else(|| inside().find_map(drawn))
}
