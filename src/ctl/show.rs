//! `supportkb show`: an article as it is served, or as it would be once approved.

use super::common::Common;
use super::open;
use crate::policy::Policy;
use crate::store::{self, Version, is_named};
use crate::terminal::note;
use anyhow::{Result, bail};
use content::Problem;
use content::text::{one_line, text_of};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// An article's id, or its file relative to the data folder.
    id: String,
}

#[derive(Deserialize, Serialize)]
pub struct Shown {
    pub id: String,
    /// False where it waits for approval.
    pub served: bool,
    pub source: String,
    digest: String,
    readers: String,
    title: String,
    pub language: Option<String>,
    url: Option<String>,
    summary: String,
    tags: Vec<String>,
    questions: Vec<String>,
    extra: Map<String, Value>,
    body: String,
}

impl Shown {
    pub fn of(Version { article, is_served }: &Version, audiences: &[String]) -> Self {
        Self {
            id: article.id.as_str().to_owned(),
            served: *is_served,
            source: article.source.clone(),
            digest: article.digest.to_string(),
            readers: article.readers(audiences).to_string(),
            title: article.title.clone(),
            language: article.language.clone(),
            url: article.url.clone(),
            summary: article.summary.clone(),
            tags: article.tags.clone(),
            questions: article.questions.clone(),
            extra: article.extra().collect(),
            body: article.body.clone(),
        }
    }

    /// All that a reader is given, and who those readers are.
    pub fn text(&self) -> String {
        let fields = [
            ("id", self.id.clone()),
            ("title", self.title.clone()),
            ("readers", self.readers.clone()),
            ("language", self.language.clone().unwrap_or_default()),
            ("url", self.url.clone().unwrap_or_default()),
            ("summary", self.summary.clone()),
            ("tags", self.tags.join(", ")),
            ("questions", self.questions.join(" | ")),
        ];
        let extra = self.extra.iter().map(|(name, value)| (name.as_str(), text_of(value)));
        let filled = fields.into_iter().chain(extra).filter(|(_, value)| !value.is_empty());
        let head: String = filled
            .map(|(name, value)| format!("{name}: {}\n", one_line(&value, usize::MAX)))
            .collect();
        format!("{head}\n{}\n", self.body)
    }
}

pub fn run(Arguments { id }: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    let (audiences, now) = (policy.data.audiences.clone(), Timestamp::now());
    let files = open::files(policy)?;
    let all = store::versions(&files, now);
    let by_id = Vec::from_iter(all.iter().filter(|one| one.article.id.as_str() == id));
    let by_file =
        || all.iter().filter(|one| one.article.source == id.trim_start_matches("./")).collect();
    let found: Vec<&Version> = if by_id.is_empty() { by_file() } else { by_id };
    let shown = Vec::from_iter(found.into_iter().map(|one| Shown::of(one, &audiences)));
    let Some((first, others)) = shown.split_first() else {
        let catalog = files.catalog(now)?;
        let names =
            |one: &&Problem| is_named(id, &one.file, one.subject.as_deref().unwrap_or_default());
        let Some(cause) = catalog.problems().iter().find(names) else {
            bail!(
                "no article or file is called \"{id}\"; `supportkb check --list` and `supportkb review` list them"
            );
        };
        note(&format!("{}:{}: {}", cause.file, cause.line, cause.told(true)));
        return Ok(ExitCode::FAILURE);
    };
    let mut report = json!(first);
    report["others"] = json!(others);
    common.print(&report, |_| {
        let each = shown.iter().map(|one| {
            let state = if one.served { "served" } else { "waits for approval" };
            format!(
                "state: {state}\nsource: {}\ndigest: {}\n{}",
                one_line(&one.source, usize::MAX),
                one.digest,
                one.text()
            )
        });
        Vec::from_iter(each).join("\n")
    })?;
    Ok(ExitCode::SUCCESS)
}
