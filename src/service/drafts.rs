//! A connection's private drafts. They live in memory, and no index ever sees them.

use super::audience_view::AudienceView;
use crate::catalog::Approved;
use content::Article;
use similar::TextDiff;
use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

#[derive(Default)]
pub struct Drafts(pub BTreeMap<String, Draft>);

pub struct Draft {
    /// The article as it was when the draft began.
    pub base: Option<Approved>,
    pub text: String,
}

impl Drafts {
    /// A draft holds its article's words, so it goes when the article is withdrawn.
    pub fn get(&mut self, view: &AudienceView, id: &str) -> io::Result<Option<&Draft>> {
        let mut withdrawn = Vec::new();
        for (id, _) in self.0.iter().filter(|(_, draft)| draft.base.is_some()) {
            withdrawn.extend(view.article(id)?.is_none().then(|| id.clone()));
        }
        self.0.retain(|id, _| !withdrawn.contains(id));
        Ok(self.0.get(id))
    }

    pub fn text(&mut self, view: &AudienceView, id: &str) -> io::Result<Option<&str>> {
        Ok(self.get(view, id)?.map(|draft| draft.text.as_str()))
    }
}

/// Where the body stands as it is in a file, `patch -p1` applies this in the data folder.
pub fn diff(id: &str, draft: &Draft) -> String {
    let (name, above) = match draft.base.as_deref() {
        Some(Article { source, body_line: Some(line), .. }) => (source.clone(), line - 1),
        Some(_) => (id.to_owned(), 0),
        None if content::Format::of(id).is_some() => (id.to_owned(), 0),
        None => (format!("{id}.md"), 0),
    };
    let ended = |text: &str| {
        if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }
    };
    let (old, new) = (ended(draft.base.as_ref().map_or("", |base| &base.body)), ended(&draft.text));
    let tab = if name.contains(' ') { "\t" } else { "" };
    let from = if draft.base.is_some() { format!("a/{name}{tab}") } else { "/dev/null".to_owned() };
    let mut output = format!("--- {from}\n+++ b/{name}{tab}\n");
    let lines = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&old, &new);
    for hunk in lines.grouped_ops(3) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let place = |start: usize, end: usize| {
            format!("{},{}", above + start + usize::from(end > start), end - start)
        };
        let old = place(first.old_range().start, last.old_range().end);
        output +=
            &format!("@@ -{old} +{} @@\n", place(first.new_range().start, last.new_range().end));
        for change in hunk.iter().flat_map(|step| lines.iter_changes(step)) {
            output += &format!("{}{}", change.tag(), change.value());
        }
    }
    output
}
