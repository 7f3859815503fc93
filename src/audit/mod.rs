//! The log: what an event may hold, what it keeps of a query, and where it goes.

mod dictionary;
mod event;
mod log;
mod log_file;
mod metrics;
mod redact;
mod sink;
mod vocabulary;

pub use dictionary::Dictionary;
pub use event::{Call, Event, Identity, Known, Method, Outcome};
pub use log::{Log, logged};
pub use metrics::{Metrics, State};
pub use redact::{MAX_CATALOG_WORDS, QueryTrace, Redactor, Subject};
pub use sink::Sink;
pub use vocabulary::Vocabulary;
