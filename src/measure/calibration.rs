//! Finds the threshold that reaches a precision, and judges it on questions that it has not seen.

use super::{Share, Trial};
use content::text::words;
use serde::Serialize;
use std::collections::BTreeMap;

pub const MIN_QUESTIONS: usize = 50;
/// A precision that is judged on fewer held-out answers is mostly luck.
pub const MIN_ANSWERS: usize = 20;
pub const FOLDS: usize = 5;
/// A threshold must reach the precision with 90% confidence, or it would fit the sample's luck.
const Z_CAUTION: f64 = 1.28;

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Calibration {
    /// The two shares are of held-out questions.
    Reached { grounded_score: f64, precision: Share, correct: Share },
    TooFewQuestions {
        needed: usize,
        /// Where that is the cause: how few answers the questions gave to judge a threshold by.
        #[serde(skip_serializing_if = "Option::is_none")]
        answers: Option<usize>,
    },
    /// With the precision on held-out questions, if any was answered.
    Unreachable { precision: Option<Share> },
}

/// One trial a question, in an order that does not depend on the file's. A repeat would be
/// judged on itself.
pub fn distinct(trials: Vec<Trial>) -> Vec<Trial> {
    let keyed = trials
        .into_iter()
        .map(|trial| (content::text::sha256(words::plain(&trial.question.text)), trial));
    keyed.collect::<BTreeMap<_, _>>().into_values().collect()
}

pub fn calibrate(trials: &[Trial], target: f64) -> Calibration {
    // So many answers, all right, are the least that can show the precision on each fit.
    let answers = Z_CAUTION * Z_CAUTION * target / (1.0 - target);
    let needed = MIN_QUESTIONS.max((answers * FOLDS as f64 / (FOLDS - 1) as f64).ceil() as usize);
    if trials.len() < needed {
        return Calibration::TooFewQuestions { needed, answers: None };
    }
    let mut held_out = Vec::new();
    for fold in 0..FOLDS {
        let others = trials.iter().enumerate().filter(|(at, _)| at % FOLDS != fold);
        let threshold = lowest_threshold(others.map(|(_, trial)| trial), target);
        let unseen = trials.iter().skip(fold).step_by(FOLDS);
        held_out.extend(unseen.map(|trial| trial.answer_at(threshold?)));
    }
    let precision = Share::mean(held_out.iter().flatten().copied());
    let correct = Share::mean(held_out.iter().map(|answer| *answer == Some(true)));
    let threshold = lowest_threshold(trials.iter(), target);
    let judged = precision.map_or(0, |precision| precision.of);
    match (threshold, precision, correct) {
        (Some(threshold), ..) if judged < MIN_ANSWERS => {
            // At this rate of sure answers, with a margin of two, since each fit sees fewer.
            let sure = trials.iter().filter(|trial| trial.answer_at(threshold).is_some()).count();
            let growth = 2.0 * answers.max(MIN_ANSWERS as f64) / sure.max(1) as f64;
            let needed = (trials.len() as f64 * growth.max(1.5) / 10.0).ceil() as usize * 10;
            Calibration::TooFewQuestions { needed, answers: Some(judged) }
        }
        (Some(grounded_score), Some(precision), Some(correct)) if precision.value >= target => {
            Calibration::Reached { grounded_score, precision, correct }
        }
        _ => Calibration::Unreachable { precision },
    }
}

fn lowest_threshold<'a>(trials: impl Iterator<Item = &'a Trial<'a>>, target: f64) -> Option<f64> {
    let mut answers: Vec<(f64, bool)> = trials.filter_map(|trial| trial.best).collect();
    answers.sort_by(|left, right| right.0.total_cmp(&left.0));
    let (mut right, mut count, mut lowest) = (0, 0, None);
    for tied in answers.chunk_by(|left, right| left.0 == right.0) {
        count += tied.len();
        right += tied.iter().filter(|(_, right)| *right).count();
        if Share::within(right as f64, count, Z_CAUTION).low >= target {
            lowest = Some(tied[0].0);
        }
    }
    lowest
}
