//! A bare JSON-RPC client, over stdio or HTTP.

use crate::harness::proc_status;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use tempfile::TempDir;

pub const TOKEN: &str = "a-token-for-tests";

pub struct Session {
    pub child: Child,
    pub input: Option<ChildStdin>,
    pub output: Option<BufReader<ChildStdout>>,
    pub notifications: Vec<Value>,
    /// The length of the last line received.
    pub last_bytes: usize,
    /// Keeps the site alive for as long as its server runs.
    pub folder: Option<Arc<TempDir>>,
    /// Empty on stdio.
    pub address: String,
    pub token: String,
}

impl Session {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take(), child.stdout.take().map(BufReader::new));
        Self {
            child,
            input,
            output,
            notifications: Vec::new(),
            last_bytes: 0,
            folder: None,
            address: String::new(),
            token: TOKEN.to_owned(),
        }
    }

    pub fn initialized(mut self) -> Self {
        assert!(self.request("initialize", hello("2025-11-25"))["result"].is_object());
        self.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        self
    }

    pub fn over_http(mut self) -> Self {
        let mut line = String::new();
        BufReader::new(self.child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        self.address =
            line.strip_prefix("Listening on http://").expect(&line).replace("/mcp\n", "");
        self
    }

    /// The head of a request. `headers` come first, so they win over the usual ones.
    pub fn head(&self, route: &str, headers: &str, length: usize) -> String {
        let host = if headers.contains("Host:") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.address)
        };
        let token = if self.token.is_empty() {
            String::new()
        } else {
            format!("Authorization: Bearer {}\r\n", self.token)
        };
        format!(
            "{route} HTTP/1.1\r\n{headers}{host}{token}Connection: close\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {length}\r\n\r\n"
        )
    }

    pub fn open(&self, start: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(start.as_bytes()).unwrap();
        stream
    }

    pub fn http(&self, route: &str, headers: &str, body: &str) -> (u16, String) {
        response(self.open(&(self.head(route, headers, body.len()) + body)))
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
        if !self.address.is_empty() {
            let (_, body) = self.http("POST /mcp", "", &request(1, method, params));
            self.last_bytes = body.len();
            return serde_json::from_str(&body).expect(&body);
        }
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

    /// The structured content of a call.
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments)["structuredContent"].take()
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

    /// In the order of their start: the supervisor of the workers, the notifier, then any opener.
    pub fn children(&self) -> Vec<Pid> {
        let is_child = |task: &PathBuf| proc_status(task, "PPid") == self.child.id().to_string();
        let tasks = std::fs::read_dir("/proc").unwrap().map(|task| task.unwrap().path());
        let id =
            |child: PathBuf| Pid::from_raw(proc_status(&child, "Pid").parse().unwrap()).unwrap();
        tasks.filter(is_child).map(id).collect()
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

/// A process that goes on when this is dropped. One left stopped would outlive the tests.
pub struct Stopped(Pid);

pub fn stop(process: Pid) -> Stopped {
    kill_process(process, Signal::STOP).unwrap();
    Stopped(process)
}

impl Drop for Stopped {
    fn drop(&mut self) {
        let _ = kill_process(self.0, Signal::CONT);
    }
}

pub fn hello(version: &str) -> Value {
    json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

pub fn request(id: usize, method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string()
}

/// The status, or 0 if the server just closed, and the body.
pub fn response(mut stream: TcpStream) -> (u16, String) {
    let mut text = String::new();
    let _ = stream.read_to_string(&mut text);
    let status = text.get(9..12).map_or(0, |status| status.parse().unwrap());
    (status, text.split_once("\r\n\r\n").unwrap_or_default().1.to_owned())
}
