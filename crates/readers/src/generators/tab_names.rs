//! Gives each tab the name that the element around it lists, as in `<Tabs items={["Linux"]}>`.

use crate::markup::code;
use crate::markup::panels::MAX_NAME_BYTES;
use content::edits::edited;
use content::text::pattern;
use regex::Regex;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::LazyLock;

static TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(/Tabs|Tabs|Tabs\.Tab|TabItem|Tab)(\s[^<>]*)?>"));
static LIST: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\b(?:items|values)=\{\s*\[(.*)\]"));
/// An object, or else a text.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\{[^{}]*\}|"([^"]*)"|'([^']*)'"#));
static NAMED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(label|title|value)\s*[:=]\s*(?:"([^"]*)"|'([^']*)'|\{)"#));

/// The names of one row of tabs.
#[derive(Default)]
struct Row<'a> {
    in_order: Vec<&'a str>,
    by_value: FxHashMap<&'a str, &'a str>,
    tabs_seen: usize,
}

pub fn given(source: Cow<'_, str>) -> Cow<'_, str> {
    if !source.contains("<Tabs") {
        return source;
    }
    let (code, mut rows, mut edits) = (code::spans(&source, true), Vec::new(), Vec::new());
    for tag in TAG.captures_iter(&source) {
        let Some(name) = tag.get(1).filter(|name| !code::holds(&code, name.start())) else {
            continue;
        };
        let properties = tag.get(2).map_or("", |all| all.as_str());
        match (name.as_str(), rows.last_mut()) {
            ("Tabs", _) => rows.push(row(properties)),
            ("/Tabs", _) => drop(rows.pop()),
            (_, Some(row)) => {
                row.tabs_seen += 1;
                let label = match property(properties, "value") {
                    Some(value) => row.by_value.get(value),
                    None => row.in_order.get(row.tabs_seen - 1),
                };
                let is_named =
                    ["label", "title"].iter().any(|own| property(properties, own).is_some());
                edits.extend(label.filter(|_| !is_named).map(|label| {
                    let label = content::text::prefix(label, MAX_NAME_BYTES).replace('"', "&quot;");
                    (name.end()..name.end(), format!(" label=\"{label}\""))
                }));
            }
            _ => {}
        }
    }
    if edits.is_empty() { source } else { edited(&source, &edits).into() }
}

fn row(properties: &str) -> Row<'_> {
    // After an entry that is computed, every name would go to the wrong tab.
    let is_plain = |list: &regex::Match| {
        ENTRY.split(list.as_str()).all(|gap| matches!(gap.trim(), "" | ","))
            && !list.as_str().contains('\\')
    };
    let list = LIST.captures(properties).and_then(|list| list.get(1)).filter(is_plain);
    let mut row = Row::default();
    for entry in list.iter().flat_map(|list| ENTRY.captures_iter(list.as_str())) {
        let whole = entry.get_match().as_str();
        let text = entry.get(1).or(entry.get(2)).map(|text| text.as_str());
        let label = text.or_else(|| property(whole, "label")).unwrap_or_default();
        row.in_order.push(label);
        row.by_value.extend(property(whole, "value").map(|value| (value, label)));
    }
    row
}

/// Empty where it is computed.
fn property<'a>(properties: &'a str, name: &str) -> Option<&'a str> {
    let found = NAMED.captures_iter(properties).find(|found| &found[1] == name)?;
    Some(found.get(2).or(found.get(3)).map_or("", |value| value.as_str()))
}
