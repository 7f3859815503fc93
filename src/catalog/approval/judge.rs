//! Gathers what the other files say of each article, and puts that to the one decision.

use super::audiences::Readers;
use super::decision::{Admitted, Inherited, Rules, UNSAID, Veto, by, decide};
use super::inheritance::Inheritance;
use super::lock::{Entry, LockMode, Shown, key_of, name_of_doubt};
use super::originals::exposed_translations;
use super::publication::Publications;
use content::text::Language;
use content::{Doubt, Marking, ParsedArticle, ParsedFile, Problem};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::LazyLock;

static ORIGINAL: LazyLock<Marking> = LazyLock::new(|| {
    Marking::Doubt(
        Doubt::Original,
        "its original is withheld or doubted, or has fewer readers".to_owned(),
    )
});
static PARTIAL: LazyLock<Marking> = LazyLock::new(|| {
    Marking::Doubt(Doubt::Partial, "it includes an article that is not served".to_owned())
});

static NO_INDEX: LazyLock<Marking> = LazyLock::new(|| {
    Marking::Doubt(Doubt::KeptFromSearch, "its X-Robots-Tag keeps it from search".to_owned())
});

pub struct Judge<'a> {
    pub rules: Rules<'a>,
    inheritance: Inheritance<'a>,
    fragments: &'a BTreeSet<String>,
    publications: &'a Publications,
    originals: FxHashMap<(&'a str, usize), &'a str>,
    /// The files that a page includes, and that are articles which nobody has approved.
    unapproved_partials: FxHashSet<&'a str>,
}

pub struct Ruling<'a> {
    pub draft: &'a ParsedArticle,
    inherited: Vec<Inherited<'a>>,
    rules: Rules<'a>,
    pub verdict: Result<Admitted, Veto>,
}

impl<'a> Judge<'a> {
    /// `usual` is the language of the originals, if the policy names it.
    pub fn new(
        files: impl Iterator<Item = (&'a str, &'a ParsedFile)> + Clone,
        (fragments, publications): (&'a BTreeSet<String>, &'a Publications),
        rules: Rules<'a>,
        usual: Option<Language>,
    ) -> Self {
        let inheritance = Inheritance::of(files.clone());
        let originals = exposed_translations(files.clone(), (&inheritance, &rules), usual);
        let mut judge = Self {
            rules,
            inheritance,
            fragments,
            publications,
            originals,
            unapproved_partials: FxHashSet::default(),
        };
        let included = FxHashSet::from_iter(
            files.clone().flat_map(|(_, parsed)| &parsed.articles).flat_map(partials),
        );
        let is_unapproved = |ruling: Ruling| {
            ruling.markings().any(|(marking, _)| *marking == Marking::left_out())
                || ruling.verdict.is_err_and(|veto| veto.wait.is_some() || veto.reason == UNSAID)
        };
        judge.unapproved_partials = files
            .filter(|(file, parsed)| {
                included.contains(file) && judge.rulings(file, parsed).any(is_unapproved)
            })
            .map(|(file, _)| file)
            .collect();
        judge
    }

    pub fn problems(&self) -> &[Problem] {
        &self.inheritance.problems
    }

    /// Whether `file` is only a part of other pages. Including an approved or a published article does not make it one.
    pub fn is_fragment(&self, file: &str) -> bool {
        self.fragments.contains(file)
            && !self.rules.lock.lists_file(file)
            && !self.publications.contains_key(file)
    }

    /// One for each article of a file. A fragment has none.
    pub fn rulings(
        &self,
        file: &'a str,
        parsed: &'a ParsedFile,
    ) -> impl Iterator<Item = Ruling<'a>> {
        let drafts = if self.is_fragment(file) { &[] } else { &parsed.articles[..] };
        let publication = self.publications.get(file);
        let rules =
            Rules { shown: publication.map(|known| known.shown).unwrap_or_default(), ..self.rules };
        drafts.iter().enumerate().map(move |(position, draft)| {
            let mut inherited = self.inheritance.for_draft(file, draft);
            inherited.extend(
                self.originals.get(&(file, position)).map(|original| (&*ORIGINAL, *original)),
            );
            let unapproved = partials(draft)
                .filter(|one| *one != file && self.unapproved_partials.contains(one));
            inherited.extend(unapproved.map(|partial| (&*PARTIAL, partial)));
            inherited.extend(
                publication.filter(|known| known.is_kept_from_search).map(|_| (&*NO_INDEX, "")),
            );
            let verdict = decide(draft, &inherited, &rules).map(|article| {
                publication
                    .into_iter()
                    .fold(article, |article, known| known.give_its_address(article))
            });
            Ruling { draft, inherited, rules, verdict }
        })
    }
}

fn partials(draft: &ParsedArticle) -> impl Iterator<Item = &str> {
    draft.article.iter().flat_map(|article| &article.ties().partials).map(String::as_str)
}

impl Ruling<'_> {
    fn markings(&self) -> impl Iterator<Item = Inherited<'_>> {
        self.draft
            .markings
            .iter()
            .map(|marking| (marking, ""))
            .chain(self.inherited.iter().copied())
    }

    /// Each doubt with the other file that raised it and its cause, whether or not it has been lifted.
    pub fn doubts(&self) -> impl Iterator<Item = (Doubt, &str, &str)> {
        self.markings().filter_map(|(marking, file)| match marking {
            Marking::Doubt(kind, words) if self.rules.heeds(*kind) => {
                Some((*kind, file, words.as_str()))
            }
            _ => None,
        })
    }

    pub fn doubts_in_words(&self) -> String {
        Vec::from_iter(self.doubts().map(|(_, file, words)| by(file, words))).join(", and ")
    }

    /// Whether its source's approval is all that it needs under a lock of this `mode`.
    pub fn is_covered_by_its_source(&self, mode: LockMode) -> bool {
        self.rules.shown == Shown::ToAnyone
            && mode != LockMode::Text
            && self.doubts().next().is_none()
    }

    /// What would approve it as it is now, less its digests. None where nothing would.
    pub fn approval(&self, known: &[String]) -> Option<Entry> {
        let is_possible = self.verdict.as_ref().err().is_none_or(|veto| veto.wait.is_some());
        let (file, id, language) = key_of(self.draft.article.as_ref().filter(|_| is_possible)?);
        Some(Entry {
            file: file.to_owned(),
            id: id.to_owned(),
            language: language.map(str::to_owned),
            readers: Readers::marked(self.markings().map(|(marking, _)| marking), known),
            despite: self
                .doubts()
                .map(|(kind, file, words)| name_of_doubt(kind, file, words))
                .collect(),
            digests: Vec::new(),
        })
    }
}
