//! The measures of `docs/reference/evaluation.md`, each with its confidence interval.

use super::Trial;
use serde::Serialize;

/// The normal quantile of a two-sided 95% interval.
const Z_95: f64 = 1.96;

/// A mean of values from 0 to 1, with Wilson's interval.
#[derive(Clone, Copy, Serialize)]
pub struct Share {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    /// The number of questions behind it.
    pub of: usize,
}

impl Share {
    pub fn mean(values: impl Iterator<Item = impl Into<f64>>) -> Option<Self> {
        let (sum, count) =
            values.fold((0.0, 0), |(sum, count), value| (sum + value.into(), count + 1));
        (count > 0).then(|| Self::within(sum, count, Z_95))
    }

    pub(super) fn within(sum: f64, count: usize, z: f64) -> Self {
        let (total, square) = (count as f64, z * z);
        let centre = (sum + square / 2.0) / (total + square);
        let reach = z * (sum * (total - sum) / total + square / 4.0).sqrt() / (total + square);
        Self {
            value: sum / total,
            low: (centre - reach).max(0.0),
            high: (centre + reach).min(1.0),
            of: count,
        }
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [value, low, high] = [self.value, self.low, self.high].map(|share| 100.0 * share);
        write!(output, "{value:5.1}% ({low:.1} to {high:.1})")
    }
}

/// A measure is absent when no question bears on it.
#[derive(Serialize)]
pub struct Figures {
    pub hit_at_1: Option<Share>,
    pub precision_at_k: Option<Share>,
    pub recall_at_k: Option<Share>,
    pub mrr: Option<Share>,
    pub ndcg: Option<Share>,
    pub correct: Option<Share>,
    /// Correct, and the answer holds one of the question's phrases. It needs such phrases.
    pub complete: Option<Share>,
    /// A right article is listed; it names a section that holds a phrase; its passage holds one.
    pub page_at_k: Option<Share>,
    pub section_at_k: Option<Share>,
    pub shown_at_k: Option<Share>,
    pub wrong: Option<Share>,
    pub correct_abstention: Option<Share>,
    pub grounded_precision: Option<Share>,
}

impl Figures {
    pub fn of<'a>(
        trials: impl IntoIterator<Item = &'a Trial<'a>, IntoIter: Clone>,
        k: usize,
    ) -> Self {
        let trials = trials.into_iter();
        let all = || trials.clone();
        let answerable = |measure: &dyn Fn(&Trial) -> f64| {
            Share::mean(all().filter(|trial| trial.is_answerable()).map(measure))
        };
        let phrased =
            || all().filter(|trial| trial.is_answerable() && !trial.question.phrases.is_empty());
        // A question with an answer and no phrase cannot be judged.
        let judged = phrased().chain(all().filter(|trial| !trial.is_answerable()));
        let right = |trial: &Trial| (0..k).filter(|at| trial.is_right(*at)).collect::<Vec<_>>();
        let gain = |position: usize| 1.0 / (position as f64 + 2.0).log2();
        Self {
            hit_at_1: answerable(&|trial| trial.is_right(0).into()),
            precision_at_k: answerable(&|trial| right(trial).len() as f64 / k as f64),
            recall_at_k: answerable(&|trial| {
                right(trial).len() as f64 / trial.question.relevant.len() as f64
            }),
            mrr: answerable(&|trial| {
                right(trial).first().map_or(0.0, |at| 1.0 / (*at as f64 + 1.0))
            }),
            ndcg: answerable(&|trial| {
                let ideal: f64 = (0..k.min(trial.question.relevant.len())).map(gain).sum();
                right(trial).into_iter().map(gain).sum::<f64>() / ideal
            }),
            correct: Share::mean(all().map(|trial| trial.grounded && trial.is_right(0))),
            complete: Share::mean(
                judged.map(|trial| trial.grounded && trial.complete.first() == Some(&true)),
            )
            .filter(|_| phrased().next().is_some()),
            page_at_k: answerable(&|trial| (!right(trial).is_empty()).into()),
            section_at_k: Share::mean(phrased().map(|trial| trial.named)),
            shown_at_k: Share::mean(phrased().map(|trial| trial.shown)),
            wrong: Share::mean(all().map(|trial| trial.grounded && !trial.is_right(0))),
            correct_abstention: Share::mean(
                all().filter(|trial| !trial.is_answerable()).map(|trial| !trial.grounded),
            ),
            grounded_precision: Share::mean(
                all().filter(|trial| trial.grounded).map(|trial| trial.is_right(0)),
            ),
        }
    }

    /// What a team decides by comes first.
    pub fn named(&self, k: usize) -> [(String, Option<Share>); 13] {
        [
            ("correct".to_owned(), self.correct),
            ("complete".to_owned(), self.complete),
            ("wrong".to_owned(), self.wrong),
            ("correct abstention".to_owned(), self.correct_abstention),
            ("precision when grounded".to_owned(), self.grounded_precision),
            (format!("right page among {k} hits"), self.page_at_k),
            (format!("right section among {k} hits"), self.section_at_k),
            (format!("answer shown among {k} hits"), self.shown_at_k),
            ("hit@1".to_owned(), self.hit_at_1),
            (format!("precision@{k}"), self.precision_at_k),
            (format!("recall@{k}"), self.recall_at_k),
            ("MRR".to_owned(), self.mrr),
            ("nDCG".to_owned(), self.ndcg),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::super::questions::Question;
    use super::{Figures, Trial};

    #[test]
    fn measures_match_a_worked_example() {
        let ids = |list: &str| list.split_whitespace().map(str::to_owned).collect();
        let cases =
            [("a", "a x", true), ("a b", "x b a", true), ("a", "", false), ("", "x", false)];
        let questions = cases.map(|(relevant, ..)| Question {
            relevant: ids(relevant),
            phrases: ids(relevant),
            ..Question::default()
        });
        let trials: Vec<Trial> = questions
            .iter()
            .zip(cases)
            .map(|(question, (_, listed, grounded))| Trial {
                question,
                listed: ids(listed),
                complete: listed.split_whitespace().map(|id| id == "b").collect(),
                named: listed.contains('b'),
                shown: false,
                grounded,
                best: None,
            })
            .collect();
        let figures = Figures::of(&trials, 3).named(3).map(|(_, share)| share.unwrap());
        let values = figures.map(|share| format!("{:.3}", share.value)).join(" ");
        assert_eq!(
            values,
            "0.250 0.000 0.250 1.000 0.500 0.667 0.333 0.000 0.333 0.333 0.667 0.500 0.564"
        );
        assert_eq!(figures[0].to_string(), " 25.0% (4.6 to 69.9)");
    }
}
