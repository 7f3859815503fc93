//! What the agent must agree on with the server and with `supportkb`.

use serde::{Deserialize, Serialize};
use url::Url;

/// Where a client of a server over HTTP finds its token.
pub const TOKEN_VARIABLE: &str = "SUPPORTKB_TOKEN";
/// In the `_meta` of a search's result: the code of the catalogue's usual language.
pub const USUAL_LANGUAGE_KEY: &str = "supportkb/language";

/// A URL without a path stands for the server's own path.
pub fn mcp_address(mut url: Url) -> Url {
    if url.path() == "/" {
        url.set_path("/mcp");
    }
    url
}

/// What a language model does, where the server can verify a quote.
#[derive(Clone, Copy, Default, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum LlmMode {
    /// It searches, reads and quotes. If it cannot, the server's own verdict stands.
    #[default]
    Read,
    /// In one call, it picks one of the listed sections, or none. Measure it first.
    Pick,
    /// It only rewords the search, and sees no article, as where the server cannot verify a quote.
    Plan,
}

/// What one question cost. Tokens are as the endpoint counts them.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Usage {
    pub model_calls: u64,
    pub tool_calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}
