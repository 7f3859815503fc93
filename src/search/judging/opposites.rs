//! Tells when a heading says the opposite of a question: "turn on" for "turn off".

use content::text::{Language, Role, pattern, words};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// Each row has the words for one thing, then those for its opposite. A word may be in several.
const ENGLISH: &[[&str; 2]] = &[
    [
        "turn_on switch_on toggle_on enable activate",
        "turn_off switch_off toggle_off disable deactivate remove stop cancel rid",
    ],
    ["log_in sign_in login", "log_out sign_out logout log_off"],
    ["opt_in subscribe", "opt_out unsubscribe"],
    ["check_in", "check_out"],
    ["install", "uninstall"],
    ["lock block freeze", "unlock unblock unfreeze"],
    ["connect link pair", "disconnect unlink unpair"],
    ["show unhide", "hide"],
    ["add create", "remove delete"],
    ["import", "export"],
    ["upload", "download"],
    ["upgrade", "downgrade"],
    ["increase raise", "decrease reduce lower"],
    ["start resume", "stop pause"],
    ["open", "close"],
    ["accept approve", "reject decline"],
    ["mute", "unmute"],
    ["publish", "unpublish"],
    ["archive", "unarchive"],
    ["encrypt", "decrypt"],
    ["minimum", "maximum"],
];
const FRENCH: &[[&str; 2]] = &[
    ["activer allumer", "désactiver éteindre enlever retirer arrêter supprimer couper"],
    ["connecter connexion", "déconnecter déconnexion"],
    ["abonner inscrire", "désabonner désinscrire"],
    ["installer", "désinstaller"],
    ["bloquer verrouiller", "débloquer déverrouiller"],
    ["associer", "dissocier"],
    ["afficher", "masquer cacher"],
    ["ajouter créer", "supprimer retirer enlever"],
    ["importer", "exporter"],
    ["augmenter", "diminuer réduire baisser"],
    ["démarrer", "arrêter"],
    ["ouvrir", "fermer clôturer"],
    ["accepter", "refuser"],
    ["chiffrer", "déchiffrer"],
    ["minimum minimale", "maximum maximale"],
];
/// These are opposites only before the same word, as in "with a receipt" and "without receipt".
const PREPOSITIONS: [[&str; 2]; 4] =
    [["with", "without"], ["avec", "sans"], ["before", "after"], ["avant", "apres"]];
/// Both are always tried, since the language of a short text is easily mistaken.
const LANGUAGES: [Language; 2] = [Language::ENGLISH, Language::FRENCH];
const PARTICLES: [&str; 4] = ["on", "off", "in", "out"];
/// "Turn two-factor authentication off" has its particle this far from its verb.
const PARTICLE_REACH: usize = 5;

/// A row and one of its two sides.
type Sense = (usize, usize);

static SENSES: LazyLock<FxHashMap<(Language, String), Vec<Sense>>> = LazyLock::new(|| {
    let english = ENGLISH.iter().map(|row| (Language::ENGLISH, row));
    let rows = english.chain(FRENCH.iter().map(|row| (Language::FRENCH, row)));
    let mut senses: FxHashMap<_, Vec<Sense>> = FxHashMap::default();
    for (row, (language, sides)) in rows.enumerate() {
        for (side, list) in sides.iter().enumerate() {
            for entry in list.split(' ') {
                let (verb, particle) = entry.split_at(entry.find('_').unwrap_or(entry.len()));
                let key = format!("{}{particle}", language.stem(&words::fold(verb)));
                senses.entry((language, key)).or_default().push((row, side));
            }
        }
    }
    senses
});

/// What a text says that has an opposite: a sense, and for a preposition the word that it governs.
fn senses(text: &str) -> FxHashSet<(Sense, String)> {
    static LACKING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(with no|have no|(don t|dont|do not) have)\b"));
    static MANQUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(ai|avons) (pas|plus)\b"));
    let plain = words::plain(text);
    let plain = LACKING.replace_all(&plain, "without");
    let plain = MANQUE.replace_all(&plain, "sans");
    let words: Vec<&str> = plain.split(' ').collect();
    let mut found = FxHashSet::default();
    for (language, (at, word)) in
        LANGUAGES.iter().flat_map(|one| words.iter().enumerate().map(move |word| (*one, word)))
    {
        let (stem, later) =
            (language.stem(word), &words[at + 1..words.len().min(at + 1 + PARTICLE_REACH)]);
        let particle = later.iter().find(|later| PARTICLES.contains(later));
        let keys = particle
            .map(|particle| format!("{stem}_{particle}"))
            .into_iter()
            .chain([stem.into_owned()]);
        let own = keys.filter_map(|key| SENSES.get(&(language, key))).flatten();
        found.extend(own.map(|sense| (*sense, String::new())));
        for (row, pair) in (ENGLISH.len() + FRENCH.len()..).zip(PREPOSITIONS) {
            let Some(side) = pair.iter().position(|preposition| preposition == word) else {
                continue;
            };
            let governed = later
                .iter()
                .filter(|later| LANGUAGES.iter().all(|one| one.role(later) == Role::Subject));
            found.extend(
                governed.take(2).map(|noun| ((row, side), language.stem(noun).into_owned())),
            );
        }
    }
    found
}

/// Whether `headings` say the opposite of `question`, and neither they nor `text` say what it does.
pub fn contradict(question: &str, headings: &str, text: &str) -> bool {
    let asked = senses(question);
    if asked.is_empty() {
        return false;
    }
    let headed = senses(headings);
    asked.iter().any(|own @ ((row, side), governed)| {
        let opposite = ((*row, 1 - side), governed.clone());
        headed.contains(&opposite)
            && !asked.contains(&opposite)
            && !headed.contains(own)
            && !senses(text).contains(own)
    })
}
