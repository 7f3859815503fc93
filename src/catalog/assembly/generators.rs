//! Which site generator publishes a file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Generator {
    Docusaurus,
    Hugo,
    Jekyll,
    Mkdocs,
}

/// Each folder whose pages a generator publishes, with its last slash.
#[derive(Default)]
pub struct Sites(Vec<(String, Generator)>);

impl Sites {
    /// `names` are those of all the files of the data folder.
    pub fn of<'a>(stated: Option<Generator>, _names: impl Iterator<Item = &'a str>) -> Self {
        Self(Vec::from_iter(stated.map(|generator| (String::new(), generator))))
    }
}
