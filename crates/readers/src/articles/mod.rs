//! Makes parsed articles of the entries that any reader finds.

pub mod building;
pub mod reader;
