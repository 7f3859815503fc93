//! Whether, when and to whom an article is served. Only this module makes an [`Approved`].

mod approved;
mod decision;
mod glob_budget;
mod inheritance;
mod lock;
mod storable;
#[cfg(test)]
mod tests;

pub use approved::Approved;
pub use decision::{Admitted, Rules, decide, shown};
pub use inheritance::Inheritance;
pub use lock::LockMode;
pub use storable::storable;
