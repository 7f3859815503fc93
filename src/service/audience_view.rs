//! Searching and reading under a policy, without the rate limit and the log.

use super::refusal::Refusal;
use crate::audit::{Call, Vocabulary};
use crate::catalog::Approved;
use crate::policy::{Policy, Ranker};
use crate::search::{self, Indexed, Ranking, Scoring, Searcher, SegmentCache, Thesaurus};
use crate::store::{AudienceArticles, Listing, Outage, StoredView};
use crate::wire::{ClientText, Reason};
use content::Article;
use content::text::{Language, words};
use parking_lot::Mutex;
use std::io;
use std::sync::{Arc, OnceLock};

pub struct AudienceView {
    pub policy: Arc<Policy>,
    audiences: Vec<String>,
    searcher: Searcher,
    /// The state of the files that its articles were read from.
    listing: Mutex<Arc<Listing>>,
    thesaurus: Thesaurus,
    vocabulary: OnceLock<Vocabulary>,
    /// The stats resource, once it has been asked for.
    pub(super) stats: OnceLock<serde_json::Value>,
}

impl AudienceView {
    /// `segment_cache` covers these articles. Those that wait for their vectors are left out.
    pub fn new(
        policy: Arc<Policy>,
        visible: &AudienceArticles,
        segment_cache: &SegmentCache,
    ) -> anyhow::Result<Self> {
        let ready = visible.articles().iter().filter(|article| segment_cache.is_ready(article));
        Ok(Self::over(
            policy,
            visible.audiences(),
            Searcher::new(ready.cloned().collect(), segment_cache)?,
        ))
    }

    pub(super) fn in_place(policy: Arc<Policy>, stored: StoredView) -> Self {
        let (audiences, searcher) = stored.into_audiences_and_searcher();
        Self::over(policy, &audiences, searcher)
    }

    pub(super) fn without(&self, is_withdrawn: impl Fn(&Approved) -> bool) -> anyhow::Result<Self> {
        let view =
            Self::over(self.policy.clone(), &self.audiences, self.searcher.without(is_withdrawn)?);
        view.set_listing(&self.listing.lock());
        Ok(view)
    }

    fn over(policy: Arc<Policy>, audiences: &[String], searcher: Searcher) -> Self {
        Self {
            thesaurus: Thesaurus::new(&policy.search.synonyms, &searcher.statistics.languages),
            policy,
            audiences: audiences.to_vec(),
            searcher,
            listing: Mutex::default(),
            vocabulary: OnceLock::new(),
            stats: OnceLock::new(),
        }
    }

    pub(super) fn set_listing(&self, listing: &Arc<Listing>) {
        *self.listing.lock() = listing.clone();
    }

    /// Fails if the lock, or a file that the reply draws on, has changed or gone since it was read.
    pub(super) fn check_sources(&self, call: &mut Call) -> Result<(), Refusal> {
        let listing = self.listing.lock().clone();
        if !listing.has_the_lock_on_disk() {
            return Err(Outage::LockChanged.into());
        }
        let are_current = listing.is_unchanged_on_disk(&std::mem::take(&mut call.sources));
        are_current.then_some(()).ok_or_else(|| Outage::Changing.into())
    }

    pub fn searcher(&self) -> &Searcher {
        &self.searcher
    }

    pub(super) fn vocabulary(&self) -> &Vocabulary {
        // Where the stored index fails, fewer words are known, and so fewer are logged.
        let articles = self.searcher.articles.iter().map_while(Result::ok);
        self.vocabulary.get_or_init(|| Vocabulary::of(articles.map(|one| one.approved.clone())))
    }

    pub(super) fn audiences(&self) -> &[String] {
        &self.audiences
    }

    pub(super) fn expires(&self) -> Option<i64> {
        self.searcher.statistics.expires
    }

    pub(super) fn usual_language(&self) -> Option<Language> {
        self.policy.search.language.or(self.searcher.statistics.usual_language)
    }

    pub fn scoring(&self) -> Scoring {
        self.scoring_by(self.policy.search.ranker)
    }

    pub fn scoring_by(&self, ranker: Ranker) -> Scoring {
        Scoring::defaults(ranker, self.searcher.pooling()).under(&self.policy)
    }

    pub fn search(
        &self,
        query: &ClientText,
        limit: Option<i64>,
        scoring: &Scoring,
    ) -> Result<Ranking, Refusal> {
        let limits = &self.policy.limits;
        let longest = limits.max_query_chars.get();
        if query.expose().chars().count() > longest {
            let message =
                format!("The query is over the limit of {longest} characters; shorten it.");
            return Err(Refusal::new(Reason::QueryTooLong, message));
        }
        let asked =
            limit.map_or(limits.default_results.get(), |limit| limit.try_into().unwrap_or(0));
        let most = limits.max_results.get();
        let limits = (asked.clamp(1, most), most);
        search::rank(&self.searcher, &self.thesaurus, query.expose(), limits, scoring).map_err(
            |error| error.downcast::<io::Error>().map_or(Refusal::internal(), Refusal::from),
        )
    }

    /// Of translations that share the id, the one in `search.language`, or else the first.
    pub fn article(&self, id: &str) -> io::Result<Option<Indexed>> {
        let namesakes = self.searcher.with_id(id.trim())?;
        let is_usual = |one: &&Indexed| {
            let language = one.language_code().and_then(Language::named);
            language.is_some() && language == self.policy.search.language
        };
        Ok(namesakes.iter().find(is_usual).or(namesakes.first()).cloned())
    }

    /// The article of that id, then its other translations. Empty where the id is not served.
    pub(super) fn with_translations(&self, id: &str) -> io::Result<Vec<Indexed>> {
        let Some(usual) = self.article(id)? else { return Ok(Vec::new()) };
        let others = self.searcher.translations(&usual)?;
        Ok([usual].into_iter().chain(others).collect())
    }

    pub fn needs_review(&self, article: &Article) -> bool {
        // Jekyll's "tags: sensitive legal" is one tag here, so a word of a tag counts.
        let spaced = |tag: &String| format!(" {} ", words::plain(tag));
        let mut flags = self.policy.search.review_tags.iter().map(spaced);
        flags.any(|flag| article.tags.iter().any(|tag| spaced(tag).contains(&flag)))
    }
}
