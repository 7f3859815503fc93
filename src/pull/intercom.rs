//! Intercom's articles: a file for each, with its translations inside.

use super::api::{self, Api, Credential};
use super::fetcher::Fetcher;
use super::folder::Folder;
use crate::catalog::Shown;
use crate::policy::Source;
use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;

pub fn pull(source: &Source, fetcher: Fetcher, folder: &mut Folder) -> Result<()> {
    // Earlier versions do not say who may read an article.
    let header = Some(("Intercom-Version", "2.16"));
    let mut api = Api { source, fetcher, credential: Credential::None, header, takes: &["TOKEN"] };
    api.credential = api.secret("TOKEN")?.map_or(Credential::None, Credential::Bearer);
    let address = |page: u64| format!("/articles?page={page}&per_page=50");
    let (mut ids, mut totals, mut number) = (FxHashSet::default(), FxHashSet::default(), 1);
    api.each_page(address(number), |_, mut page| {
        for article in api::list(&mut page, "data")? {
            let id = api::plain(&article["id"])?;
            // One that is in no help centre has no address.
            let is_public = article["state"] == "published"
                && article["help_center_audience"] == "everyone"
                && article["url"].is_string();
            api::save(
                folder,
                source,
                (&id, &article["url"]),
                &article,
                if is_public { Shown::ToAnyone } else { Shown::Unknown },
            )?;
            ids.insert(id);
        }
        totals.insert(
            page["total_count"]
                .as_u64()
                .context("a reply has no `total_count`; check the source's url and kind")?,
        );
        number += 1;
        Ok((number <= page["pages"]["total_pages"].as_u64().unwrap_or(0)).then(|| address(number)))
    })?;
    // The list is ordered by the last edit, so one during the pull shifts its pages.
    ensure!(
        totals.iter().all(|total| *total == ids.len() as u64),
        "its articles changed during the pull; pull again"
    );
    Ok(())
}
