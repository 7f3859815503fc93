//! Reads a PDF as Markdown. A PDF holds only placed glyphs, so all structure is inferred:
//! `canvas` and `shapes` find the glyphs a person would see, `lines` makes rows of them, `margins`
//! takes out running heads, `columns` and `tables` order the rest, and `blocks` and `write` make
//! paragraphs of it.

mod annotations;
mod blocks;
mod canvas;
mod columns;
mod contents;
mod glyph;
mod grid;
mod info;
mod letters;
mod lines;
mod margins;
mod notes;
mod page;
mod quantile;
mod rules;
mod seams;
mod shapes;
mod strikes;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod write;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro_interpret::hayro_syntax::object::{Array, Dict, Object};
use hayro_interpret::hayro_syntax::page::Page as Source;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, InterpreterWarning, RenderContent, TransformExt,
};

use super::document::Document;
use canvas::Canvas;
use glyph::{Glyph, upright};
use page::Page;
use rules::Rules;

const MAX_PAGES: usize = 2000;

const SCANNED: &str = "it has no text layer, as if scanned; run OCR on it";
const ENCRYPTED: &str = "it is encrypted; save a copy without a password";
const GARBLED: &str = "its text would be garbled, because its fonts have no usable Unicode map; \
    export it again with fonts embedded, or run OCR on it";
const REORDERED: &str = "it is in a right-to-left or Indic script, whose letters a PDF does not keep in reading order; \
    serve it as a Word, HTML or Markdown file";
const DAMAGED: &str = "it is cut short or damaged; copy or export it again";
const CROWDED: &str = "a page has too many characters or shapes; export it with simpler graphics";

/// The error finishes the sentence "the file is withheld: ...".
pub fn read(bytes: &[u8]) -> Result<Document, String> {
    let pdf = open(bytes)?;
    let mut document = info::read(&pdf, bytes);
    let font_failed = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&font_failed);
    let settings = InterpreterSettings {
        render_content: RenderContent::PAGE,
        warning_sink: Arc::new(move |warning| {
            flag.fetch_or(
                matches!(warning, InterpreterWarning::UnsupportedFont),
                Ordering::Relaxed,
            );
        }),
        ..InterpreterSettings::default()
    };
    let cache = InterpreterCache::new();
    let mut pages = Vec::new();
    for source in pdf.pages().iter() {
        pages.push(read_page(source, &cache, &settings, &mut document)?);
    }

    // A stray symbol is served as a hole; more than that and words are being lost.
    let glyphs: usize = pages.iter().map(|page| page.glyphs).sum();
    let unmapped: usize = pages.iter().map(|page| page.unmapped).sum();
    if pages.iter().map(|page| page.reordered).sum::<usize>() * 5 > glyphs {
        return Err(REORDERED.into());
    }
    if font_failed.load(Ordering::Relaxed)
        || unmapped * 20 > glyphs
        || pages.iter().any(|page| page.unmapped > 40 && page.unmapped * 4 > page.glyphs)
    {
        return Err(GARBLED.into());
    }

    document.margins.extend(margins::take(&mut pages));
    let mut seen = std::collections::HashSet::new();
    document.margins.retain(|margin| seen.insert(margin.clone()));
    if pages.iter().all(|page| page.rows.is_empty() && page.turned.is_empty()) {
        return Err(SCANNED.into());
    }
    contents::remove(&mut pages);
    let count = pages.len();
    let mut blocks = blocks::gather(pages);
    notes::place(&mut blocks);
    (document.markdown, document.page_starts) = write::markdown(&blocks, count);
    document.markdown = document.markdown.replace(strikes::STRIKE, "~~");
    Ok(document)
}

/// The parser repairs what it can, which would serve part of a file as if it were the whole.
fn open(bytes: &[u8]) -> Result<Pdf, String> {
    let end = bytes.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
    let tail = bytes.get(end.saturating_sub(1024)..end).unwrap_or_default();
    let mut words = tail.windows(5).rev();
    if words.find(|&word| word == b"%%EOF" || word == b"0 obj") != Some(b"%%EOF") {
        return Err(DAMAGED.into());
    }
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => ENCRYPTED,
        LoadPdfError::Invalid => DAMAGED,
    })?;
    let count = pdf.pages().len();
    if count > MAX_PAGES {
        return Err(format!("it has {count} pages, over the limit of {MAX_PAGES}; split it"));
    }
    let stated = info::catalog(&pdf).get::<Dict>("Pages").and_then(|tree| tree.get("Count"));
    if count < stated.unwrap_or(1) || !pdf.pages().iter().all(is_whole) {
        return Err(DAMAGED.into());
    }
    Ok(pdf)
}

fn is_whole(source: &Source) -> bool {
    let Some(parts) = source.raw().get::<Array>("Contents") else {
        return !source.raw().contains_key("Contents") || source.page_stream().is_some();
    };
    let streams = parts.iter::<Object>().filter_map(Object::into_stream);
    streams.filter(|stream| stream.decoded().is_ok()).count() == parts.raw_iter().count()
}

fn read_page<'a>(
    source: &Source<'a>,
    cache: &InterpreterCache<'a>,
    settings: &InterpreterSettings,
    document: &mut Document,
) -> Result<Page, String> {
    let (width, height) = source.render_dimensions();
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = source.initial_transform(true).to_kurbo();
    let mut canvas = Canvas::new(area);
    let mut context = Context::new(transform, area, cache, source.xref(), settings.clone());
    hayro_interpret::interpret_page(source, &mut context, &mut canvas);
    annotations::draw(source, transform, &mut canvas.shapes);
    let Canvas { glyphs, mut shapes, drawing, .. } = canvas;
    let (glyphs, has_hidden_text) = shapes.visible(glyphs).ok_or(CROWDED)?;
    document.has_hidden_text |= has_hidden_text;

    let (stamps, glyphs): (Vec<_>, Vec<_>) = glyphs.into_iter().partition(|glyph| glyph.is_margin);
    for (_, glyphs) in by_direction(stamps) {
        let rows = lines::rows(glyphs, &Rules::default());
        document.margins.extend(rows.iter().flat_map(|row| &row.0).map(|s| s.text.plain.clone()));
    }
    let mut page = Page { is_picture: shapes.is_picture(), ..Page::default() };
    page.glyphs = glyphs.len();
    page.reordered = glyphs.iter().filter(|glyph| glyph.text.contains(text::is_reordered)).count();
    for (angle, mut glyphs) in by_direction(glyphs) {
        if page.rows.is_empty() {
            page.area = upright(angle).transform_rect_bbox(area);
            page.rules = drawing.rules(upright(angle));
            strikes::mark(&mut glyphs, &page.rules);
            page.rows = lines::rows(glyphs, &page.rules);
        } else {
            page.turned.push(lines::rows(glyphs, &Rules::default()));
        }
    }
    let turned = page.turned.iter().flatten().filter_map(|row| row.joined());
    document.overlays.extend(turned.map(|line| line.text.plain).chain(annotations::stamps(source)));
    let spans = page.turned.iter().flatten().chain(&page.rows).flat_map(|row| &row.0);
    page.unmapped = spans.map(|span| span.text.plain.matches(text::UNMAPPED).count()).sum();
    Ok(page)
}

/// The commonest direction first.
fn by_direction(glyphs: Vec<Glyph>) -> Vec<(i32, Vec<Glyph>)> {
    let mut groups = std::collections::BTreeMap::<i32, Vec<Glyph>>::new();
    for glyph in glyphs {
        groups.entry(glyph.angle).or_default().push(glyph);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, glyphs)| std::cmp::Reverse(glyphs.len()));
    groups
}
