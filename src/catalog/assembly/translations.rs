//! Which articles are translations of one another, and which only collide on an id.

use crate::catalog::approval::Admitted;
use crate::catalog::path_language::{self, Layout, Place};
use content::addresses::web_address;
use content::text::Language;
use content::{
    Article, ArticleId, Format, Level, MAX_ID_BYTES, Problem, language_tags as tags, paths,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::slice;

/// What makes a family of articles with different ids.
#[derive(Eq, Hash, PartialEq)]
enum Bond {
    Key(String),
    Original(String),
    Path(String),
    /// The first of the addresses that they all list.
    Alternates(String),
}

pub fn by_id_and_language(articles: &mut [Admitted]) {
    articles.sort_by(|left, right| (&left.id, &left.language).cmp(&(&right.id, &right.language)));
}

fn by_record_name(articles: &[Admitted]) -> FxHashMap<String, Admitted> {
    let mut records = FxHashMap::default();
    for article in articles {
        let names = article.ties().record_names.iter();
        records.extend(names.map(|name| (name.clone(), article.clone())));
    }
    records
}

/// Of articles that share an id and a language nothing tells the approved one, so none is served.
/// But a restricted article never hides a public one.
pub fn without_duplicates(
    mut articles: Vec<Admitted>,
    layout: &Layout,
    problems: &mut Vec<Problem>,
) -> Vec<Admitted> {
    by_id_and_language(&mut articles);
    if qualify_by_folder(&mut articles, layout) {
        by_id_and_language(&mut articles);
    }
    let mut kept = Vec::with_capacity(articles.len());
    for namesakes in articles.chunk_by(|left, right| left.id == right.id) {
        if let [only] = namesakes {
            kept.push(only.clone());
            continue;
        }
        let languages = stated_languages(namesakes, layout);
        let mut rivals: FxHashMap<Option<&String>, Vec<usize>> = FxHashMap::default();
        let language = |at: usize| languages.as_ref().map(|languages| &languages[at]);
        (0..namesakes.len()).for_each(|at| rivals.entry(language(at)).or_default().push(at));
        for (at, article) in namesakes.iter().enumerate() {
            let contends = |other: &&usize| {
                **other != at && (namesakes[**other].is_public() || !article.is_public())
            };
            match rivals.get(&language(at)).into_iter().flatten().find(contends) {
                None => kept.push(article.clone()),
                Some(other) => {
                    let Article { source, line, .. } = &*namesakes[*other];
                    let reason = format!(
                        "duplicate id, also at {source}:{line}; give each article its own, or \
                         each translation its `language`"
                    );
                    problems.push(Problem::withheld(
                        Level::Fault,
                        (&article.source, article.line),
                        article.id.as_str(),
                        &reason,
                    ));
                }
            }
        }
    }
    kept
}

/// As in Docusaurus, a page's id holds within its folder. Pages that would be withheld for sharing
/// one take their folder's name before it. Returns whether any did.
fn qualify_by_folder(articles: &mut [Admitted], layout: &Layout) -> bool {
    let mut has_changed = false;
    for namesakes in
        articles.chunk_by_mut(|left, right| left.id == right.id).filter(|all| all.len() > 1)
    {
        let (languages, is_public) = (
            stated_languages(namesakes, layout),
            Vec::from_iter(namesakes.iter().map(Admitted::is_public)),
        );
        let language = |at: usize| languages.as_ref().map(|languages| &languages[at]);
        for (at, article) in namesakes.iter_mut().enumerate() {
            let contends = |other: usize| {
                other != at
                    && language(other) == language(at)
                    && (is_public[other] || !is_public[at])
            };
            let is_page =
                article.ties().is_whole_file && Format::of(&article.source) != Some(Format::Json);
            let id = format!("{}{}", paths::split(&article.source).0, article.id.as_str());
            if is_page && id.len() <= MAX_ID_BYTES && (0..is_public.len()).any(contends) {
                article.edit().id = ArticleId(id);
                has_changed = true;
            }
        }
    }
    has_changed
}

/// None if one of them could be in any language. An original is in another than its translations.
fn stated_languages(namesakes: &[Admitted], layout: &Layout) -> Option<Vec<String>> {
    let language = |article: &Admitted| match (&article.language, layout.place(&article.source)) {
        (Some(stated), _) => Some(tags::normal(stated)),
        (None, Some(Place::Original(likely))) => Some(likely.clone().unwrap_or_default()),
        (None, _) => article.ties().is_original.then(String::new),
    };
    namesakes.iter().map(language).collect()
}

/// Names each family after its first id. `articles` are sorted by id.
pub fn unite(
    articles: &mut [Admitted],
    layout: &Layout,
    usual: Option<Language>,
    problems: &mut Vec<Problem>,
) {
    let (mut bonded, mut start) = (FxHashMap::<Bond, Vec<Range<usize>>>::default(), 0);
    let (records, mut families) = (by_record_name(articles), Vec::new());
    for namesakes in articles.chunk_by(|left, right| left.id == right.id) {
        let span = start..start + namesakes.len();
        start = span.end;
        match namesakes.iter().find_map(|article| bond(article, layout, &records)) {
            Some(bond) => bonded.entry(bond).or_default().push(span),
            None if span.len() > 1 => families.push((false, vec![span])),
            None => {}
        }
    }
    families.extend(bonded.into_iter().map(|(bond, ids)| (matches!(bond, Bond::Key(_)), ids)));
    let usual = usual.and_then(tags::code_of);
    for (is_stated, ids) in families.iter().filter(|(_, ids)| ids.len() > 1 || ids[0].len() > 1) {
        let (name, mut taken) = (articles[ids[0].start].id.clone(), FxHashSet::default());
        for span in ids {
            let namesakes = &mut articles[span.clone()];
            name_missing_language(namesakes, layout, usual.as_ref());
            let languages: Vec<_> =
                namesakes.iter().map(|one| one.language.as_deref().map(tags::normal)).collect();
            if languages.iter().any(|language| taken.contains(language)) {
                problems.extend(is_stated.then(|| stays_apart(&namesakes[0], name.as_str())));
                continue;
            }
            taken.extend(languages);
            for article in namesakes.iter_mut().filter(|article| article.id != name) {
                article.edit().family = Some(name.as_str().to_owned());
            }
        }
    }
}

fn bond(article: &Article, layout: &Layout, records: &FxHashMap<String, Admitted>) -> Option<Bond> {
    let ties = article.ties();
    if let Some(key) = &ties.translation_key {
        Some(Bond::Key(key.clone()))
    } else if let Some(name) = &ties.original {
        let id = records.get(name).map_or(&**name, |original| original.id.as_str());
        Some(Bond::Original(id.to_owned()))
    } else if !ties.record_names.is_empty() {
        Some(Bond::Original(article.id.as_str().to_owned()))
    } else if let Some(address) = first_alternate(article) {
        Some(Bond::Alternates(address))
    } else {
        let path = layout.shared_path(&article.source).filter(|_| ties.is_whole_file)?;
        Some(Bond::Path(path.to_owned()))
    }
}

/// Some themes list each language's home page on every page, so a list counts only if the page is in it.
fn first_alternate(article: &Article) -> Option<String> {
    let ties = Some(article.ties()).filter(|ties| ties.alternates.len() > 1)?;
    let own = web_address(article.url.as_deref()?)?;
    let base = ties.base.as_ref().and_then(|base| own.join(base).ok()).unwrap_or(own.clone());
    let page = |address: &url::Url| {
        let path = address.path().trim_end_matches("index.html").trim_end_matches('/');
        format!("{}{path}?{}", address.authority(), address.query().unwrap_or_default())
    };
    let listed = ties.alternates.iter().filter_map(|address| base.join(address).ok());
    let listed: Vec<String> = listed.map(|address| page(&address)).collect();
    listed.contains(&page(&own)).then(|| listed.into_iter().min())?
}

/// A reader chooses among translations by language, so one that names none gets its likely one.
/// Only the first of `namesakes` can lack it.
fn name_missing_language(namesakes: &mut [Admitted], layout: &Layout, usual: Option<&String>) {
    let Some((first, others)) =
        namesakes.split_first_mut().filter(|(first, _)| first.language.is_none())
    else {
        return;
    };
    let likely = usual.cloned().or_else(|| match layout.place(&first.source) {
        Some(Place::Original(likely)) => likely.clone(),
        _ => tags::likely(&path_language::sample(slice::from_ref(first))),
    });
    let is_free = |language: &String| {
        others.iter().flat_map(|other| &other.language).all(|own| tags::normal(own) != *language)
    };
    if let Some(language) = likely.filter(is_free) {
        first.edit().language = Some(language);
        by_id_and_language(namesakes);
    }
}

fn stays_apart(article: &Article, family: &str) -> Problem {
    let message = format!(
        "{} has the translation key of {family}, which already has that language, so it is \
         served apart; correct its key or its `language`",
        article.id.as_str()
    );
    Problem::new(Level::Warning, &article.source, article.line, message)
}
