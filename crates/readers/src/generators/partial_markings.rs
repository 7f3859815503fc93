//! What a partial's own markings mean for the page that includes it.

use super::rendering::Rendering;

use crate::raw_entry::RawEntry;
use content::{Doubt, Format, Level, Marking};

/// A snippet of code or of settings is plain text.
pub fn format_of(file: &str) -> Format {
    Format::of(file).filter(|format| *format != Format::Settings).unwrap_or(Format::Text)
}

/// Whether every reader of the page may read `file`. If so, the page takes its doubts and its expiry.
pub fn allow(file: &str, bytes: &[u8], page: &mut Rendering) -> bool {
    if let Some(verdict) = page.verdicts.get(file) {
        return *verdict;
    }
    let verdict = bytes.trim_ascii().is_empty() || judge(file, bytes, page);
    page.verdicts.insert(file.to_owned(), verdict);
    verdict
}

fn judge(file: &str, bytes: &[u8], page: &mut Rendering) -> bool {
    let format = format_of(file);
    let mut parsed = (page.read_partial)(format, file, bytes, page.settings);
    page.mentions.append(&mut parsed.mentions);
    let own = RawEntry::new(page.front_matter.clone(), page.settings).take_markings();
    let now = jiff::Timestamp::now().as_second();
    let (mut doubts, mut until, mut is_hidden) =
        (std::collections::BTreeMap::new(), None::<i64>, false);
    if parsed.broken || Level::Fault.count_in(&parsed.problems) > 0 {
        doubts.insert(Doubt::Partial, "the markings cannot be read".to_owned());
    }
    for draft in parsed.articles {
        // The sample of an API's reply has a status of its own.
        let is_sample = format == Format::Json && draft.article.is_none();
        for marking in draft.markings {
            match marking {
                Marking::Doubt(kind, words) => drop(doubts.entry(kind).or_insert(words)),
                Marking::Hidden => is_hidden = true,
                Marking::From(from) if from <= now => {}
                Marking::Until(end) if end > now => {
                    until = Some(until.map_or(end, |other| other.min(end)))
                }
                Marking::Unclear(_) if is_sample => {}
                Marking::Audience(names)
                    if names.iter().any(|name| name.eq_ignore_ascii_case("public")) => {}
                _ if !marking.restricts() || own.contains(&marking) => {}
                _ => return false,
            }
        }
    }
    let doubts = doubts
        .into_iter()
        .map(|(kind, words)| Marking::Doubt(kind, format!("in its partial \"{file}\", {words}")));
    let carried =
        doubts.chain(until.map(Marking::Until)).chain(is_hidden.then_some(Marking::Hidden));
    carried.for_each(|marking| page.note(marking));
    true
}
