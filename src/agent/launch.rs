//! The server as a child process: a bare environment, and no orphan.

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

/// The first argument that turns the agent's executable into the server.
pub const SERVER_MODE: &str = "--be-the-server";

/// Dropping it kills the server and whatever that has started.
pub struct Server(Child);

impl Server {
    /// Its stderr is the agent's: that carries its log, and its own words if it cannot start.
    pub fn start(
        program: Option<&Path>,
        policy: &Path,
    ) -> Result<(Self, (ChildStdout, ChildStdin))> {
        let path = program.map_or_else(std::env::current_exe, |program| Ok(program.to_owned()))?;
        let mut child = Command::new(&path)
            .args(program.is_none().then_some(SERVER_MODE))
            .arg("--policy")
            .arg(policy)
            .env_clear()
            .envs(std::env::var_os("PATH").filter(|_| program.is_some()).map(|path| ("PATH", path)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot run the server {}; check --server", path.display()))?;
        let pipes = child.stdout.take().zip(child.stdin.take());
        Ok((Self(child), pipes.context("the server has no pipes")?))
    }

    /// Gives the server a moment to end by itself, as it does when its input closes.
    pub async fn ended(&mut self) -> Option<ExitStatus> {
        tokio::time::timeout(Duration::from_secs(3), self.0.wait()).await.ok()?.ok()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // There is no id once the child has been reaped, so no stranger can be hit.
        if let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
