//! A server that searches the stored index without loading it.

use crate::harness::*;
use crate::index::{INDEX, indexed, replies, spoil};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::fs;

/// Indexes the site, and spoils the parts that only loading reads. So a server that loads the
/// index says so in its log.
fn in_place(site: Site) -> Site {
    site.ctl(&["index"]).text(0);
    spoil(&site, "files/offsets");
    site
}

fn has_loaded(site: &Site) -> bool {
    site.read("logs/calls.log").contains("files/offsets")
}

fn of_two_audiences() -> Site {
    let site = Site::sample().open();
    site.write("data/en/pay.md", "# Paying\n\nPay by card. See [the rota](../rota.md).");
    site.write("data/fr/pay.md", "# Payer\n\nLe paiement se fait par carte bancaire.");
    site.write("data/rota.md", "---\naudience: staff\n---\n# Card rota\n\nWho checks a card.");
    let clients = [("desk", TOKEN, "['public']"), ("staff", "other", "['public', 'staff']")]
        .map(|(name, token, audiences)| client(name, token, &format!("audiences = {audiences}")));
    site.set(&format!("data.audiences = ['public', 'staff']\nclients = [{}]", clients.join(", ")))
}

fn everything(session: &mut Session) -> Value {
    let searches = [LOGIN, "pay by card", "paiement par carte", "Card rota", "ROTA", "invoyce"]
        .map(|query| session.search(query));
    let articles = ["kb-109", "en/pay", "fr/pay", "rota", "none"].map(|id| session.get(id));
    let resources = session.request("resources/list", json!({}))["result"]["resources"].take();
    let uris = resources.as_array().unwrap().iter().map(|one| one["uri"].as_str().unwrap());
    let contents = Vec::from_iter(uris.map(|uri| session.resource(uri)));
    let completion = json!({
        "ref": { "type": "ref/prompt", "name": "format" },
        "argument": { "name": "doc_id", "value": "kb-10" },
    });
    let quote =
        json!({ "article_id": "en/pay", "quote": "Le paiement se fait par carte bancaire." });
    let rest =
        [session.request("completion/complete", completion), session.call("cite_article", quote)];
    json!([searches, articles, resources, contents, rest])
}

#[test]
fn each_audience_gets_the_replies_that_the_files_give() {
    let sites = [in_place(of_two_audiences()), of_two_audiences()];
    let [stored, plain] = sites.each_ref().map(|site| {
        let mut session = site.serve_http();
        [TOKEN, "other"].map(|token| {
            session.token = token.to_owned();
            everything(&mut session)
        })
    });
    assert_eq!(stored, plain);
    assert!(!has_loaded(&sites[0]));
    assert_eq!(stored.map(|replies| replies.to_string().contains("Who checks")), [false, true]);
}

#[test]
fn a_client_with_other_audiences_than_at_the_build_gets_its_own() {
    let site = in_place(of_two_audiences());
    let site = site.set(&format!("clients = [{}]", client("desk", TOKEN, "audiences = ['staff']")));
    let mut session = site.serve_http();
    assert_eq!(session.get("rota")["id"], "rota");
    assert_eq!(session.get("kb-001")["status"], "not_found");
}

#[test]
fn the_log_is_told_the_same_and_the_index_names_no_file_that_it_does_not_hold() {
    let sites = [Site::sample(), Site::sample()];
    for site in &sites {
        site.write("data/zorglub.json", "[{");
        std::os::unix::fs::symlink("nowhere", site.path("data/zorglub.md")).unwrap();
    }
    let [stored, plain] = sites;
    let stored = in_place(stored);
    let [found, expected] = [&stored, &plain].map(|site| {
        site.serve().finish();
        let fields = ["file", "line", "message", "articles", "problems", "withheld", "ignored"];
        let events = site.events("").into_iter();
        let mut told =
            Vec::from_iter(events.map(|one| json!(fields.map(|key| &one[key])).to_string()));
        told.sort();
        told
    });
    assert_eq!(found, expected);
    assert_eq!(stored.events("problem").len(), 2);
    assert!(!String::from_utf8_lossy(&fs::read(stored.path(INDEX)).unwrap()).contains("zorglub"));
    assert_has(&stored.set("data.on_invalid = 'refuse'").refusal(), &["zorglub.json"]);
}

#[test]
fn a_new_file_that_withholds_a_folder_counts_before_the_first_answer() {
    let site = in_place(Site::sample());
    assert_eq!(site.serve().get("kb-109")["id"], "kb-109");
    site.write("data/billing/_index.md", "---\ndraft: true\n---\n");
    assert_eq!(site.serve().get("kb-109")["status"], "not_found");
}

#[test]
#[ignore = "waits on a clock: cargo test --test e2e -- --ignored"]
fn dates_that_pass_after_the_build_count_in_a_running_server_and_in_a_new_one() {
    let site = Site::sample();
    let soon = Timestamp::now() + SignedDuration::from_secs(6);
    let page = |key: &str| format!("---\n{key}: {soon:.0}\n---\n# Offer\n\nText.");
    site.write("data/old.md", page("expires"));
    site.write("data/new.md", page("publishDate"));
    site.ctl(&["index"]).text(0);
    let mut running = site.serve();
    eventually(|| Timestamp::now() > soon);
    assert_eq!(running.get("old")["status"], "not_found");
    eventually(|| running.get("new")["id"] == "new");
    let mut fresh = site.serve();
    assert!(fresh.get("old")["status"] == "not_found" && fresh.get("new")["id"] == "new");
}

#[test]
fn an_index_that_is_cut_overwritten_replaced_or_removed_while_in_use_changes_no_answer() {
    let other = Site::with(json!([article("kb-102", "Wrong", &"Wrong text. ".repeat(9000))]));
    other.ctl(&["index"]).text(0);
    let other = fs::read(other.path(INDEX)).unwrap();
    let mut expected = Site::sample().serve();
    for harm in ["cut", "overwritten", "replaced", "removed"] {
        let site = indexed();
        let mut session = site.serve();
        assert_eq!(session.get("kb-001")["id"], "kb-001");
        if matches!(harm, "replaced" | "removed") {
            fs::remove_file(site.path(INDEX)).unwrap();
        }
        match harm {
            "cut" => site.write(INDEX, ""),
            "overwritten" | "replaced" => site.write(INDEX, &other),
            _ => {}
        }
        assert_eq!(session.search(LOGIN), expected.search(LOGIN), "{harm}");
        assert_eq!(session.get("kb-102"), expected.get("kb-102"), "{harm}");
        let is_logged = site.read("logs/calls.log").contains("the stored index is not used");
        assert_eq!(is_logged, matches!(harm, "cut" | "overwritten"), "{harm}");
    }
}

#[test]
fn an_edit_moves_a_running_server_from_the_index_to_the_files() {
    let sites = [in_place(Site::sample()), Site::sample()];
    let mut session = sites[0].serve();
    assert!(!session.search(LOGIN).is_empty() && !has_loaded(&sites[0]));
    sites.iter().for_each(|site| site.write("data/new.md", "# Refund\n\nA new page."));
    eventually(|| session.get("new")["id"] == "new");
    assert!(has_loaded(&sites[0]));
    assert_eq!(json!(session.search("refund")), replies(&sites[1])[0][4]);
}

#[test]
fn the_handshake_does_not_wait_for_a_large_catalogue_and_a_call_does() {
    let many = (0..10_000).map(|at| article(&format!("n{at}"), "Title", &"Some words. ".repeat(4)));
    let site = Site::with(many.collect()).open();
    let mut session = site.serve();
    assert!(session.request("tools/list", json!({}))["result"]["tools"].is_array());
    assert!(site.events("catalog").is_empty());
    assert_eq!(session.get("n9999")["id"], "n9999");
    assert!(session.request("ping", json!({}))["result"].is_object());
    assert_eq!(session.notifications, [] as [Value; 0]);
}

#[test]
fn a_large_catalogue_with_nothing_to_serve_still_ends_the_server() {
    let site = Site::of(&[("a.json", &format!("[{{{}", " ".repeat(1 << 20)))]);
    assert_has(&site.refusal(), &["no article to serve", "a.json"]);
    assert_has(&site.run(AGENT, &["--question", LOGIN]).error(), &["no article to serve"]);
}

#[test]
fn an_editors_swap_file_leaves_the_index_in_place_and_is_counted() {
    let site = in_place(Site::sample());
    site.serve().finish();
    site.write("data/billing/.faq.md.swp", "Text.");
    assert_eq!(site.serve().get("kb-109")["id"], "kb-109");
    assert!(!has_loaded(&site));
    assert_eq!(column(&site.events("catalog"), "ignored"), json!([0, 1]));
}

#[test]
fn a_date_that_has_not_come_leaves_the_index_in_place() {
    let site = in_place(Site::of(&[("a.md", "---\nexpires: 2999-01-01\n---\n# A\n\nText.")]));
    assert!(site.serve().get("a")["id"] == "a" && !has_loaded(&site));
}
