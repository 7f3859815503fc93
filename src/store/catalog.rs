//! What may be served at one moment, to whom, and why the rest may not.

use super::load_summary::LoadSummary;
use super::outage::Outage;
use super::{lock_file, paging};
use crate::catalog::{Admitted, Approved, Assembly, Judge, Key, Rules, Ruling, Sites, Wait};
use crate::policy::{OnInvalid, Policy};
use anyhow::{Result, bail};
use content::{Level, MAX_ARTICLES, ParsedFile, Problem};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

pub struct Catalog {
    /// One for each of the policy's views, in order.
    by_audience: Vec<AudienceArticles>,
    problems: Vec<Problem>,
    /// Fields that are neither searched nor served.
    pub left_out: BTreeSet<String>,
    /// How many articles wait for a person's approval.
    pub waiting: usize,
    /// How many of those are doubted.
    doubted: usize,
    /// When an article next appears or expires, in seconds since 1970.
    pub next_change: Option<i64>,
}

/// The articles of one list of audiences, as if no other existed. Only a catalogue makes one.
#[derive(Clone)]
pub struct AudienceArticles {
    audiences: Vec<String>,
    articles: Vec<Approved>,
}

impl AudienceArticles {
    pub fn audiences(&self) -> &[String] {
        &self.audiences
    }

    /// Sorted by id, then by language. Only translations share an id.
    pub fn articles(&self) -> &[Approved] {
        &self.articles
    }
}

impl Catalog {
    /// `files` come in the order of their names.
    pub(super) fn gather<'a>(
        files: impl Iterator<Item = (&'a str, &'a ParsedFile)>,
        (judge, sites): (&Judge<'a>, &Sites),
        mut problems: Vec<Problem>,
        policy: &Policy,
    ) -> Self {
        let (mut waiting, mut doubted, mut paged, mut phrasings) = (0, 0, Vec::new(), &[][..]);
        let (mut admitted, mut left_out, mut changes) =
            (Vec::new(), BTreeSet::<&String>::new(), Vec::new());
        let (mut unseen, mut told) = (policy.data.columns.clone(), FxHashSet::default());
        problems.extend_from_slice(judge.problems());
        for (file, parsed) in files {
            if judge.is_fragment(file) {
                problems.push(Problem::new(
                    Level::Ignored,
                    file,
                    1,
                    "it is a partial, which is served only inside a page; to serve it alone, give it a title",
                ));
                continue;
            }
            unseen.retain(|field, _| !parsed.mapped.contains(field));
            problems.extend_from_slice(&parsed.problems);
            left_out.extend(&parsed.left_out);
            if file == content::PHRASINGS_FILE {
                phrasings = &parsed.phrasings;
            }
            paged.extend(parsed.paging.as_ref().map(|paging| (file, paging)));
            for Ruling { draft, verdict, .. } in judge.rulings(file, parsed) {
                match verdict {
                    Ok(article) => {
                        let cautions =
                            draft.cautions().filter(|(_, caution)| told.insert((file, *caution)));
                        problems.extend(cautions.map(|(line, caution)| {
                            Problem::new(Level::Warning, file, line, caution)
                        }));
                        changes.extend(article.until());
                        admitted.push(article);
                    }
                    Err(veto) => {
                        changes.extend(veto.lifts);
                        waiting += usize::from(veto.wait.is_some());
                        doubted += usize::from(veto.wait == Some(Wait::Doubted));
                        problems.push(Problem::withheld(
                            veto.level,
                            (file, draft.line),
                            draft.label(),
                            &veto.reason,
                        ));
                    }
                }
            }
        }
        problems.extend(paging::warnings(&paged));
        let unmapped = unseen.iter().find(|(field, _)| field.is_approval()).map(|(_, name)| {
            format!("no file has the approval column \"{name}\"; correct it in data.columns")
        });
        let too_many = (admitted.len() > MAX_ARTICLES)
            .then(|| format!("it is over the limit of {MAX_ARTICLES} articles; remove some"));
        if let Some(cause) = unmapped.or(too_many) {
            problems.push(Problem::new(
                Level::Fault,
                ".",
                1,
                format!("nothing is served: {cause}"),
            ));
            admitted.clear();
        }
        let assembly = Assembly {
            url: policy.data.url.as_ref(),
            language: policy.search.language,
            sites,
            phrasings,
        };
        let mut unpinned = BTreeSet::new();
        let visible = |(at, audiences): (usize, Vec<String>)| {
            let seen =
                admitted.iter().filter(|article| article.admits(&audiences)).cloned().collect();
            // The first view holds every article, and so every problem.
            let mut repeats = Vec::new();
            let settled = assembly.run(seen, if at == 0 { &mut problems } else { &mut repeats });
            let approved = |article: Admitted| {
                let parsed = article.parsed().clone();
                let refused = Approved::new(article, &judge.rules).map_err(|veto| {
                    let problem = Problem::withheld(
                        veto.level,
                        (&parsed.source, parsed.line),
                        parsed.id.as_str(),
                        &veto.reason,
                    );
                    unpinned.insert(problem)
                });
                refused.ok()
            };
            AudienceArticles {
                articles: settled.into_iter().filter_map(approved).collect(),
                audiences,
            }
        };
        let by_audience = policy.views().iter().cloned().enumerate().map(visible).collect();
        waiting += unpinned.len();
        problems.extend(unpinned);
        problems.sort();
        Self {
            by_audience,
            problems,
            waiting,
            doubted,
            left_out: left_out.into_iter().cloned().collect(),
            next_change: changes.into_iter().min(),
        }
    }

    #[cfg(any(test, fuzzing))]
    pub fn of_one(parsed: &ParsedFile, policy: &Policy) -> Self {
        let (files, fragments) = ([("a.b", parsed)].into_iter(), BTreeSet::new());
        use crate::catalog::{Lock, LockMode};
        let rules = Rules { mode: LockMode::Off, ..policy.data.rules(Lock::EMPTY, 0) };
        Self::gather(
            files.clone(),
            (&Judge::new(files, (&fragments, &Default::default()), rules, None), &Sites::default()),
            Vec::new(),
            policy,
        )
    }

    pub fn by_audience(&self) -> &[AudienceArticles] {
        &self.by_audience
    }

    /// Those of `data.audiences`.
    pub fn articles(&self) -> &[Approved] {
        self.by_audience[0].articles()
    }

    /// What must be indexed. An article may differ between views, as in its links.
    pub fn every_version(&self) -> Vec<Approved> {
        let (mut seen, is_alone) = (FxHashSet::default(), self.by_audience.len() == 1);
        let all = self.by_audience.iter().flat_map(AudienceArticles::articles);
        all.filter(|article| is_alone || seen.insert(article.indexed_digest())).cloned().collect()
    }

    /// A lock that is missing matters only while it withholds something. A doubt does so with any lock.
    pub(super) fn missing_its_lock(mut self) -> Self {
        let cause = "it is missing; run `supportkb review`, then `supportkb approve`";
        self.problems.extend((self.waiting > self.doubted).then(|| lock_file::fault(1, cause)));
        self.problems.sort();
        self
    }

    /// The articles whose text is not the one in the lock, for some audience.
    pub(super) fn edited(&self, rules: &Rules) -> FxHashSet<Key<'_>> {
        let served = self.by_audience.iter().flat_map(AudienceArticles::articles);
        served.filter(|article| !article.is_pinned(rules)).map(Approved::key).collect()
    }

    /// The gravest first.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub fn summary(&self) -> LoadSummary {
        LoadSummary::of(self.articles().len(), &self.problems)
    }

    pub fn count(&self, level: Level) -> usize {
        level.count_in(&self.problems)
    }

    /// Fails where the policy or common sense says that there is nothing to start for.
    pub fn check_servable(&self, policy: &Policy) -> Result<()> {
        let listed = |count: usize| -> String {
            self.problems
                .iter()
                .take(count.min(20))
                .map(|problem| format!("\n  {problem}"))
                .collect()
        };
        if self.articles().is_empty() {
            let (folder, listed) = (policy.data_dir(), listed(self.problems.len()));
            let remedy = if self.waiting > 0 {
                "run `supportkb review`, and approve some"
            } else {
                "add some, or correct data.dir"
            };
            bail!("no article to serve in {}; {remedy}{listed}", folder.display());
        }
        let faults = self.count(Level::Fault);
        if policy.data.on_invalid == OnInvalid::Refuse && faults > 0 {
            bail!(
                "data.on_invalid is \"refuse\"; correct these, or set it to \"skip\":{}",
                listed(faults)
            );
        }
        Ok(())
    }

    /// An empty catalogue is no answer where files could not be read.
    pub(super) fn unless_blind(self, has_unreadable: bool) -> Result<Self, Outage> {
        if has_unreadable && self.articles().is_empty() {
            Err(Outage::Unreadable)
        } else {
            Ok(self)
        }
    }
}
