//! Which site generator publishes a file.

use content::{AnchorRule, Marking, ParsedFile, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// Of two in one folder, the earlier one wins.
#[derive(Clone, Copy, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Generator {
    Docusaurus,
    Mkdocs,
    Hugo,
    Jekyll,
    // Its rules are not known, so no anchor is guessed.
    Other,
}

impl Generator {
    /// The names that its settings have, from the top of a site.
    pub fn settings(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::Docusaurus => {
                "docusaurus.config.js docusaurus.config.ts docusaurus.config.mjs docusaurus.config.cjs"
            }
            Self::Mkdocs => "mkdocs.yml mkdocs.yaml",
            Self::Hugo => {
                "config/_default/hugo.toml config/_default/hugo.yaml config/_default/config.toml \
                 hugo.toml hugo.yaml hugo.json"
            }
            Self::Jekyll => "_config.yml _config.yaml",
            Self::Other => {
                "zola.toml book.toml mint.json astro.config.mjs astro.config.ts eleventy.config.js \
                 .vitepress .vuepress .gitbook.yaml"
            }
        };
        names.split(' ')
    }

    pub fn anchor_rule(self) -> Option<AnchorRule> {
        match self {
            Self::Docusaurus => Some(AnchorRule::Docusaurus),
            Self::Mkdocs => Some(AnchorRule::Mkdocs),
            Self::Hugo => Some(AnchorRule::Hugo),
            Self::Jekyll => Some(AnchorRule::Jekyll),
            Self::Other => None,
        }
    }

    /// The folder of its pages, where that is no part of their addresses.
    pub fn pages_folder(self) -> Option<&'static str> {
        match self {
            Self::Mkdocs => Some("docs/"),
            Self::Hugo | Self::Other => Some("content/"),
            Self::Docusaurus | Self::Jekyll => None,
        }
    }
}

/// A folder that a generator publishes.
pub struct Site {
    pub generator: Generator,
    /// With its last slash.
    pub folder: String,
    /// Its generator's folder of pages, if it has that.
    pub pages: &'static str,
    /// Where Jekyll puts its posts, if that is known.
    pub permalink: Option<String>,
}

/// By folder.
#[derive(Default)]
pub struct Sites(FxHashMap<String, Site>);

impl Sites {
    /// `names` are those of all the files of the data folder.
    pub fn of<'a>(
        stated: Option<Generator>,
        names: impl Iterator<Item = &'a str>,
        parsed: impl Iterator<Item = (&'a str, &'a ParsedFile)>,
    ) -> Self {
        let names: Vec<&str> = names.collect();
        let folders: FxHashSet<&str> = names.iter().flat_map(|name| folders_above(name)).collect();
        let has = |folder: &str, below: &str| folders.contains(&*format!("{folder}{below}"));
        let mut found: Vec<_> = named(&names).collect();
        for (folder, name) in names.iter().map(|name| paths::split(name)) {
            // Hugo and Zola share this name, and so does much else.
            if matches!(name, "config.toml" | "config.yaml") && has(folder, "content/") {
                let is_hugo =
                    name == "config.yaml" || has(folder, "layouts/") || has(folder, "archetypes/");
                found.push((folder, if is_hugo { Generator::Hugo } else { Generator::Other }));
            }
        }
        let mut permalinks = FxHashMap::default();
        for (name, file) in parsed {
            let folder = paths::split(name).0;
            permalinks.extend(file.permalink.as_ref().map(|permalink| (folder, permalink)));
            if file.folder_rules.iter().any(|rule| rule.markings.contains(&Marking::OnMintlify)) {
                found.push((folder, Generator::Other));
            }
        }
        let has_settings = found.iter().any(|(folder, _)| folder.is_empty());
        let is_told =
            found.iter().any(|(folder, one)| folder.is_empty() && *one != Generator::Other);
        found.extend(stated.filter(|_| !is_told).map(|generator| ("", generator)));
        found.sort_unstable();
        found.dedup_by_key(|(folder, _)| *folder);
        let site = |(folder, generator): (&str, Generator)| {
            // Settings that stand beside the data folder leave it nothing but the pages.
            let is_whole = has_settings || !folder.is_empty();
            let pages = generator.pages_folder().filter(|pages| is_whole && has(folder, pages));
            let permalink = permalinks.get(folder).map(|permalink| (*permalink).clone());
            let site = Site {
                generator,
                folder: folder.to_owned(),
                pages: pages.unwrap_or(""),
                permalink,
            };
            (folder.to_owned(), site)
        };
        Self(found.into_iter().map(site).collect())
    }

    /// The nearest one above `file`.
    pub fn holding(&self, file: &str) -> Option<&Site> {
        folders_above(file).find_map(|folder| self.0.get(folder))
    }
}

/// The folders that hold a generator's settings.
fn named<'a>(names: &[&'a str]) -> impl Iterator<Item = (&'a str, Generator)> {
    use Generator::*;
    let settings = [Docusaurus, Mkdocs, Hugo, Jekyll, Other]
        .map(|generator| Vec::from_iter(generator.settings().map(|name| (name, generator))))
        .concat();
    names.iter().filter_map(move |file| {
        settings.iter().find_map(|(name, generator)| {
            let folder = file.strip_suffix(name)?;
            (folder.is_empty() || folder.ends_with('/')).then_some((folder, *generator))
        })
    })
}

/// The nearest first, each with its last slash.
fn folders_above(file: &str) -> impl Iterator<Item = &str> {
    file.rmatch_indices('/').map(|(slash, _)| &file[..=slash]).chain([""])
}
