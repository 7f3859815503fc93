//! CSV and workbooks, with one article a row.

pub mod cell_format;
pub mod hidden_rows;
pub mod sheet;
pub mod workbook;
