use super::{Grants, Mode, enter};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

const FOLDER: &str = "SUPPORTKB_TEST_FOLDER";

fn attempts(folder: &Path) -> Vec<(&'static str, bool)> {
    let inside = folder.join("data/article");
    let truncate = rustix::fs::OFlags::RDONLY | rustix::fs::OFlags::TRUNC;
    vec![
        ("read outside", fs::read(folder.join("secret")).is_ok()),
        ("read through a link", fs::read(folder.join("data/link")).is_ok()),
        ("list outside", fs::read_dir(folder).is_ok()),
        ("write inside", fs::write(&inside, "text").is_ok()),
        ("create inside", fs::write(folder.join("data/new"), "text").is_ok()),
        ("truncate", rustix::fs::open(&inside, truncate, rustix::fs::Mode::empty()).is_ok()),
        ("chmod", fs::set_permissions(&inside, Permissions::from_mode(0o666)).is_ok()),
        ("run a program", Command::new("true").status().is_ok()),
        ("TCP", std::net::TcpListener::bind("127.0.0.1:0").is_ok()),
        ("UDP", std::net::UdpSocket::bind("127.0.0.1:0").is_ok()),
        ("Unix socket", std::os::unix::net::UnixDatagram::unbound().is_ok()),
    ]
}

/// Runs itself again as a child process, which tries everything before and after confining.
#[test]
fn what_succeeds_unconfined_fails_confined() {
    if let Some(folder) = std::env::var_os(FOLDER) {
        let folder = Path::new(&folder);
        assert!(attempts(folder).iter().all(|(_, done)| *done), "{:?}", attempts(folder));
        enter(&folder.join("data"), Mode::Required, &Grants::default()).unwrap();
        let later_thread = std::thread::scope(|scope| scope.spawn(|| attempts(folder)).join());
        for (attempt, done) in attempts(folder).into_iter().chain(later_thread.unwrap()) {
            assert!(!done, "{attempt} succeeded in the sandbox");
        }
        fs::read(folder.join("data/article")).unwrap();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(folder.path().join("secret"), "secret").unwrap();
    std::os::unix::fs::symlink("../secret", folder.path().join("data/link")).unwrap();
    let child = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "sandbox::tests::what_succeeds_unconfined_fails_confined"])
        .env(FOLDER, folder.path())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&child.stdout);
    assert!(child.status.success() && report.contains("1 passed"), "{report}");
}
