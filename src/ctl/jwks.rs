//! `supportkb jwks refresh`: fetches the provider's public keys for a server that has no network.

use super::common::Common;
use crate::oauth::{KeySet, MAX_KEYS_BYTES};
use crate::policy::{Address, Policy};
use crate::web;
use crate::wire::is_secure;
use anyhow::{Context, Result, ensure};
use content::text::one_line;
use serde::Deserialize;
use serde_json::json;
use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;
use url::Url;

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fetch the keys of oauth.issuer into oauth.jwks_file. On a failure, the file is left as it is.
    Refresh,
}

#[derive(Deserialize)]
struct Provider {
    issuer: String,
    jwks_uri: String,
}

pub fn run(Command::Refresh: &Command, common: &Common) -> Result<ExitCode> {
    let policy = Policy::load(&common.policy)?;
    let (oauth, file) = (policy.oauth.as_ref().zip(policy.jwks_file()))
        .context("the policy has no [oauth] table, so there are no keys to fetch; add one")?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let url = runtime.block_on(discover(&oauth.issuer))?;
    let bytes = runtime.block_on(get(&url))?;
    let keys = KeySet::parse(&bytes).with_context(|| format!("cannot use the keys at {url}"))?;
    replace(&file, &bytes).with_context(|| {
        format!(
            "cannot write {}; let this user write in its folder, or correct oauth.jwks_file",
            file.display()
        )
    })?;
    let result =
        json!({ "keys": keys.count(), "url": url.as_str(), "file": file.to_string_lossy() });
    common.print(&result, |_| {
        format!("Saved the keys of {url} in {}: {} usable.", file.display(), keys.count())
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Where the provider says that its keys are, by OpenID Connect's discovery or else by RFC 8414.
async fn discover(issuer: &Address) -> Result<Url> {
    let own = issuer.as_str();
    let usual =
        format!("{}/.well-known/openid-configuration", own.trim_end_matches('/')).parse()?;
    let provider = match described(&usual).await {
        Ok(provider) => provider,
        Err(error) => described(&issuer.well_known("oauth-authorization-server"))
            .await
            .or(Err(error))
            .context("the provider does not describe itself; check oauth.issuer and the network")?,
    };
    ensure!(
        provider.issuer == own,
        "the provider calls itself {}; if that is right, copy it exactly into oauth.issuer",
        one_line(&provider.issuer, 200)
    );
    (provider.jwks_uri.parse().ok().filter(is_secure))
        .context("the provider's jwks_uri is not an https:// address; correct it at the provider")
}

async fn described(url: &Url) -> Result<Provider> {
    serde_json::from_slice(&get(url).await?)
        .with_context(|| format!("{url} gives no issuer and jwks_uri"))
}

async fn get(url: &Url) -> Result<Vec<u8>> {
    let fetch = async {
        let mut response = web::client(url)?.get(url.clone()).timeout(PATIENCE).send().await?;
        ensure!(response.status().is_success(), "it answers {}", response.status());
        let body = web::body(&mut response, MAX_KEYS_BYTES).await?;
        body.with_context(|| format!("it is over {MAX_KEYS_BYTES} bytes"))
    };
    fetch.await.with_context(|| format!("cannot fetch {url}"))
}

/// A running server sees the old keys or the new ones, never a part. They are public.
fn replace(file: &Path, bytes: &[u8]) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(bytes)?;
    new.as_file().set_permissions(Permissions::from_mode(0o644))?;
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(())
}
