//! Moves a footnote to each section that cites it, so that one read alone keeps its conditions.

use super::panels;
use content::edits::{Edit, edited};
use pulldown_cmark::{Event, Options, Parser, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

/// A long note that many sections cite could fill the memory.
const MAX_COPIED_BYTES: usize = 1 << 20;

pub fn placed(text: String) -> String {
    if !text.contains("[^") {
        return text;
    }
    let marks = Vec::from_iter(text.match_indices(panels::MARKS).map(|(at, _)| at));
    // A block may run on past the end of its tab.
    let within_panel = |from: usize, end: usize| {
        let mark = marks.get(marks.partition_point(|mark| *mark < from));
        text[..mark.map_or(end, |mark| end.min(*mark))].trim_end().len().max(from)
    };
    let (mut notes, mut citations, mut cited) =
        (FxHashMap::default(), Vec::new(), FxHashSet::default());
    let (mut depth, mut block_end, mut section) = (0_usize, None, 0);
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    for (event, span) in Parser::new_ext(&text, options).into_offset_iter() {
        let panel = marks.partition_point(|mark| *mark < span.start);
        match event {
            Event::Start(Tag::FootnoteDefinition(name)) => {
                notes
                    .entry(name.to_lowercase())
                    .or_insert((span.start..within_panel(span.start, span.end), (section, panel)));
                (depth, block_end) = (depth + 1, block_end.filter(|_| depth > 0));
            }
            Event::Start(tag) => {
                if depth == 0 {
                    block_end = Some(span.end);
                    let is_bold = text[span.clone()].starts_with(['*', '_']);
                    section += usize::from(is_bold || matches!(tag, Tag::Heading { .. }));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::FootnoteReference(name) => {
                let end = block_end.filter(|_| cited.insert((name.to_lowercase(), section, panel)));
                citations.extend(end.map(|end| {
                    (name.to_lowercase(), (section, panel), within_panel(span.end, end))
                }));
            }
            _ => {}
        }
    }
    let (mut edits, mut room, mut stays) =
        (Vec::<Edit>::new(), MAX_COPIED_BYTES, FxHashMap::default());
    for (name, place, at) in citations {
        let Some((note, own_place)) = notes.get(&name) else { continue };
        if *own_place == place {
            stays.insert(note.clone(), true);
            continue;
        }
        let copy = if note.len() <= room { &text[note.clone()] } else { content::HOLE };
        *stays.entry(note.clone()).or_insert(false) |= note.len() > room;
        room = room.saturating_sub(note.len());
        let gap = if text[at..].starts_with("\n\n") { "" } else { "\n" };
        edits.push((at..at, format!("\n\n{copy}{gap}")));
    }
    for (note, _) in stays.into_iter().filter(|(_, stays)| !stays) {
        let end = text.len() - text[note.end..].trim_start_matches('\n').len();
        edits.push((note.start..end, String::new()));
    }
    edits.sort_by_key(|(span, _)| span.start);
    edited(&text, &edits)
}
