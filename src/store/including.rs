//! Finds the partials that a page asks for. Only a file of the listing can be one, so no page
//! reaches a hidden or excluded file, or anything outside the data folder.

use super::listing::{File, Listing, Stamp};
use super::outage::Outage;
use crate::sandbox::Confined;
use content::{MAX_PARTIAL_BYTES, Partials, Wanted};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Of one page.
const MAX_PARTIALS: usize = 1000;

/// A file's name, and its stamp if that can vouch for its content.
type Found = (String, Option<Stamp>);

/// What each request of a page led to, to tell when it must be parsed again.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Included(Vec<(Wanted, Option<Found>)>);

pub fn find<'a>(wanted: &Wanted, listing: &'a Listing) -> Option<&'a File> {
    // A published page is whole, and its site has no say over local files.
    if listing.is_in_a_pulled_folder(&wanted.from) {
        return None;
    }
    wanted
        .candidates()
        .iter()
        .find_map(|name| listing.any_file(name).filter(|file| !file.is_excluded))
}

impl Included {
    pub fn holds_in(&self, listing: &Listing) -> bool {
        self.0.iter().all(|(wanted, was)| {
            find(wanted, listing).map(|file| (&file.name, Some(file.stamp)))
                == was.as_ref().map(|(name, stamp)| (name, *stamp))
        })
    }

    /// Adds the answer to `wanted` to `partials`.
    pub fn fetch(
        &mut self,
        wanted: Wanted,
        partials: &mut Partials,
        (listing, confined): (&Listing, &Confined),
    ) -> Result<(), Outage> {
        let held: usize = partials.values().flatten().map(|(_, bytes)| bytes.len()).sum();
        let (found, mut given) =
            ((self.0.len() < MAX_PARTIALS).then(|| find(&wanted, listing)).flatten(), None);
        if let Some(file) =
            found.filter(|file| held + file.stamp.bytes as usize <= MAX_PARTIAL_BYTES)
        {
            match file.read(confined) {
                Ok(bytes) => given = Some((file.name.clone(), bytes)),
                Err(skip) => drop(skip.told()?),
            }
        }
        if self.0.len() < MAX_PARTIALS {
            let settled =
                |file: &File| file.stamp.is_settled(Timestamp::now()).then_some(file.stamp);
            self.0.push((wanted.clone(), found.map(|file| (file.name.clone(), settled(file)))));
        }
        partials.insert(wanted, given);
        Ok(())
    }
}
