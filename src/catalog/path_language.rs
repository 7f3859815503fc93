//! The language that a file's path states, and the path that it shares with its translations.

use content::Article;
use content::language_tags::{self as tags, Evidence};
use content::text::{self, pattern};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Deref;
use std::sync::LazyLock;

/// So many files tell the language of a folder, and so many articles that of a file.
const SAMPLE: usize = 20;
const LONGEST_SUFFIX: usize = ".zh-Hant-TW".len();

/// A folder that holds nothing but languages, with Docusaurus' own folders under it.
static CONTAINER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?<above>(?:[^/]+/)*?)(?:i18n|l10n|locales?|translations?)/(?<tag>[^/]+)/",
        r"(?:docusaurus-plugin-content-(?:docs-)?(?<plugin>[^/]+)/(?:current/)?)?(?<rest>.+)$",
    ))
});

/// A part of a path that reads as a language, though it may be none: `it/` or `-id`.
#[derive(Clone)]
pub struct Mark {
    pub written: String,
    pub language: String,
    /// The path without this part and without its ending.
    pub neutral: String,
    pub kind: Kind,
    /// Files with the same scope are judged together, so an untranslated one follows the rest.
    scope: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Docusaurus,
    InContainer,
    WholeName,
    AfterDot,
    AfterDash,
}

pub enum Place {
    Marked(Mark),
    /// A file that names no language, beside its translations. With its likely language.
    Original(Option<String>),
}

/// By file. A file with no language in its path and no translation has no place.
pub struct Layout(FxHashMap<String, Place>);

#[derive(Default)]
struct Case {
    evidence: Vec<Evidence>,
    has_twin: bool,
    /// A twin's mark is a language and nothing else.
    has_sure_twin: bool,
}

impl Layout {
    /// Each file comes with its first articles, if it has any.
    pub fn of<'a, A: Deref<Target = Article> + 'a>(
        files: impl Iterator<Item = (&'a str, &'a [A])> + Clone,
    ) -> Self {
        let marked: Vec<(&str, &[A], Vec<Mark>)> = files
            .clone()
            .map(|(file, articles)| (file, articles, marks(stem(file))))
            .filter(|(.., marks)| !marks.is_empty())
            .collect();
        if marked.is_empty() {
            return Self(FxHashMap::default());
        }
        let stems: FxHashSet<&str> = files.clone().map(|(file, _)| stem(file)).collect();
        let cases = cases(&marked, &stems);
        let (mut places, mut translated) = (FxHashMap::default(), FxHashSet::default());
        for (file, _, marks) in &marked {
            let holds = |mark: &&Mark| cases.get(&*mark.scope).is_some_and(|case| case.holds(mark));
            let best =
                marks.iter().filter(holds).min_by_key(|mark| !stems.contains(&*mark.neutral));
            if let Some(mark) = best {
                // As in "fr/faq-fr.md".
                let neutral = without_language(&mark.neutral, &mark.language);
                translated.insert(neutral.clone());
                places.insert((*file).to_owned(), Place::Marked(Mark { neutral, ..mark.clone() }));
            }
        }
        for (file, articles) in files.filter(|(file, _)| translated.contains(stem(file))) {
            let original = || Place::Original(tags::likely(&sample(articles)));
            places.entry(file.to_owned()).or_insert_with(original);
        }
        Self(places)
    }

    pub fn place(&self, file: &str) -> Option<&Place> {
        self.0.get(file)
    }

    pub fn mark(&self, file: &str) -> Option<&Mark> {
        match self.place(file)? {
            Place::Marked(mark) => Some(mark),
            Place::Original(_) => None,
        }
    }

    /// The path that a file shares with its translations.
    pub fn shared_path<'a>(&'a self, file: &'a str) -> Option<&'a str> {
        Some(match self.place(file)? {
            Place::Marked(mark) => &mark.neutral,
            Place::Original(_) => stem(file),
        })
    }
}

/// What speaks for and against the marks of each scope.
fn cases<'a>(
    marked: &'a [(&str, &[impl Deref<Target = Article>], Vec<Mark>)],
    stems: &FxHashSet<&str>,
) -> FxHashMap<&'a str, Case> {
    let mut twins: FxHashMap<&str, (usize, FxHashSet<String>)> = FxHashMap::default();
    for mark in marked.iter().flat_map(|(.., marks)| marks) {
        let (count, codes) = twins.entry(&mark.neutral).or_default();
        *count += 1;
        codes.insert(tags::code(&mark.language));
    }
    let mut cases: FxHashMap<&str, Case> = FxHashMap::default();
    for (_, articles, marks) in marked {
        for mark in marks {
            let (case, code) = (cases.entry(&mark.scope).or_default(), tags::code(&mark.language));
            if let Some((count, codes)) = twins.get(&*mark.neutral) {
                case.has_twin |= *count > 1 || stems.contains(&*mark.neutral);
                case.has_sure_twin |= codes.iter().any(|other| !tags::is_false_friend(other));
            }
            if let Some(first) = articles.first().filter(|_| case.evidence.len() < SAMPLE) {
                case.evidence.push(match &first.language {
                    Some(stated) if tags::code(stated) == code => Evidence::For,
                    Some(_) => Evidence::Against,
                    None => tags::evidence(&code, &sample(articles)),
                });
            }
        }
    }
    cases
}

impl Case {
    fn holds(&self, mark: &Mark) -> bool {
        let count = |kind| self.evidence.iter().filter(|found| **found == kind).count();
        let [agreeing, against, foreign] =
            [Evidence::For, Evidence::Against, Evidence::Foreign].map(count);
        match mark.kind {
            Kind::Docusaurus | Kind::InContainer => true,
            Kind::AfterDash if !self.has_twin => false,
            _ if against > agreeing + foreign => false,
            _ if agreeing > 0 => true,
            Kind::AfterDot => self.has_twin || foreign > 0,
            _ => self.has_twin && (self.has_sure_twin || foreign > 0),
        }
    }
}

/// Text from the start of a file's articles.
pub fn sample<A: Deref<Target = Article>>(articles: &[A]) -> String {
    let opening = |one: &A| format!("{}\n{}\n", one.title, text::prefix(&one.body, 1000));
    articles.iter().take(SAMPLE).map(opening).collect()
}

/// A file's path less its ending.
pub fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

pub fn without_language(stem: &str, language: &str) -> String {
    let own = marks(stem).into_iter().find(|mark| mark.language == language);
    own.map_or_else(|| stem.to_owned(), |mark| mark.neutral)
}

/// Every way to read a language in `stem`, the likeliest first.
fn marks(stem: &str) -> Vec<Mark> {
    if let Some(marks) = in_container(stem) {
        return marks;
    }
    let (mut marks, mut start) = (Vec::new(), 0);
    for name in stem.split('/') {
        let end = start + name.len();
        let (above, below) = (&stem[..start], &stem[end..]);
        if let Some(language) = tags::tag(name).or_else(|| tags::named(name)) {
            let neutral = [above, below.trim_start_matches('/')].concat();
            let (written, scope) = (name.to_owned(), stem[..end].to_owned());
            marks.push(Mark { written, language, neutral, kind: Kind::WholeName, scope });
        }
        let cuts = name.match_indices(['.', '-', '_']);
        for (at, sign) in cuts.filter(|(at, _)| *at > 0 && name.len() - at <= LONGEST_SUFFIX) {
            let written = &name[at + 1..];
            let Some(language) = tags::tag(written) else { continue };
            let kind = if sign == "." { Kind::AfterDot } else { Kind::AfterDash };
            let scope = match kind {
                Kind::AfterDot if below.is_empty() => format!("/.{written}"),
                _ => format!("{}/{written}/", &stem[..end]),
            };
            let neutral = [above, &name[..at], below].concat();
            marks.push(Mark { written: written.to_owned(), language, neutral, kind, scope });
        }
        start = end + 1;
    }
    marks
}

/// The originals lie beside the container, or in a folder of their own.
fn in_container(stem: &str) -> Option<Vec<Mark>> {
    let found = CONTAINER.captures(stem)?;
    let (above, written, rest) = (&found["above"], &found["tag"], &found["rest"]);
    let language = tags::tag(written)?;
    let (kind, folders) = match found.name("plugin").map(|plugin| plugin.as_str()) {
        None => (Kind::InContainer, ["", "docs"]),
        Some("pages") => (Kind::Docusaurus, ["src/pages", ""]),
        Some("docs") if rest.starts_with("version-") => (Kind::Docusaurus, ["versioned_docs", ""]),
        Some(plugin) => (Kind::Docusaurus, [plugin, ""]),
    };
    let mark = |folder: &str| Mark {
        written: written.to_owned(),
        language: language.clone(),
        neutral: format!("{above}{folder}{}{rest}", if folder.is_empty() { "" } else { "/" }),
        kind,
        scope: String::new(),
    };
    Some(folders.map(mark).into())
}
