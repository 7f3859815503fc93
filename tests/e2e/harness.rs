//! A folder with a policy and data, and a bare JSON-RPC client for its server.

use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Output, Stdio};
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
    /// The shipped policy and data, logging to a file.
    pub fn sample() -> Self {
        let site = Self(Arc::new(tempfile::tempdir().unwrap()));
        assert_cmd::Command::new(CTL).arg("init").arg(site.path("")).assert().success();
        site.set("log.sink = 'file'\nlog.path = 'logs/calls.log'")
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

pub struct Session {
    pub child: Child,
    pub input: Option<ChildStdin>,
    pub output: Option<BufReader<ChildStdout>>,
    pub notifications: Vec<Value>,
    /// The length of the last line received.
    pub last_bytes: usize,
    /// Keeps the site alive for as long as its server runs.
    folder: Option<Arc<TempDir>>,
}

impl Session {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take(), child.stdout.take().map(BufReader::new));
        Self { child, input, output, notifications: Vec::new(), last_bytes: 0, folder: None }
    }

    pub fn initialized(mut self) -> Self {
        assert!(self.request("initialize", hello("2025-11-25"))["result"].is_object());
        self.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        self
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.last_bytes = self.output.as_mut().unwrap().read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the server has closed its output")
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(request(1, method, params));
        loop {
            match self.receive() {
                message if message.get("method").is_some() => self.notifications.push(message),
                reply => return reply,
            }
        }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))["result"].take()
    }

    #[track_caller]
    pub fn tool_error(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn search(&mut self, query: &str) -> Vec<Value> {
        let result = self.call("search_articles", json!({ "query": query }));
        result["structuredContent"]["result"]
            .as_array()
            .unwrap_or_else(|| panic!("{result}"))
            .clone()
    }

    pub fn get(&mut self, id: &str) -> Value {
        self.call("get_article", json!({ "article_id": id }))["structuredContent"].take()
    }

    pub fn resource(&mut self, uri: &str) -> Value {
        self.request("resources/read", json!({ "uri": uri }))
    }

    /// A field of the server's /proc status, as its first word.
    pub fn status(&self, field: &str) -> String {
        proc_status(Path::new(&format!("/proc/{}", self.child.id())), field)
    }

    pub fn finish(mut self) {
        self.input = None;
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn hello(version: &str) -> Value {
    json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

pub fn request(id: usize, method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string()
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
