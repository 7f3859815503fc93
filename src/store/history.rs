//! What a running server remembers of the files, so that a half-made change lifts no restriction.

use super::listing::Listing;
use content::ParsedFile;
use content::paths::{speaks_for_others, split};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default)]
pub struct History {
    /// The files that are, or have been, only parts of pages.
    pub fragments: BTreeSet<String>,
    /// The largest size that each file which rules a folder has had.
    rulers: BTreeMap<String, u64>,
}

impl History {
    pub fn note(&mut self, listing: &Listing) {
        // Mintlify's settings are told by their content, of which an emptied file has none.
        let rules = |name: &str| {
            speaks_for_others(name) || matches!(split(name).1, "docs.json" | "mint.json")
        };
        for file in listing.files.iter().filter(|file| rules(&file.name)) {
            let largest = self.rulers.entry(file.name.clone()).or_default();
            *largest = file.stamp.bytes.max(*largest);
        }
    }

    /// The rulers that had text and are blank. One that has always been blank restricts nothing.
    pub fn emptied<'a>(
        &'a self,
        listing: &'a Listing,
        parsed: impl Fn(&str) -> Option<&'a ParsedFile>,
    ) -> impl Iterator<Item = &'a String> {
        let has_shrunk = |(name, largest): &(&String, &u64)| {
            listing.file(name).is_some_and(|file| file.stamp.bytes < **largest)
        };
        let shrunk = self.rulers.iter().filter(has_shrunk).map(|(name, _)| name);
        // Fewer bytes than front matter opens with may be the start of some.
        let is_a_stub = |name: &str| listing.file(name).is_some_and(|file| file.stamp.bytes < 4);
        shrunk.filter(move |name| {
            parsed(name)
                .is_some_and(|now| (now.broken || is_a_stub(name)) && now.folder_rules.is_empty())
        })
    }
}
