//! What `policy explain` and `policy diff` both say of a policy.

use crate::audit::MAX_CATALOG_WORDS;
use crate::policy::{Log, Policy, QueryLogging};
use crate::search::Scoring;
use serde_json::{Value, json};

/// Every key with the value that is in force.
pub fn effective(policy: &Policy) -> Value {
    let mut keys = json!(**policy);
    let thresholds = Scoring::defaults_of(policy).under(policy).thresholds;
    keys["search"]["listed_score"] = thresholds.listed.into();
    keys["search"]["grounded_score"] = thresholds.grounded.into();
    for (at, client) in policy.clients.iter().enumerate() {
        keys["clients"][at]["calls_per_minute"] = json!(policy.quota_of(client));
        keys["clients"][at]["expires"] =
            client.expires.map_or("never".to_owned(), String::from).into();
    }
    for (at, source) in policy.sources.iter().enumerate() {
        keys["sources"][at]["audience"] = source.audience.as_deref().unwrap_or("public").into();
    }
    if let Some(oauth) = &policy.oauth {
        keys["oauth"]["token_audience"] = oauth.token_audience().into();
    }
    for (at, role) in policy.roles().iter().enumerate() {
        let own = &mut keys["oauth"]["roles"][at];
        own["value"] = role.value().into();
        own["tools"] = json!(role.tools.as_ref().unwrap_or(&policy.tools.allow));
        own["resources_and_prompts"] = role.tools.is_none().into();
    }
    keys
}

/// What `http.proxies` opens, which its name does not say.
pub const PUBLIC_OFFER: &str = "anyone who reaches a proxy or the server's port can read the \
                                public articles without signing in";

/// What an event keeps of a query under `log.query` and `log.dictionary`.
pub fn query_trace(log: &Log) -> String {
    let length = "its length (query_chars) and the names of the rules that matched (redacted)";
    let hash = "a keyed hash (fingerprint)";
    match log.query {
        QueryLogging::Omit => length.to_owned(),
        QueryLogging::Fingerprint => format!("{length}; {hash}"),
        QueryLogging::CatalogWords if log.dictionary.is_some() => format!(
            "{length}; {hash}; up to {MAX_CATALOG_WORDS} of its words that the client's own approved \
             articles also hold or that log.dictionary lists in lower case, sorted (catalog_words); \
             and the count of the others (other_words). A word with a digit is never logged. A name \
             is logged if such an article holds it. A name that is also a word, such as Rose or \
             Baker, gets through too if it is typed in lower case or opens the query. So the log \
             shows most words of a question, whatever it is about, health and money included"
        ),
        QueryLogging::CatalogWords => format!(
            "{length}; {hash}; up to {MAX_CATALOG_WORDS} of its words that the client's own approved \
             articles also hold, sorted (catalog_words); and the count of the others (other_words). \
             A word with a digit is never logged, and a name only if such an article holds it. So \
             the log shows what a question was about, in words that may come from any article that \
             the client may read"
        ),
        QueryLogging::Keywords => {
            format!(
                "{length}; {hash}; and up to five stems of its words, which can be names (keywords)"
            )
        }
    }
}
