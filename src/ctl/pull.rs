//! `supportkb pull`: makes each source's folder match the source.

use super::common::Common;
use super::index;
use crate::policy::{Policy, Source};
use crate::pull::{self, Report, Surveyor, Turn};
use crate::store::INDEX_FILE;
use crate::terminal::note;
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::process::ExitCode;

/// Where stderr is no terminal, a line tells of each so many pages.
const PAGES_A_LINE: usize = 100;
const MAX_NAMED_FOR_A_CAUSE: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// The sources to pull. [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

#[derive(Serialize)]
pub struct Pulled {
    name: String,
    /// With one, its folder is as it was.
    error: Option<String>,
    #[serde(flatten)]
    report: Report,
}

pub fn run(Arguments { names }: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    ensure!(
        !policy.sources.is_empty(),
        "the policy has no [[sources]] table; add one, or start with `supportkb init DIR --from URL`"
    );
    let named = |name: &String| {
        policy.sources.iter().find(|source| source.name.as_str() == name).with_context(|| {
            format!(
                "the policy has no source called \"{name}\"; `supportkb policy explain` lists them"
            )
        })
    };
    let sources = if names.is_empty() {
        policy.sources.iter().collect()
    } else {
        names.iter().map(named).collect::<Result<Vec<_>>>()?
    };
    let pulled = pull_all(&policy, &sources)?;
    let is_stale =
        pulled.iter().any(|one| one.report.is_new) && policy.data_dir().join(INDEX_FILE).exists();
    let indexed = is_stale.then(|| index::rebuild(&policy));
    common
        .print(&json!({ "sources": pulled, "indexed": matches!(indexed, Some(Ok(_))) }), |_| {
            for_people(&pulled)
        })?;
    indexed
        .transpose()
        .context("the sources were pulled, but the stored index was not refreshed")?;
    Ok(if have_all_succeeded(&pulled) { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

/// One that fails does not stop the others.
pub fn pull_all(policy: &Policy, sources: &[&Source]) -> Result<Vec<Pulled>> {
    let (mut surveyor, turn) =
        (Surveyor::start(policy.sandbox.mode)?, Turn::wait_for(policy.data_dir())?);
    let one = |source: &&Source| {
        let name = source.name.as_str().to_owned();
        let style = ProgressStyle::with_template(&format!("{name}: {{pos}} pages in {{elapsed}}"))
            .unwrap_or(ProgressStyle::default_spinner());
        let bar =
            ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr()).with_style(style);
        let progress = |done: usize| {
            if bar.is_hidden() && done as u64 > bar.position() && done.is_multiple_of(PAGES_A_LINE)
            {
                note(&format!("{name}: {done} pages so far"));
            }
            bar.set_position(done as u64);
        };
        let result = pull::pull(policy, source, (&turn, &mut surveyor), &progress);
        bar.finish_and_clear();
        let error = result.as_ref().err().map(|error| format!("{error:#}"));
        error.iter().for_each(|error| {
            note(&format!("supportkb: the source {name} is left as it was: {error}"))
        });
        Pulled { name, error, report: result.unwrap_or_default() }
    };
    Ok(sources.iter().map(one).collect())
}

pub fn have_all_succeeded(pulled: &[Pulled]) -> bool {
    pulled.iter().all(|one| one.error.is_none())
}

pub fn for_people(pulled: &[Pulled]) -> String {
    let mut lines = Vec::new();
    for Pulled { name, error, report } in pulled {
        let Report { added, changed, removed, unchanged, skipped, foreign, .. } = report;
        for (what, files) in [
            ("added", added),
            ("changed", changed),
            ("removed", removed),
            ("not from the source", foreign),
        ] {
            lines.extend(files.iter().map(|file| format!("{what}: {}", file.replace('\n', "\\n"))));
        }
        let mut by_cause = BTreeMap::<&str, Vec<&str>>::new();
        skipped.iter().for_each(|one| by_cause.entry(&one.cause).or_default().push(&one.url));
        for (cause, urls) in by_cause {
            let (named, others) = urls.split_at(urls.len().min(MAX_NAMED_FOR_A_CAUSE));
            lines.extend(named.iter().map(|url| format!("skipped: {url}: {cause}")));
            let more = format!("skipped: {} more, which --json lists: {cause}", others.len());
            lines.extend((!others.is_empty()).then_some(more));
        }
        let [added, changed, removed, skipped] =
            [added.len(), changed.len(), removed.len(), skipped.len()];
        lines.push(match error {
            Some(_) => format!("{name}: failed, and is as it was."),
            None => format!("{name}: {added} added, {changed} changed, {removed} removed, {unchanged} unchanged, {skipped} skipped."),
        });
    }
    lines.join("\n")
}
