//! `supportkb index`.

use super::common::{Common, progress};
use super::{open, publishing};
use crate::policy::Policy;
use crate::store::{self, INDEX_FILE, Opened};
use crate::terminal::{self, note};
use anyhow::{Context, Result};
use content::Level;
use serde_json::json;
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Arguments {
    /// Be the child.
    #[arg(long, hide = true)]
    build: bool,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    if arguments.build {
        return build(Arc::new(policy)).map(|()| ExitCode::SUCCESS);
    }
    let (path, bytes) = (policy.data_dir().join(INDEX_FILE), rebuild(&policy)?);
    common.print(&json!({ "index": path.to_string_lossy(), "bytes": bytes }), |_| {
        format!("Wrote {} ({bytes} bytes).", path.display())
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Returns its size.
pub fn rebuild(policy: &Policy) -> Result<u64> {
    publishing::replace::<()>(policy, INDEX_FILE, &["index", "--build"])?;
    Ok(policy.data_dir().join(INDEX_FILE).metadata()?.len())
}

fn build(policy: Arc<Policy>) -> Result<()> {
    let output = publishing::handed_file()?;
    let (model, bar) = (
        store::model_files(
            &policy,
            policy.search.model.is_some() && crate::neural::require().is_ok(),
        )?,
        progress("done"),
    );
    let (confined, parser) = open::confine(&policy, &policy.data_dir())?;
    let listing = store::list(&confined, &policy)?;
    let (file_cache, mut segment_cache) =
        Opened::new(policy.clone(), (&confined, parser), listing, model)?.load_for_rebuilding()?;
    let now = jiff::Timestamp::now();
    let catalog = file_cache.catalog(now)?;
    catalog.check_servable(&policy)?;
    let embedded = segment_cache.cover(&catalog.every_version(), &mut |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        ControlFlow::Continue(())
    })?;
    bar.finish_and_clear();
    let readership = store::write_index(output, (&file_cache, &segment_cache), &catalog, now)
        .context("cannot write the index; make room on the disk")?;
    let vectors = match segment_cache.meanings {
        Some(_) => format!("and embedded {embedded} new texts"),
        None => "with no vectors, since no model is in use".to_owned(),
    };
    let (count, faults) = (catalog.articles().len(), catalog.count(Level::Fault));
    note(&format!("Indexed {count} articles, {vectors}. {}.", open::faulty(faults)));
    terminal::print_json(&(readership, ()))
}
