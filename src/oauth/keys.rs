//! A provider's public keys, from a JWKS document.

use anyhow::{Context, Result, ensure};
use content::text;
use jsonwebtoken::jwk::{AlgorithmParameters, EllipticCurve, Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, DecodingKeyKind, Header};
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::Read;

pub const MAX_KEYS_BYTES: usize = 1 << 20;
const MIN_RSA_BITS: usize = 2048;

/// Never with a shared secret: whoever can read the file could sign with that. At least one key is
/// not weak, and the weak ones are kept only to say why their tokens are refused.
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
            (signs && is_supported(&jwk, &key)).then_some((jwk, key))
        };
        let keys = Self(document.keys.into_iter().filter_map(usable).collect());
        ensure!(
            keys.count() > 0,
            "it holds no RSA key of 2,048 bits or more, and no P-256, P-384 or Ed25519 key, for signatures"
        );
        Ok(keys)
    }

    /// Of the keys that can sign someone in.
    pub fn count(&self) -> usize {
        self.0.iter().filter(|(_, key)| !is_weak(key)).count()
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

fn is_supported(jwk: &Jwk, key: &DecodingKey) -> bool {
    match &jwk.algorithm {
        AlgorithmParameters::RSA(_) => true,
        AlgorithmParameters::EllipticCurve(own) => {
            matches!(own.curve, EllipticCurve::P256 | EllipticCurve::P384)
        }
        // The library panics on a shorter one.
        AlgorithmParameters::OctetKeyPair(own) => {
            own.curve == EllipticCurve::Ed25519
                && key.try_get_as_bytes().is_ok_and(|bytes| bytes.len() == 32)
        }
        _ => false,
    }
}

pub(super) fn is_weak(key: &DecodingKey) -> bool {
    let DecodingKeyKind::RsaModulusExponent { n: modulus, .. } = key.kind() else { return false };
    let bits = modulus.iter().flat_map(|byte| (0..8).rev().map(move |bit| byte >> bit & 1));
    bits.skip_while(|bit| *bit == 0).count() < MIN_RSA_BITS
}
