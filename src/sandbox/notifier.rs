//! Tells a confined server that its data folder may have changed.
//!
//! Landlock does not restrict inotify, so a server that could call it could watch any folder of the
//! host. A small process calls it instead. That process reads no file and takes no input from the
//! server, and all that it can send is one byte. Where inotify cannot work, it ends, and its last
//! byte says why.

use super::syscalls::{self, Role};
use super::{Mode, paths, process};
use anyhow::Result;
use landlock::AccessFs;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use std::io::{self, ErrorKind, PipeReader, Read};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// It stays out of the way of the server's first answer. The first byte covers the time until then.
const DELAY: Duration = Duration::from_millis(200);
/// The least time between two bytes, so that a storm of events costs little.
const PAUSE: Duration = Duration::from_millis(20);

/// The file systems on which every write goes through this kernel. On any other, such as NFS, SMB,
/// FUSE or 9p, another machine can change a file with no event here.
const LOCAL: [u32; 11] = [
    0xef53,      // ext2, ext3 and ext4
    0x5846_5342, // XFS
    0x9123_683e, // Btrfs
    0x2fc1_2fc1, // ZFS
    0xf2f5_2010, // F2FS
    0xca45_1a4e, // bcachefs
    0x0102_1994, // tmpfs
    0x8584_58f6, // ramfs
    0x794c_7630, // overlayfs
    0x7371_7368, // SquashFS
    0xe0f5_e1e2, // EROFS
];

/// Why a change to the data folder may come with no notice.
#[derive(Clone, Copy, PartialEq)]
pub enum Unwatched {
    NotLocal,
    HardLinks,
    /// With the number of inotify's error.
    Refused(i32),
    Gone,
}

impl std::fmt::Display for Unwatched {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotLocal => output.write_str("another machine can write to its file system"),
            Self::HardLinks => output.write_str("a file in it has a hard link"),
            Self::Refused(libc::ENOSPC | libc::EMFILE) => output.write_str(
                "inotify's limit is reached; raise fs.inotify.max_user_watches and \
                 fs.inotify.max_user_instances",
            ),
            Self::Refused(number) => {
                write!(output, "inotify failed: {}", io::Error::from_raw_os_error(*number))
            }
            Self::Gone => {
                output.write_str("the process that watches it has ended, or could not start")
            }
        }
    }
}

pub struct Notifier(PipeReader);

impl Notifier {
    /// Call it before any thread starts, and before reading a secret.
    pub fn start(data: &Path, mode: Mode) -> Result<Self> {
        let (ours, theirs) = io::pipe()?;
        // If there is no room for the process, the pipe closes and the server polls.
        let _ = process::fork(|| {
            let (_, output) = process::keep_only(theirs.try_clone()?.into(), theirs.into())?;
            process::harden()?;
            let data = data.canonicalize()?;
            let listing = paths::restrict_to(&[(&data, AccessFs::ReadDir.into())]);
            mode.tolerate(listing.and(syscalls::restrict_to(Role::Notifier)))?;
            sleep(DELAY);
            let Err(error) = tell_for_ever(&data, &output);
            rustix::io::write(&output, &[error.raw_os_error().unwrap_or(libc::EIO) as u8])?;
            Ok(())
        });
        Ok(Self(ours))
    }

    /// An error once the process has ended. Changes then go unnoticed unless the server polls.
    pub fn wait_for_a_change(&mut self) -> Result<(), Unwatched> {
        let mut byte = [0];
        self.0.read_exact(&mut byte).or(Err(Unwatched::Gone))?;
        match byte[0].into() {
            0 => Ok(()),
            libc::EREMOTE => Err(Unwatched::NotLocal),
            number => Err(Unwatched::Refused(number)),
        }
    }
}

fn tell_for_ever(data: &Path, output: &OwnedFd) -> io::Result<std::convert::Infallible> {
    loop {
        let (start, watches) = (Instant::now(), watch(data)?);
        // Where folders come and go all the time, this takes at most a fifth of a core.
        tell_until_a_folder_changes(&watches, output, PAUSE.max(4 * start.elapsed()))?;
    }
}

/// Every folder, hidden ones too, since a link may lead into one.
fn watch(data: &Path) -> io::Result<OwnedFd> {
    let changes = WatchFlags::MODIFY
        | WatchFlags::CLOSE_WRITE
        | WatchFlags::ATTRIB
        | WatchFlags::CREATE
        | WatchFlags::DELETE
        | WatchFlags::MOVE
        | WatchFlags::ONLYDIR
        | WatchFlags::DONT_FOLLOW;
    let (watches, mut folders) = (inotify::init(CreateFlags::CLOEXEC)?, vec![data.to_owned()]);
    while let Some(folder) = folders.pop() {
        let added = inotify::add_watch(&watches, &folder, changes).map_err(io::Error::from);
        let entries = match added.and_then(|_| folder.read_dir()) {
            // Its parent has an event when it comes back, or becomes readable.
            Err(error)
                if folder != data
                    && matches!(
                        error.kind(),
                        ErrorKind::NotFound
                            | ErrorKind::NotADirectory
                            | ErrorKind::PermissionDenied
                    ) =>
            {
                continue;
            }
            entries => entries?,
        };
        let kind = rustix::fs::statfs(&folder).map(|found| found.f_type as u32);
        if kind.is_ok_and(|kind| !LOCAL.contains(&kind)) {
            return Err(io::Error::from_raw_os_error(libc::EREMOTE));
        }
        let inner =
            entries.flatten().filter(|entry| entry.file_type().is_ok_and(|own| own.is_dir()));
        folders.extend(inner.map(|entry| entry.path()));
    }
    Ok(watches)
}

fn tell_until_a_folder_changes(
    watches: &OwnedFd,
    output: &OwnedFd,
    pause: Duration,
) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); 1 << 14];
    let mut events = inotify::Reader::new(watches, &mut space);
    loop {
        if events.is_buffer_empty() {
            rustix::io::write(output, &[0])?;
            sleep(pause);
            // A confined server may send no signal, even as it dies. Its end shows on the pipe.
            let mut either =
                [PollFd::new(watches, PollFlags::IN), PollFd::new(output, PollFlags::empty())];
            rustix::io::retry_on_intr(|| poll(&mut either, None))?;
            if !either[1].revents().is_empty() {
                return Err(ErrorKind::BrokenPipe.into());
            }
        }
        if events.next()?.events().intersects(ReadFlags::ISDIR | ReadFlags::QUEUE_OVERFLOW) {
            return Ok(());
        }
    }
}
