//! The links of a Markdown body: where they are written, and how they are rewritten.

use super::code;
use content::addresses::{in_markdown, is_relative, is_script};
use content::edits::{Edit, edited};
use content::text::pattern;
use content::{Format, Link};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

/// Without footnotes, "[^1]: note" would pass for a link's definition.
const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES);
/// Past this the parser may stop following references, so their definitions must stay.
const MAX_INLINED_BYTES: usize = 100_000;
const MAX_PICTURE_ADDRESS_BYTES: usize = 200;

/// A link or an image.
struct Found {
    kind: LinkType,
    is_image: bool,
    address: String,
    title: String,
    /// All that follows the bracket that closes its text.
    tail: Range<usize>,
}

fn found(parser: Parser, body: &str) -> Vec<Found> {
    let (mut found, mut open, mut text_end) = (Vec::new(), Vec::new(), 0);
    for (event, span) in parser.into_offset_iter() {
        match event {
            Event::Start(
                Tag::Link { link_type, dest_url, title, .. }
                | Tag::Image { link_type, dest_url, title, .. },
            ) => {
                open.push((link_type, dest_url, title));
                text_end = span.start;
                continue;
            }
            Event::End(tag @ (TagEnd::Link | TagEnd::Image)) => {
                let bracket = body.get(text_end..span.end).and_then(|rest| rest.find(']'));
                if let Some(((kind, address, title), bracket)) = open.pop().zip(bracket) {
                    let start = text_end + bracket + 1;
                    // The span of "[text][]" may stop before its empty brackets.
                    let is_short = kind == LinkType::Collapsed && start == span.end;
                    let end =
                        span.end + if is_short && body[start..].starts_with("[]") { 2 } else { 0 };
                    let (address, title) = (address.to_string(), title.to_string());
                    found.push(Found {
                        kind,
                        is_image: tag == TagEnd::Image,
                        address,
                        title,
                        tail: start..end,
                    });
                    text_end = end;
                    continue;
                }
            }
            _ => {}
        }
        text_end = span.end;
    }
    found
}

/// Writes each reference link out in place, so that a section read alone keeps its links.
pub fn with_references_inlined(body: String, file: &str) -> String {
    if !body.contains("]:") {
        return body;
    }
    let prose = unindented(&body, file);
    let parser = Parser::new_ext(&prose, OPTIONS);
    let definitions: Vec<(Range<usize>, String)> = (parser.reference_definitions().iter())
        .map(|(_, definition)| (definition.span.clone(), definition.dest.to_string()))
        .collect();
    let mut used = found(parser, &prose);
    used.retain(|link| {
        matches!(link.kind, LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut)
    });
    let inlined = |link: &Found| {
        let title = link.title.replace(['"', '\\', '|', '\n'], " ");
        let title = if title.is_empty() { title } else { format!(" \"{title}\"") };
        let tail = format!("({}{title})", in_markdown(&link.address));
        (link.tail.clone(), if is_script(&link.address) { String::new() } else { tail })
    };
    let mut edits: Vec<Edit> = used.iter().map(inlined).collect();
    if used.iter().map(|link| link.address.len() + link.title.len()).sum::<usize>()
        < MAX_INLINED_BYTES
    {
        let addresses: rustc_hash::FxHashSet<&str> =
            used.iter().map(|link| &*link.address).collect();
        // "[Note]: important" reads as a definition too, but is no link.
        let is_link = |address: &str| {
            addresses.contains(address) || address.contains('/') || address.contains(".md")
        };
        for (span, _) in definitions.iter().filter(|(_, address)| is_link(address)) {
            let end = span.end + usize::from(body[span.end..].starts_with('\n'));
            // Inside a quotation or a list, the line's end stays with its mark.
            let starts_line = span.start == 0 || body[..span.start].ends_with('\n');
            edits.push((span.start..if starts_line { end } else { span.end }, String::new()));
        }
    }
    edits.sort_by_key(|(span, _)| span.start);
    let kept = edited(&body, &edits);
    if edits.is_empty() || kept.trim().is_empty() { body } else { kept.trim_end().to_owned() }
}

/// The links and images that lead nowhere outside their page, in the body's order.
pub fn relative(body: &str, file: &str) -> Vec<Link> {
    let is_web = |rest: &str| rest.starts_with("https://") || rest.starts_with("http://");
    if body.split("](").skip(1).all(is_web) {
        return Vec::new();
    }
    let prose = unindented(body, file);
    let link = |Found { kind, address, tail, .. }: Found| {
        let inside = body.get(tail.clone())?.strip_prefix('(')?.strip_suffix(')')?.trim_start();
        let length = match inside.starts_with('<') {
            true => inside.find('>')? + 1,
            false => inside.find([' ', '\t', '\n']).unwrap_or(inside.len()),
        };
        let start = tail.end - 1 - inside.len();
        // A template's placeholder may stand for a whole address.
        let is_known = !address.is_empty() && !address.contains('{');
        (kind == LinkType::Inline && is_known && is_relative(&address))
            .then_some(Link { span: start..start + length, address })
    };
    found(Parser::new_ext(&prose, OPTIONS), &prose).into_iter().filter_map(link).collect()
}

/// `body` for a parser to find links in: indented prose is no longer indented, and the code in it
/// is blotted out. Every byte keeps its place.
fn unindented<'a>(body: &'a str, file: &str) -> Cow<'a, str> {
    if !code::indents_prose(body, Format::of(file) == Some(Format::Mdx)) {
        return body.into();
    }
    let mut bytes = body.as_bytes().to_vec();
    for (event, span) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
        if matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))) {
            let start = body[..span.start].rfind('\n').map_or(0, |end| end + 1);
            let block = &mut bytes[start..span.end];
            code::MARKED
                .find_iter(&body[start..span.end])
                .for_each(|code| block[code.range()].fill(b'x'));
            for line in block.split_mut(|byte| *byte == b'\n') {
                line.iter_mut()
                    .take(1)
                    .filter(|byte| byte.is_ascii())
                    .for_each(|byte| *byte = b'x');
            }
        }
    }
    String::from_utf8(bytes).map_or(body.into(), Cow::from)
}

/// Empties the address of a picture where it is long or signed. Such an address soon
/// expires, changes at every pull, and would fill a reply.
pub fn without_signed_pictures(body: String, file: &str) -> String {
    static PICTURE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\.(png|jpe?g|gif|webp|avif|svg)([?#]|$)"));
    static SIGNED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)[?&;]([\w-]*signature|sig|jwt|token)="));
    let is_a_burden = |address: &str| {
        address.len() > MAX_PICTURE_ADDRESS_BYTES
            || (address.contains('=') && SIGNED.is_match(address))
    };
    if !body
        .split("](")
        .skip(1)
        .any(|rest| is_a_burden(rest.split([' ', '\n']).next().unwrap_or(rest)))
    {
        return body;
    }
    let prose = unindented(&body, file);
    let mut pictures = found(Parser::new_ext(&prose, OPTIONS), &prose);
    pictures.retain(|link| {
        link.kind == LinkType::Inline
            && is_a_burden(&link.address)
            && (link.is_image || PICTURE.is_match(&link.address))
    });
    edited(&body, &Vec::from_iter(pictures.into_iter().map(|link| (link.tail, "()".to_owned()))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn sections_move_with_the_links_before_and_inside_them() {
        let columns = Default::default();
        let settings = content::Settings::new(content::text::UTF_8, &[], &columns, None);
        let page = "# T\n\n[é](a.md)\n\n## One [b](b-long-name.md)\n\n[c][]\n\n[c]: c.md\n\n## Two\n\nEnd\n";
        let parsed = crate::parse(
            content::Format::Markdown,
            "t.md",
            page.as_bytes(),
            &settings,
            &Default::default(),
        );
        let mut article = parsed.articles[0].article.as_deref().unwrap().clone();
        let links = article.ties().relative_links.iter();
        let edits: Vec<_> = links.map(|link| (link.span.clone(), "http://x".to_owned())).collect();
        content::edits::rewrite(&mut article, &edits);
        let headings: Vec<_> =
            article.sections.iter().map(|section| &article.body[section.span.clone()]).collect();
        assert_eq!((edits.len(), headings), (3, vec!["## One [b](http://x)", "## Two"]));
    }
}
