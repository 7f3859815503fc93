//! Searching and reading under a policy, without the rate limit and the log.

use super::Refusal;
use crate::catalog::Article;
use crate::policy::{Policy, Ranker};
use crate::search::{self, Index, Model, Ranking, Reading, Thresholds};
use crate::text::words;
use crate::wire::{ClientText, Reason};
use std::sync::Arc;

pub struct Library {
    policy: Arc<Policy>,
    index: Index,
}

impl Library {
    pub fn new(policy: Arc<Policy>, articles: Vec<Arc<Article>>) -> anyhow::Result<Self> {
        Ok(Self { policy, index: Index::build(articles, None)? })
    }

    pub fn search(&self, query: &ClientText, limit: Option<i64>) -> Result<Ranking<'_>, Refusal> {
        let (limits, settings) = (&self.policy.limits, &self.policy.search);
        let longest = limits.max_query_chars.get();
        if query.expose().chars().count() > longest {
            let message =
                format!("The query is over the limit of {longest} characters; shorten it.");
            return Err(Refusal::new(Reason::QueryTooLong, message));
        }
        let asked =
            limit.map_or(limits.default_results.get(), |limit| limit.try_into().unwrap_or(0));
        let limit = asked.clamp(1, limits.max_results.get());
        let index = &self.index;
        let readings = vec![Reading::new(index, query.expose()).map_err(|_| Refusal::internal())?];
        let (scores, defaults) = match settings.ranker {
            Ranker::Bm25 => {
                let candidates = search::candidates(index, &readings, limits.max_results.get())
                    .map_err(|_| Refusal::internal())?;
                let contest = Model::FITTED.contest(index, &candidates);
                (
                    contest.map(|contest| Model::FITTED.scores(&contest)).unwrap_or_default(),
                    Thresholds::BM25,
                )
            }
            Ranker::Overlap => (search::overlap(index, query.expose()), Thresholds::OVERLAP),
        };
        let thresholds = defaults.overridden(
            settings.listed_score.map(|score| score.get()),
            settings.grounded_score.map(|score| score.get()),
        );
        Ok(Ranking::judge(index, readings, scores, thresholds, limit))
    }

    pub fn article(&self, id: &ClientText) -> Option<&Article> {
        self.index.place_of(id.expose().trim()).map(|place| &*self.index.articles[place])
    }

    pub fn needs_review(&self, article: &Article) -> bool {
        let flagged = &self.policy.search.review_tags;
        flagged
            .iter()
            .any(|flag| article.tags.iter().any(|tag| words::plain(tag) == words::plain(flag)))
    }
}
