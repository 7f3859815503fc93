//! Which policy a program reads: `--policy`, else `SUPPORTKB_POLICY`, else `./policy.toml`.

use std::path::{Path, PathBuf};

pub const VARIABLE: &str = "SUPPORTKB_POLICY";
/// With this, a package offers the policy that it ships, for when there is no other.
const FALLBACK_VARIABLE: &str = "SUPPORTKB_FALLBACK_POLICY";

/// A `./policy.toml` that cannot be read is still the user's, and must not give way to the samples.
pub fn usual() -> PathBuf {
    let own = Path::new("./policy.toml");
    let is_missing =
        own.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound);
    let fallback = std::env::var_os(FALLBACK_VARIABLE).filter(|_| is_missing);
    fallback.map_or(own.to_owned(), PathBuf::from)
}
