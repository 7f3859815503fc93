//! The HTTP client of the agent, `model fetch` and `jwks refresh`. The server's executable links none of this.

use crate::wire::is_loopback;
use anyhow::{Context, Result};
use reqwest::{ClientBuilder, Response, StatusCode, Url};
use std::time::Duration;

/// Reads a URL flag. A password in it would show in the process list.
pub fn url(text: &str) -> Result<Url, &'static str> {
    // An unset variable leaves `http:///mcp`, which the parser would read as the host `mcp`.
    if text.split_once("://").is_some_and(|(_, rest)| rest.starts_with('/')) {
        return Err("the URL has no host; put one after the two slashes");
    }
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    match url.ok_or("expected a URL that starts with http:// or https://")? {
        url if url.username().is_empty() && url.password().is_none() => Ok(url),
        _ => Err("keys and tokens come from the environment, never from a URL"),
    }
}

/// It follows no redirect, so a key goes to the host that was named and to no other.
pub fn client(url: &Url) -> Result<reqwest::Client> {
    finish(builder(url).redirect(reqwest::redirect::Policy::none()))
}

pub fn builder(url: &Url) -> ClientBuilder {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds with a C compiler alone"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut client = reqwest::Client::builder();
    if is_loopback(url) {
        client = client.no_proxy();
    }
    if url.scheme() == "http" {
        // So that a host with no certificate store can still use plain HTTP.
        client = client.tls_certs_only([]);
    }
    client
}

pub fn finish(client: ClientBuilder) -> Result<reqwest::Client> {
    client.build().context("cannot set up TLS; install the system's CA certificates")
}

/// None where it is over `limit` bytes.
pub async fn body(response: &mut Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        if body.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(body))
}

/// Whether the same request may succeed later.
pub fn may_pass(status: StatusCode) -> bool {
    status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error()
}

/// How long the server asks to be left alone.
pub fn retry_after(response: &Response) -> Option<Duration> {
    let seconds = response.headers().get("retry-after")?.to_str().ok()?.trim().parse().ok()?;
    Some(Duration::from_secs(seconds))
}

/// A key or a token from the environment.
pub fn secret(variable: &str) -> Result<Option<String>> {
    let Some(value) = std::env::var_os(variable) else { return Ok(None) };
    let value = value
        .to_str()
        .map(str::trim)
        .filter(|value| value.bytes().all(|byte| byte.is_ascii_graphic()));
    let value = value.with_context(|| {
        format!("{variable} has a space or a character that no key has; set it again")
    })?;
    Ok((!value.is_empty()).then(|| value.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::url;

    #[test]
    fn a_path_is_not_taken_for_a_missing_host() {
        assert!(url("http:///mcp").unwrap_err().contains("no host"));
        assert!(url("https:///v1/").unwrap_err().contains("no host"));
        assert_eq!(url("http://localhost//mcp").unwrap().host_str(), Some("localhost"));
    }
}
