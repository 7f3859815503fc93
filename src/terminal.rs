//! All output for people goes through here, so that no article or question can drive a terminal.

use anyhow::{Context, Result};
use serde::Serialize;
use std::io::{ErrorKind, Write};

/// Spells out control characters and direction overrides. In JSON, the result is still JSON.
pub fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (letter.is_control() && !matches!(letter, '\n' | '\t')) {
            safe.push_str(&format!("\\u{:04x}", u32::from(letter)));
        } else {
            safe.push(letter);
        }
    }
    safe
}

/// Prints a result on stdout. A reader that has left, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", harmless(text.trim_end())) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}

/// Rows with their columns aligned.
pub fn columns(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Prints on stderr, where a failure has nowhere to be reported.
pub fn note(text: &str) {
    let _ = std::io::stderr().write_all(format!("{}\n", harmless(text)).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::harmless;

    #[test]
    fn escapes_are_spelt_out_and_json_stays_json() {
        assert_eq!(harmless("a\x1b[2Jb\r\nc\rd"), "a\\u001b[2Jb\nc\\u000dd");
        let text = "é\u{9b}31m\u{202e}";
        let json = harmless(&serde_json::to_string(text).unwrap());
        assert_eq!(json, "\"é\\u009b31m\\u202e\"");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
