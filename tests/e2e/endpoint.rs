//! A scripted OpenAI-compatible endpoint on loopback.

use crate::harness::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub const KEY: &str = "hunter2hunter2";

/// Gives each reply once, and the last for ever. Status 0 is silence.
pub struct Endpoint {
    pub url: String,
    pub requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Endpoint {
    pub fn new(script: Vec<(u16, String)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = endpoint.requests.clone();
        std::thread::spawn(move || {
            let mut silent = Vec::new();
            for (at, stream) in listener.incoming().enumerate() {
                let (mut stream, mut head) = (BufReader::new(stream.unwrap()), String::new());
                while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).unwrap() > 0 {}
                let length = head
                    .lines()
                    .find_map(|line| line.strip_prefix("content-length: "))
                    .unwrap_or("0");
                let mut body = vec![0; length.parse().unwrap()];
                stream.read_exact(&mut body).unwrap();
                requests
                    .lock()
                    .unwrap()
                    .push((head, serde_json::from_slice(&body).unwrap_or_default()));
                match &script[at.min(script.len() - 1)] {
                    (0, _) => silent.push(stream),
                    (status, body) => write!(
                        stream.get_mut(),
                        "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}"
                    )
                    .unwrap(),
                }
            }
        });
        endpoint
    }

    pub fn ask(&self, site: &Site, question: &str, more: &[&str]) -> Ran {
        let mut agent = site.command(AGENT);
        agent.args([question, "--llm-url", &self.url, "--llm-model", "tiny"]).args(more);
        agent.env("SUPPORTKB_LLM_API_KEY", KEY).output().unwrap().into()
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.requests.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }
}

pub fn says(text: &str) -> (u16, String) {
    (200, json!({ "choices": [{ "message": { "content": text } }] }).to_string())
}

pub fn refusal(message: &str) -> (u16, String) {
    (400, json!({ "error": { "message": message } }).to_string())
}

pub fn calls(calls: &[(&str, Value)]) -> (u16, String) {
    let call = |(at, (name, arguments)): (usize, &(&str, Value))| json!({ "id": format!("call-{at}"), "function": { "name": name, "arguments": arguments.to_string() } });
    let message = json!({ "role": "assistant", "tool_calls": calls.iter().enumerate().map(call).collect::<Value>() });
    (
        200,
        json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": 100 } })
            .to_string(),
    )
}

pub fn cite(id: &str, quote: &str) -> (&'static str, Value) {
    ("cite_article", json!({ "article_id": id, "quote": quote }))
}

pub fn search(query: &str) -> (&'static str, Value) {
    ("search_articles", json!({ "query": query }))
}
