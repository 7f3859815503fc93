//! Every format that supportkb reads, behind one function. It runs only in the worker, which can open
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

pub use parse::parse;
