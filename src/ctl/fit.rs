//! `supportkb fit`, for maintainers: reproduces the policy's ranker's weights and its figures.

use super::common::Common;
use super::open;
use crate::measure::curve::{self, Curve};
use crate::measure::fitting::{Set, fit};
use crate::measure::{self, Figures, Share, questions};
use crate::policy::Policy;
use crate::search::{Scoring, Weights};
use crate::store;
use crate::terminal::columns;
use anyhow::{Context, Result, ensure};
use content::text::one_line;
use serde::Serialize;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of sets: each a folder with a questions.jsonl, and articles in it or in its data/.
    sets: PathBuf,
    /// Write each set's curve here.
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    fitted: Weights,
    shipped: Weights,
    /// Each set, scored with weights fitted on the others.
    held_out: Vec<(String, Figures)>,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Arc::new(Policy::load(&common.policy)?);
    let svg = open::output_file(arguments.svg.as_deref(), "svg")?;
    let names = arguments
        .sets
        .read_dir()
        .with_context(|| format!("cannot read {}", arguments.sets.display()))?;
    let names = names.filter_map(|entry| {
        entry.ok().filter(|entry| entry.path().is_dir())?.file_name().into_string().ok()
    });
    let models = names
        .map(|name| Ok((name, store::model_files(&policy, false)?)))
        .collect::<Result<Vec<_>>>()?;
    let (confined, parser) = open::confine(&policy, &arguments.sets)?;
    let mut sets = Vec::new();
    for (name, model) in models {
        let folder = confined.narrowed(&name);
        let apart = Some(folder.narrowed("data")).filter(|apart| apart.data().is_dir());
        let view = open::view_in(
            policy.clone(),
            (apart.as_ref().unwrap_or(&folder), parser.clone()),
            model,
        )?;
        let (questions, _) =
            open::questions(&questions::read(&folder.data().join("questions.jsonl"))?, &view)?;
        sets.push(Set::new(name, view, questions)?);
    }
    ensure!(sets.len() >= 2, "{} must hold at least two sets", arguments.sets.display());
    sets.sort_by(|left, right| left.name.cmp(&right.name));

    let most = policy.limits.max_results.get();
    let (mut held_out, mut curves) = (Vec::new(), Vec::new());
    for set in &sets {
        let others: Vec<&Set> = sets.iter().filter(|other| other.name != set.name).collect();
        let scoring = Scoring { model: fit(&others), ..set.view.scoring() };
        let trials = measure::trials(&set.view, &set.questions, most, &scoring)?;
        curves.push(Curve::of(&set.name, &trials, scoring.thresholds.grounded));
        held_out.push((set.name.clone(), Figures::of(&trials, most)));
    }
    if let Some(mut file) = svg {
        file.write_all(curve::svg(&curves).as_bytes())?;
    }
    let fitted = fit(&sets.iter().collect::<Vec<_>>());
    common
        .print(&Report { fitted, shipped: sets[0].view.scoring().model, held_out }, for_people)?;
    Ok(ExitCode::SUCCESS)
}

fn for_people(report: &Report) -> String {
    let shares = |own: &Figures| {
        [
            own.hit_at_1,
            own.page_at_k,
            own.section_at_k,
            own.shown_at_k,
            own.correct,
            own.complete,
            own.wrong,
            own.grounded_precision,
        ]
    };
    let row = |name: &str, sets: &[&Figures]| {
        let mean =
            |at: usize| Share::mean(sets.iter().filter_map(|set| Some(shares(set)[at]?.value)));
        let percent =
            |at| mean(at).map_or("-".to_owned(), |mean| format!("{:.1}", 100.0 * mean.value));
        [one_line(name, 40)].into_iter().chain((0..8).map(percent)).collect()
    };
    let header = [
        "held out",
        "hit@1",
        "page",
        "section",
        "shown",
        "correct",
        "complete",
        "wrong",
        "precision",
    ];
    let mut rows = vec![header.map(str::to_owned).to_vec()];
    rows.extend(report.held_out.iter().map(|(name, figures)| row(name, &[figures])));
    let sets = report.held_out.iter().map(|(_, figures)| figures);
    let (phrased, plain): (Vec<_>, Vec<_>) = sets.partition(|set| set.complete.is_some());
    let groups = [("mean without phrases", plain), ("mean with phrases", phrased)];
    rows.extend(
        groups.iter().filter(|(_, sets)| !sets.is_empty()).map(|(name, sets)| row(name, sets)),
    );
    let Weights { merit, confidence } = report.fitted;
    format!("{}\n\nFitted on all: merit: {merit:?}, confidence: {confidence:?}", columns(&rows))
}
