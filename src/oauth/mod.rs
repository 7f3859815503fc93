//! Checks OAuth access tokens against the provider's public keys, with no network.

mod key_file;
mod keys;
mod kind;
mod token;

pub use key_file::KeyFile;
pub use keys::{KeySet, MAX_KEYS_BYTES};
pub use token::verify;
