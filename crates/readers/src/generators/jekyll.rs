//! What decides the address of a Jekyll post: its name, its front matter and the site's settings.

use crate::records::record::{Record, items_of};
use content::text::{pattern, text_of};
use content::{PostValues, paths};
use regex::Regex;
use std::sync::LazyLock;

static DATED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A([0-9]{4})-([0-9]{2})-([0-9]{2})(.*)"));

/// None for other settings, and where `defaults` may give the posts a `permalink` of their own.
pub fn permalink(file: &str, settings: &str) -> Option<String> {
    static OWN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^permalink *: *["']?([^\s"']+)"#));
    static DEFAULT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^defaults *:.*\n(?:(?:[ #-].*)?\n)*[ -].*permalink"));
    let is_known = paths::split(file).1.starts_with("_config.") && !DEFAULT.is_match(settings);
    is_known.then(|| OWN.captures(settings).map_or("date".to_owned(), |own| own[1].to_owned()))
}

/// None for a file that is no post.
pub fn post(file: &str, front_matter: &Record) -> Option<PostValues> {
    static NO_TITLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[^\p{M}\p{L}\p{Nd}._~!$&'()+,;=@]+"));
    static NO_SLUG: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\p{M}\p{L}\p{Nd}]+"));
    let (folders, name) = paths::split(file);
    folders.split('/').find(|folder| *folder == "_posts")?;
    let named = DATED.captures(name.rsplit_once('.')?.0)?;
    let stated =
        |key: &str| front_matter.iter().find(|(name, _)| name == key).map(|(_, value)| value);
    let date = stated("date").map_or(name.to_owned(), text_of);
    let date = DATED.captures(&date)?;
    let words = stated("slug").map_or(named[4].to_owned(), text_of);
    let dashed = |gaps: &Regex| gaps.replace_all(&words, "-").trim_matches('-').to_owned();
    let categories = stated("category").map(|one| vec![text_of(one)]).or_else(|| {
        let list = stated("categories")?;
        Some(items_of(list, if list.is_array() { &[] } else { &[' '] }))
    });
    let values = [
        ("year", date[1].to_owned()),
        ("month", date[2].to_owned()),
        ("day", date[3].to_owned()),
        ("title", dashed(&NO_TITLE)),
        ("slug", dashed(&NO_SLUG).to_lowercase()),
        ("categories", categories.unwrap_or_default().join("/").to_lowercase()),
        ("output_ext", ".html".to_owned()),
    ];
    Some(values.map(|(name, value)| (name.to_owned(), value)).into())
}
