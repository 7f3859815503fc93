//! What is known and noted while one page's templates are worked out.

use crate::markup::hole::HOLE;
use crate::records::record::Record;
use content::text::{one_line, prefix, text_of};
use content::{Format, Marking, ParsedFile, Partials, Settings, Wanted};
use std::collections::{BTreeMap, BTreeSet};

/// One page names no more holes than this.
const MAX_NOTES: usize = 50;

/// Reads a file as if no page included it.
pub type ReadPartial = fn(Format, &str, &[u8], &Settings) -> ParsedFile;

pub struct Rendering<'a> {
    pub settings: &'a Settings<'a>,
    pub partials: &'a Partials,
    pub read_partial: ReadPartial,
    pub front_matter: &'a Record,
    pub is_mdx: bool,
    /// Its site has filled in its own placeholders, so those that remain are what readers see.
    pub is_pulled: bool,
    pub markings: Vec<Marking>,
    /// The partials that it needs and was not given.
    pub wanted: BTreeSet<Wanted>,
    /// Those that its partials name.
    pub mentions: BTreeSet<Wanted>,
    /// By file, whether a partial may be served in it.
    pub verdicts: BTreeMap<String, bool>,
    /// The names that get a value under a condition.
    pub unsure_names: BTreeSet<String>,
    /// The start of each tag that left a gap, and its warning.
    pub holes: Vec<(String, String)>,
    /// The start of each tag that includes a partial, and that partial's text.
    pub included: Vec<(String, String)>,
    /// The start of the tag that is being read.
    pub tag: String,
}

impl<'a> Rendering<'a> {
    pub fn new(
        settings: &'a Settings<'a>,
        partials: &'a Partials,
        front_matter: &'a Record,
        is_mdx: bool,
    ) -> Self {
        Self {
            settings,
            partials,
            read_partial: |_, file, _, _| ParsedFile::broken(file, 1, "it cannot be included here"),
            front_matter,
            is_mdx,
            is_pulled: false,
            markings: Vec::new(),
            wanted: BTreeSet::new(),
            mentions: BTreeSet::new(),
            verdicts: BTreeMap::new(),
            unsure_names: BTreeSet::new(),
            holes: Vec::new(),
            included: Vec::new(),
            tag: String::new(),
        }
    }

    pub fn note(&mut self, marking: Marking) {
        if !self.markings.contains(&marking) {
            self.markings.push(marking);
        }
    }

    /// Notes that `name`, which is a `kind` of thing, has no text, and gives what stands in for it.
    pub fn hole(&mut self, kind: &str, name: &str, remedy: &str) -> String {
        self.warn(format!("the {kind} `{}` is served as \"{HOLE}\"; {remedy}", one_line(name, 80)));
        HOLE.to_owned()
    }

    /// Says which tag the next warnings are about.
    pub fn reading(&mut self, tag: &str) {
        prefix(tag.trim_start(), 200).lines().next().unwrap_or_default().clone_into(&mut self.tag);
    }

    pub fn warn(&mut self, warning: String) {
        if self.holes.len() < MAX_NOTES && self.holes.iter().all(|(_, known)| *known != warning) {
            self.holes.push((self.tag.clone(), warning));
        }
    }

    /// From `[data.variables]`, by its whole name or without the part that only says where it is
    /// kept. A name that says so is looked up in the page's own front matter first.
    pub fn variable(&self, name: &str) -> Option<String> {
        let within = |scopes: &[&str]| scopes.iter().find_map(|scope| name.strip_prefix(scope));
        let own = within(&[
            "page.",
            "frontMatter.",
            "frontmatter.",
            "$frontmatter.",
            ".Params.",
            "param.",
        ]);
        let stated = own.and_then(|own| self.front_matter.iter().find(|(field, _)| field == own));
        let short = own.or_else(|| {
            within(&[
                "site.data.",
                "site.",
                "config.extra.",
                "extra.",
                "variables.",
                ".Site.Params.",
            ])
        });
        let given = || {
            [Some(name), short]
                .into_iter()
                .find_map(|name| self.settings.variables.get(name?).cloned())
        };
        stated.map(|(_, value)| text_of(value)).or_else(given)
    }
}
