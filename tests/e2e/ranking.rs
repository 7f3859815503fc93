use crate::harness::*;
use serde_json::json;

fn first(session: &mut Session, query: &str) -> (String, bool) {
    let hits = session.search(query);
    let hit = hits.first().unwrap_or_else(|| panic!("nothing is listed for {query}"));
    (hit["id"].as_str().unwrap().to_owned(), hit["grounded"] == true)
}

#[test]
fn questions_that_defeat_other_tools_find_their_article() {
    let cases = [
        ("Réinitialiser le routeur", "reinitialiser"),
        ("Un prélèvement rejeté", "prelevement"),
        ("Déposer une œuvre", "oeuvre"),
        ("Nettoyer l’écran", "l'écran"),
        ("Payer une facture", "factures"),
        ("Un fichier supprimé", "fichiers supprimés"),
        ("Changer de mot de passe", "mot de pase"),
        ("Inscription à l’université", "universite"),
        ("Réserver une salle", "réservées"),
        ("The Wi-Fi drops", "wifi"),
        ("Sync fails with ERR-4012", "ERR4012"),
        ("Radio limits in TS 38.101", "38.101"),
        ("Access denied 0x80070005", "0x80070005"),
        ("Le VPN est lent", "vpn \"lent"),
        ("Plan the yearly budget", "what's the budget, roughly?"),
        ("如何在手机上重置密码和帐户", "重置密码"),
        ("このサーバーはサンドボックスで動きます", "サンドボックス"),
    ];
    let articles = cases
        .iter()
        .enumerate()
        .map(|(at, (text, _))| article(&format!("kb-{at:03}"), &format!("Page {at}"), text));
    let mut session = Site::with(articles.collect()).serve();
    for (at, (_, query)) in cases.iter().enumerate() {
        assert_eq!(first(&mut session, query).0, format!("kb-{at:03}"), "{query}");
    }
    assert_eq!(first(&mut session, "KB-002"), ("kb-002".to_owned(), true));
    assert!(session.search("a AND (b").is_empty());
}

#[test]
fn another_code_is_never_the_answer() {
    let mut session = Site::sample().serve();
    assert_eq!(first(&mut session, "sync error err4012"), ("kb-104".to_owned(), true));
    assert_eq!(first(&mut session, "fix sync error ERR-4013"), ("kb-104".to_owned(), false));
}

#[test]
fn synonyms_work_both_ways_and_together() {
    let articles = json!([
        article("a", "Rembourser une note de frais", "Joignez le ticket."),
        article("b", "Poser un RTT", "Demandez à votre équipe."),
        article("c", "Indemniser une absence", "Prévenez le service."),
    ]);
    assert!(Site::with(articles.clone()).serve().search("ndf").is_empty());
    let groups = "search.synonyms = [['NDF', 'note de frais'], ['rtt', 'jour de repos'], ['rbt', 'rembourser']]";
    let site = Site::with(articles).set(groups);
    assert_eq!(first(&mut site.serve(), "rbt ndf"), ("a".to_owned(), true));
    assert_eq!(first(&mut site.serve(), "poser des jours de repos"), ("b".to_owned(), true));
    assert_has(&site.set("search.synonyms = [['alone']]").refusal(), &["two or more words"]);
}

#[test]
fn an_articles_or_the_policys_language_picks_the_stemmer() {
    let mut entry = article("de", "Hilfe", "Kindern");
    assert!(Site::with(json!([entry])).serve().search("Kind").is_empty());
    let site = Site::with(json!([entry])).set("search.language = 'de'");
    assert_eq!(first(&mut site.serve(), "Kind").0, "de");
    entry["language"] = "de-CH".into();
    assert_eq!(first(&mut Site::with(json!([entry])).serve(), "Kind").0, "de");
    assert_has(&site.set("search.language = 'klingon'").refusal(), &["unknown language"]);
}

#[test]
fn a_copy_is_no_rival_but_a_twin_is() {
    let body = "Open Settings, choose Printers, and press Add.";
    let other = article("z", "Order a badge", "Ask reception.");
    let copies =
        json!([article("a", "Add a printer", body), article("b", "Add a printer", body), other]);
    assert_eq!(
        first(&mut Site::with(copies).serve(), "how to add printers"),
        ("a".to_owned(), true)
    );
    let twins = json!([
        article("a", "Add a printer on Linux", "Open CUPS and press Add printer."),
        article("b", "Add a printer on Windows", body),
        other
    ]);
    assert!(!first(&mut Site::with(twins).serve(), "how to add printers").1);
}

#[test]
fn the_verdict_is_the_same_among_400_other_articles() {
    let (small, large) = (Site::sample(), Site::sample());
    let mut random = fastrand::Rng::with_seed(7);
    let mut words = |count: usize| {
        (0..count).map(|_| format!("zq{}x ", random.usize(..3000))).collect::<String>()
    };
    let filler: Vec<_> =
        (0..400).map(|at| article(&format!("x{at}"), &words(5), &words(40))).collect();
    large.write("data/filler.json", json!(filler).to_string());
    let (mut small, mut large) = (small.serve(), large.serve());
    for query in [LOGIN, "download invoice", "passerelle", "guest printer"] {
        let [few, many] = [&mut small, &mut large].map(|session| session.search(query).remove(0));
        assert_eq!((&few["id"], &few["grounded"]), (&many["id"], &many["grounded"]), "{query}");
        assert!((few["score"].as_f64().unwrap() - many["score"].as_f64().unwrap()).abs() < 0.1);
    }
}

#[test]
fn the_passage_is_verbatim_deep_in_a_long_article() {
    let pages =
        "The handbook covers daily routines at the office. Staff follow them.\n".repeat(1200);
    let needle = "A lost parking badge is replaced within two days.";
    let body = format!("{pages}{needle}\n{pages}");
    let site = Site::with(json!([article("long", "Handbook", &body)]));
    let hit = site.serve().search("replace lost parking badge").remove(0);
    let passage = hit["passage"].as_str().unwrap();
    assert!(passage.contains(needle) && body.contains(passage), "{passage}");
}

#[test]
fn an_abstention_suggests_near_articles_and_none_for_nonsense() {
    let site = Site::sample();
    let near = site.ask("How do I book a desk for a visitor?");
    assert_eq!(
        (&near["status"], &near["suggestions"][0]["id"]),
        (&json!("insufficient_context"), &json!("kb-103"))
    );
    for nonsense in ["xqzt blorf", "???", MARS] {
        assert_eq!(site.ask(nonsense)["suggestions"], json!([]));
    }
}

#[test]
fn search_explains_the_score_that_the_server_gives() {
    let (site, query) = (Site::sample(), "oublié mdp licorne");
    let report = site.ctl(&["search", "--json", query]).json(0);
    let hit = &report["hits"][0];
    assert_eq!(hit["score"], site.serve().search(query)[0]["score"]);
    assert_eq!(
        (&hit["matched"], &hit["missed"]),
        (&json!(["oublié", "mot", "passe"]), &json!(["licorne"]))
    );
    let part = |part: &serde_json::Value| {
        part["value"].as_f64().unwrap() * part["weight"].as_f64().unwrap()
    };
    let odds: f64 = report["confidence"].as_array().unwrap().iter().map(part).sum();
    assert!((1.0 / (1.0 + (-odds).exp()) - hit["score"].as_f64().unwrap()).abs() < 0.001);
    let text = site.ctl(&["search", "mot", "de", "pase"]).text(0);
    assert_has(&text, &["grounded on kb-001", "pase (as pass", "likeness"]);
    assert_has(&site.ctl(&["search", MARS]).text(0), &["abstained"]);
}

#[test]
fn only_the_first_24_unknown_words_are_tried_as_typos() {
    let site = Site::of(&[("z.md", "# Zeppelin\n\nIt floats.")]).set("search.listed_score = 0.0");
    let mut server = site.serve();
    for (unknown, hits) in [(23, 1), (24, 0)] {
        let before = String::from_iter(('a'..='z').take(unknown).map(|own| format!("qx{own}vk ")));
        assert_eq!(server.search(&(before + "zepelin")).len(), hits, "{unknown}");
    }
}

#[test]
fn keywords_lead_to_the_body_that_has_them_all() {
    let filler = "Some other words stand here. ".repeat(8);
    let zebra = |at| article(&format!("z{at}"), "Zebra", &format!("Zebra {at}. {filler}"));
    let pet = |at: usize| {
        article(&format!("k{at}"), "Pets", &format!("{} {filler}", ["Kiwi.", "Otter."][at % 2]))
    };
    let mut articles =
        vec![article("all", "Notes", &format!("Zebra. {filler} Kiwi. {filler} Otter."))];
    articles.extend((0..12).map(zebra).chain((0..40).map(pet)));
    articles.extend((0..150).map(|at| article(&format!("o{at}"), "Other", &filler)));
    let hits = Site::with(json!(articles)).serve().search("zebra otter kiwi");
    assert_eq!(column(&hits, "title"), json!(["Notes", "Zebra", "Zebra"]));
}

#[test]
fn words_scattered_over_a_page_ground_none_of_its_sections() {
    let page = "# Options\n\n## Address check\n\nAsks for a check at sign-up.\n\n## Origins\n\nThose that may send a token.\n\n\
        ## Lockout\n\nAfter five expired attempts.\n\n## Files\n\nThe gateway serves them.";
    let site = Site::of(&[("options.md", page), ("desk.md", "# Desks\n\nBook one.")]);
    for question in ["gateway token check expired", "lockout origins"] {
        assert_eq!(site.ask(question)["status"], "insufficient_context", "{question}");
        assert_has(&site.ctl(&["search", "--explain", question]).text(0), &["scattered"]);
    }
    assert_eq!(site.ask("lockout after expired attempts")["citation"]["section"], "Lockout");
}

#[test]
fn a_plain_keyboard_finds_every_spelling() {
    let cases = [
        ("tr", "Şifre sıfırlama", "sifre sifirlama"),
        ("pl", "Zmiana hasła", "zmiana hasla"),
        ("de", "Gebühren für die Rücksendung", "Gebuehren fuer die Ruecksendung"),
        ("de", "Größe ändern", "groesse aendern"),
        ("da", "Køb på lager", "koeb paa lager"),
        ("vi", "Đổi mật khẩu", "doi mat khau"),
        ("", "إلغاء الاشتراك", "الغاء الاشتراك"),
        ("", "مُكافَأة أولى", "مكافاه اولي"),
    ];
    for (language, title, typed) in cases {
        let mut own = article("a", "Page", title);
        own["language"] = json!(Some(language).filter(|code| !code.is_empty()));
        let hits = Site::with(json!([own])).serve().search(typed);
        assert_eq!(column(&hits, "missing"), json!([[]]), "{typed}");
    }
}

#[test]
fn script_and_small_words_choose_the_translation_and_else_the_usual_language() {
    let site = Site::of(&[
        ("en/pay.md", "# Zen Pay\n\nWe take it in the app, and in the shop too."),
        ("en/car.md", "# Car park\n\nIt is free."),
        ("en/more.md", "# More\n\nAsk us."),
        ("fr/car.md", "# Park et Pay\n\nIl est gratuit."),
        ("fr/pay.md", "# Zen Pay\n\nOui."),
        ("ja/pay.md", "# Zen Pay\n\nアプリでご利用いただけます。"),
        ("ru/pay.md", "# Zen Pay\n\nДа."),
    ]);
    let mut session = site.serve();
    for (question, language) in [
        ("Zen Pay 対応", "ja"),
        ("Zen Pay работает", "ru"),
        ("zen", "en"),
        ("le zen", "fr"),
        ("free car park", "en"),
    ] {
        assert_eq!(session.search(question)[0]["language"], language, "{question}");
    }
}

#[test]
fn a_word_that_fits_any_subject_lists_nothing() {
    let mut session = Site::of(&[("a.md", "# How do I get a refund?\n\nAsk us.")]).serve();
    assert!(session.search("How do I get a voucher?").is_empty());
    assert_eq!(session.search("how").len(), 1);
}
