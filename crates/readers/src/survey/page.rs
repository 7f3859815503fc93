//! An HTML page's links and anchors, and whether it only stands in for an article.

use crate::html::dom::{remove, select, words_of};
use crate::html::parse;
use content::survey::{Lack, Listed, Survey};
use content::text::{pattern, words};
use regex::Regex;
use scraper::{ElementRef, Html};
use std::sync::LazyLock;

/// A page with more words is taken to be about its title, however that reads.
const MAX_NOTICE_WORDS: usize = 60;
const MAX_COMPARED_WORDS: usize = 1000;
const NEVER_SHOWN: &str = "head, script, style, template, noscript, svg";
const AROUND_CONTENT: &str =
    "nav, header, footer, aside, dialog, [hidden], [role=navigation], [role=dialog]";
/// Where scripts put a page's text.
const MOUNTS: &str = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, main";

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        "^((oops|oups|sorry|desole|error|erreur|http|[45][0-9][0-9]|(this |the |cette )?(page|article|file) )",
        " ?)*(not found|(could not|couldn t|cannot|can t) be found|(does not|doesn t) exist|introuvable|non trouvee|",
        "n existe pas|internal server error|service (temporarily )?unavailable|bad gateway|forbidden|access denied|",
        "acces refuse|something went wrong|an error (has )?occurred|une erreur est survenue|just a moment|",
        "(site )?(under|down for|en) maintenance|(we ll|we will) be (right )?back( soon| shortly)?|",
        "[45][0-9][0-9]|error|erreur)$",
    ))
});
static SIGN_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(please )?(sign in|log in|login|sign on|connexion|se connecter|connectez vous|identifiez vous)( required| to .*| a .*| pour .*)?$",
    )
});

/// What only a notice says, in the words of its whole text.
static NOTICES: LazyLock<[(Regex, Lack); 2]> = LazyLock::new(|| {
    let sign_in = "((signed|logged|sign|log) in to (view|see|read|access) this (article|page|content)|\
        (connecte|connectee|connecter|connectez vous) pour (voir|lire|consulter|acceder a) (cet article|cette page|ce contenu))";
    let lost = "^page not found|page (that )?you (are|were|re) looking for (doesn t|does not|could not|couldn t|cannot|can t|was not|isn t)|\
        page que vous (cherchez|recherchez|demandez) (n existe|est introuvable)";
    [(pattern(sign_in), Lack::SignIn), (pattern(lost), Lack::Error)]
});

/// As in `location.replace("en/")`, with which a home page may send its reader on.
static SENDING_ON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*["']([^"']+)["']\s*[);\n]"#)
});

pub fn survey(text: &str) -> Result<Survey, String> {
    let mut page = parse("", text)?;
    let values = |query: &str, name: &str| {
        Vec::from_iter(
            select(&page, query).iter().filter_map(|one| one.attr(name)).map(str::to_owned),
        )
    };
    let refreshes = values("meta[http-equiv=refresh i]", "content");
    let moved = Vec::from_iter(
        refreshes
            .iter()
            .filter_map(|wait| Some(wait.split_once('=')?.1.trim_matches(['\'', ' ']).to_owned())),
    );
    let links = values("a[href], area[href], link[rel=alternate][hreflang]", "href")
        .into_iter()
        .chain(moved.clone());
    let mut survey = Survey {
        links: links.map(|address| Listed { address, alternates: Vec::new() }).collect(),
        base: values("base", "href").into_iter().next(),
        canonical: values("link[rel=canonical]", "href").into_iter().next(),
        anchors: values("[id]", "id").into_iter().chain(values("a[name]", "name")).collect(),
        ..Survey::default()
    };
    let (title, has_scripts) =
        (words_of(&select(&page, "title")), !select(&page, "script, noscript").is_empty());
    let scripts = String::from_iter(select(&page, "script").iter().flat_map(ElementRef::text));
    drop_all(&mut page, NEVER_SHOWN);
    let all = words_in(page.root_element());
    survey.words = (all.len() <= MAX_COMPARED_WORDS).then(|| all.into_iter().collect());
    let titles = [words_of(&select(&page, "h1")), title];
    drop_all(&mut page, AROUND_CONTENT);
    survey.lack = lack(&page, &titles, has_scripts, !moved.is_empty());
    if matches!(survey.lack, Some(Lack::NeedsScripts)) {
        let onward = SENDING_ON.captures_iter(&scripts).map(|found| found[1].to_owned());
        survey.links.extend(onward.map(|address| Listed { address, alternates: Vec::new() }));
    }
    Ok(survey)
}

fn drop_all(page: &mut Html, query: &str) {
    let found = select(page, query).iter().map(|element| element.id()).collect();
    remove(page, found);
}

fn words_in(element: ElementRef) -> Vec<String> {
    element.text().flat_map(words::split).map(|word| words::lowercase(word).to_string()).collect()
}

fn lack(
    page: &Html,
    titles: &[Option<String>],
    has_scripts: bool,
    has_moved: bool,
) -> Option<Lack> {
    let content = select(page, "main, [role=main]").first().copied().unwrap_or(page.root_element());
    let text = words_in(content);
    if text.len() > MAX_NOTICE_WORDS {
        return None;
    }
    // A site's name may stand on either side of a page's own title.
    let parts = titles
        .iter()
        .flatten()
        .flat_map(|title| title.split(['|', '·', '—', '–']).flat_map(|part| part.split(" - ")));
    let is_titled = |like: &Regex| parts.clone().any(|part| like.is_match(&words::plain(part)));
    let has = |query: &str| {
        select(page, query)
            .iter()
            .any(|one| one.ancestors().any(|above| above.id() == content.id()))
    };
    let is_unfilled = select(page, MOUNTS).iter().any(|mount| words_in(*mount).is_empty());
    let is_waiting = text.len() < 15
        && text.iter().any(|word| ["javascript", "loading", "chargement"].contains(&&**word));
    let plain = if text.len() <= MAX_NOTICE_WORDS / 2 {
        words::plain(&text.join(" "))
    } else {
        String::new()
    };
    let in_headings: usize =
        select(page, "h1, h2").into_iter().map(|heading| words_in(heading).len()).sum();
    if has("input[type=password i]") || (is_titled(&SIGN_IN) && has("form, button")) {
        Some(Lack::SignIn)
    } else if is_titled(&ERROR)
        && !has("ol:not([class*=crumb]) > li:not(:has(a)) + li:not(:has(a))")
    {
        Some(Lack::Error)
    } else if let Some((_, lack)) = NOTICES.iter().find(|(notice, _)| notice.is_match(&plain)) {
        Some(lack.clone())
    } else if has_scripts && !has_moved && (text.is_empty() || is_unfilled || is_waiting) {
        Some(Lack::NeedsScripts)
    } else {
        (has_moved || text.len() <= in_headings).then_some(Lack::NoText)
    }
}
