//! Finds the translations that would be served to readers who may not read their original.

use super::audiences::Readers;
use super::decision::Rules;
use super::inheritance::Inheritance;
use crate::catalog::path_language::{Layout, Place};
use content::text::Language;
use content::{Doubt, Marking, ParsedArticle, ParsedFile, language_tags as tags};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// What the versions of one article may have in common.
#[derive(Eq, Hash, PartialEq)]
enum Bond<'a> {
    Key(&'a str),
    Path(&'a str),
    Id(&'a str),
}

/// An article in one language. A file that cannot be read has no draft.
#[derive(Clone)]
struct Version<'a> {
    file: &'a str,
    position: usize,
    draft: Option<&'a ParsedArticle>,
    /// None where it is sure to be the original.
    language: Option<String>,
}

/// By each such translation's file and position in it, the file of its original.
pub fn exposed_translations<'a>(
    files: impl Iterator<Item = (&'a str, &'a ParsedFile)> + Clone,
    (inheritance, rules): (&Inheritance, &Rules),
    usual: Option<Language>,
) -> FxHashMap<(&'a str, usize), &'a str> {
    let pages = files.filter(|(_, parsed)| parsed.broken || !parsed.articles.is_empty());
    let first = |parsed: &'a ParsedFile| {
        parsed.articles.first().map_or(&[][..], |draft| draft.article.as_slice())
    };
    let layout = Layout::of(pages.clone().map(|(file, parsed)| (file, first(parsed))));
    let families = families(pages, &layout);
    let common =
        usual.and_then(tags::code_of).map_or_else(|| most_written(&families), |code| vec![code]);
    let mut exposed = FxHashMap::default();
    for versions in &families {
        let has_a_sure_original = versions.iter().any(|version| version.language.is_none());
        let standings = Vec::from_iter(versions.iter().map(|one| one.standing(inheritance, rules)));
        let limits = versions.iter().zip(&standings).filter_map(|(version, (is_held, readers))| {
            let Some(code) = version.language.as_deref().map(tags::code) else {
                return Some((version, *is_held, readers));
            };
            // A draft is usual among translations, but fewer readers are not.
            let may_be_original = code == "en" || common.first() == Some(&code);
            let is_held = may_be_original && *is_held;
            let limits =
                !has_a_sure_original && common.contains(&code) && (is_held || !readers.is_public());
            limits.then_some((version, is_held, readers))
        });
        for (limit, is_held, readers) in limits.take(MAX_LIMITS) {
            for (version, (_, own)) in versions.iter().zip(&standings) {
                if version.language != limit.language && (is_held || !readers.covers(own)) {
                    exposed.insert((version.file, version.position), limit.file);
                }
            }
        }
    }
    exposed
}

/// Of one family. Only a flood of namesakes has more, and those are withheld as duplicates.
const MAX_LIMITS: usize = 200;

fn families<'a: 'b, 'b>(
    files: impl Iterator<Item = (&'a str, &'a ParsedFile)> + Clone,
    layout: &'b Layout,
) -> Vec<Vec<Version<'a>>> {
    let versions = files.flat_map(|(file, parsed)| {
        let drafts = parsed.articles.iter().map(Some).chain(parsed.broken.then_some(None));
        let in_path = layout.mark(file).map(|mark| &mark.language);
        let is_beside_its_translations = matches!(layout.place(file), Some(Place::Original(_)));
        drafts.enumerate().map(move |(position, draft)| {
            let article = draft.and_then(|draft| draft.article.as_deref());
            let is_original =
                is_beside_its_translations || article.is_some_and(|one| one.ties().is_original);
            let language =
                article.and_then(|one| one.language.as_ref()).or(in_path).filter(|_| !is_original);
            let is_page =
                article.map_or(parsed.articles.len() <= 1, |one| one.ties().is_whole_file);
            let bonds = [
                article.and_then(|one| one.ties().translation_key.as_deref()).map(Bond::Key),
                layout.shared_path(file).filter(|_| is_page).map(Bond::Path),
                article.map(|one| Bond::Id(one.id.as_str())),
            ];
            (
                bonds,
                Version {
                    file,
                    position,
                    draft,
                    language: language.map(|name| tags::normal(name)),
                },
            )
        })
    });
    // Those with a language come first, so that a catalogue without any costs next to nothing.
    let mut families: FxHashMap<Bond<'b>, Vec<Version>> = FxHashMap::default();
    for (bonds, version) in versions.clone().filter(|(_, version)| version.language.is_some()) {
        bonds
            .into_iter()
            .flatten()
            .for_each(|bond| families.entry(bond).or_default().push(version.clone()));
    }
    let has_any = !families.is_empty();
    for (bonds, version) in
        versions.take_while(|_| has_any).filter(|(_, version)| version.language.is_none())
    {
        for bond in bonds.iter().flatten() {
            families.get_mut(bond).into_iter().for_each(|family| family.push(version.clone()));
        }
    }
    families.into_values().collect()
}

/// The language with the most articles, which is English in a tie, then those with over half as many.
fn most_written(families: &[Vec<Version>]) -> Vec<String> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    // An article is in a family for each of its bonds.
    let mut seen = FxHashSet::default();
    let versions = families.iter().flatten().filter(|one| seen.insert((one.file, one.position)));
    for language in versions.flat_map(|version| &version.language) {
        *counts.entry(tags::code(language)).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(code, count)| (Reverse(*count), code != "en", code.clone()));
    let most = counts.first().map_or(0, |(_, count)| *count);
    counts.into_iter().filter(|(_, count)| 2 * count > most).map(|(code, _)| code).collect()
}

impl Version<'_> {
    /// Whether it is or may be held back from everyone, and who may read it otherwise.
    fn standing(&self, inheritance: &Inheritance, rules: &Rules) -> (bool, Readers) {
        let Some(draft) = self.draft else { return (true, Readers::default()) };
        let inherited = inheritance.for_draft(self.file, draft);
        let all = || draft.markings.iter().chain(inherited.iter().map(|(marking, _)| *marking));
        let holds_back = |marking: &Marking| match marking {
            Marking::Unapproved(_) | Marking::Unclear(_) => true,
            Marking::From(from) => *from > rules.now,
            Marking::Until(until) => *until <= rules.now,
            Marking::Doubt(kind, _) => {
                !matches!(kind, Doubt::KeptFromSearch | Doubt::Conflict | Doubt::UnknownReaders)
            }
            _ => false,
        };
        (all().any(holds_back), Readers::marked(all(), rules.audiences))
    }
}
