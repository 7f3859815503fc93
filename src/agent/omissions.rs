//! What a shorter wording of a section may not leave out: its warnings, steps, footnotes and unticked boxes.

use content::text::{WARNINGS, pattern};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// As the readers write a box: its label, perhaps a title, then its text.
pub static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?im)^[>*_ \t]*(?:⚠\S* *|(?:{WARNINGS})[*_ ]*[:!][*_]*)")));
/// Where such a box ends is not written, so it is taken to run to the next heading.
static BOX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?im)⚠|(?:^[>*_#+ \t-]*|[.!] [*_]*)(?:{WARNINGS})[*_ ]*(?:[:!]|$)"))
});
static STEP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^[ \t]*(?:[0-9]{1,2}[.)]|(?:[a-z]|[ivx]+)[.)] |[*_]*(?:step|étape) [0-9]+\b).*(?:\n+[ \t]+\S.*)*",
    )
});
/// As Markdown writes it, or as the reader of HTML does.
static FOOTNOTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[ \t]*(?:\[\^[^\[\]\s]+\]:|\[[0-9]+\]:? ).*(?:\n.+|\n+[ \t]+\S.*)*")
});
static UNTICKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^.*\[ \].*(?:\n[ \t]+\S.*)*"));
static CAUTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^[*_ ]*(do not|don['’]t|never|be careful|make sure|ne |n['’]|assurez-vous|veillez)",
        r"|\b(must (not|never)|(cannot|can['’]t) be (undone|recovered|reversed)|irr[eé]versible|permanently|définitivement|will be lost|seront perdu)",
    ))
});

#[derive(Clone, Copy, PartialEq)]
pub enum Vital {
    Warning,
    Step,
    Footnote,
    Unticked,
    LeadIn,
}

pub struct Outline {
    headings: Vec<usize>,
    parts: Vec<(Range<usize>, Vital)>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let is_a_box = |at: &usize| BOX.is_match(text[at + 1..].lines().next().unwrap_or_default());
        let headings = text.match_indices("\n#").map(|(at, _)| at);
        let headings = Vec::from_iter(headings.filter(|at| !is_a_box(at)));
        let boxes = BOX.find_iter(text).map(|label| {
            let next = headings.get(headings.partition_point(|at| *at < label.end()));
            (label.start()..next.copied().unwrap_or(text.len()), Vital::Warning)
        });
        let others =
            [(&STEP, Vital::Step), (&FOOTNOTE, Vital::Footnote), (&UNTICKED, Vital::Unticked)]
                .into_iter()
                .flat_map(|(kind, vital)| {
                    kind.find_iter(text).map(move |part| (part.range(), vital))
                });
        Self { parts: others.chain(boxes).collect(), headings }
    }

    /// 0 above the first heading that does not open the text.
    pub fn section_at(&self, offset: usize) -> usize {
        self.headings.partition_point(|heading| *heading < offset)
    }

    pub fn vital(&self, sentence: &str, offset: usize) -> Option<Vital> {
        let part =
            self.parts.iter().find(|(span, _)| span.contains(&offset)).map(|(_, vital)| *vital);
        part.or(CAUTION.is_match(sentence).then_some(Vital::Warning))
    }
}
