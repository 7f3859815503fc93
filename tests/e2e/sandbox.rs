use crate::harness::*;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;

#[test]
fn every_thread_of_the_server_is_filtered() {
    let site = Site::sample();
    let server = site.serve();
    let tasks: Vec<_> =
        std::fs::read_dir(format!("/proc/{}/task", server.child.id())).unwrap().collect();
    assert!(tasks.len() > 1);
    let ours: u32 = proc_status("/proc/self".as_ref(), "Seccomp_filters").parse().unwrap();
    for task in tasks {
        let task = task.unwrap().path();
        assert_eq!(proc_status(&task, "NoNewPrivs"), "1");
        assert_eq!(proc_status(&task, "Seccomp_filters"), (ours + 1).to_string());
    }
}

#[test]
fn a_link_out_of_data_is_not_served_though_the_file_is_readable() {
    let site = Site::sample();
    site.write("private/kb.json", json!([article("private", "Salaries", "Secret.")]).to_string());
    std::os::unix::fs::symlink("../private/kb.json", site.path("data/link.json")).unwrap();
    assert_eq!(site.serve().get("private")["status"], "not_found");
    assert_eq!(site.events("problem")[0]["file"], "link.json");
    assert_eq!(site.set("data.dir = 'private'").serve().get("private")["body"], "Secret.");
}

/// Runs `work` on a thread whose children see a kernel without the given system call.
pub fn without(call: i64, work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let absent = SeccompAction::Errno(libc::ENOSYS as u32);
            let architecture = std::env::consts::ARCH.try_into().unwrap();
            let filter = SeccompFilter::new(
                [(call, vec![])].into(),
                SeccompAction::Allow,
                absent,
                architecture,
            );
            seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
            work();
        });
    });
}

#[test]
fn a_missing_layer_is_fatal_unless_the_policy_says_best_effort() {
    for (call, layer) in
        [(libc::SYS_landlock_create_ruleset, "Landlock"), (libc::SYS_seccomp, "seccomp")]
    {
        without(call, || {
            let site = Site::sample();
            assert_has(&site.refusal(), &[&format!("{layer} is not enforced"), "best-effort"]);
            let site = site.set("sandbox.mode = 'best-effort'");
            assert_eq!(site.ask(LOGIN)["status"], "grounded");
            let sandbox = &site.events("start")[0]["sandbox"];
            assert_eq!(sandbox[layer.to_lowercase()], false);
            assert_has(&sandbox["not_enforced"].to_string(), &[layer]);
        });
    }
}
