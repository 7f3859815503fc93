//! `supportkb search`: what the server would reply, and why.

use super::common::Common;
use super::open;
use crate::policy::{Policy, Ranker};
use crate::search::{
    self, Advice, Contest, EXACTNESS_MERIT, FEATURES, Found, Matches, Ranking, SIGNALS, Scoring,
    Thresholds, Verdict,
};
use crate::service::AudienceView;
use crate::wire::name_of;
use anyhow::{Context, Result};
use content::text::one_line;
use serde::Serialize;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// The question. Its words need no quotes.
    #[arg(required = true)]
    query: Vec<String>,
    /// How many hits to list. [default: limits.default_results]
    #[arg(long)]
    limit: Option<i64>,
    /// Say in plain words why it was not answered and which edit would help, in place of the figures.
    #[arg(long)]
    explain: bool,
    /// The id of the article that should answer, or ID#SECTION, for --explain to say why it does not.
    #[arg(long, value_name = "ID", requires = "explain")]
    article: Option<String>,
}

#[derive(Serialize)]
struct Report {
    query: String,
    ranker: Ranker,
    thresholds: Thresholds,
    verdict: Verdict,
    advice: Vec<Advice>,
    /// The parts of the first hit's log-odds.
    confidence: Vec<Summand>,
    hits: Vec<Explained>,
    /// The best article when none is listed.
    nearest_unlisted: Option<Explained>,
}

#[derive(Serialize)]
struct Explained {
    id: String,
    title: String,
    score: f64,
    /// The question alone, or the query with the policy's synonyms, where that found the article.
    read_as: Option<String>,
    matched: Vec<String>,
    missed: Vec<String>,
    /// The parts of the merit that orders the hits.
    merit: Vec<Summand>,
    /// The rule that overrides the fitted score, if any.
    rule: Option<&'static str>,
    section: Option<String>,
    also: Vec<String>,
    url: Option<String>,
    passage: String,
    needs_human_review: bool,
}

#[derive(Serialize)]
struct Summand {
    name: &'static str,
    value: f64,
    weight: f64,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let view = open::view(Policy::load(&common.policy)?, false)?;
    let (query, scoring) = (arguments.query.join(" "), view.scoring());
    let ranking = view.search(&(*query).into(), arguments.limit, &scoring)?;
    let everything =
        view.search(&(*query).into(), Some(i64::MAX), &scoring.listing_everything())?;
    let advice = match &arguments.article {
        Some(id) => {
            let unknown = || {
                format!(
                    "no served article has the id {}; `supportkb check --list` gives the ids, and says what is withheld",
                    one_line(id, 120)
                )
            };
            let (right, section) = match (view.article(id)?, id.rsplit_once('#')) {
                (None, Some((id, section))) => (view.article(id)?, Some(section)),
                (whole, _) => (whole, None),
            };
            let right = right.with_context(unknown)?;
            let place = |id| {
                right.section_with_id(id).with_context(|| {
                    let ids = Vec::from_iter(right.sections.iter().map(|own| &*own.id));
                    format!(
                        "that article has no section {}; name one of: {}",
                        one_line(id, 120),
                        one_line(&ids.join(", "), 1000)
                    )
                })
            };
            let chosen = section.map(place).transpose()?;
            search::advice_toward(view.searcher(), &everything, right, chosen)?
        }
        None => search::advice(&everything),
    };
    let explain = |hit: &Found| explain(&view, &ranking, hit, &scoring);
    let confidence =
        |contest: &Contest| parts(&SIGNALS, &contest.signals, &scoring.model.confidence);
    let report = Report {
        ranker: scoring.ranker,
        thresholds: scoring.thresholds,
        verdict: ranking.verdict,
        advice,
        confidence: ranking.contest.as_ref().map(confidence).unwrap_or_default(),
        hits: ranking.hits.iter().map(explain).collect::<Result<_>>()?,
        nearest_unlisted: everything
            .hits
            .first()
            .filter(|_| ranking.hits.is_empty())
            .map(explain)
            .transpose()?,
        query,
    };
    common.print(&report, if arguments.explain { in_plain_words } else { for_people })?;
    Ok(ExitCode::SUCCESS)
}

fn explain(
    view: &AudienceView,
    ranking: &Ranking,
    found: &Found,
    scoring: &Scoring,
) -> Result<Explained> {
    let (article, hit) = (&found.article, found.scored);
    let variant = &ranking.variants[hit.variant];
    let candidate = ranking.contest.as_ref().and_then(|contest| contest.candidate_at(hit.place));
    let (matched, missed) = match scoring.ranker {
        Ranker::Overlap => search::shared_words(view.searcher(), &variant.text, hit.place)?,
        _ => {
            let (scored, mut held, mut lacked) =
                (view.searcher().article(hit.place)?, Vec::new(), Vec::new());
            let matches = Matches::of(variant, &scored);
            for (at, term) in variant.terms.iter().enumerate() {
                match matches.holds(at) {
                    true => held.push(term.as_found()),
                    false => lacked.push(term.word.clone()),
                }
            }
            (held, lacked)
        }
    };
    let mut merit = candidate
        .map(|one| parts(&FEATURES, &one.features, &scoring.model.merit))
        .unwrap_or_default();
    let exactness = candidate.map(|one| one.exactness).filter(|value| *value > 0.0);
    merit.extend(exactness.map(|value| Summand {
        name: "every word",
        value,
        weight: EXACTNESS_MERIT,
    }));
    let is_first = |contest: &&Contest| {
        contest.order.first().is_some_and(|(one, _)| one.article.place == hit.place)
    };
    let doubt = ranking.contest.as_ref().filter(is_first).and_then(|contest| contest.doubt);
    let named = candidate.filter(|one| one.named);
    Ok(Explained {
        id: article.id.as_str().to_owned(),
        title: article.title.clone(),
        score: hit.score,
        read_as: (hit.variant > 0).then(|| variant.text.clone()),
        matched,
        missed,
        merit,
        rule: doubt
            .map(|doubt| doubt.reason())
            .or(named.map(|_| "the query is its title or its id, which raises its score")),
        section: found.section().map(|section| section.heading.clone()),
        also: found.also().map(|section| section.heading.clone()).collect(),
        url: article.link(found.section()),
        passage: found.passage().to_owned(),
        needs_human_review: view.needs_review(article),
    })
}

fn parts(names: &[&'static str], values: &[f64], weights: &[f64]) -> Vec<Summand> {
    let parts = names.iter().zip(values).zip(weights).filter(|(_, weight)| **weight != 0.0);
    parts.map(|((name, value), weight)| Summand { name, value: *value, weight: *weight }).collect()
}

fn in_plain_words(report: &Report) -> String {
    let verdict =
        (report.verdict != Verdict::Grounded).then(|| "The question is not answered.".to_owned());
    let each = report.advice.iter().map(|Advice { why, edit }| {
        let edit =
            edit.as_ref().map(|edit| format!("\nWhat would help: {}", one_line(edit, edit.len())));
        one_line(why, 1000) + &edit.unwrap_or_default()
    });
    verdict.into_iter().chain(each).collect::<Vec<_>>().join("\n\n")
}

fn for_people(report: &Report) -> String {
    let Thresholds { listed, grounded } = report.thresholds;
    let verdict = match (report.verdict, report.hits.first()) {
        (Verdict::Grounded, Some(first)) => format!(
            "grounded on {}: {:.3} reaches grounded_score {grounded}",
            first.id, first.score
        ),
        (_, Some(first)) => {
            format!("abstained: {:.3} is under grounded_score {grounded}", first.score)
        }
        _ => format!("abstained: no article reaches listed_score {listed}"),
    };
    let mut blocks = vec![format!("Verdict of {}: {verdict}", name_of(report.ranker))];
    let numbered = report.hits.iter().enumerate().map(|(at, hit)| (format!("{}.", at + 1), hit));
    let unlisted = report.nearest_unlisted.iter().map(|hit| ("Not listed:".to_owned(), hit));
    for (at, (label, hit)) in numbered.chain(unlisted).enumerate() {
        let facts = [
            ("read as", hit.read_as.clone().unwrap_or_default()),
            ("matched", hit.matched.join(", ")),
            ("missed", hit.missed.join(", ")),
            ("merit", sum(&hit.merit)),
            ("log-odds", if at == 0 { sum(&report.confidence) } else { String::new() }),
            ("rule", hit.rule.unwrap_or_default().to_owned()),
            (
                "review",
                if hit.needs_human_review { "a person must approve it" } else { "" }.to_owned(),
            ),
            ("section", hit.section.clone().unwrap_or_default()),
            ("also", hit.also.join(" | ")),
            ("url", hit.url.clone().unwrap_or_default()),
            ("passage", hit.passage.clone()),
        ];
        let facts = facts.iter().filter(|(_, fact)| !fact.is_empty());
        let lines: String =
            facts.map(|(name, fact)| format!("\n   {name:9}{}", one_line(fact, 300))).collect();
        blocks.push(format!(
            "{label} {:.3}  {}  {}{lines}",
            hit.score,
            hit.id,
            one_line(&hit.title, 120)
        ));
    }
    let hint = "With --explain, it says which edit would help.";
    blocks.extend((report.verdict != Verdict::Grounded).then(|| hint.to_owned()));
    blocks.join("\n\n")
}

fn sum(parts: &[Summand]) -> String {
    let each: Vec<String> = parts
        .iter()
        .map(|part| format!("{} {:+.2}", part.name, part.value * part.weight))
        .collect();
    let total: f64 = parts.iter().map(|part| part.value * part.weight).sum();
    if parts.is_empty() { String::new() } else { format!("{total:.2} = {}", each.join(", ")) }
}
