//! Accepts a model's wording only if one sentence of the article supports each of its sentences.

use super::claims::{self, Claim, Stated};
use super::omissions::{LABEL, Outline, Vital};
use content::text::pattern;
use regex::Regex;
use std::sync::LazyLock;

const MAX_WORDING_BYTES: usize = 50_000;
const NEGATION: &str = "the negation differs";

/// A line end alone is no end of a sentence: text is often wrapped, even inside a negation.
static END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)^\s*(?:[-*+>|]|(?i:[0-9]{1,2}|[a-z]|[ivx]+)[.)]|#+)\s|[.!?…]["»”)*]*(?:\[\^[^\[\]\s]+\])*(?:\s+|$)|[。！？]|\n\s*\n|\z"#,
    )
});
static NOTE_MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[\^[^\[\]\s]+\]:?"));
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(according to|selon|d['’]après) (the |this |cet |l['’])article,|\b(how long|combien de temps|quel délai)\b|^(and |et )?(when|quand) (is|does|do|est-ce)\b",
    )
});

struct Sentence<'a> {
    text: &'a str,
    offset: usize,
    claims: Vec<Stated>,
    is_question: bool,
    is_heading: bool,
}

fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let (whole, mut start) = (text, 0);
    let parts = END.find_iter(text).map(|end| {
        (text[std::mem::replace(&mut start, end.end())..end.start()].trim(), end.as_str())
    });
    let offset = |part: &str| part.as_ptr().addr() - whole.as_ptr().addr();
    let worded = parts.filter(|(part, _)| {
        part.contains(|letter: char| !letter.is_whitespace() && !letter.is_ascii_punctuation())
    });
    worded
        .map(|(text, end)| Sentence {
            text,
            offset: offset(text),
            is_heading: whole[..offset(text)].trim_end_matches(' ').ends_with('#'),
            claims: claims::read(&NOTE_MARK.replace_all(&LABEL.replace(text, ""), " ")),
            is_question: end.starts_with(['?', '？']),
        })
        .collect()
}

/// The reason quotes none of the wording, so that nothing invented reaches the output.
pub fn check(wording: &str, article: &str, id: &str) -> Result<(), String> {
    if wording.len() > MAX_WORDING_BYTES {
        return Err("the model's answer is too long".to_owned());
    }
    let wording = ASIDE
        .replace_all(wording, "")
        .replace(&format!("[{id}]"), "")
        .replace(&format!("({id})"), "");
    let article = ASIDE.replace_all(article, "");
    let (written, all) = (sentences(&wording), sentences(&article));
    if written.is_empty() {
        return Err("the model's answer is empty or was cut short".to_owned());
    }
    // What follows "Never do these:" is no support without those words.
    let governs = |lead: &Sentence| {
        lead.text.ends_with(':')
            && lead.claims.iter().any(|stated| stated.binding)
            && !wording.contains(lead.text)
    };
    let sources = &all[..all.iter().position(governs).unwrap_or(all.len())];
    let mut supports = Vec::new();
    for (number, sentence) in (1..).zip(&written) {
        let alike = sources
            .iter()
            .enumerate()
            .filter(|(_, source)| source.is_question == sentence.is_question);
        // Of two equal sentences, the one that comes next.
        let nearest = alike
            .map(|(at, source)| {
                (objection(&sentence.claims, &source.claims), supports.last() >= Some(&at), at)
            })
            .min();
        match nearest.unwrap_or(((0, Some("it has no counterpart")), false, 0)) {
            ((_, None), _, at) => supports.push(at),
            ((_, Some(reason)), ..) => {
                return Err(format!(
                    "sentence {number} is not supported by a sentence of the article: {reason}"
                ));
            }
        }
    }
    omission(&written, &all, &supports, &Outline::of(&article))
        .map_or(Ok(()), |reason| Err(reason.to_owned()))
}

/// `supports` gives the source of each written sentence. What is vital in a section that they draw
/// on, or above all sections, must be there whole.
fn omission(
    written: &[Sentence],
    sources: &[Sentence],
    supports: &[usize],
    outline: &Outline,
) -> Option<&'static str> {
    let section = |at: usize| outline.section_at(sources[at].offset);
    let introduces = |at: usize| {
        sources[at].text.trim_end_matches(['*', '_']).ends_with([':', '：'])
            && supports.iter().any(|used| *used > at && section(*used) == section(at))
    };
    let vital = |at: usize| {
        outline
            .vital(sources[at].text, sources[at].offset)
            .or_else(|| introduces(at).then_some(Vital::LeadIn))
    };
    let mut heading = None;
    for at in supports.iter().copied() {
        if sources[at].is_heading {
            heading = Some(section(at));
        } else if heading.is_some_and(|own| own != section(at)) {
            return Some("it puts a sentence under another heading");
        }
    }
    let is_kept = |at: usize| {
        sources[at].claims.iter().all(|stated| {
            written
                .iter()
                .zip(supports)
                .any(|(own, source)| *source == at && holds(&own.claims, &stated.claim))
        })
    };
    let concerned = (0..sources.len()).filter(|at| {
        section(*at) == 0 || supports.iter().any(|used| section(*used) == section(*at))
    });
    match concerned.filter(|at| !is_kept(*at)).find_map(vital) {
        Some(Vital::Warning) => Some("it drops a warning of the article"),
        Some(Vital::Step) => Some("it drops a step of the article"),
        Some(Vital::Footnote) => Some("it drops a footnote of the article"),
        Some(Vital::Unticked) => Some("it drops an unticked box of the article"),
        Some(Vital::LeadIn) => Some("it drops a line that introduces what it keeps"),
        None => (!supports.iter().filter(|at| vital(**at) == Some(Vital::Step)).is_sorted())
            .then_some("it changes the order of the steps"),
    }
}

fn holds(holder: &[Stated], claim: &Claim) -> bool {
    holder.iter().any(|own| own.claim.matches(claim))
}

fn holds_either_way(holder: &[Stated], claim: &Claim) -> bool {
    match claim {
        Claim::Word(stems, _) => {
            (0..3).any(|negations| holds(holder, &Claim::Word(stems.clone(), negations)))
        }
        Claim::Denial { .. } => true,
        other => holds(holder, other),
    }
}

/// How many claims `source` lacks, and what is wrong, if anything.
fn objection(written: &[Stated], source: &[Stated]) -> (usize, Option<&'static str>) {
    let missing: Vec<&Claim> = written
        .iter()
        .map(|stated| &stated.claim)
        .filter(|claim| !holds_either_way(source, claim))
        .collect();
    let reason = match missing.iter().min_by_key(|claim| matches!(claim, Claim::Word(..))) {
        Some(Claim::Figure(..)) => Some("a figure differs"),
        Some(Claim::Literal(_)) => Some("a link or a code differs"),
        Some(_) => Some("it has words that the article's sentence has not"),
        None if is_slight(written) && !is_slight(source) => {
            Some("it says nothing that can be checked")
        }
        None if written.is_empty() => None,
        None => distortion(written, source),
    };
    (missing.len(), reason)
}

/// All the words are the source's. What is left is to see what was dropped or moved.
fn distortion(written: &[Stated], source: &[Stated]) -> Option<&'static str> {
    // A later statement does not bind an earlier one, so the source can end with the last one used.
    let ends = (1..=source.len()).filter(|end| {
        source.get(*end).is_none_or(|next| next.statement != source[end - 1].statement)
    });
    let Some(source) = ends
        .map(|end| &source[..end])
        .find(|part| written.iter().all(|stated| holds(part, &stated.claim)))
    else {
        return Some(NEGATION);
    };
    let count = |claims: &[Stated], is: fn(&Claim) -> bool| {
        claims.iter().filter(|stated| is(&stated.claim)).count()
    };
    let is_denial = |claim: &Claim| matches!(claim, Claim::Denial { .. });
    let is_figure = |claim: &Claim| matches!(claim, Claim::Figure(..));
    let has_pair = |pair: &[Stated]| {
        written
            .windows(2)
            .any(|own| own[0].claim.matches(&pair[0].claim) && own[1].claim.matches(&pair[1].claim))
    };
    let splits_figure = |pair: &[Stated]| {
        pair[1].attached
            && (holds(written, &pair[0].claim)
                || (is_figure(&pair[1].claim) && holds(written, &pair[1].claim)))
            && !has_pair(pair)
    };
    // In the source's order, and passing over none of its figures.
    let follows_from = |start: usize| {
        let mut rest = source[start..].iter().map(|stated| &stated.claim);
        written.iter().all(|stated| {
            rest.find(|own| own.matches(&stated.claim) || is_figure(own))
                .is_some_and(|own| own.matches(&stated.claim))
        })
    };
    let (figures, denials) = (count(written, is_figure), count(written, is_denial));
    let mut rest = source.iter();
    let is_in_order = written.iter().all(|stated| rest.any(|own| own.claim.matches(&stated.claim)));
    if denials != count(source, is_denial) {
        Some(NEGATION)
    } else if source.iter().any(|stated| stated.binding && !holds(written, &stated.claim)) {
        Some("it drops a condition or a qualifier")
    } else if source.windows(2).any(splits_figure) {
        Some("it drops part of a figure")
    } else if !is_in_order {
        Some("its words are not in the article's order")
    } else if figures + denials > 0 && !(0..source.len()).any(follows_from) {
        Some("it moves a figure or a negation to another subject")
    } else if !is_unbroken(written, source) {
        Some("it skips words in the middle of the article's sentence")
    } else {
        None
    }
}

fn is_slight(claims: &[Stated]) -> bool {
    claims.iter().all(|stated| stated.slight)
}

/// Across a gap, one clause's subject could take another's verb.
fn is_unbroken(written: &[Stated], source: &[Stated]) -> bool {
    let [written, source] = [written, source]
        .map(|claims| Vec::from_iter(claims.iter().filter(|stated| !stated.slight)));
    written.is_empty()
        || source.windows(written.len()).any(|run| {
            run.iter().zip(&written).all(|(own, stated)| own.claim.matches(&stated.claim))
        })
}

/// Whether an article has every word of a question, as it must for a follow-up question.
pub fn is_about(question: &str, article: &str) -> bool {
    let (mut asked, held) = (claims::read(&ASIDE.replace_all(question, "")), claims::read(article));
    asked.retain(|stated| !matches!(stated.claim, Claim::Denial { .. }));
    !asked.is_empty() && asked.iter().all(|stated| holds_either_way(&held, &stated.claim))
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
            "The link will expire after thirty minutes. Support can open tickets but doesn't change invoices!",
            "Support can open a ticket.",
            "See https://help.example.org/reset for ERR-4012.",
            "Basic keeps files for one week.",
            "Le support ne demande pas votre mot de passe. Les sauvegardes durent 90 jours.",
        ] {
            assert_eq!(check(wording, ARTICLE, "kb-1"), Ok(()), "{wording}");
        }
    }

    #[test]
    fn the_same_words_with_another_meaning_are_refused() {
        for (article, wording) in [
            ("Do not share, print or email your password.", "Email your password."),
            ("Never, under any circumstances, share your password.", "Share your password."),
            ("Il est interdit de partager un compte.", "Partagez un compte."),
            ("Admins can delete accounts but guests cannot.", "Guests can delete accounts."),
            (
                "Use https://new.test, not https://old.test.",
                "Use https://old.test, not https://new.test.",
            ),
            ("Can I get a refund after 30 days? No.", "You can get a refund after 30 days."),
            ("Do not do these:\n- Share a password.", "Share a password."),
            ("Choisissez au moins douze caractères.", "Choisissez moins de douze caractères."),
            ("Use < 12 characters.", "Use > 12 characters."),
            ("Wait half an hour.", "Wait an hour."),
            ("Attendez une heure et demie.", "Attendez une heure."),
            ("Wait two hours and thirty minutes.", "Wait thirty minutes."),
            ("We allow 2 million requests.", "We allow 2 requests."),
            ("Comptez 5 jours ouvrés.", "Comptez 5 jours."),
            ("Send 25 MB on any GB plan.", "Send 25 GB."),
            ("It takes up to 30 days.", "It takes 30 days."),
            (
                "Pro keeps files for 90 days, while Basic keeps logs.",
                "Basic keeps files for 90 days.",
            ),
            ("S’il reste faible, la cause est votre réseau.", "La cause est votre réseau."),
            ("It is refunded if you cancel within fourteen days.", "It is refunded if you cancel."),
            (
                "Seul un administrateur peut supprimer un compte.",
                "Vous pouvez supprimer un compte.",
            ),
            ("Team replaces Solo.", "Solo replaces Team."),
            ("Team replaces Solo.", "Team was replaced with Solo."),
            ("Turn sync off. Then wait.", "Turn sync on. Then wait."),
            ("You can delete it.", "You should delete it."),
            (
                "## Windows\n\nDelete the folder.\n\n## Mac\n\nDrag it.",
                "## Mac\n\nDelete the folder.",
            ),
            ("A scam looks like this:\n\n> Send your password.", "Send your password."),
            ("Open it.\n\nDanger:\nIt is live.\n\nCut the power.", "Open it. It is live."),
            ("1. Get the file.\n\n   Verify it.\n\n2. Run it.", "Get the file. Run it."),
            ("Press Reset.\n\n**Warning**\n\nSettings are erased.", "Press Reset."),
            ("## Go\n\nPress Reset.\n\n### Warning\n\nSettings are erased.", "Press Reset."),
            ("Press Reset. Warning: settings are erased.", "Press Reset."),
            ("Team replaces Solo.", "Team is replaced by Solo."),
            ("Solo is replaced by Team.", "Solo replaces Team."),
            ("Move files from Inbox to Archive.", "Move files to Inbox from Archive."),
            ("You may receive a refund.", "You will receive a refund."),
            (
                "Guests can view projects and admins can delete projects.",
                "Guests can delete projects.",
            ),
            ("- [ ] Backups are included", "Backups are included."),
            ("- [ ] Backups are included", "- [x] Backups are included"),
            ("- [ ] Backups. They run daily.", "They run daily."),
            ("Refunds are free.[^a]\n\n[^a]: Only within 14 days.", "Refunds are free."),
            ("Refunds are free [1].\n\n[1] Only within 14 days.", "Refunds are free."),
            ("a. Save your files.\nb. Press Reset.", "Press Reset."),
            ("I) Save your files.\nII) Press Reset.", "Press Reset."),
        ] {
            assert_eq!(check(article, article, "kb-1"), Ok(()), "{article}");
            assert!(check(wording, article, "kb-1").is_err(), "{wording}");
        }
    }

    #[test]
    fn the_marks_of_footnotes_and_steps_may_go() {
        for (article, wording) in [
            ("Refunds are free.[^1]\n\n[^1]: Only in May.", "Refunds are free. Only in May."),
            ("a. Save your files.\nb. Press Reset.", "Save your files. Press Reset."),
        ] {
            assert_eq!(check(wording, article, "kb-1"), Ok(()), "{wording}");
        }
    }

    #[test]
    fn a_warning_or_a_step_of_the_section_is_kept() {
        let article = "## Reset\n\nA reset takes a minute.\n\nWarning:\n\nA reset erases your settings.\n\n\
            1. Unplug the router.\n2. Hold the button and count to ten.\n\n## Colours\n\nGreen means ready. Never cover the lamp.";
        let (warning, first, second) = (
            "A reset erases your settings.",
            "Unplug the router.",
            "Hold the button and count to ten.",
        );
        assert_eq!(check(&[warning, first, second].join(" "), article, "kb-1"), Ok(()));
        assert_eq!(check(article, article, "kb-1"), Ok(()));
        for (sentences, reason) in [
            (&[first, second][..], "a warning"),
            (&[warning, second], "a step"),
            (&[warning, first, "Hold the button."], "a step"),
            (&[warning, second, first], "order of the steps"),
            (&[warning, first, second, "Green means ready."], "a warning"),
        ] {
            let verdict = check(&sentences.join(" "), article, "kb-1");
            assert!(
                verdict.as_ref().is_err_and(|said| said.contains(reason)),
                "{sentences:?}: {verdict:?}"
            );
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
            ("Support can open a ticket. Then send us your password.", "sentence 2"),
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
