//! The markings that reach an article from other files: those of its folders, and those of the
//! record that it translates.

use super::decision::Inherited;
use super::glob_budget::GlobBudget;
use crate::catalog::patterns::Patterns;
use content::{FolderRule, Marking, ParsedArticle, ParsedFile, paths};
use content::{Level, Problem, Reach};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// A rule, after the file that states it and before its compiled patterns.
type StatedRule<'a> = (&'a str, &'a FolderRule, Option<Patterns>);

static UNREADABLE: LazyLock<FolderRule> = LazyLock::new(FolderRule::of_unreadable);

#[derive(Default)]
pub struct Inheritance<'a> {
    /// By folder, as the start of its files' names.
    folders: FxHashMap<String, Vec<StatedRule<'a>>>,
    records: FxHashMap<&'a str, Vec<(&'a str, &'a ParsedArticle)>>,
    /// The files that some page includes.
    included: FxHashSet<&'a str>,
    pub problems: Vec<Problem>,
}

impl<'a> Inheritance<'a> {
    pub fn of(files: impl Iterator<Item = (&'a str, &'a ParsedFile)>) -> Self {
        let (mut all, mut budget) = (Self::default(), GlobBudget::default());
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
                    Marking::Includes(partial) if partial != file => {
                        all.included.extend([&**partial])
                    }
                    _ => {}
                }
            }
        }
        all
    }

    /// Whether `file` is only a part of other pages.
    pub fn is_partial(&self, file: &str, parsed: &ParsedFile) -> bool {
        parsed.standing != content::Standing::Titled && self.included.contains(file)
    }

    pub fn for_draft(&self, file: &str, draft: &ParsedArticle) -> Vec<Inherited<'a>> {
        let mut found = self.for_file(file);
        for marking in &draft.markings {
            if let Marking::Includes(partial) = marking {
                // A site leaves its partials out, since they are no pages.
                found.extend(
                    self.for_file(partial)
                        .into_iter()
                        .filter(|(one, _)| **one != Marking::left_out()),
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
                    || (rule.reach == Reach::AllButIndexes && paths::is_index(below));
                if !is_spared && patterns.as_ref().is_none_or(|patterns| patterns.matches(below)) {
                    found.extend(rule.markings.iter().map(|marking| (marking, *source)));
                }
            }
        }
        found
    }
}
