//! PDF and Word files.

pub mod document;
pub mod docx;
pub mod pdf;
mod symbols;
