//! The keys for signing in with OAuth.

use super::clients::ClientName;
use super::values::public;
use crate::wire::{Tool, is_secure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;
use url::Url;

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    /// The provider, exactly as its tokens give it in `iss`.
    pub issuer: Address,
    /// The address that clients connect to, such as "https://kb.example.org/mcp".
    pub resource: Address,
    /// What a token's `aud` must hold, or its `client_id` if it has no `aud`. The default is `resource`.
    pub token_audience: Option<String>,
    /// The provider's public keys. `supportkb jwks refresh` writes it, and the server rereads it.
    pub jwks_file: PathBuf,
    /// The claim that gives roles. A dot leads into an object, as in "realm_access.roles".
    #[serde(default = "groups")]
    pub claim: String,
    /// The scopes that clients are told to ask for. They grant nothing unless `claim` is "scope".
    #[serde(default)]
    pub scopes: Vec<Scope>,
    /// A token gets what each of its roles gives. One with no role gets nothing.
    pub roles: Vec<Role>,
}

fn groups() -> String {
    "groups".to_owned()
}

impl OAuth {
    pub fn token_audience(&self) -> &str {
        self.token_audience.as_deref().unwrap_or(self.resource.as_str())
    }

    /// The client whose tokens need no `aud`. The server's own address names no client.
    pub fn named_client(&self) -> Option<&str> {
        Some(self.token_audience()).filter(|named| *named != self.resource.as_str())
    }
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    /// What the log calls it.
    pub name: ClientName,
    /// The value of the claim that gives this role. The default is `name`.
    pub value: Option<String>,
    /// Give this role to anyone who has signed in, whatever the claim holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub anyone: bool,
    /// What it may see, out of data.audiences.
    #[serde(default = "public")]
    pub audiences: Vec<String>,
    /// Only these tools, and then no resource or prompt. The default is all that the policy allows.
    pub tools: Option<BTreeSet<Tool>>,
}

impl Role {
    pub fn value(&self) -> &str {
        self.value.as_deref().unwrap_or(self.name.as_str())
    }
}

/// It is kept as typed too, since a token is compared with it letter by letter.
#[derive(Clone, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, with = "String")]
pub struct Address(String, Url);

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn host(&self) -> &str {
        self.1.host_str().unwrap_or_default()
    }

    /// Where RFC 8414 and RFC 9728 put what describes this address: between its host and its path.
    pub fn well_known(&self, name: &str) -> Url {
        let mut url = self.1.clone();
        url.set_path(&format!("/.well-known/{name}{}", self.1.path().trim_end_matches('/')));
        url
    }
}

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_plain = is_quotable(&text) && !text.contains(['?', '#', '@']);
        let url = Url::parse(&text).ok().filter(|url| is_plain && is_secure(url));
        url.map(|url| Self(text, url))
            .ok_or("expected an https:// address, or http:// on loopback, with no space, ?, # or @")
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.0
    }
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct Scope(String);

impl AsRef<str> for Scope {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Scope {
    type Error = &'static str;

    fn try_from(scope: String) -> Result<Self, Self::Error> {
        is_quotable(&scope)
            .then_some(Self(scope))
            .ok_or("expected one scope, with no space or quote")
    }
}

/// It can stand between the quotes of a header.
fn is_quotable(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte))
}
