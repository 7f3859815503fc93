//! Confinement: Landlock for paths, then a seccomp allow-list for everything else.
//! This module imports no other, and is the only one with `unsafe`.

mod attempts;
mod confinement;
mod ending;
mod frames;
mod mode;
mod notifier;
mod opener;
mod paths;
pub mod probe;
mod process;
mod syscalls;
mod task;
mod threads;
mod worker;

pub use confinement::{Confined, Enforcement, enter};
pub use ending::Ending;
pub use mode::Mode;
pub use notifier::{Notifier, Unwatched};
pub use opener::{Opener, Use};
pub use process::{catch_hangups, close_inherited_files, take_hangup};
pub use syscalls::Grants;
pub use task::Task;
pub use threads::Threads;
pub use worker::Worker;
