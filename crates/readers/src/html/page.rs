//! HTML: what a visitor reads of a page, without its scripts, its navigation and its hidden text.

use super::dom::{remove, select, words_of};
use super::html_text::Spacing;
use super::{blocks, furniture, html_text, html_widgets};
use crate::generators::internal_blocks;
use crate::markings::doubts;
use crate::markings::wording::{self, Force};
use crate::markup::delimited_spans::Marks;
use crate::markup::page_text::{self, PageText};
use crate::records::record::Record;
use content::text::pattern;
use content::{Marking, WebPage};
use ego_tree::NodeId;
use html5ever::tendril::TendrilSink;
use regex::Regex;
use rustc_hash::FxBuildHasher;
use scraper::{ElementRef, Html, HtmlTreeSink};
use std::hash::BuildHasher;
use std::sync::LazyLock;

const MAX_DEPTH: usize = 256;
const MAX_ATTRIBUTES: usize = 1000;
const MAX_STYLE_RULES: usize = 200;

const NEVER_READ: &str = "script, style, template, noscript, svg, canvas, object, select, textarea, \
    nav, dialog, [role=navigation], [role=search], [role=banner], [role=contentinfo], \
    .breadcrumb, .breadcrumbs, .headerlink, .hash-link, table.properties:has(.property-row)";
const CONFLUENCE: &str = "#main-content.wiki-content, body#com-atlassian-confluence, meta[name=ajs-page-id], \
    meta[name=confluence-space-key]";
/// Not "hidden md:block" or "d-none d-md-block", which a wide screen shows.
const HIDDEN: &str = "[hidden], [aria-hidden=true], .sr-only, .visually-hidden, \
    .hidden:not([class*=':']), .d-none:not([class*='-block']):not([class*='-flex'])";

static HIDING_STYLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(^|[;\s])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|color\s*:\s*transparent|(opacity|font-size)\s*:\s*0(\.0+)?([a-z%]{1,3})?\s*(;|!|$)|(left|top|text-indent)\s*:\s*-[0-9]{4})",
    )
});
static STYLE_COMMENT: LazyLock<Marks> =
    LazyLock::new(|| Marks { openings: pattern(r"(/\*)"), closings: vec![pattern(r"\*/")] });
static AT_RULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"@[^{};@]*(;|\{([^{}]|\{[^{}]*\})*\})"));
static START_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"<[A-Za-z](?:[^<>"']|"[^"<]*"|'[^'<]*')*"#));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"]*"|'[^']*'"#));
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?is)^\s*<(p|div|h[1-6]|ul|ol|table|section|article|ac:[a-z-]+)[\s>].*>\s*$")
});

static SOME_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)</\w+>|<(br|p|img|!--)\b|<!--|&#?\w+;"));

pub fn hides(style: &str) -> bool {
    HIDING_STYLE.is_match(style)
}

/// An export's body is HTML. Any other is text, unless it is wholly made of HTML blocks.
pub fn is_markup(body: &str, exported: bool) -> bool {
    if exported {
        SOME_MARKUP.is_match(body)
    } else {
        body.trim_start().starts_with('<') && MARKUP.is_match(body)
    }
}

pub fn fragment(
    source: &str,
    spacing: Spacing,
    markings: &mut Vec<Marking>,
) -> Result<String, String> {
    let mut document = parse("<!DOCTYPE html><body>", source)?;
    prune(&mut document, markings);
    Ok(html_text::render(document.root_element(), spacing))
}

pub fn page(source: &str) -> Result<PageText, String> {
    let (mut document, mut page) = (parse("", source)?, PageText::default());
    let attribute =
        |query: &str, name: &str| Some(select(&document, query).first()?.attr(name)?.to_owned());
    let metas = ["description", "keywords"]
        .map(|name| (name, attribute(&format!("meta[name=\"{name}\" i]"), "content")));
    let url = attribute("link[rel=canonical]", "href");
    let alternates = select(&document, "link[rel~=alternate][hreflang]:not([hreflang=x-default])");
    let own = alternates.iter().find(|link| link.attr("href") == url.as_deref());
    let language = attribute("html", "lang").or_else(|| Some(own?.attr("hreflang")?.to_owned()));
    let links = [("url", url), ("language", language)];
    page.fields.extend(
        metas
            .into_iter()
            .chain(links)
            .filter_map(|(name, value)| Some((name.to_owned(), value?.into()))),
    );
    page.properties = properties(&document);
    page.markings.extend((!select(&document, CONFLUENCE).is_empty()).then(doubts::of_confluence));
    let stated = words_of(&select(&document, "head > title"));
    let sheet = attribute("link[rel~=stylesheet]", "href").unwrap_or_default();
    let sheet = sheet.split('?').next().and_then(|path| path.rsplit('/').next());
    let has = |query| !select(&document, query).is_empty();
    let mut html = page_text::Html {
        page: WebPage {
            title: stated.clone().unwrap_or_default(),
            theme: FxBuildHasher.hash_one(sheet),
            blocks: Vec::new(),
        },
        base: attribute("base[href]", "href"),
        alternates: alternates
            .iter()
            .filter_map(|link| Some(link.attr("href")?.to_owned()))
            .collect(),
        redirects: has("meta[http-equiv=refresh i][content*=url i]"),
        has_scripts: has("script"),
        has_search_field: has("input"),
    };
    furniture::blank_permalinks(&mut document);
    prune(&mut document, &mut page.markings);
    page.other_title = stated.or_else(|| words_of(&select(&document, "h1")));

    let content = furniture::clear(&mut document);
    let content = content.and_then(|id| ElementRef::wrap(document.tree.get(id)?));
    if let Some(main) = content {
        let own_title = main.descendent_elements().find(|element| element.value().name() == "h1");
        page.other_title = words_of(own_title.as_slice()).or(page.other_title);
    }
    (page.text, html.page.blocks) =
        blocks::read(content.unwrap_or(document.root_element()), &html.page.title);
    page.html = Some(html);
    let first = page.text.lines().next().unwrap_or_default();
    page.heading = first.strip_prefix("# ").map(|title| {
        let words = title.rsplit_once(" {#").filter(|_| title.ends_with('}'));
        (words.map_or(title, |(words, _)| words).to_owned(), first.len())
    });
    Ok(page)
}

/// Meta elements, by the last part of a name such as "article:expiration_time", and the table in
/// which Notion exports a page's properties.
fn properties(document: &Html) -> Record {
    let metas = select(document, "meta[content]").into_iter().filter_map(|meta| {
        let name = meta.attr("name").or(meta.attr("property")).or(meta.attr("itemprop"))?;
        // These describe a page's usual reader and a place.
        let name =
            Some(name).filter(|name| !name.starts_with("ms.") && !name.starts_with("geo."))?;
        Some((name.rsplit([':', '.']).next()?.to_owned(), meta.attr("content")?.into()))
    });
    let rows = select(document, "table.properties tr.property-row").into_iter().filter_map(|row| {
        let cells: Vec<ElementRef> = row.child_elements().collect();
        let mut classes = row.descendent_elements().flat_map(|inner| inner.value().classes());
        let ticked = classes.find_map(|class| class.strip_prefix("checkbox-")).map(str::to_owned);
        Some((
            words_of(&cells)?,
            ticked.or_else(|| words_of(cells.get(1..)?)).unwrap_or_default().into(),
        ))
    });
    metas.chain(rows).collect()
}

/// The parser slows down with the square of the depth, and of the attributes of one element, so
/// both are bounded.
pub fn parse(opening: &str, source: &str) -> Result<Html, String> {
    let mut source = &*html_widgets::without_cdata(source);
    let mut long_tags = START_TAG.find_iter(source).filter(|tag| tag.len() > 2 * MAX_ATTRIBUTES);
    if long_tags.any(|tag| {
        QUOTED.replace_all(tag.as_str(), " ").split_whitespace().nth(MAX_ATTRIBUTES + 1).is_some()
    }) {
        return Err(format!(
            "an element of its HTML has over {MAX_ATTRIBUTES} attributes; remove some"
        ));
    }
    let mut parser =
        html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    parser.process(opening.into());
    while !source.is_empty() {
        let (chunk, rest) = source.split_at(source.floor_char_boundary(4096));
        parser.process(chunk.into());
        source = rest;
        let document = parser.tokenizer.sink.sink.0.borrow();
        if document
            .tree
            .nodes()
            .next_back()
            .is_some_and(|last| last.ancestors().nth(MAX_DEPTH).is_some())
        {
            return Err(format!("its HTML is nested over {MAX_DEPTH} levels deep; close its tags"));
        }
    }
    Ok(parser.finish())
}

fn is_internal(element: &ElementRef) -> bool {
    let element = element.value();
    // Sphinx calls a link "internal", and a badge may show the state "draft".
    let least = match element.name() {
        "div" | "section" | "aside" | "p" | "details" | "blockquote" => Force::Weak,
        "span" | "li" | "tr" | "ul" | "ol" | "table"
            if element.attr("class") == Some("internal") =>
        {
            Force::Plain
        }
        _ => Force::Firm,
    };
    wording::label(element.name(), Force::Plain).is_some()
        || element
            .attrs()
            .any(|(name, value)| internal_blocks::is_closing_property(name, value, least))
}

fn prune(document: &mut Html, markings: &mut Vec<Marking>) {
    let sheets: String =
        select(document, "style:not([media]), style[media=screen], style[media=all]")
            .iter()
            .flat_map(ElementRef::text)
            .collect();
    let folded = html_widgets::spell_out(document, markings);
    let unread = ids_to_remove(select(document, NEVER_READ));
    remove(document, unread);

    let (mut bare, mut done) = (String::new(), 0);
    for comment in STYLE_COMMENT.find(&sheets, &[]).iter().filter(|comment| comment.is_closed) {
        bare.push_str(&sheets[std::mem::replace(&mut done, comment.span.end)..comment.span.start]);
    }
    bare.push_str(&sheets[done..]);
    let sheets = AT_RULE.replace_all(&bare, "");
    let rules = sheets.split('}').filter_map(|rule| rule.split_once('{'));
    let hiding = rules.filter(|(_, style)| hides(style)).map(|(query, _)| query);
    let queries = hiding
        .filter(|query| query.len() < 500 && !query.contains('~'))
        .take(MAX_STYLE_RULES)
        .chain([HIDDEN]);
    let mut hidden: Vec<ElementRef> = queries.flat_map(|query| select(document, query)).collect();
    let is_hiding = |element: &ElementRef| element.attr("style").is_some_and(hides);
    hidden.extend(select(document, "[style]").into_iter().filter(is_hiding));
    hidden.retain(|element| {
        !folded.contains(&element.id()) || element.attr("data-audience").is_some()
    });
    hidden.extend(document.root_element().descendent_elements().filter(is_internal));
    if hidden.iter().flat_map(ElementRef::text).any(|text| text.contains(char::is_alphabetic)) {
        markings.push(Marking::hidden_text());
    }
    let hidden = ids_to_remove(hidden);
    remove(document, hidden);
}

/// An empty link shows nothing, and may hold a heading's id.
fn ids_to_remove(elements: Vec<ElementRef>) -> Vec<NodeId> {
    let is_anchor = |element: &ElementRef| element.value().name() == "a" && !element.has_children();
    elements.iter().filter(|element| !is_anchor(element)).map(|element| element.id()).collect()
}
