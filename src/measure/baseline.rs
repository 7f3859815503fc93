//! Compares each question's result with that of a saved run.

use super::Trial;
use crate::wire::name_of;
use anyhow::{Context, Result, ensure};
use content::text::{self, one_line};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

const MAX_MEBIBYTES: u64 = 256;

/// From worst to best: a wrong answer costs more than none.
#[derive(Clone, Copy, Deserialize, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    Wrong,
    Abstained,
    Correct,
    /// Correct, and the answer holds one of the question's phrases.
    Complete,
}

#[derive(Deserialize, Serialize)]
pub struct Graded {
    line: usize,
    question: String,
    result: Grade,
    /// The article that it was answered from.
    article: Option<String>,
}

impl Graded {
    pub fn of(trial: &Trial) -> Self {
        let result = match (trial.grounded, trial.is_right(0)) {
            (false, _) => Grade::Abstained,
            (true, false) => Grade::Wrong,
            (true, true) if trial.complete.first() == Some(&true) => Grade::Complete,
            (true, true) => Grade::Correct,
        };
        let article = trial.listed.first().filter(|_| trial.grounded).cloned();
        Self { line: trial.question.line, question: trial.question.text.clone(), result, article }
    }
}

#[derive(Serialize)]
pub struct Change {
    pub line: usize,
    pub question: String,
    pub was: Grade,
    pub now: Grade,
    pub was_article: Option<String>,
    pub now_article: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Comparison {
    pub gained: Vec<Change>,
    pub lost: Vec<Change>,
    pub unchanged: usize,
    /// How many questions are only in this run, and only in the saved one.
    pub added: usize,
    pub removed: usize,
}

/// The results of a saved run's first ranker.
#[derive(Deserialize)]
pub struct Baseline {
    results: Vec<Graded>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Saved {
            rankers: Vec<Baseline>,
        }
        let read = || {
            let bytes = crate::files::read_bounded(path, MAX_MEBIBYTES)?;
            let saved: Saved = serde_json::from_str(&text::decode(&bytes, content::text::UTF_8)?)?;
            saved.rankers.into_iter().next().context("it holds no run")
        };
        read().with_context(|| {
            format!("cannot use the baseline {}; save one with `supportkb eval QUESTIONS --json > FILE`", path.display())
        })
    }

    /// Questions are matched by their text, so they may move. A repeated one is matched in order.
    pub fn compare(&self, results: &[Graded]) -> Result<Comparison> {
        let mut saved: BTreeMap<&str, VecDeque<&Graded>> = BTreeMap::new();
        self.results.iter().for_each(|old| saved.entry(&old.question).or_default().push_back(old));
        let mut found = Comparison::default();
        for new in results {
            let Some(old) = saved.get_mut(&*new.question).and_then(VecDeque::pop_front) else {
                found.added += 1;
                continue;
            };
            let change = || Change {
                line: new.line,
                question: new.question.clone(),
                was: old.result,
                now: new.result,
                was_article: old.article.clone(),
                now_article: new.article.clone(),
            };
            match new.result {
                better if better > old.result => found.gained.push(change()),
                worse if worse < old.result => found.lost.push(change()),
                _ => found.unchanged += 1,
            }
        }
        found.removed = saved.values().map(VecDeque::len).sum();
        ensure!(
            found.added < results.len(),
            "the baseline has none of these questions; save it from the same file"
        );
        Ok(found)
    }
}

impl std::fmt::Display for Comparison {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { gained, lost, unchanged, added, removed } = self;
        write!(
            output,
            "Against the baseline: {} gained, {} lost, {unchanged} unchanged.",
            gained.len(),
            lost.len()
        )?;
        if added + removed > 0 {
            write!(output, " Not compared: {added} new, {removed} removed.")?;
        }
        let result = |grade: Grade, article: &Option<String>| {
            let from = article.as_ref().map(|id| format!(" from {}", one_line(id, 120)));
            name_of(grade) + &from.unwrap_or_default()
        };
        for (label, changes) in [("Lost", lost), ("Gained", gained)] {
            for Change { line, question, was, now, was_article, now_article } in changes {
                let (was, now) = (result(*was, was_article), result(*now, now_article));
                write!(
                    output,
                    "\n  {label}, line {line}: {}\n    was {was}, is now {now}",
                    one_line(question, 120)
                )?;
            }
        }
        Ok(())
    }
}
