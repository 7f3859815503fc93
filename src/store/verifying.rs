//! For `supportkb check`: compares the stored index with what the files alone give.

use super::INDEX_FILE;
use super::catalog::Catalog;
use super::file_cache::{CachedFile, FileCache, Files};
use super::index_file::{IndexFile, Snapshot};
use super::opening::{index_problem, load_model, problem};
use super::readership::Readership;
use crate::catalog::Approved;
use crate::neural;
use anyhow::Result;
use content::{Level, ParsedArticle, Problem};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// `catalog` is that of `file_cache`. Damage fails a check, though it only slows a server.
pub fn verify_index(
    file_cache: &FileCache,
    catalog: &Catalog,
    model: Option<neural::Files>,
) -> Result<Option<Problem>> {
    let embedder = load_model(model, &file_cache.confined)?;
    let opened = IndexFile::open(&file_cache.confined, &file_cache.policy, embedder.as_ref());
    let Ok(Some(index)) = &opened else { return Ok(index_problem(&opened, Level::Fault)) };
    Ok(match index.verify().and_then(|()| compare(index, file_cache, catalog)) {
        Ok(found) => index_problem(&opened, Level::Fault).or(found),
        Err(error) => index_problem(&Err(error), Level::Fault),
    })
}

fn compare(
    index: &IndexFile,
    file_cache: &FileCache,
    catalog: &Catalog,
) -> Result<Option<Problem>> {
    let FileCache { policy, confined, .. } = file_cache;
    let (stored, own) =
        (index.files_and_segments()?.0, file_cache.storable(catalog, jiff::Timestamp::now()));
    let held = stored.keys().filter(|name| own.contains_key(*name)).map(|name| &**name);
    let served = catalog.articles().iter().flat_map(|article| article.sources());
    let allowed =
        Readership::of(confined.data(), BTreeSet::from_iter(held.chain(served)).into_iter());
    let actual = Readership::given(&confined.data().join(INDEX_FILE).metadata()?);
    if actual.and(allowed) != actual {
        return Ok(Some(problem(Level::Risk, "can be read by users who cannot read its files")));
    }
    let snapshot = index.snapshot(policy, &file_cache.listing())?;
    let is_faithful = snapshot.map_or(Ok(true), |snapshot| agrees(snapshot, catalog))?;
    if !is_faithful || adds_articles(&stored, &file_cache.files) {
        return Ok(Some(problem(Level::Risk, "holds articles that its files do not")));
    }
    let is_same = |name: &&String| {
        own.get(*name).map(|file| &file.content) == stored.get(*name).map(|file| &file.content)
    };
    let names = own.keys().chain(stored.keys().filter(|name| !own.contains_key(*name)));
    let changed = names.filter(|name| !is_same(name)).count();
    let stale = format!("is stale for {changed} files, which slows the start");
    Ok((changed > 0).then(|| problem(Level::Warning, &stale)))
}

/// Whether each view of the snapshot has the very articles that the files give it.
fn agrees(snapshot: Snapshot, catalog: &Catalog) -> Result<bool> {
    for (stored, visible) in snapshot.views.into_iter().zip(catalog.by_audience()) {
        let (audiences, searcher) = stored.into_audiences_and_searcher();
        let content = |article: &Approved| article.to_parsed(&audiences).content();
        for article in searcher.articles.iter() {
            let article = article?;
            if visible.articles().get(article.place).map(content) != Some(content(&article)) {
                return Ok(false);
            }
        }
        if searcher.articles.len() != visible.articles().len() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a server would take an article from `stored` that its file does not give.
fn adds_articles(stored: &Files, own: &Files) -> bool {
    let articles = |file: &CachedFile| {
        file.parsed.articles.iter().filter_map(ParsedArticle::content).collect::<FxHashSet<_>>()
    };
    let mut pairs = own.iter().filter_map(|(name, own)| Some((own, stored.get(name)?)));
    pairs.any(|(own, kept)| kept.vouches_for(own) && !articles(kept).is_subset(&articles(own)))
}
