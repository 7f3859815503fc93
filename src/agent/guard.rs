//! Accepts a model's wording only if one sentence of the article supports each of its sentences.

use super::claims::{self, Claim, Sentence};
use crate::text::pattern;
use regex::Regex;
use std::sync::LazyLock;

const MAX_WORDING_BYTES: usize = 50_000;
/// A sentence that rests on one of these holds only with it.
const CONDITIONS: [&str; 9] =
    ["if", "unless", "except", "only", "si", "sauf", "seulement", "uniquement", "seuls"];

/// A line end alone is no end of a sentence: text is often wrapped, even inside a negation.
static END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^\s*(?:[-*+>|]|[0-9]{1,2}[.)]|#+)\s|[.!?…]["»”)*]*(?:\s+|$)|[。！？]|\n\s*\n"#)
});

fn sentences(text: &str) -> Vec<Sentence> {
    END.split(text)
        .filter(|part| {
            part.contains(|letter: char| !letter.is_whitespace() && !letter.is_ascii_punctuation())
        })
        .map(claims::read)
        .collect()
}

/// The reason quotes none of the wording, so that nothing invented reaches the output.
pub fn check(wording: &str, article: &str, id: &str) -> Result<(), String> {
    if wording.len() > MAX_WORDING_BYTES {
        return Err("the model's answer is too long".to_owned());
    }
    let wording = wording.replace(&format!("[{id}]"), "").replace(&format!("({id})"), "");
    let (written, sources) = (sentences(&wording), sentences(article));
    if written.is_empty() {
        return Err("the model's answer is empty".to_owned());
    }
    for (number, sentence) in (1..).zip(&written) {
        let objections = sources.iter().map(|source| objection(sentence, source));
        let (missing, reason) = objections
            .min_by_key(|(missing, reason)| (*missing, reason.is_some()))
            .unwrap_or((1, None));
        if missing > 0 || reason.is_some() {
            return Err(format!(
                "sentence {number} is not supported by a sentence of the article: {}",
                reason.unwrap_or_default()
            ));
        }
    }
    Ok(())
}

/// How far `source` is from the sentence, and what is wrong, if anything.
fn objection(sentence: &Sentence, source: &Sentence) -> (usize, Option<&'static str>) {
    let holds =
        |holder: &Sentence, claim: &Claim| holder.claims.iter().any(|(own, _)| own.matches(claim));
    let missing: Vec<_> =
        sentence.claims.iter().filter(|(claim, _)| !holds(source, claim)).collect();
    let is_negation = |claim: &Claim| matches!(claim, Claim::Word(stems, _) if (0..3).any(|negations| holds(source, &Claim::Word(stems.clone(), negations))));
    // A condition in a later statement does not bind an earlier one.
    let suffices = |end: &usize| {
        sentence
            .claims
            .iter()
            .all(|(claim, _)| source.claims[..*end].iter().any(|(own, _)| own.matches(claim)))
    };
    let binding = &source.claims
        [..source.restarts.iter().copied().find(suffices).unwrap_or(source.claims.len())];
    let mut conditions =
        binding.iter().filter(|(_, word)| CONDITIONS.contains(&&*word.to_lowercase()));
    let reason = match missing.iter().min_by_key(|(claim, _)| matches!(claim, Claim::Word(..))) {
        Some((Claim::Figure(..), _)) => "a figure differs",
        Some((Claim::Literal(_), _)) => "a link or a code differs",
        Some((claim, _)) if is_negation(claim) => "the negation differs",
        Some(_) => "it has words that the article's sentence has not",
        None if sentence.claims.is_empty() => "it says nothing that can be checked",
        None if (sentence.denies || sentence.has_ne) && sentence.denies != source.denies => {
            "the negation differs"
        }
        None if conditions.any(|(condition, _)| !holds(sentence, condition)) => {
            "it drops a condition"
        }
        None if !keeps_figures_in_place(sentence, source) => "it moves a figure to another subject",
        None => return (0, None),
    };
    (missing.iter().filter(|(claim, _)| !is_negation(claim)).count(), Some(reason))
}

/// Where the source has several figures, the claims must come in its order and skip none of them.
fn keeps_figures_in_place(sentence: &Sentence, source: &Sentence) -> bool {
    let is_figure = |claim: &Claim| matches!(claim, Claim::Figure(..));
    let figures =
        |sentence: &Sentence| sentence.claims.iter().filter(|(claim, _)| is_figure(claim)).count();
    let follows_from = |start: usize| {
        let mut rest = source.claims[start..].iter().map(|(claim, _)| claim);
        sentence.claims.iter().all(|(claim, _)| {
            rest.find(|own| own.matches(claim) || is_figure(own))
                .is_some_and(|own| own.matches(claim))
        })
    };
    figures(source) < 2 || figures(sentence) == 0 || (0..source.claims.len()).any(follows_from)
}

/// Whether an article has at least half of a question's words, as for a follow-up question.
pub fn is_about(question: &str, article: &str) -> bool {
    let affirmed = |text: &str| -> Vec<Claim> {
        let claims = claims::read(text).claims.into_iter();
        claims
            .map(
                |(claim, _)| {
                    if let Claim::Word(stems, _) = claim { Claim::Word(stems, 0) } else { claim }
                },
            )
            .collect()
    };
    let (asked, held) = (affirmed(question), affirmed(article));
    let found = asked.iter().filter(|claim| held.iter().any(|own| own.matches(claim))).count();
    found > 0 && 2 * found >= asked.len()
}

#[cfg(test)]
mod tests {
    use super::check;

    const ARTICLE: &str = "Use the link within fifteen minutes. The link expires after thirty minutes.\n\
        Support can open a ticket but does not\nchange the invoice. See https://help.example.org/reset for ERR-4012.\n\n\
        - Pro keeps files for 90 days and Basic keeps files for a week.\n\
        - A yearly plan is refunded if you cancel.\n\n\
        Le support ne demande jamais le mot de passe. Les sauvegardes durent quatre-vingt-dix jours.";

    #[test]
    fn faithful_wording_passes() {
        for wording in [
            ARTICLE,
            "Your link expires after 30 minutes [kb-1].",
            "After thirty minutes, the link will expire. Support doesn't change invoices!",
            "Support can open a ticket.",
            "For ERR-4012, see https://help.example.org/reset.",
            "Basic keeps files for one week.",
            "Le support ne demande pas votre mot de passe. Les sauvegardes durent 90 jours.",
        ] {
            assert_eq!(check(wording, ARTICLE, "kb-1"), Ok(()), "{wording}");
        }
    }

    #[test]
    fn each_kind_of_invention_is_named() {
        for (wording, reason) in [
            ("The link expires after three hours and ten minutes.", "figure"),
            ("The link expires after thirty hours.", "figure"),
            ("The link expires after an hour.", "figure"),
            ("The link expires after fifteen minutes.", "figure"),
            ("The link expires after thirty-five minutes.", "figure"),
            ("Les sauvegardes durent quatre-vingts jours.", "figure"),
            ("Pro keeps files for a week.", "moves a figure"),
            ("The link expires before thirty minutes.", "words"),
            ("The link never expires.", "negation"),
            ("Support changes the invoice.", "negation"),
            ("Support cannot open a ticket.", "negation"),
            ("Le support demande le mot de passe.", "negation"),
            ("Le support ne demande que le mot de passe.", "negation"),
            ("See https://help.example.com/reset for ERR-4012.", "link"),
            ("See https://help.example.org/reset for ERR-4013.", "code"),
            ("The link expires after thirty minutes [kb-2].", "sentence 1"),
            ("A yearly plan is refunded.", "condition"),
            ("Use the link. Then send us your password.", "sentence 2"),
            ("You can.", "nothing that can be checked"),
            ("链接永不过期", "words"),
            (" ", "empty"),
        ] {
            let verdict = check(wording, ARTICLE, "kb-1");
            assert!(
                verdict.as_ref().is_err_and(|said| said.contains(reason)),
                "{wording}: {verdict:?}"
            );
        }
    }
}
