//! The one vocabulary by which people say, in English or French, that a text is a draft or is not
//! for the public. A label is made of these words alone: "Internal server error" is none.

use content::text::{pattern, words};
use regex::Regex;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// These are hardly ever a page's subject.
const FIRM: &str = "(internal|staff|employee|employees|agent|agents)( use| eyes)? only\
    |internalonly|staffonly|internal use|wip|under nda|under embargo|embargoed\
    |(do not|don t|(must|should) not be|not to be) (publish|published|share|shared|distribute|distributed\
    |circulate|forward|disclose|release|(send|sent) to (customers|clients))|not (yet )?(ready |intended |approved |meant )?for (the )?\
    (customer|customers|clients|publication|publishing|distribution|circulation|release|public|external)\
    |not customer facing|(strictly|highly|company) confidential|strictement (confidentiel|interne)\
    |ne (pas|doit pas etre) (publier|publie|diffuser|diffuse|partager|partage|distribuer|communiquer\
    |transmettre|divulguer)|(usage|diffusion) (interne|restreinte|limitee)|interne (uniquement|seulement)\
    |(reserve|reservee) (au personnel|aux (agents|employes|salaries|collaborateurs|conseillers|equipes)\
    |a l equipe)|(personnel|agents) uniquement|sous embargo|(document|version) de travail";
/// These are a subject as well, as in "Save a draft".
const PLAIN: &str = "draft|brouillon|ebauche|work in progress|unpublished|unapproved|unreviewed\
    |unreleased|not (yet )?(been )?(published|approved|reviewed|final|public|ready)\
    |(in|under|for|needs|pending|awaiting) (review|approval)|to be (reviewed|approved)|for comment\
    |non (publie|publiee|valide|validee|approuve|relu)|a (valider|relire)|pour (relecture|validation)\
    |en (cours de |attente de )?(relecture|redaction|validation)|version provisoire\
    |internal|interne|confidential|confidentiel|confidentielle|private|prive|privee|restricted";
const PLURAL: &str = "drafts|brouillons|internes|confidentiels|prives";
/// With one of these, the words may name a feature, as "Internal notes" does.
const NOUNS: &str = "note|notes|pages|articles|content|contenu|files|information|informations\
    |documents|guides|procedure|procedures|process|processes|runbook|runbooks|team|support|comment|section|block|faq";
const FILLERS: &str = "this|is|has|a|an|the|still|currently|for|and|only|use|strictly|very|intended|please|yet\
    |doc|docs|document|documentation|page|article|guide|kb|wiki|copy|version|rev|working|final|first|early\
    |rough|old|proprietary|privileged|company|staff|status|classification|of|with|to|externally|publicly\
    |outside|customers|clients|ce|cet|cette|est|un|une|le|la|l|de|du|sur|et|aux|encore|usage|uniquement\
    |merci|statut|au client|reserve|destine|externe|en|by|until|before|without|par|hors|avant|sans|avec";
const MAX_WORDS: usize = 24;

static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    [FIRM, PLAIN, PLURAL, NOUNS, FILLERS].into_iter().flat_map(words::split).collect()
});
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("^(?:(?:{FIRM}|{PLAIN}|{PLURAL}|{NOUNS}|{FILLERS}|0) )+$")));
static SIGNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [FIRM, PLAIN, PLURAL, NOUNS].map(|words| pattern(&format!("(?:^| )(?:{words}) ")))
});
/// After these, a label may go on in any words: "Do not share outside Example".
static OPEN_END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        " (by|outside|with|for|until|before|without|par|hors|avant|sans|avec|aux)( of| de| du)?( the| le| la| l)? $",
    )
});

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Force {
    /// It may well be a subject: "Drafts", "Internal notes".
    Weak,
    /// "Draft", "Internal document".
    Plain,
    /// "Do not publish", "Staff only".
    Firm,
}

/// The marking words of `phrase`, if all of it is a label of at least this force.
pub fn label(phrase: &str, least: Force) -> Option<String> {
    let (mut known, mut is_whole) = (String::new(), true);
    for (at, word) in words::split(phrase).enumerate() {
        let word = words::lowercase(word);
        let word = words::fold(&word);
        let is_number = is_number(&word);
        is_whole = at < MAX_WORDS && (is_number || KNOWN.contains(&*word));
        if !is_whole {
            break;
        }
        known.extend([if is_number { "0" } else { &*word }, " "]);
    }
    let is_question = phrase.trim_end_matches([' ', '*', '_']).ends_with('?');
    if known.is_empty()
        || is_question
        || !(is_whole || OPEN_END.is_match(&known))
        || !LABEL.is_match(&known)
    {
        return None;
    }
    let [firm, plain, plural, noun] = SIGNS.each_ref().map(|signs| signs.find(&known));
    let force = match (firm, plain, noun) {
        (Some(_), ..) => Force::Firm,
        _ if !is_whole => return None,
        (_, Some(_), None) => Force::Plain,
        _ => Force::Weak,
    };
    firm.or(plain).or(plural).filter(|_| force >= least).map(|sign| sign.as_str().trim().to_owned())
}

/// Whether a label's marking words can only speak of a text. "Do not share" may speak of a password.
pub fn is_of_a_page(sign: &str) -> bool {
    ["intern", "confidenti", "draft", "brouillon", "publish", "publier", "staff", "employe"]
        .iter()
        .any(|stem| sign.contains(stem))
}

/// A page, a year, a version or Notion's id, but no name such as "IPv6".
fn is_number(word: &str) -> bool {
    let digits = word.strip_prefix(['v', 'q']).unwrap_or(word);
    (!digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit()))
        || (word.len() == 32 && word.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// The same for a name in code, such as `InternalOnly`.
pub fn identifier(name: &str, least: Force) -> Option<String> {
    static HUMP: LazyLock<Regex> = LazyLock::new(|| pattern("([a-z])([A-Z])"));
    label(&HUMP.replace_all(name, "$1 $2"), least)
}

/// The same after a company's name, as in "Example Corp Confidential".
pub fn stamp(phrase: &str) -> Option<String> {
    const PROSE: &str =
        "is are stay stays remain remains keep your our not non no est sont reste restent";
    let is_name = |word: &str| {
        word.starts_with(char::is_uppercase)
            && !PROSE.split(' ').any(|prose| prose.eq_ignore_ascii_case(word))
    };
    let names = words::spans(phrase).take(3).take_while(|span| is_name(&phrase[span.clone()]));
    let mut rests = names.map(|name| &phrase[name.end..]);
    label(phrase, Force::Weak).or_else(|| rests.find_map(|rest| label(rest, Force::Plain)))
}

/// The marking words anywhere in the value of a status, which has no other subject.
pub fn status(value: &str) -> Option<String> {
    static WAITING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            "^(?:unlisted|pending|awaiting|waiting|needs (?:work|update|changes)|to do|todo|to review|in progress|on hold|rejected|en attente|en cours|a faire|a revoir|a verifier|refuse|rejete) ",
        )
    });
    let plain = words::plain(value) + " ";
    let sign = SIGNS[..3].iter().chain([&*WAITING]).find_map(|signs| signs.find(&plain))?;
    let is_denied = matches!(
        plain[..sign.start()].rsplit(' ').next(),
        Some("not" | "non" | "no" | "pas" | "longer")
    );
    (!is_denied).then(|| sign.as_str().trim().to_owned())
}

/// Whether `text` has a marking word anywhere.
pub fn is_in(text: &str) -> bool {
    let plain = words::plain(text) + " ";
    SIGNS[..3].iter().any(|signs| signs.is_match(&plain))
}

/// The marking words of a circle of readers, such as "Support agents".
pub fn readers(circle: &str) -> Option<String> {
    label(&format!("{circle} only"), Force::Weak)
}

/// The parts that brackets, colons, dashes and stops set apart. A comma does not, since
/// "public, private, or unlisted" is a list.
pub fn phrases(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split([
        '(', ')', '[', ']', '{', '}', '【', '】', ':', ';', '|', '–', '—', '·', '•', '!', '\t',
    ]);
    let parts = parts.flat_map(|part| part.split(" - ")).flat_map(|part| part.split(". "));
    parts.filter(|part| part.contains(char::is_alphanumeric))
}

/// The marking words that a title sets apart, by punctuation or by capitals.
pub fn in_title(title: &str) -> Option<String> {
    let is_in_parts = phrases(title).nth(1).is_some() || title.starts_with(['[', '(']);
    let has_lowercase = |text: &str| text.contains(char::is_lowercase);
    let least = if is_in_parts || !has_lowercase(title) { Force::Plain } else { Force::Firm };
    let is_capitals = |span: &std::ops::Range<usize>| !has_lowercase(&title[span.clone()]);
    let spans: Vec<_> = words::spans(title).collect();
    let opening =
        spans.iter().take_while(|span| is_capitals(span)).last().map(|span| &title[..span.end]);
    let closing = spans
        .iter()
        .rev()
        .take_while(|span| is_capitals(span))
        .last()
        .map(|span| &title[span.start..]);
    let bracketed =
        title.split(['[', '(']).skip(1).filter_map(|rest| rest.split([']', ')', ',']).next());
    phrases(title)
        .find_map(|phrase| label(phrase, least))
        .or_else(|| {
            opening
                .into_iter()
                .chain(closing)
                .chain(bracketed)
                .find_map(|part| label(part, Force::Plain))
        })
        .or_else(|| title.get(..7)?.eq_ignore_ascii_case("[staff]").then(|| "staff".to_owned()))
}
