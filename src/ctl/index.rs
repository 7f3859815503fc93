//! `supportkb index`. A confined child parses the articles and writes to a file that it is handed.
//! This process, which parses nothing, then gives that file its readers and its name.

use super::common::{Common, progress};
use super::open;
use crate::policy::Policy;
use crate::store::{self, INDEX_FILE, Opened, Readership};
use crate::terminal::{self, note};
use anyhow::{Context, Result, ensure};
use content::Level;
use rustix::process::{Signal, set_parent_process_death_signal};
use serde_json::json;
use std::fs::{self, File, Permissions};
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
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
    let (data, path) = (policy.data_dir(), policy.data_dir().join(INDEX_FILE));
    let folder = File::open(&data)
        .with_context(|| format!("cannot read {}; correct data.dir", data.display()))?;
    // One build at a time, so a staged file that exists is what a killed one left.
    if folder.try_lock().is_err() {
        note("Waiting for another build to end.");
        folder.lock()?;
    }
    let staged = path.with_added_extension("new");
    let _ = fs::remove_file(&staged);
    let published = publish(&policy, &folder, &staged, &path);
    let _ = fs::remove_file(&staged);
    let bytes = published.with_context(|| format!("{} is as it was", path.display()))?;
    common.print(&json!({ "index": path.to_string_lossy(), "bytes": bytes }), |_| {
        format!("Wrote {} ({bytes} bytes).", path.display())
    })?;
    Ok(ExitCode::SUCCESS)
}

fn publish(policy: &Policy, folder: &File, staged: &Path, path: &Path) -> Result<u64> {
    let file = File::options().write(true).create_new(true).mode(0o600).open(staged);
    let file = file.context("cannot write in data.dir; run this as a user who may")?;
    let mut child = Command::new(std::env::current_exe()?);
    child.args(["index", "--build", "--policy"]).arg(policy.file());
    let built = child.stdin(file.try_clone()?).stderr(Stdio::inherit()).output()?;
    ensure!(built.status.success(), "the build failed ({})", built.status);
    // It holds the articles' text, so it is as private as they are, and as it has been made.
    let old = path.metadata().map_or(Readership::Anyone, |old| Readership::given(&old));
    let mode = match old.and(serde_json::from_slice(&built.stdout)?) {
        Readership::Anyone => 0o644,
        Readership::Group(group) if fchown(&file, None, Some(group)).is_ok() => 0o640,
        _ => 0o600,
    };
    file.set_permissions(Permissions::from_mode(mode))?;
    file.sync_all()?;
    fs::rename(staged, path).context("cannot replace it; remove it")?;
    folder.sync_all()?;
    Ok(file.metadata()?.len())
}

/// The file to write is this process's standard input. Its output says who may read that file.
fn build(policy: Arc<Policy>) -> Result<()> {
    set_parent_process_death_signal(Some(Signal::KILL))?;
    let output = File::from(std::io::stdin().as_fd().try_clone_to_owned()?);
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
    note(&format!(
        "Indexed {count} articles, {vectors}. {faults} faulty articles or files are withheld."
    ));
    terminal::print_json(&readership)
}
