//! The files that speak for a folder: its index page, and the settings of a site generator.

use super::search::Search;
use crate::records::front_matter;
use crate::records::record::{Record, from_json, items_of};
use content::paths::{is_index, split};
use content::text::text_of;
use content::{Doubt, FolderRule, Marking, Reach, Unreadable, field};
use serde_json::Value;

/// A `cascade` holds for every page under it, whatever its `target`.
pub fn of_page(file: &str, record: &Record, own: &[Marking], search: Search) -> Vec<FolderRule> {
    let (folder, name) = split(file);
    let named = |wanted: &'static str| {
        record
            .iter()
            .filter(move |(name, _)| field::key(name) == wanted)
            .map(|(name, value)| (name, value))
    };
    let cascade = search.all(named("cascade").filter(|_| is_index(name)));
    // Hugo publishes the pages of a section that has no page of its own.
    let building =
        search.all(named("build").chain(named("headless")).filter(|_| name.starts_with('_')));
    // These concern the page's own text, or its own place in a search.
    let is_local = |marking: &Marking| {
        matches!(
            marking,
            Marking::Doubt(Doubt::KeptFromSearch | Doubt::Conflict | Doubt::FrontMatter, _)
        )
    };
    let own: Vec<Marking> = own.iter().filter(|marking| !is_local(marking)).cloned().collect();
    let passes_down = |marking: &&Marking| match marking {
        _ if folder.is_empty()
            || building.contains(marking)
            || **marking == Marking::audience("unlisted") =>
        {
            false
        }
        // GitBook's index is the README. Elsewhere, one is unpublished only to keep it off the site.
        Marking::Audience(_) => is_index(name) || name.eq_ignore_ascii_case("readme.md"),
        _ => is_index(name),
    };
    let folders =
        notion_title(name).into_iter().flat_map(|title| [title, name.trim_end_matches(".md")]);
    let subpages =
        folders.map(|folder| FolderRule::new(own.to_vec(), Reach::Subfolder(folder.to_owned())));
    let passed_down = own.iter().filter(passes_down).cloned().collect();
    let rules =
        [FolderRule::new(cascade, Reach::All), FolderRule::new(passed_down, Reach::AllButIndexes)];
    rules.into_iter().chain(subpages).flatten().collect()
}

/// Notion names a file after its page and that page's id, and puts its subpages in a folder beside it.
pub fn notion_title(name: &str) -> Option<&str> {
    let (title, id) = name.strip_suffix(".md")?.rsplit_once([' ', '_', '-'])?;
    (id.len() == 32 && id.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(title)
}

pub fn of_settings(
    file: &str,
    source: &str,
    search: Search,
) -> Result<Vec<FolderRule>, Unreadable> {
    let marked = |marking: Marking, patterns: Vec<String>| {
        FolderRule::new(vec![marking], Reach::Patterns(patterns))
    };
    let left_out = |patterns| marked(Marking::left_out(), patterns);
    let name = split(file).1;
    if name.ends_with("ignore") {
        let patterns =
            source.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        return Ok(Vec::from_iter(left_out(patterns.map(str::to_owned).collect())));
    }
    let record = match name.ends_with(".json") {
        true => from_json(source)
            .map_err(|error| Unreadable(error.line(), format!("{error}; correct the JSON")))?,
        false => front_matter::yaml(&relevant_part(name, source))?,
    };
    let value = |name: &str| {
        record.iter().find(|(own, _)| own == name).map_or(&Value::Null, |(_, value)| value)
    };
    Ok(match name {
        "mkdocs.yml" | "mkdocs.yaml" => {
            let docs = Some(text_of(value("docs_dir")))
                .filter(|docs| !docs.is_empty())
                .unwrap_or("docs".to_owned());
            let patterns =
                |name| items_of(value(name), &[]).iter().map(|line| under(&docs, line)).collect();
            let drafts = marked(
                Marking::Unapproved("it is among the drafts".to_owned()),
                patterns("draft_docs"),
            );
            drafts.into_iter().chain(left_out(patterns("exclude_docs"))).collect()
        }
        "_config.yml" | "_config.yaml" => {
            let default = |default: &Value| {
                let (path, kind) =
                    (text_of(&default["scope"]["path"]), text_of(&default["scope"]["type"]));
                let scope = match (path.trim_matches(['/', '.']), &*kind) {
                    ("", "" | "pages") => None,
                    ("", collection) => Some(format!("_{collection}")),
                    (path, _) => Some(format!("/{path}")),
                };
                let reach = scope.map_or(Reach::All, |scope| Reach::Patterns(vec![scope]));
                FolderRule::new(search.all(default["values"].as_object()?), reach)
            };
            let excluded = items_of(value("exclude"), &[','])
                .iter()
                .map(|path| format!("/{}", path.trim_start_matches("./").trim_start_matches('/')))
                .collect();
            value("defaults")
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(default)
                .chain(left_out(excluded))
                .collect()
        }
        _ => Vec::from_iter(FolderRule::new(
            search.all(record.iter().map(|(name, value)| (name, value))),
            Reach::All,
        )),
    })
}

/// Of a whole site's settings, the keys that can leave pages out. The rest may hold YAML that is
/// not read here, such as aliases.
fn relevant_part(name: &str, source: &str) -> String {
    const KEYS: [&str; 5] = ["docs_dir:", "draft_docs:", "exclude_docs:", "defaults:", "exclude:"];
    let (is_of_site, mut is_wanted) =
        (name.starts_with("mkdocs.") || name.starts_with("_config."), false);
    let line = |line: &str| {
        if line.starts_with(char::is_alphabetic) {
            is_wanted = KEYS.iter().any(|key| line.starts_with(key));
        }
        format!("{}\n", if is_wanted || !is_of_site { line } else { "" })
    };
    source.lines().map(line).collect()
}

/// A pattern for the folder `docs`, as one for the folder above it.
fn under(docs: &str, line: &str) -> String {
    let line = line.split(" #").next().unwrap_or(line).trim();
    let (sign, pattern) = line.strip_prefix('!').map_or(("", line), |rest| ("!", rest));
    let depth = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
    let docs = docs.trim_matches(['.', '/']);
    format!(
        "{sign}{}/{depth}{}",
        if docs.is_empty() { String::new() } else { format!("/{docs}") },
        pattern.trim_start_matches('/')
    )
}
