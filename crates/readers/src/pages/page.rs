//! A file that is one article: Markdown, HTML or plain text, with front matter or none.

use super::markdown;
use crate::articles::building::Identity;
use crate::articles::reader::Reader;
use crate::exports::mintlify;
use crate::generators::rendering::Rendering;
use crate::generators::{hole_lines, includes, jekyll, templates};
use crate::html;
use crate::markings::search::Search;
use crate::markings::table::Rule;
use crate::markings::{banners, doubts, folder, properties, strays};
use crate::markup::page_text::{Html, PageText};
use crate::markup::panels;
use crate::raw_entry::RawEntry;
use crate::records::record::Record;
use crate::records::{dates, front_matter};
use content::text::{self, text_of, words};
use content::{
    BlockKind, DateOrder, Doubt, Field, Format, HOLE, Level, Marking, Standing, Unreadable, field,
    paths,
};

/// `is_verbatim` says that `source` is the file's very bytes.
pub fn read(
    format: Format,
    source: &str,
    is_verbatim: bool,
    reader: &mut Reader,
) -> Result<(), Unreadable> {
    let (mut record, rest) = front_matter::split(source)?;
    // Material for MkDocs shows this as a badge.
    record.retain(|(name, value)| name != "status" || value != "new");
    // These say that it has no page of its own, as befits a partial.
    record.retain(|(name, _)| {
        !reader.is_partial || !matches!(&*field::key(name), "headless" | "build")
    });
    let (settings, partials, front_matter) = (reader.settings, reader.partials, &record.clone());
    let (is_mdx, is_template) = (format == Format::Mdx, rest.len() < source.len());
    let mut rendering = Rendering {
        read_partial: reader.read_partial,
        is_pulled: settings.is_pulled(reader.file),
        ..Rendering::new(settings, partials, front_matter, is_mdx)
    };
    let page = match format {
        Format::Html if is_template => html::page(&templates::filled(
            includes::expand(rest, reader.file, &mut rendering),
            &mut rendering,
        )),
        Format::Html => html::page(rest),
        Format::Text => Ok(plain(rest)),
        _ => markdown::page(rest, reader.file, &mut rendering),
    };
    let mut page = page.map_err(|reason| Unreadable(1, reason))?;
    for (_, value) in
        record.iter_mut().filter(|(name, _)| matches!(&**name, "title" | "description" | "summary"))
    {
        if let Some(text) = value.as_str().filter(|text| text.contains("{{")) {
            *value = templates::filled(text.into(), &mut rendering).into();
        }
    }
    page.markings.append(&mut rendering.markings);
    page.markings.extend(hole_lines::cautions(source, &rendering));
    if let Some((_, warning)) = rendering.holes.first()
        && is_only_holes(&page.text)
        && settings.has_no_extra_fields()
    {
        page.markings.push(Marking::Faulty(format!("it has no readable text: {warning}")));
    }
    page.markings.extend(mintlify::of_page(&record));
    let prose = if format == Format::Html {
        rest.split('<').next().unwrap_or_default()
    } else {
        &page.text
    };
    page.markings
        .extend(strays::front_matter(&panels::unmarked(prose), Search { settings, export: None }));
    page.markings.extend((format != Format::Html).then(|| strays::robots(rest)).flatten());
    (reader.parsed.wanted, reader.parsed.mentions) = (rendering.wanted, rendering.mentions);
    if is_mdx && record.is_empty() && page.text.trim().is_empty() && rest.contains("export ") {
        reader.report(Level::Ignored, 1, "it only exports values for other pages");
        return Ok(());
    }
    let has_title = RawEntry::new(record.clone(), settings).has(Field::Title)
        || page.text.trim_start().starts_with("# ");
    reader.parsed.standing = match page.text.trim_start() {
        _ if format == Format::Text => Standing::Bare,
        _ if has_title || (format == Format::Html && page.other_title.is_some()) => {
            Standing::Titled
        }
        text if text.starts_with("##") => Standing::Headed,
        _ => Standing::Bare,
    };
    add(record, page, Some(source).filter(|_| is_verbatim), reader)
}

/// `source` is the file's very text, where the body may stand in it word for word.
pub fn add(
    mut record: Record,
    page: PageText,
    source: Option<&str>,
    reader: &mut Reader,
) -> Result<(), Unreadable> {
    let PageText {
        text: mut body,
        heading,
        other_title,
        source_headings,
        fields,
        properties,
        mut markings,
        mut page_starts,
        mut html,
    } = page;
    let search = Search { settings: reader.settings, export: None };
    record.extend(fields);
    let stated = search.all(properties.iter().map(|(name, value)| (name, value)));
    // A site has its own uses for these names, and a pulled page cannot be corrected.
    markings.extend(stated.into_iter().map(|marking| match marking {
        Marking::Unclear(words) if html.is_some() => Marking::Doubt(Doubt::Status, words),
        certain => certain,
    }));
    markings.extend(own_date(&record, search, reader.file).map(Marking::From));
    let mut head = RawEntry::new(record.clone(), reader.settings);
    let stated = head.text(Field::Title).ok().flatten();
    let after_heading = heading.as_ref().map_or(0, |(_, end)| *end);
    let [whole, below] = [&body, &body[after_heading..]].map(panels::unmarked);
    markings.extend(properties::opening(reader.file, [&whole, &below], search));
    let titles =
        [stated.as_ref(), heading.as_ref().map(|(heading, _)| heading), other_title.as_ref()];
    markings.extend(titles.into_iter().flatten().find_map(|title| doubts::of_title(title)));
    markings.extend(banners::within(&below, banners::PAGE_LINES));
    let (title, start) = match (stated, heading) {
        (None, Some((heading, end))) => (Some(heading), end),
        (Some(title), Some((heading, end))) if words::plain(&title) == words::plain(&heading) => {
            (None, end)
        }
        (Some(_), _) => (None, 0),
        (None, None) => (other_title.or_else(|| Some(title_from_name(reader.file))), 0),
    };
    record.extend(title.map(|title| ("title".to_owned(), panels::unmarked(&title).into())));
    let start = body.len() - body[start..].trim_start_matches('\n').len();
    body.drain(..start);
    page_starts.iter_mut().for_each(|at| *at = at.saturating_sub(start));
    for block in html.iter_mut().flat_map(|html| &mut html.page.blocks) {
        block.span = block.span.start.saturating_sub(start)..block.span.end.saturating_sub(start);
    }
    body.truncate(body.trim_end().len());
    if folder::notion_title(reader.file).is_some() {
        body = properties::without_notions(&body, reader.settings, &mut reader.parsed.left_out)
            .unwrap_or(body);
    }
    let above = source
        .filter(|source| source.ends_with('\n'))
        .and_then(|source| source.trim_end_matches('\n').strip_suffix(&body));
    let body_line = above.map(|above| text::line_at(above, above.len()));
    let own = [head.take_markings(), markings.clone()].concat();
    reader.parsed.folder_rules = folder::of_page(reader.file, &record, &own, search);
    if body.is_empty()
        && !reader.is_partial
        && paths::is_index(paths::split(reader.file).1)
        && reader.settings.has_no_extra_fields()
    {
        reader.report(Level::Ignored, 1, "it is a folder's index with no text of its own");
        return Ok(());
    }
    let stub = html.as_ref().and_then(|html| why_no_article(html, &body, reader.file));
    if let Some(reason) =
        stub.filter(|_| !reader.is_partial && reader.settings.has_no_extra_fields())
    {
        reader.report(Level::Ignored, 1, reason);
        return Ok(());
    }
    record.push(("body".to_owned(), body.into()));
    // These are Jekyll's names for a translation key. Without a language they mean other things.
    let key = record.iter().find(|(name, _)| matches!(&*field::key(name), "ref" | "pageid"));
    let key = key.filter(|_| head.has(Field::Language)).map(|(_, key)| key.clone());
    record.extend(key.map(|key| ("lang-ref".to_owned(), key)));
    let post = jekyll::post(reader.file, &record).unwrap_or_default();
    let mut entry = RawEntry::new(record, reader.settings);
    (entry.source_headings, entry.post) = (source_headings, post);
    entry.is_whole_file = true;
    entry.markings = markings;
    entry.body_is_text = true;
    entry.body_line = body_line;
    entry.page_starts = page_starts;
    if let Some(Html { page, base, alternates, .. }) = html {
        (entry.web_page, entry.base, entry.alternates) = (Some(page), base, alternates);
    }
    reader.add(entry, 1, Identity::Path)
}

/// A built site has pages that only make it work. An article about error 404 says more than they do.
fn why_no_article(html: &Html, body: &str, file: &str) -> Option<&'static str> {
    const MAX_STUB_BYTES: usize = 250;
    let text = html.page.blocks.iter().filter(|block| block.kind != BlockKind::Links);
    let is_short = text.map(|block| block.span.len()).sum::<usize>() <= MAX_STUB_BYTES;
    match &*title_from_name(file) {
        _ if is_short && html.redirects => Some("it only redirects to another page"),
        "404" if is_short => Some("it is a site's page for a wrong address"),
        "search" if is_short && html.has_search_field => Some("it is a site's search page"),
        _ if body.is_empty() && html.has_scripts => Some("it has no text until its scripts run"),
        _ => None,
    }
}

/// Hugo and Jekyll do not publish a page before its date. Of two readings, the later one counts.
fn own_date(record: &Record, search: Search, file: &str) -> Option<i64> {
    let replaces_it = |(name, date): &(String, _)| {
        search.rule(&field::key(name)) == Some(Rule::From) && !text_of(date).is_empty()
    };
    if record.iter().any(replaces_it) {
        return None;
    }
    let stated =
        record.iter().find(|(name, _)| field::key(name) == "date").map(|(_, date)| text_of(date));
    let post = file.rsplit('/').next().filter(|_| file.contains("_posts/")).map(str::to_owned);
    let date = stated.or(post)?;
    let orders = search
        .settings
        .date_order
        .map_or(vec![DateOrder::DayFirst, DateOrder::MonthFirst], |order| vec![order]);
    let read = |order: &DateOrder| {
        dates::parse(&date, Some(*order))
            .or_else(|_| dates::parse(text::prefix(&date, 10), Some(*order)))
            .ok()
    };
    orders.iter().filter_map(read).map(|moment| moment.second).max()
}

/// Headings over holes answer nothing.
fn is_only_holes(text: &str) -> bool {
    let mut prose =
        text.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split(HOLE));
    text.contains(HOLE) && !prose.any(|part| part.contains(char::is_alphanumeric))
}

fn plain(source: &str) -> PageText {
    let text = source.trim();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let is_rule = |line: &str| line.len() >= 3 && line.trim_matches(['=', '-', ' ']).is_empty();
    let rest =
        rest.split_once('\n').filter(|(second, _)| is_rule(second)).map_or(rest, |(_, rest)| rest);
    PageText {
        heading: Some((first.to_owned(), text.len() - rest.len())),
        text: text.to_owned(),
        ..PageText::default()
    }
}

fn title_from_name(file: &str) -> String {
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let mut names = stem.rsplit('/').filter(|name| !matches!(*name, "index" | "_index" | "README"));
    names.next().unwrap_or(stem).replace(['-', '_'], " ")
}
