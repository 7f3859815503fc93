//! `supportkb policy diff`. A change that cannot be shown to be tighter counts as looser.

use super::common::{Common, verdict};
use super::policy_terms::{PUBLIC_OFFER, effective, query_trace};
use crate::policy::Policy;
use crate::terminal::columns;
use crate::wire::name_of;
use anyhow::Result;
use content::text::one_line;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Effect {
    Tighter,
    Looser,
    /// The log goes elsewhere, and only a person can tell whether it is still kept and read.
    Review,
    Neutral,
}

#[derive(Serialize)]
struct Change {
    key: String,
    /// Null where an item of a list was added or removed.
    old: Value,
    new: Value,
    effect: Effect,
    /// What the new value lets out, where its name does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    reveals: Option<String>,
}

pub fn run(old: &Policy, new: &Policy, common: &Common) -> Result<ExitCode> {
    let kept_of_a_query = query_trace(&new.log);
    let (old, new) = (flattened(old), flattened(new));
    let mut changes = Vec::new();
    for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let mut note = |old: &Value, new: &Value| {
            changes.push(Change {
                key: key.clone(),
                old: old.clone(),
                new: new.clone(),
                effect: effect(key, old, new),
                reveals: reveals(key, &kept_of_a_query).filter(|_| new.is_string()),
            });
        };
        let [old, new] = [&old, &new].map(|keys| keys.get(key).unwrap_or(&Value::Null));
        match (old.as_array(), new.as_array()) {
            (Some(old), Some(new)) => {
                old.iter()
                    .filter(|item| !new.contains(item))
                    .for_each(|gone| note(gone, &Value::Null));
                new.iter()
                    .filter(|item| !old.contains(item))
                    .for_each(|added| note(&Value::Null, added));
            }
            _ if old != new => note(old, new),
            _ => {}
        }
    }
    let loosened =
        changes.iter().any(|change| matches!(change.effect, Effect::Looser | Effect::Review));
    common.print(&json!({ "loosened": loosened, "changes": changes }), |_| for_people(&changes))?;
    Ok(verdict(!loosened))
}

fn flattened(policy: &Policy) -> BTreeMap<String, Value> {
    let (mut tables, mut keys) = (effective(policy), BTreeMap::new());
    // A rule is its pattern: its name only labels events.
    tables["log"]["redact"] =
        policy.log.redact.iter().map(|rule| rule.pattern.0.as_str()).collect();

    // With a pattern that takes files back in, the order counts too.
    if policy.data.exclude.lines.iter().any(|line| line.trim().starts_with('!')) {
        tables["data"]["exclude_order"] = policy.data.exclude.lines.join(" ").into();
    }
    let roles = tables.pointer_mut("/oauth/roles").map(Value::take).unwrap_or_default();
    let lists = [
        ("sources", tables["sources"].take()),
        ("clients", tables["clients"].take()),
        ("oauth.roles", roles),
    ];
    let callers = lists.iter().flat_map(|(list, callers)| {
        callers
            .as_array()
            .into_iter()
            .flatten()
            .map(move |one| (format!("{list}.{}", one["name"]), one))
    });
    let tables =
        tables.as_object().into_iter().flatten().map(|(name, table)| (name.clone(), table));
    for (name, table) in tables.chain(callers) {
        let fields = table.as_object().into_iter().flatten();
        let fields = fields.filter(|(key, _)| *key != "name" || name == "server");
        keys.extend(fields.map(|(key, value)| (format!("{name}.{key}"), value.clone())));
    }
    keys
}

fn reveals(key: &str, kept_of_a_query: &str) -> Option<String> {
    match key {
        "log.query" | "log.dictionary" => Some(kept_of_a_query.to_owned()),
        "http.proxies" => Some(PUBLIC_OFFER.to_owned()),
        _ => None,
    }
}

fn effect(key: &str, old: &Value, new: &Value) -> Effect {
    let along = |strictest_first: &[&str]| {
        let rank = |value: &Value| strictest_first.iter().position(|name| value == name);
        rank(new) < rank(old)
    };
    let tighter = match key {
        "log.path"
            if new.as_str().is_some_and(|path| path.contains("dev/") || path.contains("proc/")) =>
        {
            false
        }
        "log.path" => return Effect::Review,
        // None of these lets a client read, or the log keep, anything that it could not before.
        "tools.profile"
        | "search.language"
        | "search.synonyms"
        | "limits.default_results"
        | "server.name"
        | "server.description" => return Effect::Neutral,
        "search.review_tags" | "log.redact" => old.is_null(),
        // A pattern that starts with "!" takes files back in.
        _ if key.ends_with(".exclude") && !old.is_array() && !new.is_array() => {
            old.is_null()
                != [old, new]
                    .iter()
                    .any(|line| line.as_str().is_some_and(|line| line.trim().starts_with('!')))
        }
        "data.require_approval" => new == true,
        "search.listed_score" | "search.grounded_score" => new.as_f64() > old.as_f64(),
        "data.lock" => along(&["text", "articles", "off"]),
        "data.on_invalid" => along(&["refuse", "skip"]),
        "sandbox.mode" => along(&["required", "best-effort"]),
        // Neither of the two that log words reveals only a part of what the other does.
        "log.query" => new == "omit" || (new == "fingerprint" && old != "omit"),
        // The client that starts a server gets its stderr, and may drop it.
        "log.sink" if new == "stderr" || (new == "auto" && old != "stderr") => false,
        "log.sink" => return Effect::Review,
        "search.ranker" if old != "overlap" && new != "overlap" => return Effect::Neutral,
        "search.ranker" => old == "overlap",
        // Days sort as text, and before "never".
        _ if key.ends_with(".expires") => old.is_string() && new.as_str() < old.as_str(),
        // Each other switch allows something.
        _ if new.is_boolean() => new == false,
        // Less of any bound, and the loss of any permission, client, key or word list.
        _ => new.is_null() || new.as_u64().zip(old.as_u64()).is_some_and(|(new, old)| new < old),
    };
    if tighter { Effect::Tighter } else { Effect::Looser }
}

fn for_people(changes: &[Change]) -> String {
    let shown = |value: &Value| one_line(&value.to_string(), 100);
    let row = |Change { key, old, new, effect, .. }: &Change| {
        let what = match (old, new) {
            (Value::Null, _) => format!("adds {}", shown(new)),
            (_, Value::Null) => format!("removes {}", shown(old)),
            _ => format!("{} -> {}", shown(old), shown(new)),
        };
        vec![name_of(effect), key.clone(), what]
    };
    if changes.is_empty() {
        "The two policies have the same effect.".to_owned()
    } else {
        let note = |Change { key, reveals, .. }: &Change| {
            let lead =
                if key.starts_with("log.") { "Of a query, the log will now keep" } else { "Now" };
            Some(format!("\n\n{lead} {}.", reveals.as_ref()?))
        };
        let notes = BTreeSet::from_iter(changes.iter().filter_map(note));
        columns(&changes.iter().map(row).collect::<Vec<_>>()) + &String::from_iter(notes)
    }
}
