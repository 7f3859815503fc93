//! Every request of a pull: to one host only, one at a time, with retries, and within bounds.

use crate::policy::Source;
use crate::web;
use crate::wire::is_loopback;
use anyhow::{Context, Result, bail, ensure};
use content::text::one_line;
use jiff::Timestamp;
use reqwest::header::{CONTENT_TYPE, HeaderMap, LOCATION};
use reqwest::{Client, RequestBuilder, StatusCode, redirect};
use std::io::Read;
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;
use url::Url;

pub const AGENT: &str = "supportkb";
/// The most that a sitemap may have, once unpacked.
const MAX_BODY_BYTES: usize = 50 << 20;
const PAUSE: Duration = Duration::from_millis(100);
const SILENCE: Duration = Duration::from_secs(20);
const LONGEST_REQUEST: Duration = Duration::from_secs(120);
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
const MAX_FAILURES: u32 = 3;
const MAX_RATE_LIMITS: u32 = 8;

pub struct Fetcher {
    pub home: Url,
    pub client: Client,
    runtime: Runtime,
    /// The least time between two requests.
    pub pause: Duration,
    next_turn: Instant,
    deadline: Instant,
    bytes_left: usize,
}

pub struct Reply {
    pub status: StatusCode,
    headers: HeaderMap,
    /// Empty for a failure, and for a picture or the like.
    pub body: Vec<u8>,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub fn redirection(&self, from: &Url) -> Option<Url> {
        let is_one = self.status.is_redirection() && self.status != StatusCode::NOT_MODIFIED;
        from.join(str::from_utf8(self.headers.get(LOCATION).filter(|_| is_one)?.as_bytes()).ok()?)
            .ok()
    }

    /// Vendors give seconds to wait, a date, or the moment when their count starts again.
    fn time_to_wait(&self) -> Option<Duration> {
        let moment = match (self.header("retry-after"), self.header("x-ratelimit-reset")) {
            (Some(wait), _) if let Ok(seconds) = wait.parse() => {
                return Some(Duration::from_secs(seconds));
            }
            (Some(date), _) => {
                jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?
            }
            (None, reset) => {
                reset?.parse().ok().or_else(|| Timestamp::from_second(reset?.parse().ok()?).ok())?
            }
        };
        Duration::try_from(moment.duration_since(Timestamp::now())).ok()
    }
}

impl Fetcher {
    pub fn of(source: &Source) -> Result<Self> {
        Self::new(source.url.get(), source.max_minutes.get(), source.max_mebibytes.get())
    }

    pub fn new(home: &Url, minutes: usize, mebibytes: usize) -> Result<Self> {
        let client = web::builder(home)
            .redirect(redirect::Policy::none())
            .user_agent(format!("{AGENT}/{}", env!("CARGO_PKG_VERSION")))
            .connect_timeout(SILENCE)
            .read_timeout(SILENCE);
        Ok(Self {
            home: home.clone(),
            client: web::finish(client)?,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            pause: if is_loopback(home) { Duration::ZERO } else { PAUSE },
            next_turn: Instant::now(),
            deadline: Instant::now() + Duration::from_secs(60 * minutes as u64),
            bytes_left: mebibytes << 20,
        })
    }

    pub fn is_at_home(&self, url: &Url) -> bool {
        url.origin() == self.home.origin() && url.username().is_empty() && url.password().is_none()
    }

    /// Tries again while the failure may pass. A redirect is for the caller to follow.
    pub fn send(&mut self, request: &RequestBuilder) -> Result<Reply> {
        let (mut failures, mut rate_limits) = (0, 0);
        loop {
            let (url, sent) = self.send_once(request)?;
            let (cause, asked) = match sent {
                Ok(reply) if !web::may_pass(reply.status) => return Ok(reply),
                Ok(reply) => {
                    *(if reply.status == StatusCode::TOO_MANY_REQUESTS {
                        &mut rate_limits
                    } else {
                        &mut failures
                    }) += 1;
                    (format!("it answers {}", reply.status), reply.time_to_wait())
                }
                Err(error) => {
                    failures += if error.is_timeout() { 2 } else { 1 };
                    (format!("{:#}", anyhow::Error::from(error.without_url())), None)
                }
            };
            let wait = asked.unwrap_or(Duration::from_millis(250 << (failures + rate_limits)));
            ensure!(
                wait <= LONGEST_WAIT,
                "{} asks for a wait of {} s; pull again after that",
                shown(&url),
                wait.as_secs()
            );
            ensure!(
                failures < MAX_FAILURES && rate_limits < MAX_RATE_LIMITS,
                "cannot fetch {}: {cause}; pull again later",
                shown(&url)
            );
            self.next_turn = self.next_turn.max(Instant::now() + wait);
        }
    }

    /// The outer error is a bound or a rule of ours, and the inner one the network's.
    pub fn send_once(&mut self, request: &RequestBuilder) -> Result<(Url, reqwest::Result<Reply>)> {
        let mut request = request.try_clone().context("a request cannot be repeated")?.build()?;
        let url = request.url().clone();
        ensure!(
            self.is_at_home(&url),
            "{} is not on the source's host, so it is not asked",
            shown(&url)
        );
        let left = self.deadline.saturating_duration_since(self.next_turn.max(Instant::now()));
        ensure!(
            !left.is_zero(),
            "it takes longer than the source's max_minutes; raise that, or exclude some paths"
        );
        std::thread::sleep(self.next_turn.saturating_duration_since(Instant::now()));
        self.next_turn = Instant::now() + self.pause;
        *request.timeout_mut() = Some(left.min(LONGEST_REQUEST));
        let received = self.runtime.block_on(async {
            let mut response = self.client.execute(request).await?;
            let is_wanted = response.status().is_success() && !is_media(response.headers());
            let body = if is_wanted {
                web::body(&mut response, MAX_BODY_BYTES).await?
            } else {
                Some(Vec::new())
            };
            Ok((response.status(), response.headers().clone(), body))
        });
        let (status, headers, body) = match received {
            Ok(received) => received,
            Err(error) => return Ok((url, Err(error))),
        };
        let body = body
            .map(unpacked)
            .transpose()
            .with_context(|| format!("{} is cut short or damaged", shown(&url)))?;
        let Some(body) = body.filter(|body| body.len() <= MAX_BODY_BYTES) else {
            bail!(
                "{} is over the limit of {} MiB; name it in the source's exclude",
                shown(&url),
                MAX_BODY_BYTES >> 20
            );
        };
        self.bytes_left = self.bytes_left.checked_sub(body.len()).context(
            "it is larger than the source's max_mebibytes; raise that, or exclude some paths",
        )?;
        Ok((url, Ok(Reply { status, headers, body })))
    }
}

fn is_media(headers: &HeaderMap) -> bool {
    let kind = headers.get(CONTENT_TYPE).map_or(&[][..], |kind| kind.as_bytes());
    ["image/", "video/", "audio/", "font/", "application/zip"]
        .iter()
        .any(|start| kind.starts_with(start.as_bytes()))
}

/// It stops just past the limit.
fn unpacked(body: Vec<u8>) -> std::io::Result<Vec<u8>> {
    if !body.starts_with(&[0x1f, 0x8b]) {
        return Ok(body);
    }
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(&body[..])
        .take(MAX_BODY_BYTES as u64 + 1)
        .read_to_end(&mut plain)?;
    Ok(plain)
}

pub fn shown(url: &Url) -> String {
    one_line(url.as_str(), 300)
}
