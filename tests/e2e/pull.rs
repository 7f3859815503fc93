//! `supportkb pull`, from websites.

use crate::harness::*;
use crate::web_mock::{Reply, Web, html, reply};
use serde_json::{Value, json};
use std::fs;
use std::io::Write;

pub fn with_source(kind: &str, url: &str, more: &str) -> Site {
    Site::empty().set(&format!("data.lock = 'articles'\nsources = [{{ name = 'help', kind = '{kind}', url = '{url}', {more} }}]"))
}

pub fn pull(site: &Site) -> Value {
    site.ctl(&["pull", "--json"]).json(0)["sources"][0].take()
}

fn page(title: &str, text: &str) -> Reply {
    html(&format!(
        "<!DOCTYPE html><html><head><title>{title}</title></head><body><main><h1>{title}</h1>{text}</main></body></html>"
    ))
}

fn sitemap(web: &Web, paths: &[&str]) -> Reply {
    let entries: String =
        paths.iter().map(|path| format!("<url><loc>{}{path}</loc></url>", web.url)).collect();
    reply(
        200,
        "content-type: application/xml",
        format!("<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</urlset>"),
    )
}

/// Two pages and their sitemap.
fn small_site() -> (Web, Site) {
    let web = Web::start();
    web.set("/sitemap.xml", sitemap(&web, &["/hours/", "/billing/refunds.html"]));
    web.set(
        "/hours/",
        page(
            "Hours",
            "<p>Nine to six. See <a href='../billing/refunds.html#delay'>refunds</a>.</p>",
        ),
    );
    web.set("/billing/refunds.html", page("Refunds", "<h2 id=delay>Delay</h2><p>Five days.</p>"));
    let site = with_source("website", &format!("{}/sitemap.xml", web.url), "");
    (web, site)
}

fn files(folder: &std::path::Path) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut all = Vec::from_iter(entries.flat_map(|path| {
        if path.is_dir() { files(&path) } else { vec![(path.clone(), fs::read(&path).unwrap())] }
    }));
    all.sort();
    all
}

#[test]
fn a_running_server_follows_the_site_with_no_approval_and_no_needless_download() {
    let (web, site) = small_site();
    assert_eq!(pull(&site)["added"], json!(["help/hours.html", "help/billing/refunds.html"]));
    site.ctl(&["index"]).text(0);
    let mut session = site.serve();
    let hours = session.get("help/hours");
    assert_eq!(hours["url"], format!("{}/hours/", web.url));
    assert_has(
        hours["body"].as_str().unwrap(),
        &[&format!("({}/billing/refunds.html#delay)", web.url)],
    );
    assert_eq!(site.ctl(&["review", "--json"]).json(0)["changes"], json!([]));
    assert_has(
        &site.ctl(&["check"]).text(0),
        &["help was last pulled less than an hour ago", "0 warnings"],
    );

    web.asked();
    assert_eq!(pull(&site)["unchanged"], 2);
    assert_eq!(Vec::from_iter(web.asked().iter().map(|asked| asked.status)), [404, 304, 304, 304]);

    web.set("/sitemap.xml", sitemap(&web, &["/hours/", "/billing/refunds.html", "/new"]));
    web.set("/hours/", page("Hours", "<p>Ten to six.</p>"));
    web.set("/billing/refunds.html", reply(403, "", ""));
    web.set("/new", page("New", "<p>Fresh.</p>"));
    let report = site.ctl(&["pull", "--json"]).json(0);
    let [added, changed, removed] =
        ["added", "changed", "removed"].map(|key| &report["sources"][0][key][0]);
    assert_eq!(
        [added, changed, removed],
        ["help/new.html", "help/hours.html", "help/billing/refunds.html"]
    );
    assert_eq!(session.get("help/hours")["body"], "Ten to six.");
    assert_eq!(session.get("help/billing/refunds")["status"], "not_found");
    assert!(report["indexed"] == true && !site.check().1.contains("stored index"));
}

#[test]
fn a_pull_that_cannot_read_everything_changes_nothing() {
    let cut = || reply(200, "content-type: text/html\ncontent-length: 9999", "<p>Nine");
    for (path, failure, cause) in [
        ("/billing/refunds.html", reply(500, "", ""), "500"),
        ("/billing/refunds.html", cut(), "cannot fetch"),
        ("/billing/refunds.html", reply(429, "retry-after: 86400", ""), "asks for a wait"),
        ("/robots.txt", reply(503, "", ""), "robots.txt"),
        ("/sitemap.xml", reply(200, "", "<urlset></urlset>"), "lists no article"),
        ("/sitemap.xml", reply(200, "", "<urlset><url><loc>"), "not whole XML"),
        ("/sitemap.xml", html("<p>Please wait.</p>"), "no list of pages"),
        (
            "/sitemap.xml",
            reply(200, "", "<sitemapindex><sitemap><loc>/gone.xml</loc></sitemap></sitemapindex>"),
            "404",
        ),
    ] {
        let (web, site) = small_site();
        pull(&site);
        let before = files(&site.path("data"));
        web.set("/hours/", page("Hours", "<p>Ten to six.</p>"));
        web.set(path, failure);
        let ran = site.ctl(&["pull"]);
        assert_has(&ran.stderr, &[cause, "left as it was"]);
        assert!(ran.status == 2 && files(&site.path("data")) == before, "{cause}");
    }
}

#[test]
fn links_are_followed_under_one_address_by_the_sites_rules() {
    let (web, elsewhere) = (Web::start(), Web::start());
    let links = [
        "a?utm_source=home",
        "a#x",
        "a?sort=date",
        "secret/",
        "blog/post",
        "../shop",
        "moved",
        "away",
        "logo.png",
        "%2e%2e%2f%2e%2e%2fpolicy.html",
        &format!("{}/b", elsewhere.url),
    ];
    web.set("/robots.txt", reply(200, "", "User-agent: *\nDisallow: /help/secret\n"));
    web.set("/help", reply(301, "location: /help/", ""));
    web.set(
        "/help/",
        page("Help", &links.map(|link| format!("<p><a href='{link}'>Read on</a></p>")).concat()),
    );
    let canonical = html("<link rel=canonical href='/help/a'><title>A</title><p>Alpha.</p>");
    web.script("/help/a", vec![reply(429, "retry-after: 0", ""), canonical.clone()]);
    web.set("/help/a?sort=date", canonical);
    web.set("/help/moved", reply(302, "location: a", ""));
    web.set("/help/away", reply(302, &format!("location: {}/c", elsewhere.url), ""));
    web.set("/help/%2e%2e%2f%2e%2e%2fpolicy.html", page("Odd", "<p>Text.</p>"));
    web.set("/sitemap.xml", sitemap(&web, &["/shop", "/help/orphan"]));
    web.set("/help/orphan", page("Orphan", "<p>Unlinked.</p>"));
    let site = with_source("website", &format!("{}/help", web.url), "exclude = ['/help/blog/**']");
    let report = pull(&site);
    assert_eq!(site.check().0, json!(["help/a", "help/index", "help/orphan", "help/policy"]));
    assert_has(&report["skipped"].to_string(), &["forbidden by robots.txt", "is on another host"]);
    let asked = web.asked();
    assert!(elsewhere.asked().is_empty());
    assert!(
        !asked.iter().any(|one| ["secret", "blog", "shop", "logo"]
            .iter()
            .any(|word| one.path.contains(word))),
        "{asked:?}"
    );
    assert_has(
        &site
            .set(&format!(
                "sources = [{{ name = 'few', kind = 'website', url = '{}/help/', max_pages = 2 }}]",
                web.url
            ))
            .ctl(&["pull"])
            .stderr,
        &["over 2 pages", "max_pages"],
    );
}

#[test]
fn a_page_that_stands_in_for_an_article_is_named_and_not_served() {
    let web = Web::start();
    let pages = [
        (
            "/login",
            html(
                "<title>Acme</title><form><input name=user><input type=password><button>Go</button></form>",
            ),
            "sign-in page",
        ),
        ("/lost", page("404 - Page introuvable", "<p>Revenez à l’accueil.</p>"), "error page"),
        (
            "/app",
            html(
                "<title>Acme</title><noscript>Enable it.</noscript><div id=root></div><script src=a.js></script>",
            ),
            "without JavaScript",
        ),
        ("/picture", reply(200, "content-type: image/png", "PNG"), "no web page"),
        ("/gone", page("Well, well", "<p>Our cat has hidden this one.</p>"), "error page"),
    ];
    pages.iter().for_each(|(path, page, _)| web.set(path, page.clone()));
    web.set("*", pages[4].1.clone());
    web.set("/robots.txt", reply(404, "", ""));
    web.set("/errors", page("Fix a 404 error", "<p>Check the address.</p>"));
    web.set("/sign-in", page("Sign in", "<p>Use your work address.</p>"));
    web.set(
        "/latin",
        reply(
            200,
            "content-type: text/html; charset=iso-8859-1",
            b"<title>D\xe9lais</title><p>Deux journ\xe9es.</p>",
        ),
    );
    web.set(
        "/quiet",
        Reply {
            headers: "content-type: text/html\r\nx-robots-tag: noindex\r\n".to_owned(),
            ..page("Quiet", "<p>Hush.</p>")
        },
    );
    let paths = Vec::from_iter(
        pages.iter().map(|(path, ..)| *path).chain(["/errors", "/sign-in", "/latin", "/quiet"]),
    );
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zipped.write_all(&sitemap(&web, &paths).body).unwrap();
    web.set(
        "/pages.xml.gz",
        reply(200, "content-type: application/gzip", zipped.finish().unwrap()),
    );
    web.set(
        "/index.xml",
        reply(
            200,
            "",
            format!(
                "<sitemapindex><sitemap><loc>{}/pages.xml.gz</loc></sitemap></sitemapindex>",
                web.url
            ),
        ),
    );
    let site = with_source("website", &format!("{}/index.xml", web.url), "")
        .set("data.encoding = 'windows-1252'");
    let report = pull(&site);
    for ((path, _, cause), skipped) in pages.iter().zip(report["skipped"].as_array().unwrap()) {
        assert_has(&skipped.to_string(), &[path, cause]);
    }
    assert_eq!(site.check().0, json!(["help/errors", "help/latin", "help/sign-in"]));
    assert_eq!(site.serve().get("help/latin")["body"], "Deux journées.");
    assert_has(&site.ctl(&["review"]).text(1), &["doubted: help/quiet", "X-Robots-Tag"]);
}

#[test]
fn a_firewalls_challenge_removes_no_page() {
    let (web, site) = small_site();
    pull(&site);
    web.set("/hours/", reply(403, "cf-mitigated: challenge", "Just a moment..."));
    assert_has(&site.ctl(&["pull"]).stderr, &["/hours/ asks whether its reader is a robot"]);
    assert_eq!(site.check().0, json!(["help/billing/refunds", "help/hours"]));
}

#[test]
fn llms_txt_gives_markdown_that_links_to_its_page_and_includes_no_local_file() {
    let web = Web::start();
    web.set("/llms.txt", reply(200, "content-type: text/plain", "# Acme\n\n## Docs\n- [A](/a.md): notes\n- [B](b/index.html.md)\n- [C](https://example.org/c)\n"));
    web.set(
        "/a.md",
        reply(
            200,
            "content-type: text/markdown",
            "# A\n\nAlpha.\n\n--8<-- \"_includes/local.md\"\n",
        ),
    );
    web.set("/a", page("A", "<p>Alpha.</p>"));
    web.set("/b/index.html.md", reply(200, "", "# B\n\nType {{ customer.name }} in the reply."));
    let site = with_source("website", &format!("{}/llms.txt", web.url), "");
    site.write("data/_includes/local.md", "Secret.");
    assert_has(&pull(&site)["skipped"].to_string(), &["example.org/c"]);
    let mut session = site.serve();
    assert_eq!(session.get("help/a")["url"], format!("{}/a", web.url));
    assert_eq!(session.get("help/b")["url"], format!("{}/b/index.html.md", web.url));
    assert_eq!(session.get("help/b")["body"], "Type {{ customer.name }} in the reply.");
    assert!(!session.get("help/a").to_string().contains("Secret"));
}

#[test]
fn a_source_approves_only_what_it_gave_and_touches_only_its_own_folder() {
    let (web, site) = small_site();
    site.write("data/help/mine.md", "# Mine\n\nText.");
    assert_has(&site.ctl(&["pull"]).stderr, &["did not make"]);
    fs::rename(site.path("data/help"), site.path("mine")).unwrap();
    pull(&site);
    fs::rename(site.path("mine/mine.md"), site.path("data/help/mine.md")).unwrap();
    site.write("data/help/hours.html", "<h1>Hours</h1><p>Never.</p>");
    assert_eq!(site.check().0, json!(["help/billing/refunds"]));
    assert_eq!(pull(&site)["foreign"], json!(["help/mine.md"]));
    assert_eq!(site.read("data/help/mine.md"), "# Mine\n\nText.");
    assert_eq!(site.check().0, json!(["help/billing/refunds", "help/hours"]));

    let site = site.set("data.lock = 'text'");
    assert_eq!(site.check().0, json!([]));
    site.ctl(&["approve", "help/hours"]).text(0);
    assert_eq!(site.check().0, json!(["help/hours"]));
    let site = site.set(&format!("data.lock = 'off'\nsources = [{{ name = 'help', kind = 'website', url = '{}/sitemap.xml', audience = 'staff' }}]", web.url));
    assert_has(&site.check().1, &["0 articles are served", "its audience (staff)"]);
    assert_has(
        &site.set("sources = []").check().1,
        &["0 articles are served", "not pulled from a source that the policy has"],
    );
}

#[test]
fn a_killed_pull_leaves_the_old_folder_and_the_next_one_clears_up() {
    let (web, site) = small_site();
    pull(&site);
    web.set("/hours/", page("Hours", "<p>Ten to six.</p>"));
    web.script(
        "/billing/refunds.html",
        vec![reply(429, "retry-after: 600", ""), reply(404, "", "")],
    );
    let mut child = site.command(CTL).arg("pull").spawn().unwrap();
    eventually(|| web.asked().iter().any(|asked| asked.status == 429));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_has(site.serve().get("help/hours")["body"].as_str().unwrap(), &["Nine to six"]);
    assert_eq!(pull(&site)["removed"], json!(["help/billing/refunds.html"]));
    assert!(!site.path("data/.supportkb.new-help").exists());
}

#[test]
fn two_commands_lead_from_an_address_to_a_cited_answer() {
    let (web, site) = small_site();
    let ran = site.ctl(&["init", "kb", "--from", &format!("{}/sitemap.xml", web.url)]);
    assert_has(&ran.text(0), &["2 articles are served"]);
    let policy = site.path("kb/policy.toml");
    let answer = site.run(AGENT, &["--policy", policy.to_str().unwrap(), "refunds delay"]).json(0);
    assert_has(
        answer["citation"]["url"].as_str().unwrap(),
        &[&format!("{}/billing/refunds.html", web.url)],
    );
    assert_has(
        &site.ctl(&["policy", "explain", "--policy", "kb/policy.toml"]).text(0),
        &["Source help: the website at"],
    );
    assert_has(
        &site.ctl(&["init", "other", "--from", "http://help.example.org/"]).error(),
        &["https://"],
    );
}

#[test]
fn the_metrics_give_the_age_of_the_last_good_pull() {
    let (_web, site) = small_site();
    pull(&site);
    site.write("data/help/.supportkb.pulled", "2001-01-01T00:00:00Z");
    assert_has(&site.check().1, &["warning: help:1: this source was not pulled"]);
    let text = site.set("http.metrics = true").serve_http().http("GET /metrics", "", "").1;
    let age = text.lines().find_map(|line| {
        line.strip_prefix("supportkb_source_age_seconds{source=\"help\"} ")?.parse::<f64>().ok()
    });
    assert!(age.unwrap() > 7e8, "{text}");
}

#[test]
fn check_compares_links_and_anchors_with_the_built_site_or_the_live_one() {
    let web = Web::start();
    let site = Site::of(&[
        ("a.md", "# A\n\n## Fees\n\nSee [b](b.md).\n\n## Délais\n\nText."),
        ("b.md", "# B\n\nText."),
    ])
    .set(&format!("data.url = '{}/docs/{{path}}/'", web.url));
    let built = "<h2 id=fees>Fees</h2><h2 id=delais>Délais</h2>";
    web.set("/docs/a/", html(built));
    site.write("site/a/index.html", built);
    for arguments in [&["check", "--links"][..], &["check", "--links", "site"]] {
        assert_has(
            &site.ctl(arguments).text(1),
            &["#d%C3%A9lais: the page has no such anchor", "/docs/b/: ", "2 of 4 links are broken"],
        );
    }
    site.write("site/a/index.html", built.replace("delais", "délais"));
    site.write("site/b.html", "<p>B</p>");
    assert_has(&site.ctl(&["check", "--links", "site"]).text(0), &["0 of 4"]);
}

#[test]
fn a_home_page_may_send_on_by_script_and_its_dead_links_are_told_briefly() {
    let web = Web::start();
    let dead = String::from_iter((0..12).map(|at| format!("<a href=/gone{at}>Gone</a> ")));
    web.set(
        "/robots.txt",
        reply(200, "content-type: text/plain", "User-agent: *\nDisallow: /shop"),
    );
    web.set("/", html("<html><script>location.replace('en/');</script></html>"));
    web.set(
        "/en/",
        page("Hours", &format!("<p>Nine to six at <a href=/shop>the shop</a>. {dead}.")),
    );
    let site = with_source("website", &format!("{}/", web.url), "");
    assert_has(&site.ctl(&["pull"]).text(0), &["added: help/en.html", "skipped: 2 more"]);
    assert_has(
        &site.ctl(&["check", "--links"]).text(1),
        &["robots.txt forbids it: 1.", "12 of 13 links", "on the site"],
    );
}

#[test]
fn a_site_that_shows_one_notice_everywhere_changes_nothing() {
    let web = Web::start();
    web.set("/", page("Help", "<p>See <a href=a>this</a> and <a href=b>that</a>.</p>"));
    ["/a", "/b"].iter().for_each(|path| web.set(path, page(path, "<p>Text.</p>")));
    let site = with_source("website", &format!("{}/", web.url), "");
    pull(&site);
    let before = files(&site.path("data/help"));
    web.set("/", page("Hold tight", "<p>Our engineers are at work.</p>"));
    assert_has(&site.ctl(&["pull"]).stderr, &["as during maintenance"]);
    assert_eq!(files(&site.path("data/help")), before);
}

#[test]
fn a_notice_is_known_by_its_words_or_its_address_and_steps_make_an_article() {
    let web = Web::start();
    let paths = ["/partners", "/oops", "/moved", "/lost.md", "/denied"];
    web.set("/sitemap.xml", sitemap(&web, &paths));
    web.set("/partners", page("Partners", "<p>You must be signed in to view this article.</p>"));
    web.set("/oops", page("Oops!", "<p>The page you were looking for doesn't exist.</p>"));
    web.set("/moved", reply(302, "location: /login?next=/moved", ""));
    web.set("/login?next=/moved", page("Welcome back", "<p>Type your address.</p>"));
    web.set("/lost.md", reply(200, "content-type: text/markdown", "# Page Not Found\n\nSorry."));
    web.set("/denied", page("Access denied", "<ol><li>Sign out.<li>Sign in again.</ol>"));
    let site = with_source("website", &format!("{}/sitemap.xml", web.url), "");
    let skipped = pull(&site)["skipped"].take();
    for (at, cause) in ["sign-in", "error", "sign-in", "error"].into_iter().enumerate() {
        assert_has(&skipped[at].to_string(), &[paths[at], cause]);
    }
    assert_eq!(site.check().0, json!(["help/denied"]));
}

#[test]
fn a_header_that_keeps_an_unchanged_page_from_search_is_obeyed() {
    let (web, site) = small_site();
    pull(&site);
    web.set("/hours/", reply(304, "x-robots-tag: noindex", ""));
    pull(&site);
    assert_eq!(site.check().0, json!(["help/billing/refunds"]));
}
