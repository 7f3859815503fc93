//! The sections of a Markdown body: one at each heading, and one at each bold question.

use super::hole::HOLE;
use content::Section;
use content::text::{self, pattern};
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::LazyLock;

const MAX_HEADING_BYTES: usize = 200;
/// A bold question stands under any heading.
const QUESTION_LEVEL: u8 = 7;

/// An author's own id, as in "## Title {#title}", with the variants of MkDocs, kramdown and MDX.
static OWN_ID: LazyLock<Regex> = LazyLock::new(|| {
    const ID: &str = r"\\?\{:? *#([^\s{}\\]{1,200})[^{}\n]*?\\?\}";
    pattern(&format!(r"\A *#+( +{ID})|(?m)([ \t]*{ID})[ \t#]*$"))
});

pub struct Heading {
    pub level: u8,
    pub span: Range<usize>,
    pub text: String,
    /// The author's id, and where it is written.
    own_id: Option<(String, Range<usize>)>,
}

impl Heading {
    pub fn is_question(&self) -> bool {
        self.level == QUESTION_LEVEL
    }
}

/// The body without the ids that its headings carry, and its sections. `offsets` move with the text.
pub fn outlined(body: String, offsets: Vec<&mut usize>) -> (String, Vec<Section>) {
    let headings = headings(&body);
    if headings.is_empty() {
        return (body, Vec::new());
    }
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    let (mut kept, mut done, mut sections) = (String::new(), 0, Vec::new());
    // Where each id was, and how many bytes are gone by its end.
    let mut cuts = vec![(0, 0)];
    for Heading { level, span, text, own_id } in headings {
        kept.push_str(&body[done..span.start]);
        let start = kept.len();
        let anchor = own_id.as_ref().map(|(id, _)| id.clone());
        let (id, written) =
            own_id.unwrap_or_else(|| (slug(&text.replace(HOLE, "")), span.end..span.end));
        kept.push_str(&body[span.start..written.start]);
        kept.push_str(&body[written.end..span.end]);
        done = span.end;
        cuts.push((written.end, done - kept.len()));
        let heading = text::whole_words(&text, MAX_HEADING_BYTES).to_owned();
        let end = kept.trim_end().len().max(start);
        let id = unused(id, '-', &mut uses);
        sections.push(Section { id, anchor, heading, level, span: start..end });
    }
    kept.push_str(&body[done..]);
    for offset in offsets {
        *offset -= cuts[cuts.partition_point(|(end, _)| *end <= *offset) - 1].1;
        *offset = kept.floor_char_boundary(*offset);
    }
    (kept, sections)
}

/// A heading inside a list or a quotation belongs to that block, and starts no section.
pub fn headings(body: &str) -> Vec<Heading> {
    if !["#", "**", "__", "\n--", "\n=="].iter().any(|mark| body.contains(mark)) {
        return Vec::new();
    }
    let (mut found, mut depth, mut paragraph) = (Vec::new(), 0_usize, None);
    for (event, span) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
        match &event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                found.push(heading(body, *level as u8, span))
            }
            Event::Start(Tag::Paragraph) if depth == 0 => paragraph = Some(span.start),
            Event::Start(Tag::Strong) if paragraph == Some(span.start) => {
                let words = body[span.clone()].trim_end_matches(['*', '_']).trim_end();
                let rest = body[span.end..].trim_start_matches([' ', '\u{a0}', '\u{202f}']);
                // The question mark may stand just outside the bold text.
                let end = match rest.strip_prefix('?') {
                    Some(after) => Some(body.len() - after.len()),
                    None => words.ends_with(['?', '？']).then_some(span.end),
                };
                found.extend(end.map(|end| heading(body, QUESTION_LEVEL, span.start..end)));
            }
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    found.retain(|heading| !heading.text.is_empty());
    found
}

fn heading(body: &str, level: u8, span: Range<usize>) -> Heading {
    let own_id = own_id(&body[span.clone()])
        .map(|(id, place)| (id, span.start + place.start..span.start + place.end));
    let cut = own_id.as_ref().map_or(span.end..span.end, |(_, place)| place.clone());
    let source = [&body[span.start..cut.start], &body[cut.end..span.end]].concat();
    let words = Parser::new(&source).map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => text,
        Event::SoftBreak | Event::HardBreak => " ".into(),
        _ => "".into(),
    });
    let text = words.fold(String::new(), |text, more| text + &more).trim().to_owned();
    Heading { level, span, text, own_id }
}

/// The id that a `written` heading carries, and where.
pub fn own_id(written: &str) -> Option<(String, Range<usize>)> {
    let found = OWN_ID.captures(written)?;
    let (whole, id) = (found.get(1).or(found.get(3))?, found.get(2).or(found.get(4))?);
    Some((id.as_str().to_owned(), whole.range()))
}

/// A section's id. Clients and logs hold these, so the rule never changes.
pub fn slug(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_');
    let kept: String = heading.to_lowercase().chars().filter(is_kept).collect();
    let slug = text::prefix(&kept, 2 * MAX_HEADING_BYTES).replace(' ', "-");
    if slug.is_empty() { "section".to_owned() } else { slug }
}

/// A repeated id takes `joint` and then 1, 2 and so on.
pub fn unused(id: String, joint: char, uses: &mut FxHashMap<String, usize>) -> String {
    let mut free = id.clone();
    while uses.contains_key(&free) {
        let count = uses.entry(id.clone()).or_default();
        *count += 1;
        free = format!("{id}{joint}{count}");
    }
    uses.insert(free.clone(), 0);
    free
}

#[cfg(test)]
mod tests {
    fn outline(body: &str) -> (String, Vec<String>) {
        let (body, sections) = super::outlined(body.to_owned(), Vec::new());
        let line = |one: &super::Section| {
            format!("{} {} | {} | {}", one.level, one.id, one.heading, &body[one.span.clone()])
        };
        let lines = sections.iter().map(line).collect();
        (body, lines)
    }

    #[test]
    fn takes_the_authors_id_or_makes_the_usual_one() {
        let (body, sections) = outline(
            "## Où est `ma` clé ?\na\n\n## Fees {#cost}\nb\n\nFees\n---\nc\n\n### Fees\n\n\
             ## {#vat} VAT\n\n## Tax {: #tax .wide }\n\n## MDX \\{#mdx\\}\n",
        );
        assert!(!body.contains('{'), "{body}");
        assert_eq!(
            sections,
            [
                "2 où-est-ma-clé- | Où est ma clé ? | ## Où est `ma` clé ?",
                "2 cost | Fees | ## Fees",
                "2 fees | Fees | Fees\n---",
                "3 fees-1 | Fees | ### Fees",
                "2 vat | VAT | ## VAT",
                "2 tax | Tax | ## Tax",
                "2 mdx | MDX | ## MDX",
            ]
        );
    }

    #[test]
    fn a_bold_question_is_a_section_and_other_bold_text_is_not() {
        let (_, sections) = outline(
            "**Can I pay later?**\nYes.\n\n**Note:** no.\n\n__Et la TVA__ ?\n\nOui.\n\n\
             Ask **why?** first.\n\n- **In a list?**\n\n```\n# code\n```\n\n> ## Quoted\n",
        );
        assert_eq!(
            sections,
            [
                "7 can-i-pay-later | Can I pay later? | **Can I pay later?**",
                "7 et-la-tva- | Et la TVA ? | __Et la TVA__ ?",
            ]
        );
    }
}
