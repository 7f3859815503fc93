//! With the feature `semantic`, these need the real model's folder in SUPPORTKB_MODEL.

use crate::harness::*;

#[cfg(not(feature = "semantic"))]
#[test]
fn the_plain_build_says_how_to_get_the_model() {
    let site = Site::sample().set("search.ranker = 'hybrid'\nsearch.model = 'model'");
    for message in [site.refusal(), site.ctl(&["model", "fetch"]).error()] {
        assert_has(&message, &["--features semantic"]);
    }
}

#[cfg(feature = "semantic")]
fn hybrid(site: Site) -> Site {
    let model = std::env::var("SUPPORTKB_MODEL")
        .expect("set SUPPORTKB_MODEL to the folder from `supportkb model fetch`");
    site.set(&format!("search.ranker = 'hybrid'\nsearch.model = '{model}'"))
}

#[cfg(feature = "semantic")]
#[test]
fn meaning_crosses_languages_and_an_index_changes_nothing() {
    let site = hybrid(Site::sample());
    let without = crate::index::replies(&site);
    site.ctl(&["index"]).text(0);
    assert_eq!(crate::index::replies(&site), without);
    let mut session = site.serve();
    assert_eq!(session.search("I forgot my password")[0]["id"], "kb-001");
    assert_eq!(session.search("How do I recover a deleted file?")[0]["id"], "kb-004");
    assert!(session.search(MARS).is_empty() && session.search("???").is_empty());

    site.write("data/pets.md", "# Animaux\n\nLes chiens sont admis dans nos locaux.");
    eventually(|| {
        session.search("Can I bring my dog?").first().is_some_and(|hit| hit["id"] == "pets")
    });
    assert_has(&site.ctl(&["index"]).stderr, &["embedded 2 new texts"]);
}

#[cfg(feature = "semantic")]
#[test]
fn the_passage_is_found_by_meaning_deep_in_an_article() {
    let filler =
        "Les réunions du comité se tiennent chaque trimestre au siège social de la société.\n\n";
    let page = format!(
        "# Règlement\n\n{}## Vélos\n\nUn abri fermé permet de garer sa bicyclette.",
        filler.repeat(12)
    );
    let hit = hybrid(Site::of(&[("a.md", &page)]))
        .set("search.listed_score = 0")
        .serve()
        .search("Where can I park my bike?")
        .remove(0);
    assert_has(hit["passage"].as_str().unwrap(), &["bicyclette"]);
}

#[cfg(feature = "semantic")]
#[test]
fn a_missing_or_damaged_model_stops_the_server_with_the_remedy() {
    let site = Site::sample().set("search.ranker = 'hybrid'\nsearch.model = 'model'");
    assert_has(&site.refusal(), &["config.json", "supportkb model fetch"]);
    ["config.json", "tokenizer.json", "model.safetensors"]
        .iter()
        .for_each(|name| site.write(&format!("model/{name}"), "{}"));
    assert_has(&site.refusal(), &["damaged", "supportkb model fetch"]);
}

#[cfg(feature = "semantic")]
#[test]
fn a_download_with_another_hash_is_not_kept() {
    let (site, hub) = (Site::sample(), crate::llm::Endpoint::new(vec![(200, "{}".to_owned())]));
    let ran: Ran = site
        .command(CTL)
        .args(["model", "fetch"])
        .env("HF_ENDPOINT", &hub.url)
        .output()
        .unwrap()
        .into();
    assert_has(&ran.error(), &["is not the pinned"]);
    assert_eq!(
        site.path("models/paraphrase-multilingual-MiniLM-L12-v2/1_Pooling")
            .read_dir()
            .unwrap()
            .count(),
        0
    );
}
