//! JSON, and the exports of help desks.

mod confluence;
mod data_files;
pub mod export_envelope;
pub mod json;
pub mod mintlify;
pub mod nested_translations;
