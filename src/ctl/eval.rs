//! `supportkb eval`: how often the server is right, on a team's own questions.

use super::common::{Common, verdict};
use super::eval_agent::{self, Agent, Cost};
use super::open;
use crate::measure::baseline::{Baseline, Comparison, Graded};
use crate::measure::curve::{self, Curve};
use crate::measure::{self, Figures, Share, Trial, questions};
use crate::policy::{Policy, Ranker};
use crate::search::{Scoring, Thresholds};
use crate::terminal::columns;
use crate::wire::name_of;
use anyhow::{Result, ensure};
use content::text::one_line;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines or CSV, with `question` and `relevant`, and maybe `answer` and `kind`.
    questions: PathBuf,
    /// The rankers to compare, such as bm25,overlap. The gates judge the first. [default: the policy's]
    #[arg(long, value_delimiter = ',')]
    ranker: Vec<Ranker>,
    /// How many hits to look at. [default: limits.default_results]
    #[arg(short, long)]
    k: Option<usize>,
    /// How many of the worst mistakes to list.
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    mistakes: usize,
    /// Write the curve of correct against wrong answers here.
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Exit with 1 if fewer of all questions are answered rightly, as in 0.3 or 30%.
    #[arg(long, value_name = "SHARE", value_parser = open::share)]
    min_correct: Option<f64>,
    /// Exit with 1 if more of all questions are answered wrongly.
    #[arg(long, value_name = "SHARE", value_parser = open::share)]
    max_wrong: Option<f64>,
    /// Compare with a run that was saved with --json, and exit with 1 if a question is lost.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    model: eval_agent::Arguments,
}

#[derive(Serialize)]
struct Report {
    articles: usize,
    questions: usize,
    answerable: usize,
    /// The lines of the questions that are among the phrasings, and so are in no figure.
    copied: Vec<usize>,
    k: usize,
    rankers: Vec<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Comparison>,
    failed_gates: Vec<String>,
}

#[derive(Serialize)]
struct Run {
    ranker: Ranker,
    thresholds: Thresholds,
    /// Where the run went through the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Cost>,
    #[serde(flatten)]
    figures: Figures,
    /// The same figures for each `kind` of question.
    kinds: BTreeMap<String, Figures>,
    mistakes: Vec<Mistake>,
    /// Of every question, which makes this run a baseline for a later one.
    results: Vec<Graded>,
}

impl Run {
    fn name(&self) -> String {
        self.model.as_ref().map_or_else(|| name_of(self.ranker), |model| one_line(&model.name, 40))
    }
}

#[derive(Serialize)]
struct Mistake {
    line: usize,
    question: String,
    relevant: Vec<String>,
    first_hit: Option<String>,
    score: Option<f64>,
    grounded: bool,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    let most = policy.limits.max_results.get();
    let k = arguments.k.unwrap_or(policy.limits.default_results.get().min(most));
    ensure!((1..=most).contains(&k), "-k must be from 1 to limits.max_results, which is {most}");
    let file = questions::read(&arguments.questions)?;
    let baseline = arguments.baseline.as_deref().map(Baseline::read).transpose()?;
    let svg = open::output_file(arguments.svg.as_deref(), "svg")?;
    let agent = Agent::start(&arguments.model, &common.policy)?;
    let view = open::view(policy, arguments.ranker.contains(&Ranker::Hybrid))?;
    let (questions, copied) = open::questions(&file, &view)?;

    let own = [view.policy.search.ranker];
    let (mut runs, mut curves) = (Vec::new(), Vec::new());
    let run = |scoring: Scoring, trials: &[Trial], model| Run {
        ranker: scoring.ranker,
        thresholds: scoring.thresholds,
        model,
        figures: Figures::of(trials, k),
        kinds: by_kind(trials, k),
        mistakes: worst(trials, arguments.mistakes),
        results: trials.iter().map(Graded::of).collect(),
    };
    if let Some(agent) = agent {
        let (trials, cost) = agent.trials(&view, &questions)?;
        runs.push(run(view.scoring(), &trials, Some(cost)));
    }
    for ranker in if arguments.ranker.is_empty() { &own[..] } else { &arguments.ranker } {
        let scoring = view.scoring_by(*ranker);
        let trials = measure::trials(&view, &questions, k, &scoring)?;
        curves.push(Curve::of(&name_of(ranker), &trials, scoring.thresholds.grounded));
        runs.push(run(scoring, &trials, None));
    }
    if let Some(mut file) = svg {
        file.write_all(curve::svg(&curves).as_bytes())?;
    }
    let baseline =
        baseline.zip(runs.first()).map(|(saved, run)| saved.compare(&run.results)).transpose()?;
    let mut failures =
        runs.first().map(|run| failed_gates(&run.figures, arguments)).unwrap_or_default();
    let lost = baseline.iter().map(|comparison| comparison.lost.len()).filter(|lost| *lost > 0);
    failures.extend(lost.map(|lost| format!("questions lost against --baseline: {lost}")));
    let report = Report {
        articles: view.searcher().articles.len(),
        questions: questions.len(),
        answerable: questions.iter().filter(|question| !question.relevant.is_empty()).count(),
        copied,
        k,
        failed_gates: failures,
        baseline,
        rankers: runs,
    };
    common.print(&report, for_people)?;
    Ok(verdict(report.failed_gates.is_empty()))
}

fn by_kind(trials: &[Trial], k: usize) -> BTreeMap<String, Figures> {
    let mut kinds: BTreeMap<&String, Vec<&Trial>> = BTreeMap::new();
    for (kind, trial) in
        trials.iter().filter_map(|trial| Some((trial.question.kind.as_ref()?, trial)))
    {
        kinds.entry(kind).or_default().push(trial);
    }
    kinds.into_iter().map(|(kind, trials)| (kind.clone(), Figures::of(trials, k))).collect()
}

/// Wrong answers first, the surest at the top; then the answerable questions that got none.
fn worst(trials: &[Trial], count: usize) -> Vec<Mistake> {
    let is_mistake =
        |trial: &&Trial| if trial.grounded { !trial.is_right(0) } else { trial.is_answerable() };
    let mistake = |trial: &Trial| Mistake {
        line: trial.question.line,
        question: trial.question.text.clone(),
        relevant: trial.question.relevant.clone(),
        first_hit: trial.listed.first().cloned(),
        score: trial.best.map(|(score, _)| score),
        grounded: trial.grounded,
    };
    let mut mistakes: Vec<Mistake> = trials.iter().filter(is_mistake).map(mistake).collect();
    let harm = |one: &Mistake| one.score.unwrap_or(0.0) * if one.grounded { 1.0 } else { -1.0 };
    mistakes.sort_by(|left, right| harm(right).total_cmp(&harm(left)));
    mistakes.truncate(count);
    mistakes
}

fn failed_gates(figures: &Figures, arguments: &Arguments) -> Vec<String> {
    let [correct, wrong] =
        [figures.correct, figures.wrong].map(|share| share.map_or(0.0, |share| share.value));
    let failure = |name: &str, value: f64, bound: f64| {
        format!("{name} {:.1}%, at {:.1}%", 100.0 * bound, 100.0 * value)
    };
    let under = arguments.min_correct.filter(|least| correct < *least);
    let over = arguments.max_wrong.filter(|most| wrong > *most);
    let under = under.map(|least| failure("correct is under --min-correct", correct, least));
    under
        .into_iter()
        .chain(over.map(|most| failure("wrong is over --max-wrong", wrong, most)))
        .collect()
}

fn for_people(report: &Report) -> String {
    let Report { articles, questions, answerable, copied, k, rankers, baseline, failed_gates } =
        report;
    let mut rows = vec![vec!["with 95% intervals".to_owned()]];
    for (column, run) in rankers.iter().enumerate() {
        rows[0].push(match run.model {
            Some(_) => format!("the agent with {}", run.name()),
            None => format!("{}, grounding at {}", run.name(), run.thresholds.grounded),
        });
        for (row, (name, share)) in run.figures.named(*k).into_iter().enumerate() {
            rows.extend((column == 0).then(|| vec![name]));
            rows[row + 1].push(share.as_ref().map_or("    -".to_owned(), Share::to_string));
        }
    }
    let mut blocks = vec![
        format!("{questions} questions, {answerable} of them answerable, on {articles} articles"),
        columns(&rows),
    ];
    let lines = one_line(&Vec::from_iter(copied.iter().map(usize::to_string)).join(", "), 200);
    blocks.extend((!copied.is_empty()).then(|| {
        format!("Set apart, as copies of phrasings: {} more, on lines {lines}", copied.len())
    }));
    blocks.extend(rankers.iter().filter_map(|run| Some(run.model.as_ref()?.to_string())));
    blocks.extend(rankers.iter().filter(|run| !run.kinds.is_empty()).map(kinds_for_people));
    for run in rankers.iter().filter(|run| !run.mistakes.is_empty()) {
        let lines: String = run.mistakes.iter().map(describe).collect();
        blocks.push(format!("Worst mistakes of {}:{lines}", run.name()));
    }
    blocks.extend(baseline.iter().map(Comparison::to_string));
    blocks.extend(failed_gates.iter().map(|gate| format!("FAILED: {gate}")));
    blocks.join("\n\n")
}

fn kinds_for_people(run: &Run) -> String {
    let title = format!("{} by kind", run.name());
    let mut rows =
        vec![[&title, "questions", "correct", "complete", "wrong"].map(str::to_owned).to_vec()];
    for (kind, figures) in &run.kinds {
        let percent = |share: Option<Share>| {
            share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share.value))
        };
        let mut row =
            vec![one_line(kind, 40), figures.correct.map_or(0, |share| share.of).to_string()];
        row.extend([figures.correct, figures.complete, figures.wrong].map(percent));
        rows.push(row);
    }
    columns(&rows)
}

fn describe(mistake: &Mistake) -> String {
    let got = match (&mistake.first_hit, mistake.score) {
        (Some(id), Some(score)) if mistake.grounded => format!("answered with {id} at {score:.3}"),
        (Some(id), Some(score)) => format!("abstained, with {id} first at {score:.3}"),
        _ => "listed nothing".to_owned(),
    };
    let expected = match &mistake.relevant[..] {
        [] => "an abstention".to_owned(),
        ids => one_line(&ids.join(" or "), 120),
    };
    format!(
        "\n  line {}: {}\n    {got}; expected {expected}",
        mistake.line,
        one_line(&mistake.question, 120)
    )
}
