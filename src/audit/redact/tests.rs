use super::{Dictionary, MAX_CATALOG_WORDS, Redactor, Vocabulary, catalog_words, keywords};
use crate::policy::Policy;
use crate::store::Catalog;
use content::Format;
use readers::parse;
use serde_json::{Value, json};
use std::path::Path;

const KEY: &str = "0123456789abcdef";

fn policy(folder: &Path, log: &str) -> Policy {
    let source = format!("version = 1\ndata.dir = 'data'\ntools.allow = []\n[log]\n{log}");
    Policy::parse(source.as_bytes(), &folder.join("policy.toml")).unwrap()
}

fn keyed(key: &str) -> anyhow::Result<Redactor> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("key"), key).unwrap();
    Redactor::new(&policy(folder.path(), "key_file = 'key'"))
}

fn vocabulary(body: &str) -> Vocabulary {
    let policy = policy(Path::new(""), "");
    let row = json!({ "id": "a", "title": "Title", "body": body }).to_string();
    let settings = policy.data.settings();
    let parsed = parse(Format::JsonLines, "a.b", row.as_bytes(), &settings, &Default::default());
    Vocabulary::of(Catalog::of_one(&parsed, &policy).articles().to_vec())
}

fn trace(log: &str, query: &str) -> Value {
    let (policy, words) = (policy(Path::new(""), log), vocabulary("Printing an invoice."));
    json!(keyed(KEY).unwrap().trace(&policy.log, &query.into(), || &words))
}

#[test]
fn each_mode_keeps_only_its_own_fields() {
    // The HMAC-SHA256 of "printing the invoice of zoe", cut to 8 bytes.
    let hash = "42e6f7ba7c6c77bd";
    for (mode, expected) in [
        ("omit", json!({ "query_chars": 28 })),
        ("fingerprint", json!({ "query_chars": 28, "fingerprint": hash })),
        (
            "catalog_words",
            json!({ "query_chars": 28, "fingerprint": hash, "catalog_words": ["invoice", "printing"], "other_words": 1 }),
        ),
        (
            "keywords",
            json!({ "query_chars": 28, "fingerprint": hash, "keywords": ["invoic", "print", "zoe"] }),
        ),
    ] {
        assert_eq!(trace(&format!("query = '{mode}'"), "Printing the invoice of Zoé?"), expected);
    }
}

#[test]
fn every_rule_sees_the_whole_plain_query_and_leaves_nothing_of_its_match() {
    let rules = "query = 'keywords'\nredact = [{ name = 'pin', pattern = '[0-9]{4}' }, \
        { name = 'idle', pattern = 'zzz' }, { name = 'login', pattern = '[0-9]{4} [a-zé]+' }]";
    let mut expected = trace(rules, "the invoice");
    expected["query_chars"] = json!(25);
    expected["redacted"] = json!(["pin", "login"]);
    assert_eq!(trace(rules, "the １２３４\u{202f}zoé invoice 5678"), expected);
}

#[test]
fn a_subject_is_hashed_with_the_trimmed_key_or_else_with_a_random_one() {
    let hash = |redactor: anyhow::Result<Redactor>| json!(redactor.unwrap().subject("zoe"));
    // The HMAC-SHA256 of "\0zoe", cut to 16 bytes.
    assert_eq!(hash(keyed(&format!("{KEY}\n"))), "278cf9e3e4d9201ad3991167f0a3c98e");
    let unkeyed = || hash(Redactor::new(&policy(Path::new(""), "")));
    assert_ne!(unkeyed(), unkeyed());
    let refusal = keyed(&format!("{}\n", &KEY[1..])).err().unwrap().to_string();
    assert!(refusal.ends_with("it is under 16 bytes"), "{refusal}");
}

#[test]
fn catalog_words_are_the_articles_own_and_never_one_letter() {
    let words = vocabulary("Le délai of the plan X, 4012, TV and car.");
    for (query, held, others) in [
        ("DELAI plan plan", "délai plan", 0),
        ("the X TV 4012 Zoe zoe plans", "tv", 4),
        // "Car" is a small word only in French.
        ("it is the car", "car", 0),
        ("le délai car", "délai", 0),
    ] {
        let (found, count) = catalog_words(query, &words, &Dictionary::default());
        assert_eq!((&*Vec::from_iter(found).join(" "), count), (held, others), "{query}");
    }
}

#[test]
fn a_dictionary_adds_its_lowercase_words_unless_they_are_typed_as_names() {
    let list = "Baker\nbaker\nZoe\niPad\nd'Arezzo\nrose\nrefund\nrefund's\nx\nmp3\n\n côte \ncôté\n\
                coeur\nde\u{301}lai";
    let (words, dictionary) = (vocabulary("A Bill."), Dictionary::parse(list.as_bytes()).unwrap());
    for (query, held, others) in [
        ("the refund's refunds", "refund", 1),
        ("zoe ipad arezzo x mp3", "", 5),
        ("Refund", "refund", 0),
        ("Refund for Rose Baker", "refund", 2),
        ("Rose Baker, refund", "refund", 2),
        ("I want a refund. Rose told me so.", "refund", 2),
        ("Dear baker,\nCan I get a refund?\nThanks,\nrose", "refund", 3),
        ("for rose baker and BILL", "baker bill rose", 0),
        ("le cote, le delai, le cœur", "coeur côte de\u{301}lai", 0),
        ("le côté", "côté", 0),
    ] {
        let (found, count) = catalog_words(query, &words, &dictionary);
        assert_eq!((&*Vec::from_iter(found).join(" "), count), (held, others), "{query}");
    }
}

#[test]
fn catalog_words_over_the_limit_are_only_counted() {
    let all = Vec::from_iter(('a'..='z').map(|letter| format!("zz{letter}")));
    let text = all.join(" ");
    let (held, others) =
        catalog_words(&format!("{text} zza"), &vocabulary(&text), &Dictionary::default());
    assert_eq!((&Vec::from_iter(held)[..], others), (&all[..MAX_CATALOG_WORDS], 2));
}

#[test]
fn keywords_are_a_few_short_stems_of_letters() {
    for (query, expected) in [
        ("mes factures impayées", "factur impai"),
        ("the zebra 4012 pass1word 密码", "zebra"),
        ("the bcdfghjklmnp bcdfghjklmnpq", "bcdfghjklmnp"),
        ("the zzf zzd zzc zzb zzb zzg zzh", "zzb zzc zzd zzf zzg"),
    ] {
        assert_eq!(Vec::from_iter(keywords(query)).join(" "), expected);
    }
}
