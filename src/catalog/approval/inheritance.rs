//! The markings that reach an article from other files: those of its folders, and those of the
//! record that it translates.

use super::decision::Inherited;
use super::glob_budget::GlobBudget;
use crate::catalog::path_language::stem;
use crate::catalog::patterns::Patterns;
use content::{Doubt, Level, Problem, Reach};
use content::{FolderRule, Marking, ParsedArticle, ParsedFile, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// A rule, after the file that states it and before its compiled patterns.
type StatedRule<'a> = (&'a str, &'a FolderRule, Option<Patterns>);

static UNREADABLE: LazyLock<FolderRule> = LazyLock::new(FolderRule::of_unreadable);

static HIDDEN: LazyLock<Marking> = LazyLock::new(|| {
    Marking::Doubt(Doubt::KeptFromSearch, "`hidden` keeps it from assistants".to_owned())
});
static PRIVATE: LazyLock<Marking> = LazyLock::new(|| {
    let words = "some pages of its site say `public: true`, so the others may need a sign-in";
    Marking::Doubt(Doubt::PrivateSite, words.to_owned())
});

#[derive(Default)]
pub struct Inheritance<'a> {
    /// By folder, as the start of its files' names.
    folders: FxHashMap<String, Vec<StatedRule<'a>>>,
    records: FxHashMap<&'a str, Vec<(&'a str, &'a ParsedArticle)>>,
    /// The settings files of the Mintlify sites on which a page has to say that it is public.
    closed_sites: FxHashSet<&'a str>,
    pub problems: Vec<Problem>,
}

impl<'a> Inheritance<'a> {
    pub fn of(files: impl Iterator<Item = (&'a str, &'a ParsedFile)>) -> Self {
        let (mut all, mut budget) = (Self::default(), GlobBudget::default());
        let mut public = Vec::new();
        for (file, parsed) in files {
            let rules = match budget.compile(&parsed.folder_rules) {
                Ok(compiled) => Vec::from_iter(parsed.folder_rules.iter().zip(compiled)),
                // Patterns that are not read may have meant any file.
                Err(reason) => {
                    all.problems.push(Problem::new(
                        Level::Fault,
                        file,
                        1,
                        format!("its folder is withheld: {reason}"),
                    ));
                    vec![(&*UNREADABLE, None)]
                }
            };
            for (rule, patterns) in rules {
                let folder = match (&rule.reach, paths::split(file).0) {
                    (Reach::Subfolder(name), folder) => format!("{folder}{name}/"),
                    (_, folder) => folder.to_owned(),
                };
                if rule.markings.contains(&Marking::SaysPublic) {
                    all.closed_sites.insert(file);
                }
                all.folders.entry(folder).or_default().push((file, rule, patterns));
            }
            for (draft, marking) in parsed
                .articles
                .iter()
                .flat_map(|draft| draft.markings.iter().map(move |one| (draft, one)))
            {
                match marking {
                    Marking::Named(name) => {
                        all.records.entry(name).or_default().push((file, draft))
                    }
                    Marking::SaysPublic => public.push(file),
                    _ => {}
                }
            }
        }
        let sites =
            Vec::from_iter(public.into_iter().filter_map(|file| site_of(&all.for_file(file))));
        all.closed_sites.extend(sites);
        all
    }

    pub fn for_draft(&self, file: &str, draft: &ParsedArticle) -> Vec<Inherited<'a>> {
        let mut found = self.for_file(file);
        if let Some(site) = site_of(&found) {
            let mut all = draft.markings.iter().chain(found.iter().map(|(marking, _)| *marking));
            let is_marked =
                all.any(|one| matches!(one, Marking::SaysPublic | Marking::Audience(_)));
            found.extend(
                (!is_marked && self.closed_sites.contains(site)).then_some((&*PRIVATE, site)),
            );
            found.extend(draft.markings.contains(&Marking::Hidden).then_some((&*HIDDEN, site)));
        }
        for marking in &draft.markings {
            if let Marking::Includes(partial) = marking {
                // A site leaves its partials out of its pages and its search, since they are no pages.
                let is_for_pages = |one: &Marking| {
                    *one == Marking::left_out()
                        || matches!(one, Marking::Doubt(Doubt::KeptFromSearch, _))
                };
                found.extend(
                    self.for_file(partial).into_iter().filter(|(one, _)| !is_for_pages(one)),
                );
            }
            let Marking::Follows(name) = marking else { continue };
            for (home, original) in self.records.get(&**name).into_iter().flatten() {
                found.extend(
                    original
                        .markings
                        .iter()
                        .filter(|one| one.restricts())
                        .map(|one| (one, "its original")),
                );
                found.extend(self.for_file(home));
            }
        }
        found
    }

    fn for_file(&self, file: &str) -> Vec<Inherited<'a>> {
        let mut found = Vec::new();
        let starts = [0].into_iter().chain(file.match_indices('/').map(|(slash, _)| slash + 1));
        for (folder, below) in
            starts.filter(|_| !self.folders.is_empty()).map(|at| file.split_at(at))
        {
            for (source, rule, patterns) in self.folders.get(folder).into_iter().flatten() {
                let is_spared = *source == file
                    || match &rule.reach {
                        Reach::AllButIndexes => paths::is_index(below),
                        Reach::Pages(pages) => {
                            pages.binary_search_by(|page| page.as_str().cmp(stem(below))).is_err()
                        }
                        _ => false,
                    };
                if !is_spared && patterns.as_ref().is_none_or(|patterns| patterns.matches(below)) {
                    found.extend(rule.markings.iter().map(|marking| (marking, *source)));
                }
            }
        }
        found
    }
}

/// The settings file of the nearest Mintlify site.
fn site_of<'a>(inherited: &[Inherited<'a>]) -> Option<&'a str> {
    inherited.iter().rfind(|(marking, _)| **marking == Marking::OnMintlify).map(|(_, file)| *file)
}
