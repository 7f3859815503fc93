//! `approved.lock` as text: a line with its version, then a line of JSON for each approval.

use crate::catalog::{Entry, Lock};
use content::text::{self, UTF_8};
use content::{Level, Problem};
use std::io::{self, Write};

/// At the top of the data folder.
pub const LOCK_FILE: &str = "approved.lock";
const HEADING: &str =
    "# What a person has approved. `supportkb review` reads it, and `supportkb approve` writes it.";
const VERSION: &str = "version 1";

pub fn fault(line: usize, cause: &str) -> Problem {
    Problem::new(Level::Fault, LOCK_FILE, line, format!("it approves nothing: {cause}"))
}

pub fn parse(bytes: &[u8]) -> Result<Lock, Problem> {
    const RESTORE: &str = "restore it, or remove it and approve again";
    let source =
        text::decode(bytes, UTF_8).map_err(|error| fault(1, &format!("{error}; {RESTORE}")))?;
    let lines = || {
        (1..)
            .zip(source.lines())
            .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
    };
    let is_marker = |line: &str| {
        ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|mark| line.starts_with(mark))
    };
    if let Some((number, _)) = lines().find(|(_, line)| is_marker(line)) {
        return Err(fault(
            number,
            "it has merge conflict markers; delete those lines, keep both sides, and run `supportkb review`",
        ));
    }
    let mut lines = lines();
    match lines.next().map(|(number, line)| (number, line.trim())) {
        Some((_, VERSION)) => {}
        Some((number, line)) if line.starts_with("version ") => {
            return Err(fault(number, "this release does not know its version; upgrade supportkb"));
        }
        _ => return Err(fault(1, &format!("it does not start with its version; {RESTORE}"))),
    }
    let entry = |(number, line)| {
        serde_json::from_str::<Entry>(line)
            .map_err(|_| fault(number, &format!("this line is damaged; {RESTORE}")))
    };
    lines.map(entry).collect::<Result<_, _>>().map(Lock::new)
}

pub fn write(lock: &Lock, output: impl Write) -> io::Result<()> {
    let mut output = io::BufWriter::new(output);
    writeln!(output, "{HEADING}\n{VERSION}")?;
    for entry in lock.entries() {
        // Git merges changes to two neighbours only if a line stands between them.
        writeln!(output, "\n{}", serde_json::to_string(entry)?)?;
    }
    output.flush()
}
