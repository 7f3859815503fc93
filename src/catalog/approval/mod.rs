//! Whether, when and to whom an article is served. Only this module makes an [`Approved`].

mod approved;
mod audiences;
mod decision;
mod fragments;
mod glob_budget;
mod inheritance;
mod judge;
mod lock;
mod originals;
mod publication;
mod storable;
#[cfg(test)]
mod tests;

pub use approved::Approved;
pub use decision::{Admitted, Rules, decide, shown};
pub use fragments::fragments;
pub use judge::{Judge, Ruling};
pub use lock::{Entry, Key, Lock, LockMode, Shown, Wait, key_of};
pub use publication::{Publication, Publications};
pub use storable::storable;
