//! The catalogue as a server would make it from one exact state of the data folder. While the
//! folder is in that state, a server searches these parts in place and loads no article.

use super::container::{Reader, Writer};
use super::damage::Damage;
use super::records::{self, Records};
use super::segments;
use crate::catalog::{Approved, Lock, LockMode, Rules, decide};
use crate::neural::Embedder;
use crate::policy::Policy;
use crate::search::{
    Indexed, Inverted, Lexicon, Neighbours, Searcher, SegmentCache, SegmentEntry, Table,
};
use crate::store::catalog::Catalog;
use crate::store::listing::Listing;
use crate::store::load_summary::{LoadSummary, StoredSummary};
use anyhow::{Context, Result, anyhow};
use content::{ParsedArticle, text};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{Arc, OnceLock};

const CONDITIONS: &str = "snapshot/conditions";
const ARTICLES: &str = "snapshot/articles";
const VECTORS: &str = "snapshot/vectors";

/// What must be as it was for the snapshot to hold.
#[derive(Deserialize, Serialize)]
struct Conditions {
    /// Of every file's name and stamp.
    listing: String,
    views: Vec<Vec<String>>,
    /// It holds from its build until an article appears or expires, in seconds since 1970.
    built: i64,
    next_change: Option<i64>,
    summary: StoredSummary,
    /// The positions in the listing of the files that are only parts of pages.
    fragments: Vec<usize>,
}

/// An article, the number of its segment, and its entry there.
type Record = (ParsedArticle, usize, Arc<SegmentEntry>);

pub struct Snapshot {
    /// One for each of the policy's views, in order.
    pub views: Vec<StoredView>,
    pub summary: LoadSummary,
    pub next_change: Option<i64>,
    pub damage: Damage,
    pub fragments: BTreeSet<String>,
}

/// The articles of one list of audiences, in the stored index. Only a snapshot makes one.
pub struct StoredView(Vec<String>, Searcher);

impl StoredView {
    pub fn into_audiences_and_searcher(self) -> (Vec<String>, Searcher) {
        (self.0, self.1)
    }
}

pub fn write(
    output: &mut Writer<impl Write>,
    (catalog, summary, fragments): (&Catalog, StoredSummary, &BTreeSet<String>),
    segment_cache: &SegmentCache,
    (policy, listing, now): (&Policy, &Listing, i64),
) -> Result<()> {
    let record = |article: &Indexed| -> Record {
        (article.to_parsed(&policy.data.audiences), article.segment, article.entry.clone())
    };
    // An article that is the same in several views is stored once.
    let (mut articles, mut vectors, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (view, visible) in catalog.by_audience().iter().enumerate() {
        let searcher = Searcher::new(visible.articles().to_vec(), segment_cache)?;
        let mut numbers: Vec<u32> = Vec::new();
        for article in searcher.articles.iter() {
            let (article, next) = (article?, u32::try_from(articles.len())?);
            let hash = text::sha256(postcard::to_allocvec(&record(&article))?);
            numbers.push(*known.entry(hash).or_insert(next));
            if numbers.last() == Some(&next) {
                let own = searcher.neighbours.as_ref().map(|all| all.embedded.get(article.place));
                vectors.extend(own.transpose()?.map(|own| own.into_owned()));
                articles.push(article.into_owned());
            }
        }
        let tables = (numbers, &searcher.statistics, searcher.lexicon.to_stored()?);
        output.encode(&part(view, "tables"), &tables)?;
        records::write(output, &part(view, "names"), searcher.names.iter().map(|one| Ok(one?)))?;
        if let Some(neighbours) = &searcher.neighbours {
            output.encode(&part(view, "sketches"), &neighbours.sketches)?;
        }
    }
    records::write(output, ARTICLES, articles.iter().map(record).map(Ok))?;
    if !vectors.is_empty() {
        records::write(output, VECTORS, vectors.iter().map(Ok))?;
    }
    let conditions = Conditions {
        listing: listing.digest(),
        views: policy.views().to_vec(),
        built: now,
        next_change: catalog.next_change,
        summary,
        fragments: fragments.iter().filter_map(|file| listing.position(file)).collect(),
    };
    output.encode(CONDITIONS, &conditions)
}

/// None where it no longer holds. The caller has checked the fingerprints.
pub fn open(
    index: &Reader,
    embedder: Option<&Arc<Embedder>>,
    (policy, listing, now): (&Policy, &Listing, i64),
) -> Result<Option<Snapshot>> {
    let conditions = index.part(CONDITIONS)?;
    let Conditions { listing: digest, views, built, next_change, summary, fragments } =
        conditions.decode()?;
    let is_timely = built <= now && next_change.is_none_or(|end| now < end);
    if !is_timely || views != policy.views() || digest != listing.digest() {
        return Ok(None);
    }
    let damage = Damage::default();
    let shared = Shared {
        segments: segments::open(index, &damage)?,
        articles: Arc::new(Records::open(index, ARTICLES)?.for_searching()?),
        vectors: embedder
            .map(|embedder| {
                anyhow::Ok((embedder, Arc::new(Records::open(index, VECTORS)?.holding_offsets()?)))
            })
            .transpose()?,
        damage: &damage,
        built,
    };
    let stored = |(view, audiences): (usize, Vec<String>)| {
        Ok(StoredView(audiences.clone(), shared.searcher(index, view, audiences)?))
    };
    Ok(Some(Snapshot {
        views: views.into_iter().enumerate().map(stored).collect::<Result<_>>()?,
        summary: summary.restore(listing).with_context(|| conditions.damage())?,
        next_change,
        damage,
        fragments: fragments
            .iter()
            .filter_map(|at| Some(listing.files.get(*at)?.name.clone()))
            .collect(),
    }))
}

fn part(view: usize, name: &str) -> String {
    format!("snapshot/views/{view}/{name}")
}

/// What the views have in common.
struct Shared<'a> {
    segments: Vec<Arc<Inverted>>,
    articles: Arc<Records>,
    vectors: Option<(&'a Arc<Embedder>, Arc<Records>)>,
    damage: &'a Damage,
    built: i64,
}

impl Shared<'_> {
    fn searcher(&self, index: &Reader, view: usize, audiences: Vec<String>) -> Result<Searcher> {
        let (numbers, statistics, lexicon): (Vec<u32>, Arc<_>, _) =
            index.part(&part(view, "tables"))?.decode()?;
        let (count, numbers) = (numbers.len(), Arc::new(numbers));
        let neighbours = self.vectors.clone().map(|(embedder, vectors)| {
            let numbers = numbers.clone();
            anyhow::Ok(Neighbours {
                embedder: embedder.clone(),
                embedded: self.table(count, move |place| vectors.get(numbers[place] as usize)),
                sketches: index.part(&part(view, "sketches"))?.decode()?,
                sample: OnceLock::new(),
            })
        });
        let neighbours = neighbours.transpose()?;
        let (articles, now) = (self.articles.clone(), self.built);
        let article = move |place: usize| {
            let (draft, segment, entry): Record = articles.get(numbers[place] as usize)?;
            // Its audiences and dates are judged again. The lock is among the snapshot's conditions.
            let rules = Rules {
                audiences: &audiences,
                require_approval: false,
                mode: LockMode::Off,
                lock: Lock::EMPTY,
                shown: Default::default(),
                now,
            };
            let approved = decide(&draft, &[], &rules)
                .and_then(|article| Approved::new(article, &rules))
                .map_err(|_| anyhow!("it holds an article that is not approved"))?;
            Ok(Indexed { place, approved, segment, entry })
        };
        let names = Records::open(index, &part(view, "names"))?.for_searching()?;
        Ok(Searcher {
            articles: self.table(count, article),
            names: self.table(names.count(), move |number| names.get(number)),
            lexicon: Lexicon::restore(Arc::clone(&statistics), self.segments.clone(), lexicon)?,
            statistics,
            neighbours,
            word_sets: OnceLock::new(),
        })
    }

    fn table<T>(
        &self,
        count: usize,
        read: impl Fn(usize) -> Result<T> + Send + Sync + 'static,
    ) -> Table<T> {
        let damage = self.damage.clone();
        Table::Stored { count, read: Box::new(move |at| damage.noting(read(at))) }
    }
}
