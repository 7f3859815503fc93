//! Reads the data folder, from inside the sandbox.

mod walk;

use crate::catalog::{self, Article, Problem};
use crate::policy::{OnInvalid, Policy};
use crate::sandbox::Confined;
use crate::text;
use anyhow::{Result, bail};
use std::sync::Arc;

pub struct Contents {
    /// Sorted by id, each id once.
    pub articles: Vec<Arc<Article>>,
    pub problems: Vec<Problem>,
}

pub fn load(policy: &Policy, confined: &Confined) -> Contents {
    let (files, mut problems) = walk::list(confined.data());
    let mut articles = Vec::new();
    for file in files.iter().filter(|file| file.name.to_lowercase().ends_with(".json")) {
        let parsed = file.read().and_then(|bytes| {
            let source = text::decode(&bytes, policy.data.encoding.0)?;
            Ok(catalog::parse(&file.name, &source, &policy.data.extra_fields))
        });
        for entry in parsed
            .unwrap_or_else(|error| vec![Err(Problem::new(&file.name, 1, format!("{error:#}")))])
        {
            match entry {
                Ok(article) => articles.push(Arc::new(article)),
                Err(problem) => problems.push(problem),
            }
        }
    }
    articles.sort_by(|left, right| left.id.cmp(&right.id));
    let mut unique = Vec::new();
    for namesakes in articles.chunk_by(|left, right| left.id == right.id) {
        match namesakes {
            [only] => unique.push(only.clone()),
            // Nothing tells which of them is the approved one, so none is served.
            _ => problems.extend(namesakes.iter().map(|article| {
                let message =
                    format!("duplicate id {}; give each article its own", article.id.as_str());
                Problem::new(&article.source, article.line, message)
            })),
        }
    }
    Contents { articles: unique, problems }
}

impl Contents {
    /// Fails where the policy or common sense says that there is nothing to start for.
    pub fn check_servable(&self, policy: &Policy) -> Result<()> {
        let listed: String =
            self.problems.iter().take(20).map(|problem| format!("\n  {problem}")).collect();
        if self.articles.is_empty() {
            bail!(
                "no article to serve in {}; add some, or correct data.dir{listed}",
                policy.data_dir().display()
            );
        }
        if policy.data.on_invalid == OnInvalid::Refuse && !self.problems.is_empty() {
            bail!("data.on_invalid is \"refuse\"; correct these, or set it to \"skip\":{listed}");
        }
        Ok(())
    }
}
