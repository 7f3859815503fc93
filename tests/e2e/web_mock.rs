//! A web server on loopback, whose replies a test sets by path.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: String,
    pub body: Vec<u8>,
}

/// Header names are in lower case.
#[derive(Clone, Debug)]
pub struct Asked {
    pub path: String,
    pub head: String,
    pub body: String,
    pub status: u16,
}

type Replies = BTreeMap<String, Vec<Reply>>;

#[derive(Clone)]
pub struct Web {
    pub url: String,
    replies: Arc<Mutex<Replies>>,
    asked: Arc<Mutex<Vec<Asked>>>,
}

pub fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Reply {
    Reply {
        status,
        headers: headers.lines().map(|line| format!("{line}\r\n")).collect(),
        body: body.as_ref().to_vec(),
    }
}

pub fn html(body: &str) -> Reply {
    reply(200, "content-type: text/html", body)
}

pub fn json(body: serde_json::Value) -> Reply {
    reply(200, "content-type: application/json", body.to_string())
}

impl Web {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let web = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            replies: Arc::default(),
            asked: Arc::default(),
        };
        let server = web.clone();
        std::thread::spawn(move || {
            listener.incoming().for_each(|stream| drop(server.answer(stream.unwrap())))
        });
        web
    }

    /// The path "*" stands for any other, and "signed /a" for "/a" with credentials.
    pub fn set(&self, path: &str, reply: Reply) {
        self.script(path, vec![reply]);
    }

    /// Gives each reply once, and the last for ever.
    pub fn script(&self, path: &str, replies: Vec<Reply>) {
        self.replies.lock().unwrap().insert(path.to_owned(), replies);
    }

    /// The requests since the last call.
    pub fn asked(&self) -> Vec<Asked> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }

    fn answer(&self, stream: TcpStream) -> std::io::Result<()> {
        let (mut stream, mut head) = (BufReader::new(stream), String::new());
        while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head)? > 0 {}
        let path = head.split(' ').nth(1).unwrap_or_default().to_owned();
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        stream.read_exact(&mut body)?;
        let mut replies = self.replies.lock().unwrap();
        let signed = head.contains("authorization: ").then(|| format!("signed {path}"));
        let key = signed
            .into_iter()
            .chain([path.clone(), "*".to_owned()])
            .find(|key| replies.contains_key(key));
        let mut sent = match key.and_then(|key| replies.get_mut(&key)) {
            Some(script) if script.len() > 1 => script.remove(0),
            Some(script) => script[0].clone(),
            None => reply(404, "", ""),
        };
        drop(replies);
        let tag = format!("\"{}\"", crc32fast::hash(&sent.body));
        if sent.status == 200 && head.contains(&format!("if-none-match: {tag}")) {
            sent = reply(304, "", "");
        }
        self.asked.lock().unwrap().push(Asked {
            path,
            head,
            body: String::from_utf8(body).unwrap(),
            status: sent.status,
        });
        let length = if sent.headers.contains("content-length") {
            String::new()
        } else {
            format!("content-length: {}\r\n", sent.body.len())
        };
        write!(
            stream.get_mut(),
            "HTTP/1.1 {} X\r\nconnection: close\r\netag: {tag}\r\n{length}{}\r\n",
            sent.status,
            sent.headers
        )?;
        stream.get_mut().write_all(&sent.body)
    }
}
