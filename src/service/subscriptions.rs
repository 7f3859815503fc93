//! What a subscriber watches, and what has changed for it.

use super::resources::{Address, address};
use super::{AudienceView, Caller, Refusal};
use crate::audit::{Call, Method};
use crate::wire::{Reason, Resource};
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

const MAX_SUBSCRIPTIONS: usize = 100;

impl Caller {
    /// An id that is not served can be watched too, so a withheld one looks like any other.
    pub fn subscribe(
        &self,
        method: &str,
        uris: &[String],
        has_room: bool,
        watched: &mut Watched,
    ) -> Result<(), Refusal> {
        self.serve(Call::new(Method::named(method)), |view, call| {
            if method == "resources/subscribe" && !self.has_connection() {
                return Err(Refusal::new(
                    Reason::NotAllowed,
                    "Over HTTP, use subscriptions/listen, of revision 2026-07-28.",
                ));
            }
            if !has_room || watched.versions.len() + uris.len() > MAX_SUBSCRIPTIONS {
                let message = format!(
                    "Too many streams, or over {MAX_SUBSCRIPTIONS} subscriptions on one; end some."
                );
                return Err(Refusal::new(Reason::LimitReached, message));
            }
            for uri in uris {
                let version = version(view, &self.allowed_address(uri, call)?)?;
                watched.versions.insert(uri.clone(), version);
            }
            Ok(())
        })
    }

    /// Whether the list of resources has changed for this caller, and which watched ones have.
    pub fn changes(&self, watched: &mut Watched) -> (bool, Vec<String>) {
        if !self.service.live.has_started() {
            return (false, Vec::new());
        }
        let view = self.view().ok();
        let version = |uri: &str| version(view.as_ref()?, &address(self.names(), uri)?).ok();
        let mut updated = Vec::new();
        for (uri, seen) in &mut watched.versions {
            let now = version(uri).unwrap_or_default();
            updated.extend((std::mem::replace(seen, now) != now).then(|| uri.clone()));
        }
        let list = version(self.names().catalog).unwrap_or_default();
        let changed = watched.list.replace(list).is_some_and(|seen| seen != list);
        (changed && self.allows(Resource::Catalog), updated)
    }
}

/// What a subscriber last saw, so that it hears of nothing that it cannot see.
#[derive(Default)]
pub struct Watched {
    list: Option<u64>,
    pub versions: BTreeMap<String, u64>,
}

fn version(view: &AudienceView, Address(resource, id, ..): &Address) -> std::io::Result<u64> {
    Ok(match resource {
        Resource::Article => view.article(id)?.map_or(0, |one| FxBuildHasher.hash_one(one.digest)),
        _ => view.searcher().statistics.version,
    })
}
