//! What can be known of an MDX component's text, which is what its properties say.

use super::rendering::Rendering;
use super::templates::is_reference;
use crate::markup::panels::{ADMONITIONS, Kind};
use crate::markup::{admonitions, icons, pictures};
use content::text::pattern;
use regex::Regex;

use std::sync::LazyLock;

/// Properties that no reader sees, in lower case.
const TECHNICAL: &str = "class classname style id key icon icontype src img image width height color variant \
    size type kind cols groupid querystring defaultvalue default lang language target rel mode align role for slug \
    theme layout loading file path";
const ADDRESSES: &str = "href link to url";
/// Components that have no words.
const DECORATIVE: &str =
    "image img frame video br divider spacer tocinline doccardlist head script";

/// Properties with no value that a reader is shown.
const FLAGS: &str = "required deprecated";
/// Components whose name changes what their text means.
const VERDICTS: [(&str, &str); 7] = [
    ("Do", "do"),
    ("Dont", "don't"),
    ("DoNot", "don't"),
    ("Good", "good"),
    ("Bad", "bad"),
    ("Deprecated", "deprecated"),
    ("EnterpriseOnly", "enterprise only"),
];

static PROPERTY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"([\w-]+)=(?:"([^"]*)"|'([^']*)'|\{ *(?:"([^"]*)"|'([^']*)'|([0-9.]+)) *\}|(\{))"#)
});

/// The words that open a component. `is_empty` says that it has no children, and `before` and `after` are the text around it.
pub fn text(
    name: &str,
    properties: &str,
    is_empty: bool,
    (before, after): (&str, &str),
    page: &mut Rendering,
) -> String {
    let is = |names: &str, name: &str| {
        names.split_whitespace().any(|known| known.eq_ignore_ascii_case(name))
    };
    let (mut words, mut kind, mut tab, mut is_computed) =
        (Vec::new(), is(ADMONITIONS, name).then_some(name), None, false);
    let mut icon = None;
    for property in PROPERTY.captures_iter(properties) {
        let (Some(key), Some(value)) = (property.get(1), property.iter().skip(2).flatten().next())
        else {
            continue;
        };
        match (key.as_str(), value.as_str()) {
            ("type" | "kind" | "variant", value) if is(ADMONITIONS, value) => kind = Some(value),
            ("type", "warn") => kind = Some("warning"),
            ("type", "error") if name == "Callout" => kind = Some("danger"),
            ("icon" | "name", value) if name == "Icon" => {
                icon = Some(value).filter(|value| *value != "{")
            }
            // These document a parameter, as in Mintlify's <ParamField>.
            ("path" | "type" | "default", value) if name.ends_with("Field") && value != "{" => {
                words.push(if &property[1] == "default" {
                    format!("default {value}")
                } else {
                    value.to_owned()
                })
            }
            ("size", value) if value.contains(' ') => words.push(value.to_owned()),
            (key, _)
                if is(TECHNICAL, key) || key.starts_with("data-") || key.starts_with("aria-") => {}
            ("title" | "label", "{") if !is_empty => {
                words.push(page.hole("title of", name, "write it as plain text"))
            }
            (_, "{") => is_computed = true,
            // A tab's value is its label where it has none.
            ("value", value) if name.starts_with("Tab") => tab = Some(value.to_owned()),
            (key, address) if is(ADDRESSES, key) => words.push(format!("[{address}]({address})")),
            (_, value) => words.extend((!value.trim().is_empty()).then(|| value.to_owned())),
        }
    }
    let flags = PROPERTY.replace_all(properties, "");
    words.extend(flags.split_whitespace().filter(|flag| is(FLAGS, flag)).map(str::to_owned));
    let verdict = VERDICTS.iter().find(|(own, _)| *own == name).map(|(_, verdict)| *verdict);
    let kind = kind.or(verdict.filter(|_| !is_empty));
    let words = if words.is_empty() { tab.unwrap_or_default() } else { words.join(", ") };
    if !is_empty {
        let label = admonitions::label(kind.unwrap_or_default(), &words);
        let gap = if label.is_empty() { "" } else { " " };
        return Kind::of(name).map_or(label.clone(), |panel| panel.opening(&label)) + gap;
    }
    match page.variable(name) {
        Some(given) => given,
        None if name.ends_with("Icon") && words.is_empty() => {
            icons::text(icon.unwrap_or(name), before)
        }
        None if pictures::is_picture(name) && pictures::is_alone(before, after) => words,
        None if is_reference(name, &words) && !is(DECORATIVE, name) => {
            page.variable(&words).unwrap_or_else(|| {
                page.hole("placeholder", &words, "give its text in [data.variables]")
            })
        }
        None if is(DECORATIVE, name) || (!words.is_empty() && !is_computed) => words,
        None => {
            let remedy = "give its text in [data.variables], by its name";
            format!("{words} {}", page.hole("component", name, remedy)).trim_start().to_owned()
        }
    }
}
