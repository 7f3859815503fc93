//! Finds what a pasted e-mail asks, without its headers, greeting, signature and quoted past.

use content::text::{self, pattern, words};
use regex::Regex;
use std::sync::LazyLock;

/// These three read a sentence as lowercase words without accents or punctuation.
static GREETING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(hi|hello|hey|dear|greetings|good (morning|afternoon|evening|day)|to whom|bonjour|bonsoir|\
         salut|coucou|madame|monsieur|messieurs|chere?s?)( \\w+){0,4}$",
    )
});
static COURTESY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^((i |we )?(hope|trust) (you|this|all|that you|everything)|how are you|j espere que (vous|tu|tout)|\
         comment allez vous|(sorry|apologies) (to|for) (bother|troubl|disturb)\\w*|desolee? de vous|\
         (can|could|would) (you|someone|anyone) (please )?(help|advise|assist)( me| us)?( out| please| with (this|that|it))?$|\
         (pouvez|pourriez) vous m aider( svp| s il vous plait)?$|any (ideas?|help|advice)$|une idee$|\
         (many )?thanks?( you)?|(un grand |mille )?mercis?|d avance merci|en vous remerciant|je vous remercie)\
         ( \\w+){0,7}$",
    )
});
static FAREWELL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^((\\w+ ){0,5}(regards|cordialement|salutations( \\w+)?|sincerely|faithfully)|best( wishes)?|all the best|\
         cheers|thx|yours( truly)?|bien a (vous|toi)|cdlt|(bonne|belle) (journee|soiree|reception)|\
         (many )?thanks?( you)?( (very|so) much| a lot| kindly| again)?( in advance| for your \\w+)?|\
         merci( beaucoup| bien)?( (d|par) avance)?( (de|pour) (votre|vos) \\w+)?|\
         (veuillez|je vous prie d) agreer.*)$",
    )
});
/// A request that has no question mark.
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b((i|we) (now )?(need|want|would like|d like) to|(tell me|let me know) how|je (voudrais|souhaite|souhaiterais|veux)|j aimerais)\b",
    )
});
/// Nothing that the sender asks comes after one of these lines.
static END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(--|_{4,}|-{4,}.*|(confidentiality notice|disclaimer|avis de confidentialité)\b.*|sent from my .*|envoyé (de|depuis) mon .*|(on|le) .*(wrote|a écrit)\s*:|(from|de)\s*:.*@.*|(this|the information (contained )?in this|ce|cet) (e-?mail|message|courriel).*(confidenti|intended|destinataire).*)$",
    )
});
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?:(?:from|to|cc|date|sent|de|à|envoyé)\s*:.*|(?:subject|objet)\s*:(?:\s*(?:re|fwd?|tr)\s*:)*)",
    )
});

/// What to search for: the message's own sentences, then, if it also tells a story, its
/// questions alone. Anything but a message comes back as it is.
pub fn gists(query: &str) -> Vec<String> {
    let sentences = text::sentences(query, query.len().max(4));
    if sentences.len() < 2 {
        return vec![query.to_owned()];
    }
    let (mut kept, mut has_begun): (Vec<&str>, bool) = (Vec::new(), false);
    for (at, span) in sentences.iter().enumerate() {
        let sentence = &query[span.clone()];
        let opening = words::plain(sentence.split(',').next().unwrap_or_default());
        let plain = words::plain(sentence);
        let asks = sentence.contains('?');
        // "Thanks!" may come before the question. A signature's slogan may look like one.
        let asks_later = || sentences[at..].iter().any(|later| query[later.clone()].contains('?'));
        let says_farewell =
            FAREWELL.is_match(&plain) || (FAREWELL.is_match(&opening) && plain.len() < 60);
        let has_asked = kept.iter().any(|earlier| earlier.contains('?'));
        if has_begun
            && (END.is_match(sentence) || (says_farewell && !asks && (has_asked || !asks_later())))
        {
            break;
        }
        let is_quoted = sentence.starts_with('>') && has_begun;
        let is_courtesy = COURTESY.is_match(&plain) && (!asks || plain.split(' ').count() <= 8);
        let is_greeting =
            GREETING.is_match(&plain) && !asks && !has_begun && is_only_a_greeting(sentence);
        if let Some(header) = HEADER.find(sentence).filter(|_| !has_begun) {
            kept.push(&sentence[header.end()..]);
        } else if !(is_quoted || is_courtesy || is_greeting) {
            kept.push(sentence);
            has_begun = true;
        }
    }
    kept.retain(|sentence| sentence.contains(char::is_alphanumeric));
    let has_mark = kept.iter().any(|sentence| sentence.contains('?'));
    let asks = |sentence: &&str| {
        if has_mark { sentence.contains('?') } else { REQUEST.is_match(&words::plain(sentence)) }
    };
    let questions: Vec<&str> = kept.iter().copied().filter(asks).collect();
    if kept.is_empty() || kept.len() == sentences.len() && questions.is_empty() {
        return vec![query.to_owned()];
    }
    let alone = (1..kept.len()).contains(&questions.len()).then(|| questions.join(" "));
    [kept.join(" ")].into_iter().chain(alone).collect()
}

/// "Hello, VPN is down" says more than hello. "Madame, Monsieur," does not.
fn is_only_a_greeting(sentence: &str) -> bool {
    sentence.split_once(',').is_none_or(|(_, rest)| words::split(rest).count() <= 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_what_the_sender_says_and_nothing_around_it() {
        for (message, gists) in [
            ("Hello, thanks for nothing?", &["Hello, thanks for nothing?"][..]),
            (
                "Dear team,\n\nI hope you are well. I need an invoice.\n\nKind regards,\nThe office",
                &["I need an invoice."],
            ),
            (
                "Bonjour,\nJ'ai déménagé. Où changer l'adresse ?\nCordialement\nBesoin d'un devis ?",
                &["J'ai déménagé. Où changer l'adresse ?", "Où changer l'adresse ?"],
            ),
            (
                "From: a@example.org\nSubject: Re: Refund\n\nIt is late.\n\nOn Monday, support wrote:\n> Reset it.",
                &[" Refund It is late."],
            ),
            (
                "It works now. Thanks! How do I pay?",
                &["It works now. How do I pay?", "How do I pay?"],
            ),
            (
                "My card came. Now I need to set a limit.\nthx\nDISCLAIMER: secret",
                &["My card came. Now I need to set a limit.", "Now I need to set a limit."],
            ),
            ("Hi, VPN is down\nSent from my phone", &["Hi, VPN is down"]),
        ] {
            assert_eq!(super::gists(message), gists, "{message}");
        }
    }
}
