//! `supportkb calibrate`: the policy lines that reach a precision on a team's own questions.

use super::common::{Common, verdict};
use super::open;
use crate::measure::calibration::{self, Calibration, FOLDS, MIN_ANSWERS};
use crate::measure::{self, questions};
use crate::policy::Policy;
use anyhow::{Result, ensure};
use serde::Serialize;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines or CSV, with `question` and `relevant`.
    questions: PathBuf,
    /// The share of grounded answers that must be right.
    #[arg(long, value_name = "SHARE", default_value = "0.9", value_parser = open::share)]
    precision: f64,
}

#[derive(Serialize)]
struct Report {
    target: f64,
    /// Repeats aside.
    questions: usize,
    #[serde(flatten)]
    calibration: Calibration,
    policy_lines: Option<String>,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let target = arguments.precision;
    ensure!(
        target > 0.0 && target < 1.0,
        "no sample can show a precision of {target}; ask for one such as 0.9"
    );
    let policy = Policy::load(&common.policy)?;
    let file = questions::read(&arguments.questions)?;
    let view = open::view(policy, false)?;
    let (questions, scoring) = (open::questions(&file, &view)?.0, view.scoring());
    let trials = calibration::distinct(measure::trials(&view, &questions, 1, &scoring)?);
    let calibration = calibration::calibrate(&trials, target);
    let policy_lines = match calibration {
        Calibration::Reached { grounded_score, .. } => {
            let listed = scoring.thresholds.listed;
            // Equal thresholds are a choice, for clients that answer from any hit.
            let equal =
                listed >= scoring.thresholds.grounded && view.policy.search.listed_score.is_some();
            let listed = if equal { grounded_score } else { listed.min(grounded_score) };
            Some(format!(
                "[search]\nlisted_score = {listed:?}\ngrounded_score = {grounded_score:?}"
            ))
        }
        _ => None,
    };
    let report = Report { target, questions: trials.len(), calibration, policy_lines };
    common.print(&report, for_people)?;
    Ok(verdict(report.policy_lines.is_some()))
}

fn for_people(report: &Report) -> String {
    let (count, target) = (report.questions, format!("{:.1}%", 100.0 * report.target));
    match &report.calibration {
        Calibration::Reached { precision, correct, .. } => format!(
            "# For a precision of {target}, put these keys in the policy's [search] table.\n\
# Each of the {count} questions was judged by a threshold fitted without it, in {FOLDS} folds:\n\
             #   right among the {} grounded answers: {precision}\n\
             #   answered rightly among all questions: {correct}\n{}",
            precision.of,
            report.policy_lines.as_deref().unwrap_or_default()
        ),
        Calibration::TooFewQuestions { needed, answers: Some(answers) } => format!(
            "Too few questions: these {count} give {answers} held-out answers to judge a threshold by, and it \
             takes {MIN_ANSWERS}. Label about {needed} questions, or ask for less than {target}."
        ),
        Calibration::TooFewQuestions { needed, .. } => format!(
            "Too few questions: {count} different ones cannot show a precision of {target}. Label at \
             least {needed}, and a few hundred if you can, some of them with no answer."
        ),
        Calibration::Unreachable { precision } => format!(
            "No threshold can be shown to reach a precision of {target} on these {count} questions.{} \
             Ask for less, label more questions, or mend the mistakes that `supportkb eval` lists.",
            precision.map_or(String::new(), |found| format!(
                " On held-out questions the best one gave {}.",
                found.to_string().trim()
            ))
        ),
    }
}
