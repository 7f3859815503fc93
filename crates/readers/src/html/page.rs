//! HTML: what a visitor reads of a page, without its scripts, its navigation and its hidden text.

use super::dom::{is_within, remove, select, words_of};
use super::html_text::Spacing;
use super::styles::Styles;
use super::{
    accordions, blocks, callouts, footnotes, furniture, html_text, html_widgets, icons,
    line_numbers, numbering, panel_bounds, raised, roles, side_by_side, strikes, tabs, tick_boxes,
};
use crate::generators::internal_blocks;
use crate::markings::doubts;
use crate::markings::wording::{self, Force};

use crate::markup::page_text::{self, PageText};
use crate::records::record::Record;
use content::text::pattern;
use content::{Marking, WebPage};
use ego_tree::NodeId;
use html5ever::tendril::TendrilSink;
use regex::Regex;
use rustc_hash::{FxBuildHasher, FxHashSet};
use scraper::{ElementRef, Html, HtmlTreeSink};
use std::hash::BuildHasher;
use std::sync::LazyLock;

const MAX_DEPTH: usize = 256;
const MAX_ATTRIBUTES: usize = 1000;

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
    if !prune(&mut document, spacing, markings).is_empty() {
        markings.push(Marking::hidden_text());
    }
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
            ..WebPage::default()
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
    let mut stamps = furniture::stamps(select(&document, "[role=banner], [role=contentinfo]"));
    let hidden = prune(&mut document, Spacing::Collapsed, &mut page.markings);
    page.other_title = stated.or_else(|| words_of(&select(&document, "h1")));

    stamps.extend(furniture::stamps(select(&document, "body")));
    let content = furniture::clear(&mut document);
    let content = content.and_then(|id| ElementRef::wrap(document.tree.get(id)?));
    if let Some(main) = content {
        let own_title = main.descendent_elements().find(|element| element.value().name() == "h1");
        page.other_title = words_of(own_title.as_slice()).or(page.other_title);
    }
    let content = content.unwrap_or(document.root_element());
    (page.text, html.page.blocks) = blocks::read(content, &html.page.title);
    // A page that is hidden whole has only the document above it.
    let kept = FxHashSet::from_iter(
        content.descendants().chain([document.tree.root()]).map(|node| node.id()),
    );
    page.markings
        .extend(stamps.into_iter().find(|(text, _)| !kept.contains(text)).map(|(_, doubt)| doubt));
    let hidden = hidden.iter().filter(|(holder, _)| kept.contains(holder));
    html.page.hidden = hidden.map(|(_, text)| FxBuildHasher.hash_one(text)).collect();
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

/// Leaves what a reader sees, in plain elements. Returns each hidden text, with the element that held it.
fn prune(
    document: &mut Html,
    spacing: Spacing,
    markings: &mut Vec<Marking>,
) -> Vec<(NodeId, String)> {
    let styles = Styles::of(document);
    roles::apply(document);
    line_numbers::clear(document);
    tick_boxes::mark(document);
    let mut folded = accordions::open(document);
    folded.extend(tabs::open(document, spacing).into_iter().map(|panel| (panel, panel)));
    html_widgets::spell_out(document, markings);
    icons::spell_out(document);
    let unread = ids_to_remove(select(document, NEVER_READ));
    remove(document, unread);

    let styled = styles.like(document, &HIDING_STYLE).into_iter().map(|(element, _)| element);
    let mut hidden = Vec::from_iter(styled.chain(select(document, HIDDEN)));
    hidden.retain(|element| {
        let opens =
            folded.contains_key(&element.id()) || element.attr("hidden") == Some("until-found");
        !opens || element.attr("data-audience").is_some()
    });
    hidden.extend(document.root_element().descendent_elements().filter(is_internal));
    let texts = hidden_texts(document, &hidden);
    let hidden = ids_to_remove(hidden);
    remove(document, hidden);

    numbering::settle(document, &styles);
    strikes::mark(document, &styles);
    raised::mark(document, &styles);
    side_by_side::part(document, &styles);
    footnotes::place(document);
    folded.extend(callouts::settle(document).into_iter().map(|own| (own, own)));
    panel_bounds::mark(document, folded);
    texts
}

/// The name that a link or a button has for a screen reader is no loss.
fn hidden_texts(document: &Html, hidden: &[ElementRef]) -> Vec<(NodeId, String)> {
    let ids = FxHashSet::from_iter(hidden.iter().map(|element| element.id()));
    let outermost = document.root_element().descendent_elements().filter(|element| {
        ids.contains(&element.id())
            && !element.ancestors().any(|above| ids.contains(&above.id()))
            && !is_within(*element, &["a", "button"])
    });
    let text = |element: ElementRef| {
        let letters = String::from_iter(
            element.text().flat_map(str::chars).filter(|sign| sign.is_alphabetic()),
        );
        (!letters.is_empty()).then_some((element.parent()?.id(), letters))
    };
    outermost.filter_map(text).collect()
}

/// An empty link shows nothing, and may hold a heading's id.
fn ids_to_remove(elements: Vec<ElementRef>) -> Vec<NodeId> {
    let is_anchor = |element: &ElementRef| element.value().name() == "a" && !element.has_children();
    elements.iter().filter(|element| !is_anchor(element)).map(|element| element.id()).collect()
}
