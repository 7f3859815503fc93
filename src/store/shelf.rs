//! Every file as it was last parsed, so that only what changed is read again.

use super::Contents;
use super::walk::{self, File, Listing, Stamp};
use crate::catalog::{Parsed, Settings};
use crate::policy::Policy;
use crate::sandbox::Confined;
use crate::text;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a file that has stopped parsing keeps its last content, for a save in progress.
const GRACE: Duration = Duration::from_secs(3);

pub struct Shelf {
    pub(super) policy: Arc<Policy>,
    pub(super) confined: Confined,
    pub(super) listing: Listing,
    pub(super) files: BTreeMap<String, Loaded>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Loaded {
    /// None where the stamp cannot vouch for the content.
    stamp: Option<Stamp>,
    digest: String,
    pub parsed: Parsed,
    #[serde(skip)]
    broken_since: Option<Instant>,
}

impl Shelf {
    pub fn load(policy: Arc<Policy>, confined: &Confined) -> Self {
        let mut shelf = Self {
            policy,
            confined: confined.clone(),
            listing: Listing::default(),
            files: BTreeMap::new(),
        };
        shelf.update(shelf.list());
        shelf
    }

    pub(super) fn list(&self) -> Listing {
        walk::list(self.confined.data())
    }

    pub fn contents(&self, now: Timestamp) -> Contents {
        let parsed = self.files.values().map(|loaded| &loaded.parsed);
        Contents::gather(parsed, self.listing.problems.clone(), &self.policy, now.as_second())
    }

    /// A file's text as its parser saw it.
    pub fn text_of(&self, name: &str) -> Option<String> {
        let at = self.listing.files.binary_search_by(|file| file.name.as_str().cmp(name)).ok()?;
        let bytes = self.listing.files[at].read(self.confined.data()).ok()?;
        Some(self.policy.data.settings().text(&bytes).ok()?.into_owned())
    }

    /// Returns whether anything changed.
    pub(super) fn update(&mut self, listing: Listing) -> bool {
        let (policy, mut changed) =
            (self.policy.clone(), listing.problems != self.listing.problems);
        let (settings, before) = (policy.data.settings(), self.files.len());
        self.files
            .retain(|name, _| listing.files.binary_search_by(|file| file.name.cmp(name)).is_ok());
        changed |= self.files.len() != before;
        for file in &listing.files {
            if self.files.get(&file.name).is_none_or(|known| known.stamp != Some(file.stamp)) {
                changed |= self.read(file, &settings);
            }
        }
        self.listing = listing;
        changed
    }

    fn read(&mut self, file: &File, settings: &Settings) -> bool {
        let settled = file.stamp.is_settled(Timestamp::now());
        let bytes = file.read(self.confined.data());
        let stamp = (settled && bytes.is_ok()).then_some(file.stamp);
        let digest = bytes.as_ref().map_or_else(ToString::to_string, text::sha256);
        let mut known = self.files.get_mut(&file.name);
        if let Some(same) = known.as_mut().filter(|known| known.digest == digest) {
            (same.stamp, same.broken_since) = (stamp, None);
            return false;
        }
        let parsed = match bytes {
            Ok(bytes) => {
                catch_unwind(AssertUnwindSafe(|| file.format.parse(&file.name, &bytes, settings)))
                    .unwrap_or_else(|_| {
                        Parsed::broken(
                            &file.name,
                            1,
                            "its parser failed; save it again, or in another format",
                        )
                    })
            }
            Err(error) => Parsed::broken(&file.name, 1, &error.to_string()),
        };
        if let Some(known) = known.filter(|known| parsed.broken && !known.parsed.broken)
            && known.broken_since.get_or_insert_with(Instant::now).elapsed() < GRACE
        {
            known.stamp = None;
            return false;
        }
        self.files.insert(file.name.clone(), Loaded { stamp, digest, parsed, broken_since: None });
        true
    }
}
