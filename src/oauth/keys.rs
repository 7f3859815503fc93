//! A provider's public keys, from a JWKS document.

use anyhow::{Context, Result, ensure};
use content::text;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::Read;

pub const MAX_KEYS_BYTES: usize = 1 << 20;

/// Never empty, and never with a shared secret: whoever can read the file could sign with that.
pub struct KeySet(Vec<(Jwk, DecodingKey)>);

#[derive(Deserialize)]
struct Document {
    keys: Vec<Value>,
}

impl KeySet {
    pub fn read(file: std::fs::File) -> Result<Self> {
        let mut bytes = Vec::new();
        file.take(MAX_KEYS_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Self::parse(&bytes)
    }

    /// Providers list keys for encryption and of newer kinds too. Those are passed over.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() <= MAX_KEYS_BYTES, "it is over {MAX_KEYS_BYTES} bytes");
        let document: Document = serde_json::from_str(&text::decode(bytes, content::text::UTF_8)?)
            .context("it is not a JWKS document")?;
        let usable = |key: Value| {
            let jwk: Jwk = serde_json::from_value(key).ok()?;
            let key = DecodingKey::from_jwk(&jwk).ok()?;
            let signs = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
            (signs && key.family() != AlgorithmFamily::Hmac).then_some((jwk, key))
        };
        let keys: Vec<_> = document.keys.into_iter().filter_map(usable).collect();
        ensure!(!keys.is_empty(), "it holds no RSA, EC or Ed25519 key for signatures");
        Ok(Self(keys))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The keys that a token with this header may have been signed with.
    pub(super) fn fitting(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let fits = |(Jwk { common, .. }, key): &&(Jwk, DecodingKey)| {
            key.family() == header.alg.family()
                && common.key_algorithm.is_none_or(|own| json!(own) == json!(header.alg))
                && header
                    .kid
                    .as_ref()
                    .zip(common.key_id.as_ref())
                    .is_none_or(|(asked, own)| asked == own)
        };
        self.0.iter().filter(fits).map(|(_, key)| key)
    }
}
