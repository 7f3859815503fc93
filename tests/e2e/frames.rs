//! What is served of a published site's HTML pages.

use crate::harness::*;
use serde_json::{Value, json};

const TOPICS: [&str; 4] = ["Refunds", "Invoices", "Parcels", "Devices"];

/// One page for each topic, with the topic in the place of "@".
fn publish(site: &Site, folder: &str, layout: &str) {
    for topic in TOPICS {
        site.write(&format!("data/{folder}{topic}.html"), layout.replace('@', topic));
    }
}

fn shown(site: &Site, id: &str) -> Value {
    let article = site.ctl(&["show", id, "--json"]).json(0);
    json!([article["title"], article["body"]])
}

#[test]
fn a_frame_goes_whatever_its_markup() {
    let text = "<p>All about @, in full.</p>";
    for layout in [
        format!(
            "<title>@ | Acme</title><div class=a><h1>Acme</h1><p>We use cookies.</p></div>\
            <div class=b><a href=/>Home</a> › @</div><div class=c><h2>@</h2>{text}\
            <div class=d>Was this helpful? <button>Yes</button></div>\
            <div class=e><a href=x>After @</a></div></div><div class=f>Acme is in Wales.</div>"
        ),
        format!(
            "<title>Acme: @</title><p><a href=/>Home</a> | <a href=/c>Contact</a></p><h1>@</h1>\
            {text}<hr><p>Next: <a href=x>After @</a></p><p>Acme is in Wales.</p>"
        ),
        format!(
            "<title>Acme</title><table><tr><td><a href=/>Home</a><br>Call us today.\
            <td><h1>@</h1>{text}<tr><td colspan=2>© Acme</table>"
        ),
    ] {
        let site = Site::empty();
        publish(&site, "", &layout);
        assert_eq!(
            shown(&site, "Parcels"),
            json!(["Parcels", "All about Parcels, in full."]),
            "{layout}"
        );
    }
}

#[test]
fn content_that_every_page_repeats_stays() {
    let site = Site::empty();
    publish(
        &site,
        "",
        "<h1>@</h1><div class=warning>Unplug it.</div><section><h2>Prerequisites</h2><p>An account.\
        </section><section><h2>Steps</h2><p>Open @ now.<p>Then save.</section>\
        <h2>See also</h2><ul><li><a href=https://x.test/>Terms</a></ul>",
    );
    let body = "⚠ Unplug it.\n\n## Prerequisites\n\nAn account.\n\n## Steps\n\nOpen Parcels now.\n\n\
        Then save.\n\n## See also\n\n- [Terms](https://x.test/)";
    assert_eq!(shown(&site, "Parcels"), json!(["Parcels", body]));
}

#[test]
fn each_site_in_a_folder_loses_its_own_frame_and_keeps_its_links() {
    let site = Site::empty().set("data.url = 'https://x.test/{path}'");
    for name in ["one", "two"] {
        let layout = format!(
            "<title>@ - {name}</title><div class=a><h3>Menu</h3><a href=m>é {name}</a></div>\
            <div class=b><p>See <a href=/f>@</a> first.<h2 id=more>More</h2>On @ too.</div>\
            <div class=c>Made by {name}.</div>"
        );
        publish(&site, &format!("{name}/"), &layout);
    }
    let body = "See [Parcels](https://x.test/f) first.\n\n## More\n\nOn Parcels too.";
    assert_eq!(shown(&site, "two/Parcels"), json!(["Parcels", body]));
}

#[test]
fn pages_that_only_make_a_site_work_are_ignored() {
    let site = Site::of(&[
        ("a.html", "<h1>A</h1>Text."),
        ("404.html", "<h1>Not found</h1>Sorry."),
        ("old.html", "<meta http-equiv=Refresh content='0; URL=a.html'>Redirecting"),
        ("search/index.html", "<h1>Search</h1><input name=q>Type a word."),
        ("app.html", "<title>App</title><div id=app></div><script src=a.js></script>"),
    ]);
    assert_eq!(site.check().0, json!(["a"]));
    site.ctl(&["check"]).text(0);
}

#[test]
fn a_heading_takes_the_id_that_leads_to_it() {
    let page = "<main><h1>T</h1>Lead.<section id=a><span id=old></span><h2>One</h2>x</section>\
        <div id=b><div><h2>Two<a href=#b>¶</a></h2></div>x</div><p><a name=c></a></p><h2>Three</h2>x\
        <h2><a id=d href=#d aria-hidden=true><svg></svg></a>Four</h2>x</main>";
    let site = Site::of(&[("t.html", page)]);
    let article = site.serve().get("t");
    assert_eq!(column(article["sections"].as_array().unwrap(), "id"), json!(["a", "b", "c", "d"]));
}

#[test]
fn alternates_make_a_family_only_of_pages_that_they_list() {
    let page = |language, path, [en, fr]: [&str; 2]| {
        format!(
            "<html lang={language}><link rel=canonical href=https://x.test/{path}>\
            <link rel=alternate hreflang=en href={en}><link rel=alternate hreflang=fr href={fr}>\
            <h1>{path}</h1>Text."
        )
    };
    let site = Site::of(&[
        ("pay.html", &page("en", "pay", ["/pay/", "payer"])),
        ("payer.html", &page("fr", "payer", ["/pay/", "payer"])),
        ("quit.html", &page("en", "quit", ["/", "/fr/"])),
        ("rendre.html", &page("fr", "rendre", ["/", "/fr/"])),
    ]);
    let report = site.ctl(&["check", "--json"]).json(0);
    let families = column(report["articles"].as_array().unwrap(), "family");
    assert_eq!(families, json!(["pay", "pay", "quit", "rendre"]));
}

#[test]
fn a_sentence_that_differs_only_by_its_figure_is_no_frame() {
    let site = Site::empty();
    for (price, topic) in TOPICS.iter().enumerate() {
        let page = format!(
            "<h1>{topic}</h1><p>All about {topic}.<hr><p>It costs {price} euros.<hr><p>Edited on 2026-01-0{price}.<p>{price} people found this helpful."
        );
        site.write(&format!("data/{topic}.html"), page);
    }
    assert_eq!(shown(&site, "Parcels")[1], "All about Parcels.\n\nIt costs 2 euros.");
}

#[test]
fn the_text_after_a_folded_menu_is_not_taken_for_the_title() {
    let site = Site::empty();
    publish(
        &site,
        "",
        "<title>@</title><details class=k><summary>Menu</summary><p>Pick one.</p></details><div class=a><p>Never fold @.</p><p>Send @ flat.</p></div>",
    );
    assert_has(shown(&site, "Parcels")[1].as_str().unwrap(), &["Never fold Parcels."]);
    site.write("data/faq.md", "<details>\n<summary>Can I pay?</summary>\n\nYes.\n\n</details>");
    assert_eq!(shown(&site, "faq")[0], "Can I pay?");
}
