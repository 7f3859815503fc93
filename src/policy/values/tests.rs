use super::{Encoding, Exclusions, LastDay, Pattern, Score, Synonyms, Within};
use crate::policy::oauth::Scope;
use crate::policy::tests::policy;
use crate::policy::{Address, ClientName, TokenHash};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

fn read<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

/// What is accepted must be written back as it came, since `policy diff` compares that.
#[track_caller]
fn check<T: DeserializeOwned + Serialize>(accepted: Value, refused: Value, remedy: &str) {
    for value in accepted.as_array().unwrap() {
        assert_eq!(json!(read::<T>(value.clone())), *value);
    }
    for value in refused.as_array().unwrap() {
        let error = serde_json::from_value::<T>(value.clone()).err();
        let said = error.map(|error| error.to_string()).unwrap_or_default();
        assert!(said.contains(remedy), "{value}: {said}");
    }
}

#[test]
fn numbers_are_held_to_their_range() {
    check::<Within<2, 4>>(json!([2, 4]), json!([1, 5, -3, 3.0, "3"]), "number from 2 to 4");
    check::<Within<1, 1>>(json!([1]), json!([0, 2]), "knows only 1");
    check::<Score>(json!([0.0, 1.0]), json!([-0.01, 1.01]), "from 0 to 1");
    assert_eq!(read::<Score>(json!(0.25)).get(), 0.25);
    assert_eq!(read::<Within<2, 4>>(json!(3)).to_string(), "3");
}

#[test]
fn a_range_is_in_the_schema_where_it_is_used() {
    assert_eq!(
        json!(schemars::schema_for!(Vec<Within<2, 4>>))["items"],
        json!({ "type": "integer", "minimum": 2, "maximum": 4 })
    );
}

#[test]
fn texts_check_themselves() {
    check::<Encoding>(json!(["windows-1252"]), json!(["utf-9", "iso-2022-kr"]), "unknown encoding");
    check::<Pattern>(json!(["a+"]), json!(["", "a*"]), "matches an empty text");
    check::<Synonyms>(json!([["a", "b c"]]), json!([[], ["a"], ["a", "?"]]), "two or more");
    check::<Exclusions>(json!([[], ["*.md"]]), json!([["a{"]]), ".gitignore");
    check::<LastDay>(json!(["2027-06-30"]), json!(["2027-06-31", "soon", 1]), "a day such as");
    check::<Scope>(json!(["kb:read"]), json!(["", "a b", "a\"", "a\\", "é"]), "one scope");
    check::<ClientName>(
        json!(["a", "a".repeat(64)]),
        json!(["", "a".repeat(65), "a\n", "local", "anonymous"]),
        "1 to 64 bytes",
    );
    check::<Address>(
        json!(["https://KB.test", "http://localhost:80/a/"]),
        json!([
            "kb.test",
            "http://kb.test",
            "https://a@kb.test",
            "https://kb.test?a",
            "https://kb.test/a b"
        ]),
        "an https:// address",
    );
    assert_eq!(read::<Synonyms>(json!(["a", "b"])).as_ref(), ["a", "b"]);
    assert_eq!(read::<Scope>(json!("kb:read")).as_ref(), "kb:read");
}

#[test]
fn a_token_is_named_by_its_hash_in_any_spelling() {
    let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert!(read::<TokenHash>(json!(abc.to_uppercase())) == TokenHash::of("abc"));
    check::<TokenHash>(
        json!([format!("sha256:{abc}")]),
        json!([abc[1..], "g".repeat(64)]),
        "64 digits",
    );
    check::<TokenHash>(json!([]), json!([TokenHash::of("")]), "an empty token");
}

#[test]
fn metadata_lies_between_the_host_and_the_path() {
    for (address, expected) in [
        ("https://kb.test", "https://kb.test/.well-known/name"),
        ("https://kb.test:8/a/b/", "https://kb.test:8/.well-known/name/a/b"),
    ] {
        assert_eq!(read::<Address>(json!(address)).well_known("name").as_str(), expected);
    }
}

#[test]
fn a_last_day_ends_at_the_next_midnight() {
    for day in [toml::Value::Datetime("2027-06-30".parse().unwrap()), "2027-06-30".into()] {
        assert_eq!(LastDay::try_from(day).unwrap().end().to_string(), "2027-07-01T00:00:00Z");
    }
    assert_eq!(read::<LastDay>(json!("9999-12-31")).end(), jiff::Timestamp::MAX);
}

#[test]
fn exclusions_match_only_what_they_name() {
    let exclusions = read::<Exclusions>(json!(["old/"]));
    assert_eq!(["old/a.md", "new/a.md"].map(|file| exclusions.matches(file)), [true, false]);
    assert!(!Exclusions::default().matches("a.md"));
}

#[test]
fn a_table_of_variables_stands_for_names_with_a_dot() {
    let policy = policy("data.variables = { year = 2027, site = { owner.name = 'Acme' } }");
    assert_eq!(
        json!(policy.data.settings().variables),
        json!({ "site.owner.name": "Acme", "year": "2027" })
    );
}
