//! A file that a page includes. The worker has no files, so it asks for each by name.

use crate::paths::joined;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Where generators keep their partials, under a site's top folder.
const HOMES: [&str; 8] =
    ["", "_includes/", "snippets/", "includes/", "partials/", "docs/", "content/", "assets/"];

/// A path, as the file `from` writes it.
#[derive(Clone, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Wanted {
    pub from: String,
    pub path: String,
}

/// The name and the bytes of each file that was asked for, or none where there is no such file.
pub type Partials = BTreeMap<Wanted, Option<(String, Vec<u8>)>>;

impl Wanted {
    /// The names that it may have in the data folder, the likeliest first.
    pub fn candidates(&self) -> Vec<String> {
        let from_top =
            ["@site/", "@/", "~/", "/"].iter().find_map(|start| self.path.strip_prefix(start));
        let path = from_top.unwrap_or(&self.path);
        let mut folders: Vec<&str> = self
            .from
            .rmatch_indices('/')
            .map(|(slash, _)| &self.from[..=slash])
            .chain([""])
            .collect();
        let mut names = Vec::new();
        if path.starts_with("./") || path.starts_with("../") {
            names.extend(joined(folders[0], path));
        } else {
            if from_top.is_some() {
                folders.reverse();
            }
            names.extend(folders.iter().flat_map(|folder| {
                HOMES.iter().filter_map(move |home| joined(&format!("{folder}{home}"), path))
            }));
            // The data folder may be the site's docs/, which the path then starts with.
            let below = ["docs/", "content/", "src/"].iter().find_map(|top| path.strip_prefix(top));
            names.extend(below.and_then(|path| joined("", path)));
        }
        // Hugo leaves the ending out.
        names.into_iter().flat_map(|name| [name.clone(), name + ".md"]).collect()
    }
}

pub const MAX_PARTIAL_DEPTH: usize = 8;

/// Of all that one page includes, with repeats.
pub const MAX_PARTIAL_BYTES: usize = 4 << 20;
