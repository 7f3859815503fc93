//! What the PDF and Word readers make of a file.

use crate::markings::wording;
use crate::markup::hole::HOLE;
use crate::markup::page_text::{PageText, titled};
use content::text::{pattern, words};
use content::{Doubt, Marking};
use regex::Regex;
use std::sync::LazyLock;

/// A whole stamp, in plain words. "Draft invoices" is a running title, and no stamp.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?<draft>(?:working |final )?draft(?: copy| only| v?[\d ]+)?|brouillon|document de travail)",
        r"|(?<confidential>(?:\w+ ){0,3}(?:confidential|confidentiel(?:le)?)(?: and proprietary)?|do not distribute|ne pas diffuser)",
        r"|(?<internal>(?:for )?internal(?: use)?(?: only)?|(?:for )?(?:staff|employees?)(?: use)? only|(?:(?:a )?usage |document |diffusion )?interne(?: uniquement)?))$",
    ))
});

/// The start of a sentence in which a file speaks of itself.
static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:this|ce|le present) document (?:is|contains|est|contient) (?:strict\w+ |des informations |proprietary and |for )?(confidenti\w+|internal|internes?)\b",
    )
});

#[derive(Debug, Default)]
pub struct Document {
    /// From the file's properties.
    pub title: Option<String>,
    pub markdown: String,
    /// Where each page of a PDF starts in `markdown`.
    pub page_starts: Vec<usize>,
    pub has_pending_changes: bool,
    pub has_hidden_text: bool,
    /// Names and values that may say whether the file is approved, and for whom.
    pub properties: Vec<(String, String)>,
    /// Running headers, footers and watermarks. They are not served, but may say "Draft".
    pub margins: Vec<String>,
    /// Slanted text and annotations, which may be stamps.
    pub overlays: Vec<String>,
}

impl Document {
    pub fn into_page(self) -> PageText {
        // Microsoft's sensitivity labels are stamps too.
        let is_label = |name: &str| name.starts_with("MSIP_Label_") && name.ends_with("_Name");
        let labels =
            self.properties.iter().filter(|(name, _)| is_label(name)).map(|(_, label)| label);
        // On a single page, a header cannot be told from the first line, nor a footer from the last.
        let lines = || self.markdown.lines().filter(|line| !line.trim().is_empty());
        let may_be_a_stamp = |line: &&str| {
            // "Keep data confidential" is a title, and a heading in capitals is a stamp.
            !line.starts_with(['|', '-'])
                && (!line.starts_with('#') || !line.contains(char::is_lowercase))
        };
        let edges = lines()
            .take(1)
            .chain(lines().next_back())
            .filter(may_be_a_stamp)
            .filter(|line| line.len() < 60);
        let stamps: Vec<&str> =
            self.margins.iter().chain(labels).map(String::as_str).chain(edges).collect();
        let mut markings: Vec<Marking> =
            stamps.iter().copied().flat_map(phrases).filter_map(stamp).collect();
        markings.dedup();
        if markings.is_empty() {
            let last = lines()
                .rev()
                .take(2)
                .filter(may_be_a_stamp)
                .filter(|line| line.len() < 120 && line.contains(char::is_uppercase));
            let texts =
                stamps.into_iter().chain(self.overlays.iter().map(String::as_str)).chain(last);
            markings.extend(
                texts
                    .flat_map(|text| phrases(text).chain(wording::phrases(text)))
                    .find_map(likely_stamp),
            );
        }
        if self.has_pending_changes {
            let words = "it has tracked changes that are neither accepted nor rejected";
            markings.push(Marking::Unapproved(words.to_owned()));
        }
        markings.extend(self.has_hidden_text.then(Marking::hidden_text));
        if self.markdown.contains(HOLE) {
            markings.push(Marking::Caution(format!("a scanned page, an unknown symbol, a right-to-left or Indic word in a PDF, a chart, an embedded object or an empty form field is served as \"{HOLE}\"; put its words in the text")));
        }
        let mut page = titled(self.markdown);
        // A title among the properties is often the template's, so a heading comes first.
        page.other_title = page.other_title.or(self.title);
        let property = |(name, value): (String, String)| {
            // Word's "Mark as Final" sets this status.
            let is_final = name == "status" && words::plain(&value).starts_with("final");
            (name, if is_final { "approved".into() } else { value.into() })
        };
        let properties = self.properties.into_iter().map(property).collect();
        PageText { page_starts: self.page_starts, properties, markings, ..page }
    }
}

fn phrases(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(['-', '–', '—', '|', '·', '•', ':', ',', '.', '/', '\\', '\t']);
    parts.flat_map(|part| part.split("   "))
}

fn likely_stamp(phrase: &str) -> Option<Marking> {
    // A watermark may be spaced out, as in "D R A F T".
    let is_spaced = words::split(phrase).all(|word| word.len() == 1);
    let words =
        wording::stamp(&if is_spaced { phrase.replace(' ', "") } else { phrase.to_owned() })
            .or_else(|| Some(NOTICE.captures(&words::plain(phrase))?[1].to_owned()))?;
    Some(Marking::Doubt(
        Doubt::Stamp,
        format!("its header, footer, watermark or stamp says \"{words}\""),
    ))
}

fn stamp(phrase: &str) -> Option<Marking> {
    wording::stamp(phrase)?;
    let phrase = words::plain(phrase);
    let found = STAMP.captures(&phrase)?;
    let audience = ["confidential", "internal"].into_iter().find(|name| found.name(name).is_some());
    let draft = || {
        Marking::Unapproved("its header, footer or watermark says that it is a draft".to_owned())
    };
    Some(audience.map_or_else(draft, Marking::audience))
}
