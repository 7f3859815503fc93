//! From a client's text to the terms that are looked up.

pub mod pasted_email;
pub mod spellings;
pub mod synonyms;
pub mod terms;
