//! What a source says of a file that `pull` fetched, and that is still as it was fetched.

use super::decision::Admitted;
use super::lock::Shown;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// By file.
pub type Publications = FxHashMap<String, Publication>;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Publication {
    pub shown: Shown,
    /// None where the file gives its own, as a help desk's does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// Its address in each language.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternates: Vec<String>,
    /// A header said so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_kept_from_search: bool,
}

impl Publication {
    pub(super) fn give_its_address(&self, mut admitted: Admitted) -> Admitted {
        let article = admitted.edit();
        article.url = self.link.clone().or(article.url.take());
        let ties = article.ties.get_or_insert_default();
        ties.is_pulled = true;
        ties.alternates.extend_from_slice(&self.alternates);
        admitted
    }
}
