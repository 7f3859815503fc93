//! `supportkb pull`, from mocks of the help desks' APIs. Their replies are in `tests/fixtures/desks.json`.

use crate::harness::*;
use crate::pull::{pull, with_source};
use crate::web_mock::{Web, json, reply};
use serde_json::{Value, json};

const SECRET: &str = "hunter2hunter2";

/// One of the fixture's objects, with these fields changed.
fn sample(kind: &str, changes: Value) -> Value {
    let mut all: Value = serde_json::from_str(include_str!("../fixtures/desks.json")).unwrap();
    all[kind].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    all[kind].take()
}

fn pull_with(site: &Site, variables: &[(&str, &str)]) -> Ran {
    let ran =
        Ran::from(site.command(CTL).arg("pull").envs(variables.iter().copied()).output().unwrap());
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains(SECRET));
    ran
}

fn zendesk_list(locale: &str) -> String {
    format!("/api/v2/help_center/{locale}/articles.json?page[size]=100")
}

#[test]
fn zendesk_is_read_in_every_locale_and_page_and_a_deleted_article_goes() {
    let web = Web::start();
    let article = |id: u32, locale: &str| {
        sample(
            "zendesk",
            json!({ "id": id, "locale": locale, "html_url": format!("https://acme.example/hc/{locale}/articles/{id}") }),
        )
    };
    let last = |articles: Value| {
        json(
            json!({ "articles": articles, "meta": { "has_more": false }, "links": { "next": "https://elsewhere.invalid/" } }),
        )
    };
    let first = |next: &str| {
        json(
            json!({ "articles": [article(1, "en-us")], "meta": { "has_more": true }, "links": { "next": next } }),
        )
    };
    web.set(
        "/api/v2/help_center/locales",
        json(json!({ "locales": ["en-us", "fr"], "default_locale": "en-us" })),
    );
    web.set(&zendesk_list("en-us"), first(&format!("{}/next", web.url)));
    web.script(
        "/next",
        vec![reply(429, "retry-after: 0", ""), last(json!([article(2, "en-us")])), last(json!([]))],
    );
    web.set(&zendesk_list("fr"), last(json!([article(1, "fr")])));
    let site = with_source("zendesk", &web.url, "");
    pull(&site);
    assert_eq!(site.check().0, json!(["1", "1", "2"]));
    assert_eq!(
        site.serve().result("get_article", json!({ "article_id": "1", "language": "fr" }))["url"],
        "https://acme.example/hc/fr/articles/1"
    );
    assert!(web.asked().iter().all(|asked| !asked.head.contains("authorization")));
    assert_eq!(pull(&site)["removed"], json!(["help/en-us/2.json"]));

    let elsewhere = Web::start();
    web.set(&zendesk_list("en-us"), first(&format!("{}/next", elsewhere.url)));
    assert_has(
        &pull_with(&site, &[("SUPPORTKB_HELP_TOKEN", SECRET)]).stderr,
        &["not on the source's host"],
    );
    web.set(&zendesk_list("en-us"), reply(302, &format!("location: {}/", elsewhere.url), ""));
    assert_eq!(pull_with(&site, &[("SUPPORTKB_HELP_TOKEN", SECRET)]).status, 2);
    assert!(elsewhere.asked().is_empty());
}

#[test]
fn what_zendesk_shows_only_with_credentials_keeps_its_markings_and_needs_approval() {
    let web = Web::start();
    let all = [
        json!({ "id": 1 }),
        json!({ "id": 2, "draft": true }),
        json!({ "id": 3, "user_segment_id": 7 }),
        json!({ "id": 4 }),
    ]
    .map(|changes| sample("zendesk", changes));
    web.set("/oauth/tokens", json(json!({ "access_token": "granted", "token_type": "bearer" })));
    web.set("/api/v2/help_center/locales", json(json!({ "locales": ["en-us"] })));
    web.set(
        &zendesk_list("en-us"),
        json(json!({ "articles": all[..1], "meta": { "has_more": false } })),
    );
    web.set(
        &format!("signed {}", zendesk_list("en-us")),
        json(json!({ "articles": all, "meta": { "has_more": false } })),
    );
    let site = with_source("zendesk", &web.url, "").set("data.audiences = ['public', '7']");
    pull_with(
        &site,
        &[("SUPPORTKB_HELP_CLIENT_ID", "kb"), ("SUPPORTKB_HELP_CLIENT_SECRET", SECRET)],
    )
    .text(0);
    let asked = web.asked();
    assert_has(&asked[0].body, &["client_credentials", SECRET]);
    assert_has(&asked.last().unwrap().head, &["authorization: Bearer granted"]);
    assert_eq!(site.check().0, json!(["1"]));
    site.ctl(&["approve", "--all"]).text(0);
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["1", "3"]));
    assert_has(&problems, &["2 is withheld: `draft`", "4 is withheld: its audience (signed-in)"]);
}

#[test]
fn intercom_is_read_by_pages_and_a_list_that_shifts_is_refused() {
    let web = Web::start();
    let article = |id: &str, mut changes: Value| {
        changes["id"] = id.into();
        sample("intercom", changes)
    };
    let page = |data: Value| {
        json(
            json!({ "type": "list", "data": data, "total_count": 4, "pages": { "total_pages": 2 } }),
        )
    };
    let reset = format!("x-ratelimit-reset: {}", jiff::Timestamp::now().as_second() + 1);
    web.script(
        "signed /articles?page=1&per_page=50",
        vec![
            reply(429, &reset, ""),
            page(json!([article("1", json!({})), article("2", json!({ "state": "draft" }))])),
        ],
    );
    let closed = article("3", json!({ "help_center_audience": "all_users" }));
    web.script(
        "signed /articles?page=2&per_page=50",
        vec![
            page(json!([closed, article("4", json!({ "url": null }))])),
            page(json!([closed, article("1", json!({}))])),
        ],
    );
    web.set("*", reply(401, "", SECRET));
    let site = with_source("intercom", &web.url, "");
    assert_has(&pull_with(&site, &[]).stderr, &["401", "SUPPORTKB_HELP_TOKEN"]);
    pull_with(&site, &[("SUPPORTKB_HELP_TOKEN", SECRET)]).text(0);
    assert!(web.asked().iter().all(|asked| asked.head.contains("intercom-version: 2.16")));
    let (ids, problems) = site.check();
    assert_eq!(ids, json!(["1", "1"]), "{problems}");
    assert_has(
        &problems,
        &[
            "2 is withheld: `state`",
            "3 is withheld: its audience",
            "4 is withheld: nobody has approved",
        ],
    );
    assert_has(
        &pull_with(&site, &[("SUPPORTKB_HELP_TOKEN", SECRET)]).stderr,
        &["changed during the pull"],
    );
}

#[test]
fn a_confluence_page_takes_the_restrictions_of_its_ancestors() {
    let web = Web::start();
    let page = |id: &str| {
        sample(
            "confluence",
            json!({ "id": id, "_links": { "webui": format!("/spaces/KB/pages/{id}") } }),
        )
    };
    web.set(
        "/wiki/api/v2/spaces?keys=KB",
        json(json!({ "results": [{ "id": "9", "key": "KB" }] })),
    );
    let links = json!({ "base": "https://acme.example/wiki", "next": "/wiki/api/v2/spaces/9/pages?cursor=x" });
    web.set(
        "/wiki/api/v2/spaces/9/pages?status=current&body-format=storage&limit=250",
        json(json!({ "results": [page("1"), page("2")], "_links": links })),
    );
    web.set(
        "/wiki/api/v2/spaces/9/pages?cursor=x",
        json(json!({ "results": [page("3"), page("4")], "_links": {} })),
    );
    for (id, above, groups) in [("1", "", 0), ("2", "1", 1), ("3", "1 2", 0), ("4", "5", 0)] {
        let ancestors =
            Vec::from_iter(above.split_whitespace().map(|id| json!({ "id": id, "type": "page" })));
        web.set(
            &format!("/wiki/api/v2/pages/{id}/ancestors?limit=250"),
            json(json!({ "results": ancestors })),
        );
        let restrictions = json!({ "user": { "results": [] }, "group": { "results": vec![json!({ "name": "hr" }); groups] } });
        web.set(&format!("/wiki/rest/api/content/{id}/restriction/byOperation/read?expand=restrictions.user,restrictions.group"), json(json!({ "restrictions": restrictions })));
    }
    let url = format!("{}/wiki/spaces/KB/overview", web.url);
    assert_has(&with_source("confluence", &url, "").ctl(&["pull"]).error(), &["add an audience"]);
    let site = with_source("confluence", &url, "audience = 'public'");
    pull_with(
        &site,
        &[("SUPPORTKB_HELP_USER", "kb@example.org"), ("SUPPORTKB_HELP_TOKEN", SECRET)],
    )
    .text(0);
    assert!(web.asked().iter().all(|asked| asked.head.contains("authorization: Basic ")));
    assert_eq!(site.check().0, json!([]));
    site.ctl(&["approve", "--all"]).text(0);
    assert_eq!(site.check().0, json!(["1"]));
    let served = site.serve().get("1");
    assert_eq!(
        [&served["body"], &served["url"]],
        ["Open Billing, and choose Cancel.", "https://acme.example/wiki/spaces/KB/pages/1"]
    );
}

#[test]
fn zendesk_skips_an_empty_article_and_fails_where_one_locale_is_refused() {
    let web = Web::start();
    let list = |articles| json(json!({ "articles": articles, "meta": { "has_more": false } }));
    let all =
        [json!({ "id": 1 }), json!({ "id": 2, "body": null })].map(|own| sample("zendesk", own));
    web.set("/api/v2/help_center/locales", json(json!({ "locales": ["en-us", "fr"] })));
    web.set(&zendesk_list("en-us"), list(json!(all)));
    web.set(&zendesk_list("fr"), list(json!([])));
    let site = with_source("zendesk", &web.url, "");
    assert_has(&pull(&site)["skipped"].to_string(), &["it has no text"]);
    site.ctl(&["check"]).text(0);
    web.set(&zendesk_list("fr"), reply(403, "", ""));
    web.set(&format!("signed {}", zendesk_list("fr")), list(json!([])));
    assert_eq!(pull_with(&site, &[("SUPPORTKB_HELP_TOKEN", SECRET)]).status, 2);
}

#[test]
fn an_excluded_path_leaves_out_a_translation_of_intercoms() {
    let web = Web::start();
    let mut article = sample("intercom", json!({}));
    article["translated_content"]["fr"]["url"] = "https://acme.example/fr/articles/1".into();
    web.set(
        "*",
        json(json!({ "data": [article], "total_count": 1, "pages": { "total_pages": 1 } })),
    );
    for (exclude, served) in [("", 2), ("exclude = ['/fr/**']", 1)] {
        let site = with_source("intercom", &web.url, exclude);
        pull(&site);
        assert_eq!(site.check().0.as_array().unwrap().len(), served);
    }
}
