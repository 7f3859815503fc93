//! Has a confined worker parse what was fetched, since this process has the network and the credentials.

use crate::sandbox::{Mode, Task, Worker};
use anyhow::{Context, Result};
use content::survey::{Lack, Survey};
use std::io::Write;

const HTML: &str = "html";

pub struct Surveyor(Worker);

impl Surveyor {
    /// Call it before any thread starts.
    pub fn start(mode: Mode) -> Result<Self> {
        let work = |task: &Task, output: &mut dyn Write| {
            let text = String::from_utf8_lossy(&task.bytes);
            #[allow(clippy::disallowed_methods, reason = "this closure runs in the worker")]
            let survey = readers::survey(text.trim_start_matches('\u{feff}'), task.name == HTML);
            postcard::to_io(&survey, output)?;
            Ok(())
        };
        Worker::start(mode, &work).map(Self)
    }

    pub fn survey(&mut self, bytes: &[u8], is_html: bool) -> Result<Survey> {
        let name = if is_html { HTML } else { "list" }.to_owned();
        let (task, mut survey) =
            (Task { name, bytes: bytes.to_vec(), attached: Vec::new(), weight: 1 }, None);
        let ran = self.0.run(vec![task], |result| {
            survey = result.ok().and_then(|bytes| postcard::from_bytes(&bytes).ok())
        });
        ran.context("the worker that reads pages has ended; see whether `supportkb probe` passes")?;
        let lack = Some(Lack::Unreadable("reading it took too much time or memory".to_owned()));
        Ok(survey.unwrap_or(Survey { lack, ..Survey::default() }))
    }
}
