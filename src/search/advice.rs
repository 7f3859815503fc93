//! Why a question was not grounded, in plain words, and which edit would help.

use super::features::candidates::candidate;
use super::index::indexed::Indexed;
use super::index::searcher::Searcher;
use super::judging::score_caps::ScoreCap;
use super::judging::verdict::Verdict;
use super::ranking::{Found, Ranking};
use crate::catalog::Approved;
use content::PHRASINGS_FILE;
use content::text::one_line;
use serde::Serialize;

/// Two hits tie when the second has this share of the first's score.
const TIE: f64 = 0.85;
/// A hit under this would not be grounded even with a clear lead, so its tie is not the cause.
const WEAK_SCORE: f64 = 0.14;

pub fn is_tie(first: f64, second: f64) -> bool {
    first >= WEAK_SCORE && second >= TIE * first
}

#[derive(Serialize)]
pub struct Advice {
    pub why: String,
    pub edit: Option<String>,
}

/// `ranking` lists even the weakest hits.
pub fn advice(ranking: &Ranking) -> Vec<Advice> {
    let Some(first) = ranking.hits.first() else {
        return vec![Advice {
            why: "No served article holds a word of the question that names a subject.".to_owned(),
            edit: Some(
                "Write the article. If it exists, `supportkb check` says whether it is withheld; if it uses \
                 other words, add the question to its phrasings."
                    .to_owned(),
            ),
        }];
    };
    let (own, phrasing) = (named(&first.article), "add the question to its phrasings");
    if ranking.verdict == Verdict::Grounded {
        return vec![Advice { why: format!("The question is answered from {own}."), edit: None }];
    }
    let mut all = Vec::new();
    let mut add = |why: String, edit: String| all.push(Advice { why, edit: Some(edit) });
    if let Some(doubt) = ranking.contest.as_ref().and_then(|contest| contest.doubt) {
        let cause = match doubt {
            ScoreCap::Opposite => "its heading says the opposite of the question",
            ScoreCap::OtherName => {
                "its heading has another name, version or code than the question"
            }
            ScoreCap::OneWord => "it shares only one word with the question",
            ScoreCap::Scattered => "the question's words are scattered over its sections",
            ScoreCap::NoText => "it has no text to answer with",
        };
        add(
            format!("The nearest article is {own}, but {cause}."),
            format!("Write a section on what was asked. If this article does answer, {phrasing}."),
        );
    }
    if let Some(second) =
        ranking.hits.get(1).filter(|second| is_tie(first.scored.score, second.scored.score))
    {
        add(
            format!(
                "{own} and {} match about equally, so neither is safe to answer from.",
                named(&second.article)
            ),
            format!(
                "Merge them, or make each title say what sets it apart, or choose one and {phrasing}."
            ),
        );
    }
    if !first.missing.is_empty() {
        add(
            lacking(ranking, first),
            format!(
                "If it answers, use those words in it, {phrasing}, or name them in search.synonyms. If not, write the article."
            ),
        );
    }
    if all.is_empty() {
        let place = first.section().map_or("its title".to_owned(), |section| {
            format!("the heading \"{}\"", one_line(&section.heading, 120))
        });
        all.push(Advice {
            why: format!("The nearest article, {own}, holds the question's words, but they do not single it out."),
            edit: Some(format!("If it answers, word {place} as the question is worded, or {phrasing}.")),
        });
    }
    all
}

/// Why `right` is not the answer, and the phrasing that would make it so, in the section `chosen` if one is.
pub fn advice_toward(
    searcher: &Searcher,
    ranking: &Ranking,
    right: Indexed,
    chosen: Option<usize>,
) -> std::io::Result<Vec<Advice>> {
    let place = ranking.hits.iter().position(|hit| hit.article.family() == right.family());
    if place == Some(0) && ranking.verdict == Verdict::Grounded && chosen.is_none() {
        return Ok(advice(ranking));
    }
    let (asked, own) = (&ranking.variants[0], named(&right));
    let measured = candidate(searcher, asked, right)?;
    // A phrasing under a section that matched by chance would make that section the answer.
    let is_sure = 2 * measured.missing.len() < asked.terms.len();
    let nearest = measured.parts.get(measured.part).filter(|part| part.matches && is_sure);
    let section =
        chosen.or_else(|| nearest?.section).and_then(|at| measured.article.sections.get(at));
    let standing = match (place, ranking.hits.first()) {
        (Some(0), _) if ranking.verdict == Verdict::Grounded => "is the answer".to_owned(),
        (Some(0), _) => "comes first, and scores too little".to_owned(),
        (Some(place), Some(first)) => {
            format!("is hit {}, behind {}", place + 1, named(&first.article))
        }
        (_, Some(first)) => {
            format!("is not among the hits, of which the first is {}", named(&first.article))
        }
        (_, None) => "is not found".to_owned(),
    };
    let missing = Vec::from_iter(measured.missing.iter().map(|at| &*asked.terms[*at].word));
    let words = match missing.is_empty() {
        true => "It holds the question's words.".to_owned(),
        false => format!("It lacks these words: {}.", missing.join(", ")),
    };
    let nearest = section
        .filter(|_| chosen.is_none())
        .map(|section| format!(" Its nearest section is \"{}\".", one_line(&section.heading, 120)));
    let key = measured.article.id.as_str().to_owned()
        + &section.map(|section| format!("#{}", section.id)).unwrap_or_default();
    // A key may stand only once in the file, so the line holds the phrasings that it has already.
    let filed = measured.article.ties().phrasings.iter();
    let mut texts = Vec::from_iter(
        filed
            .filter(|one| {
                one.section.map(|at| &measured.article.sections[at].id)
                    == section.map(|own| &own.id)
            })
            .map(|one| one.text.clone()),
    );
    let step = if texts.is_empty() { "add this to" } else { "put this in place of its line in" };
    texts.push(one_line(&asked.text, 300));
    let (key, texts) = (toml::Value::from(key), toml::Value::from(texts));
    let own = Advice {
        why: format!("{own} {standing}. {words}{}", nearest.unwrap_or_default()),
        edit: Some(format!(
            "Word a heading of it as the question is worded, or {step} {PHRASINGS_FILE} in the data folder: {key} = {texts}"
        )),
    };
    Ok([own]
        .into_iter()
        .chain(if place == Some(0) { advice(ranking) } else { Vec::new() })
        .collect())
}

fn lacking(ranking: &Ranking, first: &Found) -> String {
    let terms = ranking.variants.iter().flat_map(|variant| &variant.terms);
    let unknown: Vec<&str> = first
        .missing
        .iter()
        .filter(|word| terms.clone().any(|term| term.word == **word && term.variants.is_empty()))
        .map(String::as_str)
        .collect();
    let nowhere =
        (!unknown.is_empty()).then(|| format!(" No article has: {}.", unknown.join(", ")));
    let (own, missing) = (named(&first.article), first.missing.join(", "));
    format!(
        "The nearest article, {own}, lacks these words: {missing}.{}",
        nowhere.unwrap_or_default()
    )
}

fn named(article: &Approved) -> String {
    format!("\"{}\" ({} in {})", one_line(&article.title, 120), article.id.as_str(), article.source)
}
