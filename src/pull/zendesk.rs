//! Zendesk's Help Center: a file for each article in each locale.

use super::api::{self, Api, Credential, Refused};
use super::fetcher::Fetcher;
use super::folder::Folder;
use crate::catalog::Shown;
use crate::policy::Source;
use anyhow::{Context, Result, bail};
use reqwest::StatusCode;
use reqwest::header::CONTENT_TYPE;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

pub fn pull(source: &Source, fetcher: Fetcher, folder: &mut Folder) -> Result<()> {
    let takes = &["CLIENT_ID", "CLIENT_SECRET", "TOKEN"];
    let mut api = Api { source, fetcher, credential: Credential::None, header: None, takes };
    let Some(token) = token(&mut api)? else {
        return each_article(&mut api, |name, article| {
            api::save(folder, source, (name, &article["html_url"]), article, Shown::ToAnyone)
        });
    };
    // A whole help centre may need a sign-in, which no article says.
    let mut public = FxHashSet::default();
    let listed = each_article(&mut api, |name, _| {
        public.insert(name.to_owned());
        folder.check_count(public.len())
    });
    listed.or_else(|error| match error.downcast_ref() {
        Some(Refused(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)) if public.is_empty() => {
            Ok(())
        }
        _ => Err(error),
    })?;
    api.credential = Credential::Bearer(token);
    each_article(&mut api, |name, article| {
        let shown = if public.contains(name) { Shown::ToAnyone } else { Shown::Unknown };
        let mut article = article.clone();
        let is_marked = article["draft"] == true
            || !article["user_segment_id"].is_null()
            || article["user_segment_ids"].get(0).is_some();
        if let Some(fields) =
            article.as_object_mut().filter(|_| shown == Shown::Unknown && !is_marked)
        {
            fields.insert("login_required".to_owned(), true.into());
        }
        api::save(folder, source, (name, &article["html_url"]), &article, shown)
    })
}

/// OAuth's client credentials, or a token that was got in that way. Zendesk has ended its API tokens.
fn token(api: &mut Api) -> Result<Option<String>> {
    let (id, secret) = match (api.secret("CLIENT_ID")?, api.secret("CLIENT_SECRET")?) {
        (Some(id), Some(secret)) => (id, secret),
        (None, None) => return api.secret("TOKEN"),
        _ => bail!(
            "set both {} and {}, or neither",
            api.source.variable("CLIENT_ID"),
            api.source.variable("CLIENT_SECRET")
        ),
    };
    let (url, seconds) =
        (api.fetcher.home.join("/oauth/tokens")?, 60 * (api.source.max_minutes.get() + 5));
    let grant = json!({ "grant_type": "client_credentials", "client_id": id, "client_secret": secret, "scope": "read", "expires_in": seconds });
    let request = api
        .fetcher
        .client
        .post(url.clone())
        .header(CONTENT_TYPE, "application/json")
        .body(grant.to_string());
    let reply = api.send(&url, request)?;
    Ok(Some(
        reply["access_token"]
            .as_str()
            .context("Zendesk gave no token; check the OAuth client")?
            .to_owned(),
    ))
}

fn each_article(api: &mut Api, mut take: impl FnMut(&str, &Value) -> Result<()>) -> Result<()> {
    for locale in api::list(&mut api.get("/api/v2/help_center/locales")?, "locales")? {
        let locale = api::plain(&locale)?;
        api.each_page(
            format!("/api/v2/help_center/{locale}/articles.json?page[size]=100"),
            |_, mut page| {
                for article in api::list(&mut page, "articles")? {
                    take(&format!("{locale}/{}", api::plain(&article["id"])?), &article)?;
                }
                match page["meta"]["has_more"].as_bool() {
                    Some(true) => Ok(Some(
                        page["links"]["next"]
                            .as_str()
                            .context("a list has more pages, and names none; pull again later")?
                            .to_owned(),
                    )),
                    Some(false) => Ok(None),
                    None => Ok(page["next_page"].as_str().map(str::to_owned)),
                }
            },
        )?;
    }
    Ok(())
}
