use content::text::Encoding;
use content::{Doubt, Format, Marking, ParsedFile, Partials, Reach, Settings, Wanted};

/// The first file is read, and may include the others.
fn read(files: &[(&str, &str)]) -> ParsedFile {
    let settings =
        Settings::new(Encoding::for_label(b"utf-8").unwrap(), &[], &Default::default(), None);
    let (file, text) = files[0];
    let given = |(name, text): &(&str, &str)| {
        (
            Wanted { from: file.to_owned(), path: name.to_string() },
            Some((name.to_string(), text.as_bytes().to_vec())),
        )
    };
    let partials: Partials = files[1..].iter().map(given).collect();
    crate::parse(Format::of(file).unwrap(), file, text.as_bytes(), &settings, &partials)
}

fn markings(parsed: &ParsedFile) -> impl Iterator<Item = &Marking> {
    parsed.articles.iter().flat_map(|draft| &draft.markings)
}

fn has(parsed: &ParsedFile, kind: Doubt) -> bool {
    markings(parsed).any(|marking| matches!(marking, Marking::Doubt(own, _) if *own == kind))
}

fn is_open(parsed: &ParsedFile) -> bool {
    !parsed.articles.is_empty()
        && markings(parsed)
            .all(|marking| !marking.restricts() || *marking == Marking::audience("public"))
}

fn body(parsed: &ParsedFile) -> String {
    parsed.articles[0]
        .article
        .as_ref()
        .unwrap()
        .body
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// `file` and `text` have a `%` where each sample goes. Samples are separated by `¦`.
#[track_caller]
fn check(kind: Doubt, (file, text): (&str, &str), doubted: &str, open: &str) {
    let read = |sample: &&str| read(&[(&file.replace('%', sample), &text.replace('%', sample))]);
    let missed = doubted.split('¦').filter(|sample| !has(&read(sample), kind));
    let withheld = open.split('¦').filter(|sample| !is_open(&read(sample)));
    assert_eq!((Vec::from_iter(missed), Vec::from_iter(withheld)), (vec![], vec![]));
}

#[test]
fn a_folder_is_doubted_if_all_its_name_is_a_label() {
    check(
        Doubt::FolderName,
        ("help/%/a.md", "# A\n\nText."),
        "internal¦Drafts¦_internal¦internal-docs¦staff-only¦wip¦private¦confidentiel¦docs_internes¦Privé¦02-drafts¦ne-pas-publier¦InternalDocs¦Billing (internal)",
        "internal-links¦private-networking¦internals¦private-ipv6¦staff¦draft-orders¦reviews¦vie-privee¦international",
    );
}

#[test]
fn a_title_is_doubted_for_a_label_that_it_sets_apart() {
    let doubted = "[DRAFT] Prices¦DRAFT: Prices¦Prices (internal)¦WIP - Prices¦Brouillon : Tarifs¦DO NOT PUBLISH¦DRAFT Prices¦Prices – internal use only¦Tarifs (ne pas diffuser)¦Prices (draft v2)¦Prices [Staff only]";
    let open = "Save a draft¦Internal server error¦Status: Expired¦Drafts¦Internal notes: an overview¦Draft orders¦Do not share your password¦Enregistrer un brouillon¦Fix 500 INTERNAL SERVER ERROR¦A draft is lost¦Public or private¦Export data (admins only)¦Calls: is this confidential?¦Fees (Private Client)";
    check(Doubt::Title, ("a.md", "# %\n\nText."), doubted, open);
    check(Doubt::Title, ("a.txt", "%\n\nText."), doubted, open);
    check(Doubt::Title, ("a.csv", "Question,Answer\n%,Text."), doubted, open);
    check(
        Doubt::Title,
        ("%.md", "# A\n\nText."),
        "DRAFT_prices¦prices.internal¦prices (wip)",
        "save-a-draft¦drafts¦private",
    );
}

#[test]
fn an_opening_line_is_doubted_unless_it_is_prose() {
    check(
        Doubt::Status,
        ("a.md", "# A\n\n%\n\nText."),
        "> Internal only – do not share¦**DRAFT**¦This page is a draft.¦Ce document est confidentiel.¦Owner: Ann\n\nReview status: awaiting legal¦- Status: Draft¦| Status | Draft |\n|---|---|¦:::warning\nFor internal use only.\n:::¦> ⚠️ Ne pas diffuser aux clients¦Do not share outside Example.¦This article is for internal use only and must stay with us.¦Ce document est réservé à un usage interne.¦Ne pas communiquer au client¦**DO NOT SEND TO CUSTOMERS**¦<Draft />¦Intro.\n\n:::note Staff only\nCode.\n:::",
        "All calls are confidential.¦A video is public, private, or unlisted.¦Do not share your password.¦Do not share, lend or sell your pass.¦For internal use, you need one licence.¦The states are:\n\n- Draft\n- Sent¦## Draft\n\nNot sent yet.¦```\nStatus: Draft\n```¦Status: beta¦Classification: not confidential¦Replace <private> with it.¦| Status | Meaning |\n|---|---|\n| Draft | Not sent |",
    );
}

#[test]
fn columns_and_tags_are_doubted() {
    let sheet = ("a.csv", "Question,Answer,%");
    check(
        Doubt::Status,
        sheet,
        "Review status\nQ,A,Awaiting review¦État de relecture\nQ,A,À relire¦Notes\nQ,A,Do not publish¦Reviewed\nQ,A,no¦Note\nQ,INTERNAL: use code 4,",
        "Review status\nQ,A,Approved¦Topic\nQ,A,Drafts¦Preview\nQ,A,About private links¦Audience\nQ,A,Everyone¦Audience\nQ,A,Tous",
    );
    check(
        Doubt::Tag,
        ("a.md", "---\ntags: [billing, %]\n---\n# A\n\nText."),
        "draft¦Internal¦wip¦staff-only¦status/draft¦brouillon",
        "drafts¦internal-links¦staff",
    );
}

#[test]
fn what_has_strayed_counts_outside_code() {
    check(
        Doubt::FrontMatter,
        ("a.md", "---\ntitle: A\n---\n%\n\nText."),
        "---\naudience: staff\n---¦Intro.\n\n+++\ndraft = true\n+++",
        "```\n---\ndraft: true\n---\n```¦Intro.\n\n---\nNote: mind the lid\n---",
    );
    for file in ["a.md", "a.txt", "a.html"] {
        check(
            Doubt::Conflict,
            (file, "Title\n\n%\n"),
            "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> next",
            "```\n<<<<<<< HEAD\n>>>>>>> next\n```¦Part\n=======",
        );
    }
    check(
        Doubt::KeptFromSearch,
        ("a.md", "---\n%\n---\n# A\n\nText."),
        "noindex: true¦robots: noindex, follow¦search: { exclude: true }¦searchable: false¦search: false¦pagefind: false¦head: [[meta, { name: robots, content: noindex }]]",
        "hidden: true¦sidebar: false¦robots: nofollow¦searchable: true¦search: { boost: 2 }¦audience: all",
    );
}

#[test]
fn only_a_doubt_about_readers_or_approval_passes_down() {
    for (fields, passes) in
        [("title: Pay (internal)", true), ("tags: [draft]", true), ("noindex: true", false)]
    {
        let index = read(&[("pay/index.md", &format!("---\n{fields}\n---\nText."))]);
        assert_eq!(!index.folder_rules.is_empty(), passes, "{fields}");
    }
}

#[test]
fn mintlifys_settings_name_its_public_and_hidden_pages() {
    let site = r#"{"navigation": {"tabs": [{"tab": "A", "hidden": true, "pages": ["z"]},
        {"groups": [{"group": "B", "public": true, "pages": ["c", {"group": "C", "pages": ["/a/b"]}]}, {"pages": ["d"]}]}]}}"#;
    let rules = read(&[("docs.json", site)]).folder_rules;
    let pages = |paths: &[&str]| Reach::Pages(paths.iter().map(ToString::to_string).collect());
    assert!(rules.iter().map(|rule| &rule.reach).eq(&[
        Reach::All,
        pages(&["a/b", "c"]),
        pages(&["z"])
    ]));
    assert!(
        rules[0].markings == [Marking::OnMintlify] && rules[1].markings == [Marking::SaysPublic]
    );
    assert!(read(&[("docs.json", &site[..40])]).folder_rules[0].markings[0].restricts());
    assert!(is_open(&read(&[(
        "docs.json",
        r#"{"navigation": [], "articles": [{"title": "A", "body": "B"}]}"#
    )])));
    let page = read(&[("a.mdx", "---\nhidden: true\npublic: true\n---\nText.")]);
    assert!(markings(&page).eq(&[Marking::Hidden, Marking::SaysPublic]));
}

#[test]
fn a_partial_is_judged_as_a_file() {
    let including = |name: &str, text| {
        read(&[("a.md", &format!("# A\n\n## B\n\n--8<-- \"{name}\"")), (name, text)])
    };
    for (name, text) in [
        ("b.draft.md", "Secret"),
        ("b.md", "# B\n\nStatus: Draft\n\nSecret"),
        ("b.md", "---\ndate: 2999-01-01\n---\nSecret"),
        ("b.csv", "Question,Answer,Status\nA,B,published\nC,Secret,draft"),
        ("b.html", "<meta name=visibility content=internal>Secret"),
    ] {
        assert_eq!(body(&including(name, text)), "## B [missing text]", "{text}");
    }
    assert!(has(&including("internal/b.md", "Text."), Doubt::FolderName));
    assert!(has(&including("b.json", "[{\"title\": "), Doubt::Partial));
    assert!(is_open(&including("b.md", "---\nheadless: true\n---\nText.")));
}

#[test]
fn every_include_is_mentioned_even_in_a_broken_page() {
    let page = "---\na: b: c\n---\nimport B from './b.mdx'\n<!-- {% include c.md %} -->\n{% if x %}\n--8<-- \"d.md:2\"\n{% endif %}";
    let parsed = read(&[("a.mdx", page)]);
    assert!(
        parsed.broken
            && parsed.mentions.iter().map(|wanted| &wanted.path).eq(["./b.mdx", "c.md", "d.md"])
    );
}

#[test]
fn comments_and_internal_blocks_are_left_out() {
    for block in [
        "{#\nSecret\n#}",
        "{#- Secret -#}",
        "{#Secret#}",
        "{{- /* Secret */ -}}",
        "{{!-- Secret --}}",
        "{ /* Secret */ }",
        "<!-- {% include b.md %} -->",
        "<InternalOnly>\nSecret\n</InternalOnly>",
        "<Internal><Internal>a</Internal>\n\nSecret</Internal>",
        "<Visibility for=\"agents\">Secret</Visibility>",
        "<div class=\"note internal-only\">\n\nSecret\n\n</div>",
        "<p class=internal>Secret</p>",
        "<div data-audience=staff>Secret</div>",
        "::::internal\n:::tip\na\n:::\nSecret\n::::",
        "{{< internal >}}Secret{{< /internal >}}",
        "{{% staff-only %}}Secret{{% /staff-only %}}",
        "{% internal %}Secret{% endinternal %}",
        "{% internal %}Secret{% /internal %}",
        "!!! internal \"Note\"\n\n    Secret",
        "> [!INTERNAL]\n> Secret",
    ] {
        let page = format!(
            "# A\n\n## One {{#one}}\n\n{block}\n\n## Two {{#two}}\n\n<a class=\"reference internal\">End.</a>"
        );
        let parsed = read(&[("a.md", &page), ("b.md", "a --> Secret")]);
        assert_eq!((&*body(&parsed), is_open(&parsed)), ("## One ## Two End.", true), "{block}");
    }
}

#[test]
fn notions_properties_are_not_its_text() {
    for (text, served) in [
        ("Status: Published\nOwner: Ann\n\nText.", "Text."),
        ("Team: Billing\n\nText.", "Text."),
        ("Note: mind the lid.\n\nText.", "Note: mind the lid. Text."),
        ("Owner: Ann\nAnswer: Yes", "Answer: Yes"),
    ] {
        assert_eq!(
            body(&read(&[("A 00112233445566778899aabbccddeeff.md", &format!("# A\n\n{text}"))])),
            served
        );
    }
}

#[test]
fn a_part_for_staff_with_no_end_doubts_its_page() {
    let page = "# A\n\n".to_owned() + &"Words.\n\n".repeat(10) + "%\n\nMore.";
    check(
        Doubt::Status,
        ("a.md", &page),
        "!!! note \"Internal note\"\n\n    Code.¦:::note Internal note\nCode.\n:::¦**Internal note:** code.¦Note interne : code.¦Staff only: code.¦## Internal only¦## Internal notes (do not share)¦<details><summary>Internal only</summary>Code.</details>¦Code.\n{: .internal-only }¦:::warning\n### Internal only\n\nCode.\n:::¦**Staff only**¦## Internal notes¦## Notes internes\n\nA.\n\n## Notes internes¦## Procédure interne¦## Prices [DRAFT]\n\nA draft.¦## Escalation (internal)¦=== \"Internal\"\n\n    Code.¦| Case | Internal notes |\n|---|---|",
        "## Internal notes\n\nAn internal note is for your team.¦## Invoices (draft)\n\nDrafts are not sent.¦## Your address (private)¦## Disk (internal)\n\n## Disk (external)¦## Schema (Draft 7)¦## Internal links¦## Draft¦| Internal | External |\n|---|---|¦## Agents only¦## WIP¦## Your code: do not share¦Warning: Do not share with anyone.¦Internal use: five computers.¦**Public reply:** all see it.\n\n**Internal note:** your team sees it.¦- **Internal note:** only agents see it.¦Draft: not sent yet.¦Internal: a call within the office.¦Note: do not share your password.¦```\nInternal note: x\n```¦Text.\n{: .note }",
    );
    check(
        Doubt::Status,
        ("a.html", "<h1>A</h1><p>Words.<h2>B</h2>%"),
        "<div class=alert><h4>Staff only!</h4>Code.</div>¦<div class=alert><h4>Internal notes (do not share)</h4>Code.</div>¦<div class=note><p class=title>Fees</p><h4>Staff only</h4>Code.</div>¦<h3 id=h_01ab>Internal notes</h3>Code.¦<p><b>Internal note:</b> code.¦<p><svg aria-label=Lock></svg> Internal note: code.",
        "<p>Note: code.",
    );
    assert_eq!(
        body(&read(&[("a.mdx", "# A\n\nB.\n\n<Callout type=\"internal\">Code.</Callout>")])),
        "B."
    );
}

#[test]
fn other_ways_to_say_not_public_are_doubts() {
    check(
        Doubt::Status,
        ("a.csv", "Question,Answer,%"),
        "Customer facing\nQ,A,No¦Show on website\nQ,A,FALSE¦Live?\nQ,A,N¦WIP\nQ,A,yes",
        "Customer facing\nQ,A,Yes¦WIP\nQ,A,no¦Popular\nQ,A,no¦Status\nQ,A,Live¦Audience\nQ,A,All users",
    );
    check(
        Doubt::Status,
        ("a.md", "# A\n\n%\n\nText."),
        "**Audience:** Support agents¦*This article is a draft and has not been reviewed.*",
        "**Audience:** Administrators",
    );
    check(
        Doubt::Title,
        ("%.md", "# Prices\n\nText."),
        "prices-draft-v2¦prices_internal¦internal",
        "internal-links¦save-as-draft¦redraft¦virement-interne",
    );
    check(
        Doubt::Title,
        ("save-draft.md", "# %\n\nText."),
        "Prices¦[Staff] Draft mail",
        "Save a draft¦Enregistrer un brouillon¦[Agent] Save a draft",
    );
    check(
        Doubt::Status,
        ("a.html", "<meta name=%><h1>A</h1><p>Text."),
        "state content=California",
        "status content=live",
    );
}

#[test]
fn a_banner_outside_the_text_is_a_stamp() {
    check(
        Doubt::Stamp,
        ("a.html", "<body>%<main><h1>A</h1><p>Text.</main>"),
        "<header role=banner>INTERNAL USE ONLY</header>¦<div>DRAFT - V2</div>¦<div>Draft - do not publish</div>¦<footer>Acme - Internal use only</footer>",
        "<aside><p>INTERNAL</p><p>DRAFTS</p><a href=a>Staff only</a></aside>¦<footer>Do not share my data</footer>¦<div hidden>DRAFT</div>¦<footer>Staff only: <a href=a>sign in</a></footer>¦<footer>© Acme. Do not distribute without permission.</footer>",
    );
    check(
        Doubt::Stamp,
        ("a.csv", "%\nQuestion,Answer\nQ,A"),
        "INTERNAL USE ONLY,¦FAQ support - USAGE INTERNE",
        "Our FAQ,¦Status values: Draft / Published¦Drafts and sent mail",
    );
    let sheet = read(&[(
        "a.csv",
        "Question,Answer\n,Draft\nA,a\nINTERNAL - DO NOT SHARE,\nWhy?,\nB,b\nBilling,\nC,c",
    )]);
    let open = sheet.articles.iter().filter(|row| !row.markings.iter().any(Marking::restricts));
    assert_eq!(
        Vec::from_iter(open.filter_map(|row| Some(&*row.article.as_ref()?.title))),
        ["A", "C"]
    );
}

#[test]
fn an_entry_of_an_export_is_doubted_for_its_group_or_its_readers() {
    check(
        Doubt::Status,
        ("a.json", r#"[{"id": "a", "title": "A", "body": "B", %}]"#),
        r#""publishedAt": null¦"permission": "AGENTS"¦"visibility_status": "UNLISTED"¦"category": {"name": "Internal"}¦"target_audience": "Support agents"¦"summary": "INTERNAL ONLY - do not share""#,
        r#""permission": "ALL"¦"category": {"name": "Internal links"}¦"target_audience": "Customers"¦"status": "Active""#,
    );
}

#[test]
fn each_further_part_for_staff_is_another_doubt() {
    for part in
        [":::warning[Do not share]\nA.\n:::", "**Internal note:** a.", "<!-- begin internal -->"]
    {
        let doubts = |count: usize| {
            let page = "# A\n\n".to_owned()
                + &"Words.\n\n".repeat(10)
                + &format!("{part}\n\nB.\n\n").repeat(count);
            let parsed = read(&[("a.md", &page)]);
            Vec::from_iter(markings(&parsed).filter_map(|marking| match marking {
                Marking::Doubt(_, words) => {
                    Some(String::from_iter(words.split('"').skip(1).step_by(2)))
                }
                _ => None,
            }))
        };
        assert!(doubts(1) != doubts(2) && doubts(30) != doubts(31), "{part}");
    }
}
