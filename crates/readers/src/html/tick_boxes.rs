//! Writes a ticked box as "[x]", and an unticked one as "[ ]".

use super::dom::{attached, is_named, is_within, remove, rename, select, text_node};
use scraper::{ElementRef, Html};

pub fn mark(document: &mut Html) {
    let (mut marks, mut spent, mut drawn) = (Vec::new(), Vec::new(), Vec::new());
    for element in select(document, "*") {
        let Some(state) = state(element) else { continue };
        marks.push((element.id(), state, !element.has_children()));
        drawn
            .extend((is_named(element, &["div"]) && !element.has_children()).then(|| element.id()));
        if is_named(element, &["ac:task-status"]) {
            spent.extend(element.children().map(|word| word.id()));
        }
    }
    remove(document, spent);
    // The mark and its words stay on one line.
    rename(document, drawn, "span");
    for (id, state, is_empty) in marks {
        let Some(mut element) = attached(document, id) else { continue };
        // Beside it, since a field may be hidden behind a drawn box.
        if is_empty {
            element.insert_before(text_node(state));
        } else {
            element.prepend(text_node(state));
        }
    }
}

fn state(element: ElementRef) -> Option<&'static str> {
    let has_class =
        |element: ElementRef, name| element.value().classes().any(|class| class == name);
    let is_ticked = match element.value().name() {
        "input" if is_a_statement(element) => element.attr("checked").is_some(),
        "input" => return None,
        _ if element.attr("role") == Some("checkbox") => match element.attr("aria-checked") {
            Some("mixed") => return Some("[-] "),
            state => state == Some("true"),
        },
        // Confluence's tasks as stored and as shown, then Notion's.
        "ac:task-status" => element.text().any(|state| state.trim() == "complete"),
        "li" if element.attr("data-inline-task-id").is_some() => has_class(element, "checked"),
        "div" if has_class(element, "checkbox-on") => true,
        "div" if has_class(element, "checkbox-off") => false,
        _ => return None,
    };
    Some(if is_ticked { "[x] " } else { "[ ] " })
}

/// Themes also use boxes to open a menu, or to switch their colours.
fn is_a_statement(field: ElementRef) -> bool {
    let names = ["class", "id", "role"].into_iter().filter_map(|name| field.attr(name));
    let is_switch = names.map(str::to_lowercase).any(|name| {
        ["toggle", "switch", "menu", "nav", "accordion"].iter().any(|word| name.contains(word))
    });
    let has_words = field
        .next_siblings()
        .take(3)
        .flat_map(|near| near.descendants().take(20))
        .any(|node| node.value().as_text().is_some_and(|text| !text.trim().is_empty()));
    field.attr("type").is_some_and(|kind| kind.eq_ignore_ascii_case("checkbox"))
        && (field.attr("disabled").is_some()
            || !is_switch && (has_words || is_within(field, &["li", "td", "p", "label"])))
}
