//! What the PDF and Word readers make of a file.

use crate::markup::hole::HOLE;
use crate::markup::page_text::{PageText, titled};
use content::Marking;
use content::text::{pattern, words};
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
}

impl Document {
    pub fn into_page(self) -> PageText {
        // Microsoft's sensitivity labels are stamps too.
        let is_label = |name: &str| name.starts_with("MSIP_Label_") && name.ends_with("_Name");
        let labels =
            self.properties.iter().filter(|(name, _)| is_label(name)).map(|(_, label)| label);
        // On a single page, a header cannot be told from the first line, nor a footer from the last.
        let lines = || self.markdown.lines().filter(|line| !line.trim().is_empty());
        let edges = lines()
            .take(1)
            .chain(lines().next_back())
            .filter(|line| line.len() < 60 && !line.starts_with(['|', '-']))
            // "Keep data confidential" is a title, and a heading in capitals is a stamp.
            .filter(|line| !line.starts_with('#') || !line.contains(char::is_lowercase));
        let stamps = self.margins.iter().chain(labels).map(String::as_str).chain(edges);
        let phrases = stamps.flat_map(|text| {
            text.split(['-', '–', '—', '|', '·', '•', ':', ',', '.', '/', '\\', '\t'])
        });
        let mut markings: Vec<Marking> = phrases.filter_map(stamp).collect();
        markings.dedup();
        if self.has_pending_changes {
            let words = "it has tracked changes that are neither accepted nor rejected";
            markings.push(Marking::Unapproved(words.to_owned()));
        }
        markings.extend(self.has_hidden_text.then(Marking::hidden_text));
        if self.markdown.contains(HOLE) {
            markings.push(Marking::Caution(format!("a scanned page, a chart, an embedded object or an empty form field is served as \"{HOLE}\"; put its words in the text")));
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

fn stamp(phrase: &str) -> Option<Marking> {
    let phrase = words::plain(phrase);
    let found = STAMP.captures(&phrase).filter(|_| !phrase.starts_with("no"))?;
    let audience = ["confidential", "internal"].into_iter().find(|name| found.name(name).is_some());
    let draft = || {
        Marking::Unapproved("its header, footer or watermark says that it is a draft".to_owned())
    };
    Some(audience.map_or_else(draft, Marking::audience))
}
