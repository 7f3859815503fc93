//! The parsing of articles' files, which only ever happens in the confined worker.

use super::outage::Outage;
use crate::diagnostics::Diagnostic;
use crate::policy::Policy;
use crate::sandbox::{Ending, Task, Worker};
use anyhow::{Context, Result};
use content::{Format, ParsedArticle, ParsedFile, Partials};
use parking_lot::Mutex;
use std::io::Write;
use std::sync::Arc;

/// A compressed file holds about so many times its size.
const COMPRESSED_WEIGHT: u8 = 10;

#[derive(Clone)]
pub struct Parser(Arc<Mutex<Worker>>);

impl Parser {
    /// Call it before confining, before any thread starts, and before reading a secret.
    pub fn start(policy: &Policy) -> Result<Self> {
        let mut settings = policy.data.settings();
        settings.pulled_folders.extend(policy.sources.iter().map(|source| source.name.as_str()));
        let work = |task: &Task, output: &mut dyn Write| {
            let format = Format::of(&task.name).context("no format")?;
            #[allow(clippy::disallowed_methods, reason = "this closure runs in the worker")]
            let parsed = readers::parse(
                format,
                &task.name,
                &task.bytes,
                &settings,
                &postcard::from_bytes(&task.attached)?,
            );
            postcard::to_io(&(&parsed, &parsed.articles), output)?;
            Ok(())
        };
        Ok(Self(Arc::new(Mutex::new(Worker::start(policy.sandbox.mode, &work)?))))
    }

    /// What each file gives, in order. One that defeats the worker counts as broken.
    pub(super) fn parse(
        &self,
        files: Vec<(String, Vec<u8>, &Partials)>,
    ) -> Result<Vec<ParsedFile>, Outage> {
        let names: Vec<String> = files.iter().map(|(name, ..)| name.clone()).collect();
        let task = |(name, bytes, partials): (String, Vec<u8>, &Partials)| {
            let is_compressed =
                matches!(Format::of(&name), Some(Format::Workbook | Format::Pdf | Format::Word));
            let attached = postcard::to_allocvec(partials).unwrap_or_default();
            Task {
                name,
                bytes,
                attached,
                weight: if is_compressed { COMPRESSED_WEIGHT } else { 1 },
            }
        };
        let mut all = Vec::with_capacity(names.len());
        let take = |result: Result<Vec<u8>, Ending>| {
            let name = &names[all.len()];
            all.push(
                result
                    .and_then(|bytes| decoded(name, &bytes).ok_or(Ending::Failed))
                    .unwrap_or_else(|failure| {
                        Diagnostic::ParserEnded(failure).tell();
                        let cause = match failure {
                            Ending::TooSlow => "parsing it took too long",
                            _ => "parsing it took too much memory, or failed",
                        };
                        ParsedFile::broken(
                            name,
                            1,
                            &format!(
                                "{cause}; simplify it, split it, or save it in another format"
                            ),
                        )
                    }),
            );
        };
        self.0.lock().run(files.into_iter().map(task).collect(), take).map_err(|error| {
            Diagnostic::SupervisorEnded((&error).into()).tell();
            Outage::WorkerGone
        })?;
        Ok(all)
    }
}

fn decoded(name: &str, bytes: &[u8]) -> Option<ParsedFile> {
    let (mut parsed, drafts): (ParsedFile, Vec<ParsedArticle>) =
        postcard::from_bytes(bytes).ok()?;
    parsed.articles = drafts;
    parsed.is_of(name).then_some(parsed)
}
