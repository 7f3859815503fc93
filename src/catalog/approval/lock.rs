//! What a person has approved.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// From the loosest to the strictest.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LockMode {
    /// Nothing, unless the article is doubted.
    #[default]
    Off,
    /// The article, for no fewer readers than it has now. Edits go live.
    Articles,
    /// Also the digest of its text as it is served now.
    Text,
}
