//! What one file says of the others in its folder.

use crate::marking::Marking;
use serde::{Deserialize, Serialize};

/// Markings for files in a folder and under it.
#[derive(Clone, Deserialize, Serialize)]
pub struct FolderRule {
    pub markings: Vec<Marking>,
    pub reach: Reach,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub enum Reach {
    All,
    /// The translations of an index page answer for themselves.
    AllButIndexes,
    /// The folder of this name, beside the file.
    Subfolder(String),
    /// As in a .gitignore file. There is at least one.
    Patterns(Vec<String>),
    /// Pages by their paths from the file's folder, less their endings. Sorted.
    Pages(Vec<String>),
}

impl FolderRule {
    /// None where it would restrict nothing.
    pub fn new(mut markings: Vec<Marking>, reach: Reach) -> Option<Self> {
        markings.retain(Marking::restricts);
        let is_idle = markings.is_empty() || reach == Reach::Patterns(Vec::new());
        (!is_idle).then_some(Self { markings, reach })
    }

    /// What cannot be read may have restricted its folder.
    pub fn of_unreadable() -> Self {
        let reason = "which cannot be read, this folder may be restricted; correct that file";
        Self { markings: vec![Marking::Unclear(reason.to_owned())], reach: Reach::All }
    }

    pub fn patterns(&self) -> &[String] {
        if let Reach::Patterns(patterns) = &self.reach { patterns } else { &[] }
    }
}
