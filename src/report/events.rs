//! Events from a log file, gzipped or not, and from the forms that `journalctl` prints.

use anyhow::{Context, Result, ensure};
use content::text::pattern;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use flate2::bufread::MultiGzDecoder;
use jiff::Timestamp;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// No event is nearly as long.
const MAX_LINE_BYTES: u64 = 1 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Fields that later releases add are passed over, and so are missing ones.
#[derive(Deserialize)]
pub struct Event {
    pub run_id: String,
    pub seq: u64,
    pub event: String,
    #[serde(deserialize_with = "timestamp")]
    pub time: Timestamp,
    #[serde(default = "local")]
    pub client: String,
    /// Only the calls of someone who signed in have one.
    pub subject: Option<String>,
    #[serde(default)]
    pub outcome: String,
    #[serde(default)]
    pub article_ids: Vec<String>,
    pub score: Option<f64>,
    pub second_score: Option<f64>,
    #[serde(default)]
    pub section_id: String,
    pub digest: Option<String>,
    pub fingerprint: Option<String>,
    #[serde(default)]
    pub keywords: Vec<String>,
    #[serde(default)]
    pub catalog_words: Vec<String>,
    pub policy_digest: Option<String>,
    #[serde(default)]
    pub sandbox: Value,
}

impl Event {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.catalog_words.iter().chain(&self.keywords).map(String::as_str)
    }
}

pub fn local() -> String {
    crate::policy::ClientName::local().as_str().to_owned()
}

fn timestamp<'de, D: Deserializer<'de>>(input: D) -> Result<Timestamp, D::Error> {
    String::deserialize(input)?.parse().map_err(D::Error::custom)
}

pub struct LogFile {
    path: PathBuf,
    bytes: BufReader<Box<dyn Read>>,
}

impl LogFile {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes: Box<dyn Read> = if path == "-" {
            ensure!(
                !io::stdin().is_terminal(),
                "name a log file, or pipe `journalctl -t supportkb -o json --all`"
            );
            Box::new(io::stdin())
        } else {
            Box::new(
                std::fs::File::open(path)
                    .with_context(|| format!("cannot open the log {}", path.display()))?,
            )
        };
        Ok(Self { path: path.to_owned(), bytes: BufReader::new(bytes) })
    }

    fn start(mut self) -> Result<Events> {
        let is_gzipped =
            self.bytes.fill_buf().with_context(|| unreadable(&self.path))?.starts_with(&GZIP_MAGIC);
        let bytes: Box<dyn Read> = if is_gzipped {
            Box::new(MultiGzDecoder::new(self.bytes))
        } else {
            Box::new(self.bytes)
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes);
        Ok(Events {
            path: self.path,
            text: BufReader::new(text),
            other_lines: 0,
            has_binary: false,
        })
    }
}

/// Gives each event to `take`, the oldest log's first, and returns the number of lines that hold none.
pub(super) fn read(logs: Vec<LogFile>, mut take: impl FnMut(Event)) -> Result<u64> {
    let mut started = Vec::new();
    for log in logs {
        let mut events = log.start()?;
        let first = events.next()?;
        ensure!(
            first.is_some() || !events.has_binary,
            "{} is neither text nor gzip; unpack it, or name the other logs without it",
            events.path.display()
        );
        started.push((first, events));
    }
    started.sort_by_key(|(first, _)| first.as_ref().map(|event| (event.time, event.seq)));
    let mut other_lines = 0;
    for (mut next, mut events) in started {
        while let Some(event) = next {
            take(event);
            next = events.next()?;
        }
        other_lines += events.other_lines;
    }
    Ok(other_lines)
}

struct Events {
    path: PathBuf,
    text: BufReader<DecodeReaderBytes<Box<dyn Read>, Vec<u8>>>,
    other_lines: u64,
    has_binary: bool,
}

impl Events {
    fn next(&mut self) -> Result<Option<Event>> {
        loop {
            let mut line = Vec::new();
            let read = self.text.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            if read.with_context(|| unreadable(&self.path))? == 0 {
                return Ok(None);
            }
            if let Some(event) = parse(&line) {
                return Ok(Some(event));
            }
            self.other_lines += u64::from(!is_framing(&line));
            self.has_binary |= str::from_utf8(&line).is_err();
        }
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}; if it is damaged, name the other logs without it", path.display())
}

fn parse(line: &[u8]) -> Option<Event> {
    // What precedes an event in the journal's export, json-seq and short forms, or in a saved file.
    static PREFIX: LazyLock<regex::Regex> =
        LazyLock::new(|| pattern(r"^(MESSAGE=|[\x00\x1e\u{feff}]+|[^{]* supportkb\[\d+\]: )"));
    let line = str::from_utf8(line).ok()?;
    let json = &line[PREFIX.find(line).map_or(0, |prefix| prefix.end())..];
    serde_json::from_str(json).ok().or_else(|| {
        match serde_json::from_str::<Value>(json).ok()?.get("MESSAGE")? {
            Value::String(message) => serde_json::from_str(message).ok(),
            // journalctl gives a message that it finds unprintable as a list of bytes.
            bytes => serde_json::from_slice(&Vec::<u8>::deserialize(bytes).ok()?).ok(),
        }
    })
}

/// An empty line, or a field beside the message in `journalctl -o export`.
fn is_framing(line: &[u8]) -> bool {
    static FIELD: LazyLock<regex::Regex> = LazyLock::new(|| pattern(r"^(\s*$|[A-Z0-9_]+=)"));
    !line.starts_with(b"MESSAGE=") && FIELD.is_match(&String::from_utf8_lossy(line))
}

/// A log and what logrotate made of it, such as `calls.log.1` and `calls.log-20270101.gz`.
pub fn with_rotated(log: &Path) -> Vec<PathBuf> {
    static SUFFIX: LazyLock<regex::Regex> =
        LazyLock::new(|| pattern(r"^([._-]\d+)+(\.[a-z0-9]{1,4})?$"));
    let own = log.to_string_lossy();
    let beside =
        log.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let mut logs: Vec<PathBuf> = beside
        .map(|file| file.path())
        .filter(|path| {
            path.to_string_lossy().strip_prefix(&*own).is_some_and(|rest| SUFFIX.is_match(rest))
        })
        .collect();
    logs.sort();
    // Just after a rotation, the log itself may not exist yet.
    logs.extend((log.exists() || logs.is_empty()).then(|| log.to_owned()));
    logs
}
