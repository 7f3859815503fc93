//! What to do on a kernel that cannot enforce all of the sandbox.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Refuse to run unless both Landlock and seccomp are enforced.
    #[default]
    Required,
    /// Run with whatever the kernel enforces, and log what it does not.
    BestEffort,
}

impl Mode {
    pub(super) fn tolerate(self, confined: Result<()>) -> Result<()> {
        confined.or_else(|error| if self == Self::Required { Err(error) } else { Ok(()) })
    }
}
