//! `supportkb report`: what to write, to fix and to review, and what the log can vouch for.

use super::common::Common;
use super::open;
use crate::policy::{Access, Policy, Source};
use crate::report::{self, LogFile, Moment, Period, Reading, Upkeep};
use crate::store::{self, FileCache};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Arguments {
    /// Log files, gzipped or not, or what `journalctl` prints; - is standard input. [default: the
    /// policy's log file and its rotated copies, else standard input]
    logs: Vec<PathBuf>,
    /// Start on this day (2026-11-30, in UTC), at this time, or so long ago (12h, 7d, 4w). The report
    /// then compares with the period before.
    #[arg(long, value_name = "WHEN", allow_hyphen_values = true)]
    since: Option<Moment>,
    /// End with this day, at this time, or so long ago.
    #[arg(long, value_name = "WHEN", allow_hyphen_values = true)]
    until: Option<Moment>,
    /// Count only the calls of this client, or of all who have this role. On stdio it is "local".
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Also write the report as one self-contained page.
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Arc::new(Policy::load(&common.policy)?);
    let period = Period::new(arguments.since, arguments.until)?;
    let paths = match policy.log_file() {
        _ if !arguments.logs.is_empty() => arguments.logs.clone(),
        Some(own) => report::with_rotated(&own),
        None => vec!["-".into()],
    };
    let logs = paths.iter().map(|path| LogFile::open(path)).collect::<Result<Vec<_>>>()?;
    let page = open::output_file(arguments.html.as_deref(), "html")?;
    let (confined, parser) = open::confine(&policy, &policy.data_dir())?;

    let roles = policy.roles().iter().map(|role| &role.name);
    let names = policy.clients.iter().map(|client| &client.name).chain(roles);
    let names = names.map(|name| name.as_str().to_owned());
    let mut reading = Reading::new(period, arguments.client.clone(), names.collect());
    reading.read(logs)?;
    // An article that a client may not read is not one that it left unused.
    let access = arguments.client.as_ref().and_then(|name| Access::named(&policy, name));
    let view = access.and_then(|access| access.view_of(policy.tools.profile.names().search));
    let (files, now) =
        (FileCache::load(policy.clone(), (&confined, parser))?, jiff::Timestamp::now());
    let pulled = |source: &Source| {
        (source.name.as_str().to_owned(), store::last_pull(confined.data(), source))
    };
    let upkeep = Upkeep {
        waiting: store::review(&files, now).into_iter().filter(|finding| finding.waits).collect(),
        sources: policy.sources.iter().map(pulled).collect(),
    };
    let catalog = files.catalog(now)?;
    let visible = view.and_then(|view| catalog.by_audience().get(view));
    let report =
        reading.report(visible.map_or(catalog.articles(), |list| list.articles()), &upkeep)?;
    if let Some(mut file) = page {
        file.write_all(report::page(&report).as_bytes()).context("cannot write the page")?;
    }
    common.print(&report, report::for_people)?;
    Ok(ExitCode::SUCCESS)
}
