//! Every format that supportkb reads, behind `parse`, and the `survey` of a fetched page. They run only in the worker, which can open
//! no file. It cannot name the policy, the log or an approved article.

#![forbid(unsafe_code)]
#![cfg_attr(test, allow(clippy::disallowed_methods, reason = "no server runs a test"))]

mod articles;
mod documents;
mod exports;
mod generators;
mod html;
mod markings;
mod markup;
mod pages;
mod parse;
mod raw_entry;
mod records;
mod sheets;
mod survey;

pub use parse::parse;
pub use survey::survey;
