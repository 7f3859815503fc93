//! Markdown that no viewer runs or fetches anything for.

use pulldown_cmark::{Event, Parser, Tag};

pub fn escaped(text: &str) -> String {
    let marks =
        |letter: char| "\\`*_[]<>&~".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().flat_map(marks).collect()
}

/// The article's own Markdown is kept, unless a viewer would run or fetch part of it.
pub fn quoted(text: &str) -> String {
    let quote = |text: &str| format!("> {}", text.replace(['\n', '\r'], "\n> "));
    let is_active = |event: Event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            dest_url.contains(':')
                && !dest_url.starts_with("http")
                && !dest_url.starts_with("mailto:")
        }
        other => {
            matches!(other, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }))
        }
    };
    if Parser::new(&quote(text)).any(is_active) { quote(&escaped(text)) } else { quote(text) }
}
