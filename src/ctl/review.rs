//! `supportkb review`: what an approval would expose, and to whom.

use super::common::{Common, verdict};
use super::show::Shown;
use super::{open, publishing};
use crate::catalog::LockMode;
use crate::policy::Policy;
use crate::report::counted;
use crate::store::{self, Change, FileCache, Finding, LOCK_FILE};
use crate::terminal;
use crate::wire::name_of;
use anyhow::{Context, Result};
use content::text::one_line;
use jiff::Timestamp;
use serde::Serialize;
use similar::TextDiff;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::time::Duration;

/// Past this, a diff is still right, but not the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// Also show how the served text differs from that of another checkout, such as the main branch.
    #[arg(long, value_name = "POLICY")]
    against: Option<PathBuf>,
    /// Be the child that reads the other checkout.
    #[arg(long, hide = true)]
    texts: bool,
}

#[derive(Serialize)]
struct Report {
    lock: LockMode,
    /// Why the lock approves nothing, if it is damaged.
    fault: Option<String>,
    waiting: usize,
    changes: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    let other = arguments.against.as_ref().map(|other| {
        let texts =
            publishing::ask_a_child::<Vec<Shown>>(other, &["review", "--texts"], Stdio::null());
        texts.with_context(|| format!("cannot compare with {}", other.display()))
    });
    let (other, lock, audiences) =
        (other.transpose()?, policy.data.lock, policy.data.audiences.clone());
    let (files, now) = (open::files(policy)?, Timestamp::now());
    let texts = |files: &FileCache| {
        Vec::from_iter(store::versions(files, now).iter().map(|one| Shown::of(one, &audiences)))
    };
    if arguments.texts {
        return terminal::print_json(&texts(&files)).map(|()| ExitCode::SUCCESS);
    }
    let mut changes = store::review(&files, now);
    changes
        .retain(|finding| files.lock_fault().is_none() && (lock != LockMode::Off || finding.waits));
    let report = Report {
        lock,
        fault: files.lock_fault().map(ToString::to_string),
        waiting: changes.iter().filter(|finding| finding.waits).count(),
        changes,
        diff: other.map(|other| diff(&other, &texts(&files))),
    };
    common.print(&report, for_people)?;
    Ok(verdict(report.waiting == 0 && report.fault.is_none()))
}

/// From what `old` serves to what `new` serves or would. What waits unchanged in both is no news.
fn diff(old: &[Shown], new: &[Shown]) -> String {
    let mut pairs: BTreeMap<_, [Option<&Shown>; 2]> = BTreeMap::new();
    for (side, articles) in [old, new].into_iter().enumerate() {
        for article in articles {
            let place = &mut pairs.entry((&article.id, &article.language)).or_default()[side];
            *place = place.or(Some(article));
        }
    }
    let differing = pairs.into_values().filter_map(|[old, new]| {
        let [before, after] = [old, new].map(|side| side.map(Shown::text).unwrap_or_default());
        let [was_served, is_served] = [old, new].map(|side| side.is_some_and(|one| one.served));
        let texts = match (was_served, is_served) {
            _ if before == after && was_served == is_served => return None,
            (true, false) if before == after => [before, String::new()],
            (true, _) => [before, after],
            (false, _) => [String::new(), after],
        };
        let name = one_line(&new.or(old)?.source, usize::MAX);
        let state = if new.is_some_and(|one| !one.served) { " (waits for approval)" } else { "" };
        let lines = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&texts[0], &texts[1]);
        Some(
            lines
                .unified_diff()
                .header(&format!("a/{name}"), &format!("b/{name}{state}"))
                .to_string(),
        )
    });
    differing.collect()
}

pub fn described(Finding { id, file, language, title, readers, cause, .. }: &Finding) -> String {
    let language = language.as_ref().map(|name| format!(", in {name}")).unwrap_or_default();
    let title =
        title.as_ref().map(|title| format!(" \"{}\"", one_line(title, 100))).unwrap_or_default();
    let cause = cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
    one_line(&format!("{id}{title} ({file}{language}), for {readers}{cause}"), usize::MAX)
}

fn for_people(report: &Report) -> String {
    let line = |finding: &Finding| {
        let state =
            if finding.change == Change::Changed && !finding.waits { " (live)" } else { "" };
        format!("{}{state}: {}", name_of(finding.change).replace('_', " "), described(finding))
    };
    let mut lines = Vec::from_iter(report.diff.iter().map(|diff| match diff.is_empty() {
        true => "The two checkouts serve the same text.".to_owned(),
        false => diff.clone(),
    }));
    lines.extend(report.changes.iter().map(line));
    lines.extend(report.fault.iter().map(|fault| format!("fault: {fault}")));
    if report.lock == LockMode::Off {
        lines.push(format!(
            "data.lock is off, so only doubted articles need an entry in {LOCK_FILE}."
        ));
    }
    let count = |change| report.changes.iter().filter(|finding| finding.change == change).count();
    if count(Change::Gone) > 0 {
        lines.push(format!(
            "{LOCK_FILE} still lists what is gone, so it could come back unasked; `supportkb approve --all` drops it."
        ));
    }
    let doubted = count(Change::Doubted);
    if doubted > 0 {
        lines.push("To keep a doubted article private, give it an audience such as `staff`, or name it in data.exclude.".to_owned());
    }
    lines.push(match report.waiting {
        0 if report.fault.is_some() => "Mend the lock, and run this again.".to_owned(),
        0 => "Nothing waits for approval.".to_owned(),
        count => {
            let remedy = match doubted {
                0 => "`supportkb approve NAME` or `supportkb approve --all`",
                _ if doubted == count => "`supportkb approve NAME`",
                _ => {
                    "`supportkb approve NAME`, or `supportkb approve --all` for all but the doubted"
                }
            };
            let waiting = counted(count as u64, "article waits", "articles wait");
            format!("{waiting} for approval. Read one with `supportkb show ID`, then run {remedy}.")
        }
    });
    lines.join("\n")
}
