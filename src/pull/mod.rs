//! Copies what a source publishes into the data folder, for the server to read as any other files.
//! Only `supportkb` runs this.

mod api;
mod confluence;
mod fetcher;
mod folder;
mod intercom;
mod naming;
mod site;
mod surveyor;
mod website;
mod zendesk;

pub use fetcher::Fetcher;
pub use folder::{Report, Turn};
pub use site::{Found, Site};
pub use surveyor::Surveyor;

use crate::policy::{Policy, Source, SourceKind};
use anyhow::Result;
use folder::Folder;

/// On an error, the source's folder is as it was. `progress` is told how many pages are done.
pub fn pull(
    policy: &Policy,
    source: &Source,
    (turn, surveyor): (&Turn, &mut Surveyor),
    progress: &dyn Fn(usize),
) -> Result<Report> {
    let mut folder = Folder::open(turn, source, policy.data.encoding.0, progress)?;
    let fetcher = Fetcher::of(source)?;
    match source.kind {
        SourceKind::Website => {
            website::pull(source, (fetcher, surveyor), &mut folder, policy.data.documents)
        }
        SourceKind::Zendesk => zendesk::pull(source, fetcher, &mut folder),
        SourceKind::Intercom => intercom::pull(source, fetcher, &mut folder),
        SourceKind::Confluence => confluence::pull(source, fetcher, &mut folder),
    }?;
    folder.commit()
}
