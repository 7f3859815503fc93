//! What a file's name in the data folder says of it.

use crate::format::Format;

/// A file's folder, with its last slash, and its own name.
pub fn split(file: &str) -> (&str, &str) {
    file.split_at(file.rfind('/').map_or(0, |slash| slash + 1))
}

pub fn is_index(name: &str) -> bool {
    let is_page = matches!(Format::of(name), Some(Format::Markdown | Format::Mdx | Format::Html));
    is_page && !name.contains('/') && (name.starts_with("index.") || name.starts_with("_index."))
}

/// Whether `file` may restrict others. A site's home page does not, but Hugo's has a `cascade`.
pub fn speaks_for_others(file: &str) -> bool {
    let (folder, name) = split(file);
    Format::of(name) == Some(Format::Settings)
        || (is_index(name) && (!folder.is_empty() || name.starts_with('_')))
        || (name.eq_ignore_ascii_case("readme.md") && !folder.is_empty())
        || matches!(name, "_index.adoc" | "_index.org" | "_index.rst")
}

/// None where `path` leaves the data folder.
pub fn joined(folder: &str, path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// Whether its name alone makes a file a partial, which no generator publishes.
pub fn is_named_as_a_partial(file: &str) -> bool {
    let (folders, name) = file.rsplit_once('/').unwrap_or(("", file));
    let is_markdown = name.ends_with(".md") || name.ends_with(".mdx");
    (is_markdown && name.starts_with('_') && !name.starts_with("_index."))
        || folders.split('/').any(|folder| {
            ["_includes", "_partials", "_snippets", "_layouts", ".gitbook"].contains(&folder)
        })
}
