//! What a shorter wording of a section may not leave out: its warnings, steps, footnotes and unticked boxes.

use content::text::pattern;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// As the readers write a box: its label, perhaps a title, then its text.
pub static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^[>*_ \t]*(?:⚠\S* *|(?:warning|caution|danger|important|attention|avertissement)[*_ ]*[:!][*_]*)",
    )
});
static STEP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)^[ \t]*(?:[0-9]{1,2}[.)]|(?:[a-z]|[ivx]+)[.)] |[*_]*(?:step|étape) [0-9]+\b).*(?:\n[ \t]+\S.*)*",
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
}

pub struct Outline {
    headings: Vec<usize>,
    parts: Vec<(Range<usize>, Vital)>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let paragraph_end =
            |from: usize| text[from..].find("\n\n").map_or(text.len(), |at| from + at);
        let boxes = LABEL.find_iter(text).map(|label| {
            let end = paragraph_end(label.end());
            let is_only_a_title =
                !text[label.end()..end].trim_end_matches(['*', '_', ' ']).ends_with(['.', '!']);
            (
                label.start()..if is_only_a_title {
                    paragraph_end(text.len().min(end + 2))
                } else {
                    end
                },
                Vital::Warning,
            )
        });
        let others =
            [(&STEP, Vital::Step), (&FOOTNOTE, Vital::Footnote), (&UNTICKED, Vital::Unticked)]
                .into_iter()
                .flat_map(|(kind, vital)| {
                    kind.find_iter(text).map(move |part| (part.range(), vital))
                });
        Self {
            headings: text.match_indices("\n#").map(|(at, _)| at).collect(),
            parts: boxes.chain(others).collect(),
        }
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
