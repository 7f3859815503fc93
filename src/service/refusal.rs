//! What a client is told when its call is not served.

use crate::store::Outage;
use crate::wire::Reason;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A call that is not served. The message goes to the client, and the reason to the log as well.
#[derive(Debug)]
pub struct Refusal {
    pub reason: Reason,
    pub message: String,
    /// Where the data is at fault, and not the call.
    pub(super) outage: Option<Outage>,
}

impl Refusal {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), outage: None }
    }

    /// The same for an unknown id and a withheld one.
    pub(super) fn not_found() -> Self {
        Self::new(
            Reason::NotFound,
            "Document not found: no approved one has this id. Search for it first.",
        )
    }

    pub(super) fn not_allowed(what: &str) -> Self {
        Self::new(
            Reason::NotAllowed,
            format!("Unknown {what}, or one that the policy does not allow."),
        )
    }

    pub fn internal() -> Self {
        Self::new(Reason::InternalError, "The server failed on this call; its log says where.")
    }
}

impl From<Outage> for Refusal {
    fn from(outage: Outage) -> Self {
        let message = format!("Refused. Tell the server's operator that {outage}.");
        Self { reason: Reason::DataUnavailable, message, outage: Some(outage) }
    }
}

/// A call reads nothing but the stored index.
impl From<std::io::Error> for Refusal {
    fn from(_: std::io::Error) -> Self {
        Outage::IndexChanged.into()
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

/// The argument types word their own errors, which therefore never quote the client.
pub(super) fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, Refusal> {
    T::deserialize(arguments).map_err(|error| {
        Refusal::new(Reason::InvalidArguments, format!("Invalid arguments: {error}."))
    })
}
