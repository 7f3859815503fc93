//! The policy file: its keys, their validation, and what each caller may do.

mod access;
mod clients;
mod conflicts;
mod keys;
mod load;
mod oauth;
mod proxies;
mod rate;
mod server;
mod sources;
#[cfg(test)]
mod tests;
mod values;
mod views;

pub use access::Access;
pub use clients::{ClientName, TokenHash};
pub use keys::*;
pub use load::Policy;
pub use oauth::{Address, OAuth};
pub use proxies::Proxy;
pub use rate::Rate;
pub use server::{Line, Server};
pub use sources::{Source, SourceKind, SourceUrl};
