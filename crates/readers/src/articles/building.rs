//! From an entry to a draft: its article, and all its markings.

use crate::generators::templates;
use crate::html;
use crate::html::html_text::Spacing;
use crate::markings::{asides, banners, doubts};
use crate::markup::panels::{self, Panel};
use crate::markup::{anchors, links, outline};
use crate::raw_entry::RawEntry;
use crate::records::record::Record;
use content::text::{self, one_line, text_of, words};
use content::{
    Article, ArticleId, Digest, Field, Link, MAX_ID_BYTES, Marking, ParsedArticle, Ties,
};
use regex::Regex;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

const MAX_TITLE_BYTES: usize = 1000;

/// An image that is written into the text, of which only the description is kept.
static PICTURE: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"!?\[([^\[\]]*)\]\(\s*<?data:[^()]*\)"));

/// What stands in for an id that an entry lacks.
#[derive(Clone, Copy)]
pub enum Identity {
    Path,
    Title,
    /// Its neighbours have one, so it was forgotten.
    Required,
}

/// `place` is the file and the line.
pub fn draft(entry: &mut RawEntry, place: (&str, usize), identity: Identity) -> ParsedArticle {
    let (mut markings, extra) = (entry.take_markings(), entry.extra());
    markings.extend(entry.record_names().into_iter().map(Marking::Named));
    markings.extend(entry.reference("parent").map(Marking::Follows));
    let partials = markings.iter().filter_map(|marking| match marking {
        Marking::Includes(file) => Some(file.clone()),
        _ => None,
    });
    let (partials, mut label) = (partials.collect(), None);
    let built = entry.text(Field::Id).and_then(|id| {
        let title = title(entry, identity)?;
        // A page has had its title and its first lines looked at.
        markings
            .extend(title.as_deref().filter(|_| !entry.body_is_text).and_then(doubts::of_title));
        markings.extend(title.as_deref().and_then(|title| doubts::of_name(place.0, title)));
        label = id.as_ref().or(title.as_ref()).map(|name| one_line(name, 60).into());
        article(entry, (id, title, extra, partials), place, identity)
    });
    markings.append(&mut entry.markings);
    let article = built.map_err(|reason| markings.push(Marking::Faulty(reason))).ok();
    ParsedArticle {
        line: place.1,
        markings,
        label: label.filter(|_| article.is_none()),
        article: article.map(Arc::new),
    }
}

fn title(entry: &mut RawEntry, identity: Identity) -> Result<Option<String>, String> {
    let title = match entry.text(Field::Title)? {
        // A sheet's header may be the plural, "Questions".
        None if !entry.has(Field::Title) && matches!(identity, Identity::Title) => {
            entry.text(Field::Questions)?
        }
        title => title,
    };
    Ok(title.map(|title| {
        let lines = title.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(" ")
    }))
}

fn article(
    entry: &mut RawEntry,
    (id, title, extra, partials): (Option<String>, Option<String>, Record, Vec<String>),
    (file, line): (&str, usize),
    identity: Identity,
) -> Result<Article, String> {
    let title = title.ok_or("it has no title; add one")?;
    if title.len() > MAX_TITLE_BYTES {
        return Err(format!("its title is over {MAX_TITLE_BYTES} bytes; shorten it"));
    }
    let id = match (id, identity) {
        (Some(id), _) => id.trim().to_owned(),
        (None, Identity::Path) => derived_id(file, None),
        (None, Identity::Title) => derived_id(file, Some(&title)),
        (None, Identity::Required) => {
            return Err("it has no id, unlike its neighbours; add one".to_owned());
        }
    };
    if id.len() > MAX_ID_BYTES || id.contains(char::is_control) {
        return Err(format!("its id must be one line of at most {MAX_ID_BYTES} bytes; shorten it"));
    }
    let mut body = entry.text(Field::Body)?.unwrap_or_default();
    let web_page = entry.web_page.take().map(|page| html::ByLines::of(page, &body));
    if !entry.body_is_text && html::is_markup(&body, entry.export.is_some()) {
        body = html::fragment(&body, Spacing::Collapsed, &mut entry.markings)?;
    }
    if !entry.body_is_text {
        entry.markings.extend(banners::within(&panels::unmarked(&body), 1));
    }
    if body.contains("dc.") {
        body = templates::with_dynamic_content(body, entry.settings, &mut entry.markings);
    }
    if body.contains("data:") {
        body = PICTURE.replace_all(&body, "[$1]").into_owned();
    }
    let summary = entry.text(Field::Summary)?.unwrap_or_default().trim().to_owned();
    entry.markings.extend(doubts::of_summary(&summary));
    let body_is_extra = body.trim().is_empty();
    if body_is_extra {
        body = written_out(&summary, &extra).ok_or(
            "it has no body; write one, or name its field in data.columns or \
                 data.extra_fields",
        )?;
    }
    let written = entry.body_line.map(|line| (line, FxBuildHasher.hash_one(&body)));
    let body = links::without_signed_pictures(links::with_references_inlined(body, file), file);
    entry.markings.extend(asides::within(&title, &panels::unmarked(&body)));
    let (body, mut panels) = panels::taken_out(body);
    let (body, mut sections) =
        outline::outlined(body, panels.iter_mut().flat_map(Panel::offsets).collect());
    panels::add_sections(&body, &panels, &mut sections);
    panels::resume_sections(&body, &title, &panels, &mut sections);
    let guessed_anchors = anchors::guess(&body, &mut sections, &entry.source_headings);
    let body = panels::with_headings_named(body, &panels, &mut sections);
    let body_line = written
        .filter(|(_, written)| *written == FxBuildHasher.hash_one(&body))
        .map(|(line, _)| line);
    let web_page = web_page.map(|page| page.placed_in(&body));
    let ties =
        Ties { partials, guessed_anchors, web_page, ..ties(entry, links::relative(&body, file)) };
    let mut article = Article {
        id: ArticleId(id),
        title,
        summary,
        body,
        sections,
        tags: entry.list(Field::Tags),
        questions: entry.list(Field::Questions),
        url: entry.text(Field::Url)?.map(|url| url.trim().to_owned()),
        language: entry
            .text(Field::Language)?
            .or_else(|| entry.folder_language())
            .map(|name| name.trim().to_owned()),
        family: None,
        ties: (ties != Ties::default()).then(|| Box::new(ties)),
        extra: extra.into_iter().map(|(name, value)| (name, value.to_string())).collect(),
        body_is_extra,
        source: file.to_owned(),
        line,
        body_line,
        digest: Digest::default(),
    };
    article.seal();
    Ok(article)
}

fn ties(entry: &mut RawEntry, relative_links: Vec<Link>) -> Ties {
    // An odd value in one of these is left out, and withholds nothing.
    let [slug, translation_key] = [Field::Slug, Field::TranslationKey]
        .map(|field| Some(entry.text(field).ok()??.trim().to_owned()));
    Ties {
        is_whole_file: entry.is_whole_file,
        slug,
        relative_links,
        translation_key,
        post: std::mem::take(&mut entry.post),
        page_starts: std::mem::take(&mut entry.page_starts),
        record_names: entry.record_names(),
        original: entry.reference("parent"),
        is_original: entry.is_in_its_source_locale(),
        base: entry.base.take(),
        alternates: std::mem::take(&mut entry.alternates),
        ..Ties::default()
    }
}

/// The path without its ending, then the title if the file has many articles.
fn derived_id(file: &str, title: Option<&str>) -> String {
    let mut id = file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned();
    if let Some(title) = title {
        let spelt = title.replace('+', " plus ").replace('#', " sharp ");
        id = format!("{id}/{}", words::plain(&spelt).replace(' ', "-"));
    }
    if id.len() > MAX_ID_BYTES {
        id = format!("{}-{}", text::prefix(&id, 200), &text::sha256(&id)["sha256:".len()..][..12]);
    }
    id
}

fn written_out(summary: &str, extra: &Record) -> Option<String> {
    let filled = extra.iter().filter(|(_, value)| !text_of(value).trim().is_empty());
    let blocks: String = filled
        .map(|(name, value)| {
            let text = match value.as_array() {
                Some(items) => items.iter().map(|item| format!("\n- {}", text_of(item))).collect(),
                None => format!(" {}", text_of(value)),
            };
            format!("\n\n{}:{text}", name.replace('_', " "))
        })
        .collect();
    (!blocks.is_empty()).then(|| format!("{summary}{blocks}").trim_start().to_owned())
}
