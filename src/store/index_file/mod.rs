//! The stored index. It only saves work: each part is used where its fingerprint still holds, and
//! the files in the data folder always have the last word. `docs/internals/index-format.md` has the layout.

mod container;
mod damage;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod records;
mod segments;
mod snapshot;
#[cfg(test)]
mod tests;
mod vectors;

pub(super) use container::OtherFormat;
pub use damage::Damage;
#[cfg(any(test, fuzzing))]
pub use fuzz::fuzz_index;
pub use snapshot::{Snapshot, StoredView};
pub(super) use vectors::Vectors;

use super::INDEX_FILE;
use super::catalog::Catalog;
use super::file_cache::{CachedFile, FileCache, Files};
use super::listing::Listing;
use super::readership::Readership;
use crate::neural::Embedder;
use crate::policy::Policy;
use crate::sandbox::{Confined, Use};
use crate::search::{Segment, SegmentCache};
use anyhow::{Context, Result, bail, ensure};
use container::{Reader, Writer};
use content::text;
use records::Records;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{ErrorKind, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

const FINGERPRINTS: &str = "fingerprints";
const FILES: &str = "files";
const ARTICLES: &str = "articles";

/// The sources' own fingerprints are with each file.
#[derive(Deserialize, Serialize)]
struct Fingerprints {
    analyser: String,
    /// Of the policy's keys that change how a file is read.
    settings: String,
    model: Option<String>,
}

impl Fingerprints {
    fn of(policy: &Policy, embedder: Option<&Arc<Embedder>>) -> Self {
        let data = &policy.data;
        let settings = serde_json::json!([
            data.encoding,
            data.extra_fields,
            data.columns,
            data.date_order,
            data.url,
            data.generator,
            policy.sources,
            data.audiences,
            data.exclude,
            data.variables,
            data.require_approval,
            data.lock,
            policy.search.language
        ]);
        Self {
            analyser: env!("ANALYSER_FINGERPRINT").to_owned(),
            settings: text::sha256(settings.to_string()),
            model: embedder.map(|embedder| embedder.fingerprint().to_owned()),
        }
    }
}

/// Returns who may read all the files whose text it wrote. `catalog` is that of the files at `now`.
pub fn write_index(
    output: impl Write,
    (file_cache, segment_cache): (&FileCache, &SegmentCache),
    catalog: &Catalog,
    now: jiff::Timestamp,
) -> Result<Readership> {
    let (mut output, files) = (Writer::new(output)?, file_cache.storable(catalog, now));
    let (policy, listing) = (&*file_cache.policy, file_cache.listing());
    let embedder = segment_cache.meanings.as_ref().map(|meanings| &meanings.embedder);
    output.part(FINGERPRINTS, &serde_json::to_vec(&Fingerprints::of(policy, embedder))?)?;
    segments::write(&mut output, &segment_cache.segments)?;
    let articles = files.values().flat_map(|file| &file.parsed.articles);
    records::write(&mut output, ARTICLES, articles.map(Ok))?;
    let counted = files.iter().map(|(name, file)| Ok((name, file, file.parsed.articles.len())));
    records::write(&mut output, FILES, counted)?;
    if let Some(meanings) = &segment_cache.meanings {
        vectors::write(&mut output, meanings.vectors.iter())?;
    }
    // A file that is left out for its drafts may still have an article that is served.
    let served = catalog.articles().iter().flat_map(|article| article.sources());
    let phrasings = listing.file(content::PHRASINGS_FILE).map(|file| &*file.name);
    let sources: BTreeSet<&str> =
        served.chain(files.keys().map(|name| &**name)).chain(phrasings).collect();
    let summary = catalog.summary().to_stored(&listing, |file| sources.contains(file));
    let moment = (policy, &*listing, now.as_second());
    snapshot::write(
        &mut output,
        (catalog, summary, &file_cache.history.fragments),
        segment_cache,
        moment,
    )?;
    output.finish()?;
    Ok(Readership::of(file_cache.confined.data(), sources.into_iter()))
}

/// An index that is open. Replacing the file by a rename does not change what is read here.
pub(super) struct IndexFile {
    reader: Reader,
    /// Why its articles and segments no longer hold, if they do not.
    stale_articles: Option<&'static str>,
    /// The model that is in use, if it is the one that made the vectors.
    embedder: Option<Arc<Embedder>>,
    lacks_vectors: bool,
}

impl IndexFile {
    /// None where there is no index.
    pub fn open(
        confined: &Confined,
        policy: &Policy,
        embedder: Option<&Arc<Embedder>>,
    ) -> Result<Option<Self>> {
        let file = match Use::Reading.open(&confined.data().join(INDEX_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.context("it cannot be read")?,
        };
        ensure!(file.metadata()?.is_file(), "it is not a regular file");
        let (reader, wanted) = (Reader::open(file)?, Fingerprints::of(policy, embedder));
        let part = reader.part(FINGERPRINTS)?;
        let found: Fingerprints =
            serde_json::from_slice(&part.whole()?).with_context(|| part.damage())?;
        let stale_articles = if found.analyser != wanted.analyser {
            Some("another release made it")
        } else {
            (found.settings != wanted.settings).then_some("the policy now reads files otherwise")
        };
        let lacks_vectors = embedder.is_some() && found.model != wanted.model;
        let embedder = embedder.filter(|_| !lacks_vectors).cloned();
        Ok(Some(Self { reader, stale_articles, embedder, lacks_vectors }))
    }

    /// Which fingerprint no longer holds, if any.
    pub fn outdated(&self) -> Option<&'static str> {
        self.stale_articles.or(self.lacks_vectors.then_some("it was made without this model"))
    }

    /// Checks every page.
    pub fn verify(&self) -> Result<()> {
        self.reader.verify()
    }

    /// None unless the files, the policy and the date are as the index expects them.
    pub fn snapshot(&self, policy: &Policy, listing: &Listing) -> Result<Option<Snapshot>> {
        if self.outdated().is_some() {
            return Ok(None);
        }
        let moment = (policy, listing, jiff::Timestamp::now().as_second());
        guarded(|| snapshot::open(&self.reader, self.embedder.as_ref(), moment))
    }

    /// Empty where they no longer hold.
    pub fn files_and_segments(&self) -> Result<(Files, Vec<Arc<Segment>>)> {
        if self.stale_articles.is_some() {
            return Ok(Default::default());
        }
        guarded(|| Ok((load_files(&self.reader)?, segments::load(&self.reader)?)))
    }

    /// Empty unless the model that is in use made them.
    pub fn vectors(&self) -> Result<Vectors> {
        self.embedder.as_ref().map_or(Ok(Vec::new()), |_| vectors::read(&self.reader))
    }
}

/// tantivy may panic on a file that it did not write.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| bail!("it is damaged"))
}

/// Articles come in the order of their files, and each file says how many are its own.
fn load_files(index: &Reader) -> Result<Files> {
    const DAMAGE: &str = "it is damaged: its files and its articles do not agree";
    let (mut articles, mut files) = (Vec::new(), Vec::new());
    Records::open(index, ARTICLES)?.for_each(|article| {
        articles.push(article);
        Ok(())
    })?;
    let mut articles = articles.into_iter();
    Records::open(index, FILES)?.for_each(
        |(name, mut file, count): (String, CachedFile, usize)| {
            ensure!(count <= articles.len(), DAMAGE);
            file.parsed.articles = articles.by_ref().take(count).collect();
            files.push((name, file));
            Ok(())
        },
    )?;
    ensure!(articles.next().is_none(), DAMAGE);
    Ok(files.into_iter().collect())
}
