//! Fits a ranker's weights. Both halves are one problem: a choice among options,
//! each with features, solved by Newton's method from zero. No randomness enters.

use super::questions::Question;
use crate::search::{self, Candidate, QueryVariant, SIGNALS, Weights, dot};
use crate::service::AudienceView;
use anyhow::Result;

const STEPS: usize = 10;
const MERIT_RIDGE: f64 = 2e-4;
const CONFIDENCE_RIDGE: f64 = 1e-5;

/// A catalogue and its questions, with each question's candidates.
pub struct Set {
    pub name: String,
    pub view: AudienceView,
    pub questions: Vec<Question>,
    candidates: Vec<(Vec<QueryVariant>, Vec<Candidate>)>,
}

/// Options, each with its features and whether it is a right one.
type Choice<const N: usize> = Vec<([f64; N], bool)>;

impl Set {
    pub fn new(name: String, view: AudienceView, questions: Vec<Question>) -> Result<Self> {
        let candidates = |question: &Question| {
            let variants = view.search(&(*question.text).into(), None, &view.scoring())?.variants;
            let found = search::candidates(
                view.searcher(),
                &variants,
                view.policy.limits.max_results.get(),
            )?;
            Ok((variants, found))
        };
        let candidates = questions.iter().map(candidates).collect::<Result<_>>()?;
        Ok(Self { name, view, questions, candidates })
    }

    fn choices<const N: usize>(
        &self,
        choice: impl Fn(&[QueryVariant], &[Candidate], &dyn Fn(&Candidate) -> bool) -> Option<Choice<N>>,
    ) -> Vec<Choice<N>> {
        let choices = self.questions.iter().zip(&self.candidates).filter_map(
            |(question, (variants, found))| {
                choice(variants, found, &|one| {
                    let mut relevant =
                        question.relevant.iter().filter_map(|id| self.view.article(id).ok()?);
                    relevant.any(|article| article.family() == one.article.family())
                })
            },
        );
        choices.filter(|options| options.iter().any(|(_, right)| *right)).collect()
    }
}

/// Each set weighs the same, whatever its size.
pub fn fit(sets: &[&Set]) -> Weights {
    let which_article = |set: &&Set| {
        set.choices(|_, found, is_right| {
            Some(found.iter().map(|one| (one.features, is_right(one))).collect())
        })
    };
    let merit = newton(&sets.iter().map(which_article).collect::<Vec<_>>(), MERIT_RIDGE);
    let ordering = Weights { merit, ..Weights::default() };
    let whether_to_answer = |set: &&Set| {
        set.choices(|variants, found, is_right| {
            let contest = ordering.contest(set.view.searcher(), variants, found)?;
            let right = is_right(&contest.order.first()?.0);
            Some(vec![(contest.signals, right), ([0.0; SIGNALS.len()], !right)])
        })
    };
    let confidence =
        newton(&sets.iter().map(whether_to_answer).collect::<Vec<_>>(), CONFIDENCE_RIDGE);
    Weights { merit, confidence }
}

/// The weights, to four decimals, under which a softmax best picks the right options.
fn newton<const N: usize>(sets: &[Vec<Choice<N>>], ridge: f64) -> [f64; N] {
    let mut weights = [0.0; N];
    for _ in 0..STEPS {
        let mut slope = weights.map(|weight| ridge * weight);
        let mut bend: [[f64; N]; N] = std::array::from_fn(|row| {
            std::array::from_fn(|column| ridge * f64::from(row == column))
        });
        for (set, options) in
            sets.iter().flat_map(|set| set.iter().map(move |options| (set, options)))
        {
            let share = 1.0 / (sets.len() * set.len()) as f64;
            let odds: Vec<f64> =
                options.iter().map(|(features, _)| dot(&weights, features).exp()).collect();
            let total: f64 = odds.iter().sum();
            let rights = options.iter().filter(|(_, right)| *right).count() as f64;
            let mean: [f64; N] = std::array::from_fn(|at| {
                options
                    .iter()
                    .zip(&odds)
                    .map(|((features, _), odds)| features[at] * odds / total)
                    .sum()
            });
            for ((features, right), odds) in options.iter().zip(&odds) {
                let chance = odds / total;
                for row in 0..N {
                    slope[row] += share * (chance - f64::from(*right) / rights) * features[row];
                    for column in 0..N {
                        bend[row][column] += share
                            * chance
                            * (features[row] - mean[row])
                            * (features[column] - mean[column]);
                    }
                }
            }
        }
        weights.iter_mut().zip(solve(bend, slope)).for_each(|(weight, step)| *weight -= step);
    }
    weights.map(|weight| (weight * 1e4).round() / 1e4)
}

/// Gauss-Jordan elimination. The ridge makes the matrix positive definite, so no pivot is zero.
fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut values: [f64; N]) -> [f64; N] {
    for pivot in 0..N {
        let (line, value) = (matrix[pivot], values[pivot]);
        for row in (0..N).filter(|row| *row != pivot) {
            let factor = matrix[row][pivot] / line[pivot];
            matrix[row].iter_mut().zip(line).for_each(|(cell, above)| *cell -= factor * above);
            values[row] -= factor * value;
        }
    }
    std::array::from_fn(|at| values[at] / matrix[at][at])
}
