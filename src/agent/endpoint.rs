//! An OpenAI-compatible endpoint: one request, its retries, and what each failure means.

use crate::web;
use crate::wire::is_secure;
use anyhow::{Result, anyhow};
use content::text::one_line;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{StatusCode, Url};
use serde_json::Value;
use std::time::Duration;

const KEY_VARIABLE: &str = "SUPPORTKB_LLM_API_KEY";
const MAX_REPLY_BYTES: usize = 1 << 20;
const RETRIES: u32 = 3;
/// A wait of minutes would only end as a timeout, under the wrong cause.
const LONGEST_WAIT: Duration = Duration::from_secs(8);
/// The ways in which a reply ends before the model has finished. The last two are Mistral's.
const CUT_SHORT: [&str; 4] = ["length", "content_filter", "model_length", "error"];

pub type Reply = Result<Value, Failure>;

pub enum Failure {
    Refused { status: StatusCode, said: String, is_out_of_quota: bool, wait: Option<Duration> },
    Unreachable(reqwest::Error),
    Malformed,
}

pub struct Endpoint {
    client: reqwest::Client,
    url: Url,
    model: String,
    key: String,
    patience: Duration,
}

impl Endpoint {
    pub fn new(url: &Url, model: &str, patience: Duration) -> Result<Self> {
        let key = match web::secret(KEY_VARIABLE)? {
            // A key that was set for other programs does not cross a network in the clear.
            None if is_secure(url) => web::secret("OPENAI_API_KEY")?,
            key => key,
        };
        let (client, key) = (web::client(url)?, key.unwrap_or_default());
        Ok(Self { client, url: url.clone(), model: model.to_owned(), key, patience })
    }

    /// No request limits its tokens. OpenAI's reasoning models refuse `max_tokens`, Ollama knows no
    /// other name for it, and any limit can be spent on reasoning. The time limit bounds a reply.
    pub async fn ask(&self, mut request: Value) -> Result<Reply> {
        request["model"] = self.model.as_str().into();
        request["stream"] = false.into();
        tokio::time::timeout(self.patience, self.send_with_retries(&request)).await.map_err(|_| {
            anyhow!(
                "timed out: the model at {} gave no reply in {} s; raise --timeout if it is \
                 only slow",
                self.url,
                self.patience.as_secs()
            )
        })
    }

    async fn send_with_retries(&self, request: &Value) -> Reply {
        for attempt in 0..RETRIES {
            let asked = match self.send(request).await {
                Err(Failure::Unreachable(error)) if error.is_connect() => None,
                Err(Failure::Refused { status, is_out_of_quota: false, wait, .. })
                    if web::may_pass(status) =>
                {
                    wait
                }
                reply => return reply,
            };
            let wait = asked.unwrap_or(Duration::from_millis(100 << attempt));
            tokio::time::sleep(wait.min(LONGEST_WAIT)).await;
        }
        self.send(request).await
    }

    async fn send(&self, request: &Value) -> Reply {
        let url = format!("{}/chat/completions", self.url.as_str().trim_end_matches('/'));
        let json = "application/json";
        let post = self.client.post(url).header(CONTENT_TYPE, json).header(ACCEPT, json);
        let sent = post.bearer_auth(&self.key).body(request.to_string()).send().await;
        let mut response = sent.map_err(Failure::Unreachable)?;
        let body = web::body(&mut response, MAX_REPLY_BYTES).await.map_err(Failure::Unreachable)?;
        let body = body.ok_or(Failure::Malformed)?;
        let reply = serde_json::from_slice::<Value>(&body);
        if response.status().is_success() {
            return reply.or(Err(Failure::Malformed));
        }
        // A proxy's error is plain text.
        let error = &reply.unwrap_or_default()["error"];
        let said = error["message"].as_str().or(error.as_str());
        Err(Failure::Refused {
            status: response.status(),
            said: said.map_or_else(|| String::from_utf8_lossy(&body).into_owned(), str::to_owned),
            is_out_of_quota: error["type"] == "insufficient_quota",
            wait: web::retry_after(&response),
        })
    }

    /// The model's message, which is null if it was cut short, or the failure with its remedy.
    pub fn message(&self, reply: Reply) -> Result<Value> {
        let cause = match reply {
            // A reply that was cut short may have lost its "unless", so it counts as empty.
            Ok(reply)
                if CUT_SHORT.iter().any(|cut| reply["choices"][0]["finish_reason"] == *cut) =>
            {
                return Ok(Value::Null);
            }
            Ok(reply) if reply["choices"][0]["message"].is_object() => {
                return Ok(reply["choices"][0]["message"].clone());
            }
            Err(Failure::Refused { status, said, .. }) => {
                let remedy = match status.as_u16() {
                    401 | 403 => format!("set {KEY_VARIABLE} to a valid API key"),
                    404 => format!(
                        "the model {} was not found; pull it, or check --llm-model and \
                         that --llm-url ends in /v1",
                        self.model
                    ),
                    429 => "its rate limit or your quota is reached; try later".to_owned(),
                    _ => "check --llm-url and --llm-model, or try later".to_owned(),
                };
                // Some providers quote the key that they refuse.
                let said = if self.key.is_empty() { said } else { said.replace(&self.key, "…") };
                format!("answered {status} ({}): {remedy}", one_line(&said, 200))
            }
            Err(Failure::Unreachable(error)) => format!(
                "cannot be reached ({}); start it, or correct --llm-url",
                anyhow!(error).root_cause()
            ),
            Ok(_) | Err(Failure::Malformed) => "sent a malformed reply; check that --llm-url is \
                an OpenAI-compatible base, ending in /v1"
                .to_owned(),
        };
        Err(anyhow!("the model's endpoint {} {cause}", self.url))
    }
}

/// What the endpoint said, if it turned down the request itself, and not the key or the moment.
pub fn objection(reply: &Reply) -> Option<&str> {
    let Err(Failure::Refused { status, said, .. }) = reply else { return None };
    // llama.cpp answers 500 where it was started without support for tools.
    (matches!(status.as_u16(), 400 | 422) || said.contains("tools")).then_some(said)
}
