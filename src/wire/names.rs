//! What operations and refusals are called.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    GetArticle,
    SearchArticles,
}

impl Tool {
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

/// Why a call was not served.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NotAllowed,
    RateLimited,
    InvalidArguments,
    QueryTooLong,
    RequestTooLarge,
    ReplyTooLarge,
    ParseError,
    ProtocolError,
    LogUnavailable,
    DataUnavailable,
    InternalError,
}

/// The name that an enum's variant has in JSON and in the policy.
pub fn name_of(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}
