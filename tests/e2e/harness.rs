//! A folder with a policy and data, and the programs run on it.

pub use crate::session::*;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const SERVER: &str = env!("CARGO_BIN_EXE_supportkb-server");
pub const AGENT: &str = env!("CARGO_BIN_EXE_supportkb-agent");
pub const CTL: &str = env!("CARGO_BIN_EXE_supportkb");
pub const LOGIN: &str = "Je ne peux plus me connecter à mon compte";
pub const MARS: &str = "Quel temps fera-t-il demain sur Mars ?";

pub struct Site(Arc<TempDir>);

impl Site {
    /// The shipped policy and data, with no lock, logging to a file.
    pub fn sample() -> Self {
        let site = Self(Arc::new(tempfile::tempdir().unwrap()));
        assert_cmd::Command::new(CTL).arg("init").arg(site.path("")).assert().success();
        fs::remove_file(site.path("data/approved.lock")).unwrap();
        site.set("data.lock = 'off'\nlog.sink = 'file'\nlog.path = 'logs/calls.log'")
    }

    /// The shipped policy over no data.
    pub fn empty() -> Self {
        let site = Self::sample();
        fs::remove_dir_all(site.path("data")).unwrap();
        fs::create_dir(site.path("data")).unwrap();
        site
    }

    pub fn with(articles: Value) -> Self {
        let site = Self::empty();
        site.write("data/kb.json", serde_json::to_string_pretty(&articles).unwrap());
        site
    }

    /// A copy of one of the examples, logging to a file.
    pub fn example(name: &str) -> Self {
        let (site, example) =
            (Self::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name));
        for file in example.join("data").read_dir().unwrap().map(Result::unwrap) {
            site.write(
                &format!("data/{}", file.file_name().display()),
                fs::read(file.path()).unwrap(),
            );
        }
        site.write("policy.toml", fs::read(example.join("policy.toml")).unwrap());
        site.set("log.sink = 'file'\nlog.path = 'logs/calls.log'")
    }

    /// With every resource and prompt allowed.
    pub fn open(self) -> Self {
        self.set("resources.allow = ['catalog', 'article', 'stats']\nprompts.allow = ['answer', 'format']")
    }

    /// As a policy of the first release has it.
    pub fn without_citing(self) -> Self {
        self.set("tools.allow = ['search_articles', 'get_article']")
    }

    pub fn of(files: &[(&str, &str)]) -> Self {
        let site = Self::empty();
        files.iter().for_each(|(name, content)| site.write(&format!("data/{name}"), content));
        site
    }

    /// The ids that `supportkb check` says are served, and its problems, one a line.
    pub fn check(&self) -> (Value, String) {
        let report: Value = serde_json::from_str(&self.ctl(&["check", "--json"]).stdout).unwrap();
        (column(report["articles"].as_array().unwrap(), "id"), self.ctl(&["check"]).stdout)
    }

    /// Overrides policy keys, given as `table.key = value` lines.
    pub fn set(self, lines: &str) -> Self {
        let mut policy: toml::Table = self.read("policy.toml").parse().unwrap();
        for (name, value) in lines.parse::<toml::Table>().unwrap() {
            match (policy.get_mut(&name), value) {
                (Some(toml::Value::Table(table)), toml::Value::Table(keys)) => table.extend(keys),
                (_, value) => drop(policy.insert(name, value)),
            }
        }
        self.write("policy.toml", policy.to_string());
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir("/").env("SUPPORTKB_POLICY", self.path("policy.toml"));
        command
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(program));
        command.args(arguments).timeout(Duration::from_secs(120)).output().unwrap().into()
    }

    /// `supportkb`, run in the site's folder.
    pub fn ctl(&self, arguments: &[&str]) -> Ran {
        self.command(CTL).current_dir(self.path("")).args(arguments).output().unwrap().into()
    }

    /// The agent binary against the server binary.
    pub fn ask(&self, question: &str) -> Value {
        self.run(AGENT, &["--server", SERVER, "--question", question]).json(0)
    }

    pub fn serve(&self) -> Session {
        let mut session = Session::start(&mut self.command(SERVER));
        session.folder = Some(self.0.clone());
        session.initialized()
    }

    /// With a client named "desk", unless the policy already lets someone in.
    pub fn serve_http(&self) -> Session {
        if !self.read("policy.toml").contains("clients")
            && !self.read("policy.toml").contains("anonymous")
        {
            Self(self.0.clone()).set(&format!("clients = [{}]", client("desk", TOKEN, "")));
        }
        let mut session = Session::start(
            self.command(SERVER)
                .args(["--http", "127.0.0.1:0"])
                .stderr(std::process::Stdio::piped()),
        );
        session.folder = Some(self.0.clone());
        session.over_http()
    }

    /// What the server says when it does not start.
    pub fn refusal(&self) -> String {
        let ran = self.run(SERVER, &[]);
        assert_eq!((ran.status, ran.stdout.as_str()), (2, ""), "{}", ran.stderr);
        ran.stderr
    }

    pub fn events(&self, kind: &str) -> Vec<Value> {
        let log = self.read("logs/calls.log");
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let events = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| kind.is_empty() || event["event"] == kind).collect()
    }
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn text(self, status: i32) -> String {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self, status: i32) -> Value {
        serde_json::from_str(&self.text(status)).unwrap()
    }

    #[track_caller]
    pub fn error(self) -> String {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        self.stderr
    }
}

pub fn article(id: &str, title: &str, body: &str) -> Value {
    json!({ "id": id, "title": title, "body": body })
}

pub fn column(rows: &[Value], key: &str) -> Value {
    rows.iter().map(|row| row[key].clone()).collect()
}

pub fn proc_status(task: &Path, field: &str) -> String {
    let status = fs::read_to_string(task.join("status")).unwrap_or_default();
    let value = status.lines().find_map(|line| line.strip_prefix(&format!("{field}:")));
    value.and_then(|value| value.split_whitespace().next()).unwrap_or_default().to_owned()
}

/// The processes under one, each child before its own.
pub fn descendants(parent: u32) -> Vec<u32> {
    let tasks = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists =
        tasks.map(|task| fs::read_to_string(task.path().join("children")).unwrap_or_default());
    let children = String::from_iter(lists);
    let children = children.split_whitespace().map(|id| id.parse().unwrap());
    children.flat_map(|child| [child].into_iter().chain(descendants(child))).collect()
}

/// Waits for what must happen. The long limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(25));
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

pub fn client(name: &str, token: &str, more: &str) -> String {
    let hash = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(token));
    format!("{{ name = '{name}', token_sha256 = '{hash}', {more} }}")
}

pub type Serve = fn(&Site) -> Session;

/// Runs each named test of the contract once for each transport.
macro_rules! on_both_transports {
    ($($test:ident),* $(,)?) => {
        mod stdio { $(#[test] fn $test() { super::$test(super::Site::serve) })* }
        mod http { $(#[test] fn $test() { super::$test(super::Site::serve_http) })* }
    };
}
pub(crate) use on_both_transports;

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to)
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}
