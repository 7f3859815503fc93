//! Something in the data folder that is not served, and why.

use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct Problem {
    /// Relative to the data folder.
    pub file: String,
    pub line: usize,
    /// The cause and the remedy.
    pub message: String,
}

impl Problem {
    pub fn new(file: &str, line: usize, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line, message: message.into() }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(output, "{}:{}: {}", self.file, self.line, self.message)
    }
}
