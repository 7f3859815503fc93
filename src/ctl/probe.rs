//! `supportkb probe`: what the server's sandbox really blocks on this host, and by which layer.

use super::common::{Common, verdict};
use crate::audit::Sink;
use crate::diagnostics::Outlet;
use crate::policy::Policy;
use crate::sandbox::probe::{self, Layers, Outcome, Pass};
use crate::sandbox::{Enforcement, Grants};
use crate::terminal::{self, columns};
use crate::wire::name_of;
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

/// With fewer attempts that a control shows to be possible, the probe proves too little.
const MIN_BLOCKED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Make one pass in this process.
    #[arg(long, hide = true, requires = "scratch")]
    layers: Option<Layers>,
    #[arg(long, hide = true)]
    scratch: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    sandbox: Enforcement,
    http: bool,
    attempts: Vec<Judged>,
    passed: bool,
}

#[derive(Serialize)]
struct Judged {
    attempt: String,
    promised: bool,
    result: Finding,
    /// The layers that block it each on its own.
    layers: Vec<&'static str>,
    /// Why it fails even unconfined.
    control_error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Finding {
    Blocked,
    Open,
    Untested,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    // Where the policy lets anyone in over HTTP, that wider sandbox is the one to try.
    let http = policy.admits_over_http();
    if let Some((layers, scratch)) = arguments.layers.zip(arguments.scratch.as_ref()) {
        terminal::print_json(&probe::pass(
            layers,
            scratch,
            &Grants { journal: Sink::socket(&policy).or(Outlet::open().socket()), http },
        )?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let pass = |layers| pass(layers, &policy);
    let [control, landlock, seccomp, both] =
        [pass(Layers::None)?, pass(Layers::Landlock)?, pass(Layers::Seccomp)?, pass(Layers::Both)?];
    let judge = |(at, Outcome { attempt, promised, error }): (usize, Outcome)| {
        let error_in =
            |pass: &Pass| pass.outcomes.get(at).and_then(|outcome| outcome.error.clone());
        let result = match (error, error_in(&control)) {
            (None, _) => Finding::Open,
            (_, None) => Finding::Blocked,
            _ => Finding::Untested,
        };
        let alone = [("Landlock", &landlock), ("seccomp", &seccomp)].into_iter();
        let layers = alone
            .filter(|(_, pass)| result == Finding::Blocked && error_in(pass).is_some())
            .map(|(name, _)| name);
        Judged {
            attempt,
            promised,
            result,
            layers: layers.collect(),
            control_error: error_in(&control),
        }
    };
    let attempts: Vec<Judged> = both.outcomes.into_iter().enumerate().map(judge).collect();
    let promised =
        |result| attempts.iter().filter(|one| one.promised && one.result == result).count();
    let passed = promised(Finding::Open) == 0 && promised(Finding::Blocked) >= MIN_BLOCKED;
    let sandbox = both.enforcement.context("the confined pass did not say what is enforced")?;
    let report = Report {
        sandbox: Enforcement { mode: policy.sandbox.mode, ..sandbox },
        http,
        attempts,
        passed,
    };
    common.print(&report, for_people)?;
    Ok(verdict(passed))
}

fn pass(layers: Layers, policy: &Policy) -> Result<Pass> {
    let scratch = tempfile::tempdir().context("cannot make a scratch folder; set TMPDIR")?;
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["probe", "--layers", &name_of(layers), "--scratch"])
        .arg(scratch.path())
        .arg("--policy")
        .arg(policy.file());
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "a pass of the probe failed ({})", output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn for_people(report: &Report) -> String {
    let row = |one: &Judged| {
        let (result, detail) = match (one.result, &one.control_error) {
            (Finding::Blocked, _) => ("blocked", format!("by {}", one.layers.join(" and by "))),
            (Finding::Open, _) if one.promised => {
                ("FAILED", "it succeeded in the sandbox".to_owned())
            }
            (Finding::Open, _) => ("open", "not promised".to_owned()),
            (_, error) => (
                "untested",
                format!("it fails unconfined too: {}", error.as_deref().unwrap_or_default()),
            ),
        };
        vec![result.to_owned(), one.attempt.clone(), detail]
    };
    let Enforcement { landlock_abi, not_enforced, .. } = &report.sandbox;
    let layers = match &not_enforced[..] {
        [] => format!("Landlock ABI {landlock_abi} and seccomp are enforced."),
        gaps => format!(
            "{}. Unless sandbox.mode is \"best-effort\", the server refuses to start here.",
            gaps.join(". ")
        ),
    };
    let blocked = report.attempts.iter().filter(|one| one.result == Finding::Blocked).count();
    format!(
        "{layers} This is the sandbox of a server on {}.\n\n{}\n\n{blocked} attempts \
         succeeded unconfined and were blocked in the sandbox. {}",
        if report.http { "HTTP" } else { "stdio" },
        columns(&report.attempts.iter().map(row).collect::<Vec<_>>()),
        if report.passed { "No promise failed." } else { "The promises do NOT hold on this host." }
    )
}
