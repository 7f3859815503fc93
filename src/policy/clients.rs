//! The keys that only a server on HTTP uses.

use super::proxies::Proxy;
use super::values::{LastDay, Within, public};
use content::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Http {
    /// Serve `public` articles to requests that have no token. Without `proxies`, on loopback only.
    pub allow_anonymous: bool,
    /// Offer that to everyone, with a quota for each address. These proxies give it in X-Forwarded-For.
    pub proxies: Vec<Proxy>,
    /// The values of the Host header to accept, with or without a port.
    pub hosts: Vec<String>,
    /// The values of the Origin header to accept, and to answer with CORS headers. With none, no web page may call.
    pub origins: Vec<String>,
    /// One more is turned away.
    pub max_connections: Within<1, 10_000>,
    /// For a client to send its headers, to send its body, or to go on reading.
    pub timeout_seconds: Within<1, 600>,
    /// Give counts at /metrics, for Prometheus, to whoever reaches the port.
    pub metrics: bool,
}

impl Http {
    /// Whether requests without a token are served from anywhere.
    pub fn is_public(&self) -> bool {
        self.allow_anonymous && !self.proxies.is_empty()
    }
}

impl Default for Http {
    fn default() -> Self {
        Self {
            allow_anonymous: false,
            proxies: Vec::new(),
            hosts: ["localhost", "127.0.0.1", "::1"].map(str::to_owned).into(),
            origins: Vec::new(),
            max_connections: Within(256),
            timeout_seconds: Within(10),
            metrics: false,
        }
    }
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Client {
    /// What the log calls it.
    pub name: ClientName,
    /// The SHA-256 of its bearer token, in hexadecimal.
    pub token_sha256: TokenHash,
    /// What it may see, out of data.audiences.
    #[serde(default = "public")]
    pub audiences: Vec<String>,
    /// Its quota on each replica. The default is limits.calls_per_minute.
    pub calls_per_minute: Option<Within<1, 100_000_000>>,
    /// The last day on which its token is accepted, in UTC.
    pub expires: Option<LastDay>,
}

/// A name from the policy or from this file, so it is safe to log.
#[derive(Clone, Deserialize, Eq, Hash, JsonSchema, PartialEq, Serialize)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct ClientName(String);

impl ClientName {
    pub(super) const BETWEEN_ROLES: &str = "+";

    /// The client on stdio.
    pub fn local() -> Self {
        Self("local".to_owned())
    }

    /// A request with no token, or with a wrong one.
    pub fn anonymous() -> Self {
        Self("anonymous".to_owned())
    }

    /// Someone who has all of these roles.
    pub(super) fn joined<'a>(names: impl Iterator<Item = &'a Self>) -> Self {
        Self(Vec::from_iter(names.map(Self::as_str)).join(Self::BETWEEN_ROLES))
    }

    /// Whether `role` is among those that `joined` was made from.
    pub fn has_role(joined: &str, role: &str) -> bool {
        joined.split(Self::BETWEEN_ROLES).any(|own| own == role)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ClientName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let plain = (1..=64).contains(&name.len()) && !name.contains(char::is_control);
        Some(Self(name))
            .filter(|name| plain && *name != Self::local() && *name != Self::anonymous())
            .ok_or("expected a name of 1 to 64 bytes, other than \"local\" and \"anonymous\"")
    }
}

#[derive(Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(try_from = "String")]
#[schemars(inline, extend("pattern" = "^(sha256:)?[0-9a-fA-F]{64}$"))]
pub struct TokenHash(String);

impl TokenHash {
    pub fn of(token: &str) -> Self {
        Self(text::sha256(token))
    }
}

impl TryFrom<String> for TokenHash {
    type Error = &'static str;

    fn try_from(hash: String) -> Result<Self, Self::Error> {
        let digits = hash.strip_prefix("sha256:").unwrap_or(&hash).to_ascii_lowercase();
        let is_hash = digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        match Self(format!("sha256:{digits}")) {
            hash if hash == Self::of("") => Err("this is the hash of an empty token"),
            hash if is_hash => Ok(hash),
            _ => Err("expected the 64 digits that `printf %s \"$TOKEN\" | sha256sum` prints"),
        }
    }
}
