//! Work on untrusted bytes, in a process that can be thrown away.
//!
//! A confined server can start no process. So it first starts a supervisor, which parses nothing.
//! For each batch of tasks that one forks a worker, and another if the first dies or stalls.
//! Neither can open a file.

use super::frames::{self, DATA, DONE, FAILED, Framed, GAVE_UP, MAX_DATA_BYTES};
use super::process::{self, Child, Timed};
use super::syscalls::{self, Role};
use super::task::{self, Task};
use super::{Ending, Mode, paths};
use anyhow::{Context, Result};
use std::io::{self, BufReader, BufWriter, PipeReader, PipeWriter, Write};
use std::mem::ManuallyDrop;
use std::time::Instant;

/// Takes a task, and writes its result.
pub type Work<'a> = &'a dyn Fn(&Task, &mut dyn Write) -> Result<()>;

/// Dropping it ends the supervisor.
pub struct Worker {
    requests: BufWriter<PipeWriter>,
    replies: BufReader<PipeReader>,
}

impl Worker {
    /// Call it before any thread starts, and before reading a secret: the memory is copied.
    pub fn start(mode: Mode, work: Work) -> Result<Self> {
        let ((inbox, requests), (replies, outbox)) = (io::pipe()?, io::pipe()?);
        process::fork(|| {
            let (inbox, outbox) = process::keep_only(inbox.into(), outbox.into())?;
            process::harden()?;
            mode.tolerate(paths::restrict_to(&[]).and(syscalls::restrict_to(Role::Supervisor)))?;
            let mut inbox = BufReader::new(PipeReader::from(inbox));
            let mut outbox = BufWriter::new(PipeWriter::from(outbox));
            loop {
                let tasks = task::receive(&mut inbox)?;
                let mut done = 0;
                while done < tasks.len() {
                    match supervise(&tasks[done..], mode, work, &mut outbox) {
                        Ok(ended) => done += ended,
                        Err(error) => {
                            let number = error.raw_os_error().unwrap_or(libc::EIO);
                            frames::write(&mut outbox, GAVE_UP, &number.to_le_bytes())?;
                            return Ok(outbox.flush()?);
                        }
                    }
                }
                outbox.flush()?;
            }
        })
        .context("cannot start the worker that parses files; raise the limit on processes")?;
        Ok(Self {
            requests: BufWriter::new(requests),
            replies: BufReader::with_capacity(MAX_DATA_BYTES, replies),
        })
    }

    /// Gives each task's result in turn. An error means that the supervisor is gone.
    pub fn run(
        &mut self,
        tasks: Vec<Task>,
        mut take: impl FnMut(Result<Vec<u8>, Ending>),
    ) -> io::Result<()> {
        let count = tasks.len();
        task::send(&mut self.requests, tasks)?;
        for _ in 0..count {
            let (mut bytes, mut tag) = (Vec::new(), DATA);
            while tag == DATA {
                tag = frames::read(&mut self.replies, MAX_DATA_BYTES, &mut bytes)?;
            }
            let number = bytes.last_chunk().copied().map_or(0, i32::from_le_bytes);
            take(match tag {
                DONE => Ok(bytes),
                GAVE_UP => return Err(io::Error::from_raw_os_error(number)),
                _ => Err(Ending::of(number)),
            });
        }
        Ok(())
    }
}

/// Runs one worker until it has done every task or fails one, and returns how many have ended.
fn supervise(tasks: &[Task], mode: Mode, work: Work, outbox: &mut impl Write) -> io::Result<usize> {
    let (results, output) = io::pipe()?;
    let child: Child = process::fork(|| {
        let (no_input, _) = io::pipe()?;
        let (_, output) = process::keep_only(no_input.into(), output.into())?;
        process::limit_memory(tasks.iter().map(Task::memory).max().unwrap_or(0))?;
        mode.tolerate(syscalls::restrict_to(Role::Worker))?;
        // The pipe closes only as the process ends, which then has its own cause.
        let mut output = ManuallyDrop::new(BufWriter::new(PipeWriter::from(output)));
        for task in tasks {
            process::limit_time(task.time());
            let mut data = BufWriter::with_capacity(MAX_DATA_BYTES, Framed(&mut *output));
            work(task, &mut data)?;
            data.into_inner().map_err(io::IntoInnerError::into_error)?;
            frames::write(&mut *output, DONE, &[])?;
            output.flush()?;
        }
        Ok(())
    })?;
    let mut results =
        BufReader::with_capacity(MAX_DATA_BYTES, Timed { pipe: results, deadline: Instant::now() });
    for (at, task) in tasks.iter().enumerate() {
        results.get_mut().deadline = Instant::now() + task.patience();
        if let Err(error) = relay(&mut results, outbox, task.output())? {
            let signal = match (child.end(), error.kind()) {
                (_, io::ErrorKind::TimedOut) => libc::SIGPROF,
                (_, io::ErrorKind::FileTooLarge) => libc::SIGXFSZ,
                (signal, _) => signal.unwrap_or(0),
            };
            frames::write(outbox, FAILED, &signal.to_le_bytes())?;
            return Ok(at + 1);
        }
    }
    child.end();
    Ok(tasks.len())
}

/// Passes on whole frames only, so a worker that dies leaves the conversation in step. The inner
/// error is the worker's.
fn relay(
    results: &mut impl io::Read,
    outbox: &mut impl Write,
    mut room: usize,
) -> io::Result<io::Result<()>> {
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        match frames::read(results, MAX_DATA_BYTES.min(room), &mut bytes) {
            Ok(DATA) => frames::write(outbox, DATA, &bytes)?,
            Ok(_) => return Ok(Ok(frames::write(outbox, DONE, &[])?)),
            Err(error) => return Ok(Err(error)),
        }
        room -= bytes.len();
    }
}

#[cfg(test)]
mod tests {
    use super::{Ending, Mode, Task, Worker};
    use std::hint::black_box;

    #[test]
    fn a_task_that_fails_takes_no_other_with_it_and_none_reaches_a_file() {
        let work = |task: &Task, output: &mut dyn std::io::Write| {
            match &*task.name {
                "spin" => while black_box(true) {},
                "hoard" => drop(black_box(vec![1_u8; 1 << 30])),
                "flood" => output.write_all(&vec![1; 40 << 20])?,
                "panic" => panic!("on purpose"),
                "open" => drop(std::fs::File::open(env!("CARGO_MANIFEST_DIR"))?),
                "stat" => std::fs::metadata("/").map(|_| ())?,
                _ => {}
            }
            Ok(output.write_all(&task.bytes)?)
        };
        let mut worker = Worker::start(Mode::Required, &work).unwrap();
        for name in ["spin", "hoard", "flood", "panic", "open", "stat"] {
            let task = |name: &str| Task {
                name: name.to_owned(),
                bytes: b"back".to_vec(),
                attached: Vec::new(),
                weight: 1,
            };
            let mut results = Vec::new();
            worker
                .run(["echo", name, "echo"].map(task).into(), |result| results.push(result))
                .unwrap();
            let failure = match name {
                "spin" => Ending::TooSlow,
                "hoard" => Ending::Crashed,
                "flood" => Ending::TooMuchOutput,
                _ => Ending::Failed,
            };
            assert_eq!(
                results,
                [Ok(b"back".to_vec()), Err(failure), Ok(b"back".to_vec())],
                "{name}"
            );
        }
    }
}
