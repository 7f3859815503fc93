//! Something in the data folder that is not served or needs attention, and why.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Not served, because it is faulty.
    Fault,
    /// Served, though it may do harm.
    Risk,
    /// Served, and worth a look.
    Warning,
    /// Not served, because it is not approved.
    Withheld,
    /// Not an article.
    Ignored,
}

#[derive(Clone, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Problem {
    pub level: Level,
    /// Relative to the data folder.
    pub file: String,
    pub line: usize,
    /// The cause and the remedy. It quotes no article, so it may be logged.
    pub message: String,
    /// The id or the title of what is withheld, which only `check` shows.
    pub subject: Option<String>,
}

impl Level {
    pub fn count_in(self, problems: &[Problem]) -> usize {
        problems.iter().filter(|problem| problem.level == self).count()
    }
}

impl Problem {
    pub fn new(level: Level, file: &str, line: usize, message: impl Into<String>) -> Self {
        Self { level, file: file.to_owned(), line, message: message.into(), subject: None }
    }

    pub fn withheld(
        level: Level,
        (file, line): (&str, usize),
        subject: &str,
        reason: &str,
    ) -> Self {
        Self { subject: Some(subject.to_owned()), ..Self::new(level, file, line, reason) }
    }

    /// The message, which calls what is withheld by its name, or else "an article".
    pub fn told(&self, by_name: bool) -> String {
        match self.subject.as_deref().map(|name| if by_name { name } else { "an article" }) {
            Some(subject) => format!("{subject} is withheld: {}", self.message),
            None => self.message.clone(),
        }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = format!("{}:{}: {}", self.file, self.line, self.told(false));
        output.write_str(&text.replace('\n', "\\n"))
    }
}

/// Why a whole file cannot be read: the line, then the cause and the remedy.
pub struct Unreadable(pub usize, pub String);
