//! CSV and workbooks, with one article a row.

pub mod cell_format;
pub mod hidden_rows;
mod package;
pub mod sheet;
mod struck_rows;
pub mod workbook;
