//! One space of Confluence Cloud: a file for each page, which says whether it or a page above it is restricted.

use super::api::{self, Api, Credential, Refused};
use super::fetcher::Fetcher;
use super::folder::Folder;
use crate::catalog::Shown;
use crate::policy::Source;
use anyhow::{Context, Result, bail, ensure};
use content::text::pattern;
use regex::Regex;
use reqwest::StatusCode;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::sync::LazyLock;

/// Nothing, or only a list of the pages under it.
static NO_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\A(?:\s|</?p(?: [^>]*|/)?>|<ac:structured-macro ac:name="(?:children|pagetree)"[^>]*>"#,
        r"(?:<ac:parameter [^>]*>[^<]*</ac:parameter>)*|</ac:structured-macro>)*\z",
    ))
});

const MOST_A_REPLY: usize = 250;

pub fn pull(source: &Source, fetcher: Fetcher, folder: &mut Folder) -> Result<()> {
    let mut api = Api {
        source,
        fetcher,
        credential: Credential::None,
        header: None,
        takes: &["USER", "TOKEN"],
    };
    api.credential = match (api.secret("USER")?, api.secret("TOKEN")?) {
        (Some(user), Some(token)) => Credential::Basic(user, token),
        (_, token) => token.map_or(Credential::None, Credential::Bearer),
    };
    let (space, mut restricted) = (space(&mut api)?, FxHashMap::default());
    let first = format!(
        "/wiki/api/v2/spaces/{space}/pages?status=current&body-format=storage&limit={MOST_A_REPLY}"
    );
    api.each_page(first, |api, mut reply| {
        let usual = api.fetcher.home.join("/wiki")?.to_string();
        let site = reply["_links"]["base"].as_str().map_or(usual, str::to_owned);
        for page in api::list(&mut reply, "results")? {
            let (id, path) =
                (api::plain(&page["id"])?, page["_links"]["webui"].as_str().unwrap_or_default());
            let link = Value::from(format!("{site}{path}"));
            if page["body"]["storage"]["value"].as_str().is_some_and(|body| NO_TEXT.is_match(body))
            {
                folder.skip(link.as_str().unwrap_or_default(), "it has no text");
                continue;
            }
            let article = json!({
                "id": id, "status": page["status"], "title": page["title"], "body": page["body"],
                "restricted": is_restricted(api, &id, &mut restricted)?,
                "_links": { "base": site, "webui": path },
            });
            api::save(folder, source, (&id, &link), &article, Shown::AsMarked)?;
        }
        Ok(reply["_links"]["next"].as_str().map(str::to_owned))
    })
}

/// The id of the space whose key the source's address has, or else of the only one that can be seen.
fn space(api: &mut Api) -> Result<String> {
    let path = api.source.url.get().path().to_owned();
    let key = path.split_once("/spaces/").and_then(|(_, rest)| rest.split('/').next());
    if let Some(id) = key.filter(|_| path.contains("/api/v2/")) {
        return api::plain(&id.into());
    }
    let query = key.map(|key| format!("?keys={key}")).unwrap_or_default();
    let mut spaces = api::list(&mut api.get(&format!("/wiki/api/v2/spaces{query}"))?, "results")?;
    spaces.retain(|space| {
        key.is_none_or(|key| space["key"] == key || space["currentActiveAlias"] == key)
    });
    match &spaces[..] {
        [space] => api::plain(&space["id"]),
        _ => bail!(
            "its url must name one space that the token can see, as in https://SITE.atlassian.net/wiki/spaces/KEY"
        ),
    }
}

/// `known` has the answer for each page or folder by itself.
fn is_restricted(api: &mut Api, page: &str, known: &mut FxHashMap<String, bool>) -> Result<bool> {
    let above = api::list(
        &mut api.get(&format!("/wiki/api/v2/pages/{page}/ancestors?limit={MOST_A_REPLY}"))?,
        "results",
    )?;
    ensure!(
        above.len() < MOST_A_REPLY,
        "page {page} lies over {MOST_A_REPLY} levels deep; move it up"
    );
    for id in above.iter().map(|ancestor| api::plain(&ancestor["id"])).chain([Ok(page.to_owned())])
    {
        let id = id?;
        let is_restricted =
            known.get(&id).copied().map_or_else(|| has_restrictions(api, &id), Ok)?;
        known.insert(id, is_restricted);
        if is_restricted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_restrictions(api: &mut Api, id: &str) -> Result<bool> {
    let address = format!(
        "/wiki/rest/api/content/{id}/restriction/byOperation/read?expand=restrictions.user,restrictions.group"
    );
    let reply = match api.get(&address) {
        // What the token may not see is restricted.
        Err(error)
            if matches!(
                error.downcast_ref(),
                Some(Refused(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND))
            ) =>
        {
            return Ok(true);
        }
        reply => reply?,
    };
    let [users, groups] =
        ["user", "group"].map(|kind| reply["restrictions"][kind]["results"].as_array());
    let (users, groups) = users
        .zip(groups)
        .with_context(|| format!("the reply on page {id} does not say who may read it"))?;
    Ok(!users.is_empty() || !groups.is_empty())
}

#[test]
fn a_list_of_child_pages_is_no_text() {
    let list = r#"<ac:structured-macro ac:name="children"><ac:parameter ac:name="all">true</ac:parameter></ac:structured-macro>"#;
    let bodies = [" ".to_owned(), format!("<p />{list}"), format!("<p>Pick one.</p>{list}")];
    assert_eq!(bodies.map(|body| NO_TEXT.is_match(&body)), [true, true, false]);
}
