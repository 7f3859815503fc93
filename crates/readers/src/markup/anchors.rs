//! The anchors that each site generator gives the headings of a Markdown page.

use super::hole::HOLE;
use super::outline;
use content::text::pattern;
use content::{AnchorRule, GuessedAnchor, Section};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

const OTHER_RULES: [AnchorRule; 4] =
    [AnchorRule::Docusaurus, AnchorRule::Hugo, AnchorRule::Jekyll, AnchorRule::Mkdocs];
const MAX_ANCHOR_BYTES: usize = 1000;
/// The start and the end of the comment that carries the id of an MDX comment this far.
const CARRIER: (&str, &str) = ("<!--/*#", "*/-->");

/// A heading as its generator sees it. One that is written in HTML is none.
#[derive(Default)]
pub struct SourceHeading {
    level: u8,
    words: String,
    /// The same, less the runs of hyphens that a typographer turns into dashes.
    typeset: String,
    own_id: Option<String>,
    /// In a list or a quotation it starts no section, but it takes an anchor all the same.
    is_nested: bool,
    has_image: bool,
}

/// What to leave of `comment`, which ends a heading, if it is an id such as `{/* #fees */}`.
pub fn carried_id(comment: &str) -> Option<String> {
    static ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A\{\s*/\*\s*#([\w.:-]{1,200})[\s*]"));
    Some([CARRIER.0, &ID.captures(comment)?[1], CARRIER.1].concat())
}

/// `page` still has its title and its HTML.
pub fn source_headings(page: &str) -> Vec<SourceHeading> {
    let (mut found, mut open, mut depth) = (Vec::new(), None, 0_usize);
    for (event, span) in Parser::new_ext(page, Options::ENABLE_TABLES).into_offset_iter() {
        match (&event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                let own_id = outline::own_id(&page[span]).map(|(id, _)| id);
                let (level, is_nested) = (*level as u8, depth > 0);
                open = Some(SourceHeading { level, own_id, is_nested, ..SourceHeading::default() });
            }
            (Event::End(TagEnd::Heading(_)), _) => found.extend(open.take()),
            (event, Some(heading)) => heading.read(event),
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    found
}

impl SourceHeading {
    fn read(&mut self, event: &Event) {
        match event {
            Event::Text(text) => {
                self.words += text;
                self.typeset += &text.replace("---", "—").replace("--", "–");
            }
            Event::Code(code) => {
                self.words += code;
                self.typeset += code;
            }
            Event::InlineHtml(html) => {
                let id = html.strip_prefix(CARRIER.0).and_then(|id| id.strip_suffix(CARRIER.1));
                self.own_id = id.map(str::to_owned).or(self.own_id.take());
            }
            Event::Start(Tag::Image { .. }) => self.has_image = true,
            _ => {}
        }
    }

    /// What it still has in common with its section, once the page's HTML has become text.
    fn likeness(&self) -> (u8, String) {
        (self.level, self.words.chars().filter(|letter| letter.is_alphanumeric()).collect())
    }

    fn slug(&self, rule: AnchorRule) -> String {
        static NO_WORD: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc} -]"));
        static NO_LETTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\p{L}\p{Nd}_ -]"));
        static GAP: LazyLock<Regex> = LazyLock::new(|| pattern(r"[ -]+"));
        let dashed = |words: &str, dropped: &Regex| {
            dropped.replace_all(&words.to_lowercase(), "").replace(' ', "-")
        };
        match rule {
            AnchorRule::GitHub | AnchorRule::Docusaurus => dashed(&self.words, &NO_WORD),
            AnchorRule::Jekyll => dashed(&self.typeset, &NO_WORD),
            // Letter by letter, so that a last "Σ" is no "ς".
            AnchorRule::Hugo => dashed(
                &String::from_iter(self.typeset.trim().chars().flat_map(char::to_lowercase)),
                &NO_LETTER,
            ),
            AnchorRule::Mkdocs => {
                let ascii: String = self.words.nfkd().filter(char::is_ascii).collect();
                GAP.replace_all(NO_WORD.replace_all(&ascii, "").trim(), "-").to_lowercase()
            }
        }
    }
}

/// One for each heading. An author's own id is not among them.
fn made_by(rule: AnchorRule, headings: &[SourceHeading]) -> Vec<Option<String>> {
    let avoids_own_ids = matches!(rule, AnchorRule::Hugo | AnchorRule::Mkdocs);
    let own_ids = headings.iter().filter(|_| avoids_own_ids).filter_map(|one| one.own_id.clone());
    let mut uses: FxHashMap<String, usize> = own_ids.map(|id| (id, 0)).collect();
    let joint = if rule == AnchorRule::Mkdocs { '_' } else { '-' };
    if rule == AnchorRule::Mkdocs {
        // So a heading with no Latin letter is "_1".
        uses.insert(String::new(), 0);
    }
    let anchor = |heading: &SourceHeading| {
        if heading.own_id.is_some() || heading.has_image || heading.words.contains(HOLE) {
            return None;
        }
        let anchor = outline::unused(heading.slug(rule), joint, &mut uses);
        // Docusaurus counts a first-level heading, but writes no id on it.
        let is_written = rule != AnchorRule::Docusaurus || heading.level > 1;
        (is_written && (1..=MAX_ANCHOR_BYTES).contains(&anchor.len())).then_some(anchor)
    };
    headings.iter().map(anchor).collect()
}

/// Gives GitHub's anchor to each section of `body` that is one of `headings` and has none yet.
pub fn guess(
    body: &str,
    sections: &mut [Section],
    headings: &[SourceHeading],
) -> Vec<GuessedAnchor> {
    if headings.is_empty() {
        return Vec::new();
    }
    let usual = made_by(AnchorRule::GitHub, headings);
    let others = OTHER_RULES.map(|rule| (rule, made_by(rule, headings)));
    let mut places: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (at, heading) in headings.iter().enumerate().filter(|(_, heading)| !heading.is_nested) {
        places.entry(heading.likeness()).or_default().push(at);
    }
    let guess = |(section, one): (usize, &mut Section)| {
        let written = body.get(one.span.clone()).filter(|_| one.anchor.is_none())?;
        let at = places.get_mut(&source_headings(written).first()?.likeness())?.pop()?;
        one.anchor = headings[at].own_id.clone().or_else(|| usual[at].clone());
        let differing = others.iter().filter(|(_, anchors)| anchors[at] != usual[at]);
        let others = differing.map(|(rule, anchors)| (*rule, anchors[at].clone())).collect();
        headings[at].own_id.is_none().then_some(GuessedAnchor { section, others })
    };
    // From the end, since the title is a heading and no section.
    sections.iter_mut().enumerate().rev().filter_map(guess).collect()
}
