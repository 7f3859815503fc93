//! `supportkb index`. A confined child parses the articles and writes to its standard output.
//! This process, which parses nothing, then gives that file its name.

use super::{Common, open, progress};
use crate::catalog::Level;
use crate::policy::Policy;
use crate::store::{self, INDEX_FILE};
use crate::text::terminal::note;
use anyhow::{Context, Result};
use rustix::process::{Signal, set_parent_process_death_signal};
use serde_json::json;
use std::fs::{self, File};
use std::ops::ControlFlow;
use std::process::{Command, ExitCode};
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Arguments {
    /// Be the child.
    #[arg(long, hide = true)]
    to_stdout: bool,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    if arguments.to_stdout {
        return build(Arc::new(policy)).map(|()| ExitCode::SUCCESS);
    }
    let path = policy.data_dir().join(INDEX_FILE);
    let staged = path.with_added_extension("new");
    let unwritable = || {
        format!("cannot write {}; run this as a user who may write in data.dir", staged.display())
    };
    let folder = File::open(policy.data_dir()).with_context(unwritable)?;
    // One build at a time, so a staged file that exists is what a killed one left.
    folder.lock().with_context(unwritable)?;
    let _ = fs::remove_file(&staged);
    let file = File::create_new(&staged).with_context(unwritable)?;
    let mut child = Command::new(std::env::current_exe()?);
    child.args(["index", "--to-stdout", "--policy"]).arg(policy.file()).stdout(file.try_clone()?);
    let status = child.status()?;
    if !status.success() {
        fs::remove_file(&staged)?;
        anyhow::bail!("the build failed ({status}); the index is as it was");
    }
    file.sync_all()
        .and_then(|()| fs::rename(&staged, &path))
        .and_then(|()| folder.sync_all())
        .with_context(unwritable)?;
    let bytes = file.metadata()?.len();
    common.print(&json!({ "index": path.to_string_lossy(), "bytes": bytes }), |_| {
        format!("Wrote {} ({bytes} bytes).", path.display())
    })?;
    Ok(ExitCode::SUCCESS)
}

fn build(policy: Arc<Policy>) -> Result<()> {
    set_parent_process_death_signal(Some(Signal::KILL))?;
    let (model, bar) = (
        store::model_files(
            &policy,
            policy.search.model.is_some() && crate::neural::require().is_ok(),
        )?,
        progress("texts"),
    );
    let confined = open::confine(&policy, &policy.data_dir())?;
    let (shelf, mut indexes) = store::open_for_rebuilding(policy.clone(), &confined, model)?;
    let contents = shelf.contents(jiff::Timestamp::now());
    contents.check_servable(&policy)?;
    let embedded = indexes.cover(&contents.articles, &mut |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        ControlFlow::Continue(())
    })?;
    bar.finish_and_clear();
    store::write_index(std::io::stdout().lock(), &shelf, &indexes)
        .context("cannot write the index; make room on the disk")?;
    let (count, faults) = (contents.articles.len(), contents.count(Level::Fault));
    note(&format!(
        "Indexed {count} articles, and embedded {embedded} new texts. {faults} faulty articles or files are withheld."
    ));
    Ok(())
}
