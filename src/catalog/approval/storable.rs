//! What the stored index may hold of a file: no text, title or name that its readers may not see.

use super::decision::{Rules, as_known_to, decide};
use super::inheritance::Inheritance;
use content::{FolderRule, Level, Marking, ParsedArticle, ParsedFile};

/// None where the file is better left out, and read at each start: it has nothing to serve, or
/// something that a date or another file may yet release.
pub fn storable(
    file: &str,
    parsed: &ParsedFile,
    inheritance: &Inheritance,
    rules: &Rules,
) -> Option<ParsedFile> {
    let known = |markings: &[Marking]| {
        markings.iter().map(|one| as_known_to(rules.audiences, one)).collect()
    };
    let kept = |draft: &ParsedArticle| {
        if decide(draft, &inheritance.for_draft(file, draft), rules).is_ok() {
            let (markings, article) = (known(&draft.markings), draft.article.clone());
            return Some(ParsedArticle { line: draft.line, markings, article, label: None });
        }
        let veto = decide(draft, &[], rules).err().filter(|veto| veto.lifts.is_none())?;
        // Its translations in other files need its name and its restrictions.
        if draft.markings.iter().any(|marking| matches!(marking, Marking::Named(_)))
            && !draft.markings.iter().any(Marking::restricts)
        {
            return None;
        }
        let verdict = match veto.level {
            Level::Fault => Marking::Unclear(veto.reason),
            _ => Marking::Unapproved("it was withheld when the index was built".to_owned()),
        };
        let names = draft.markings.iter().filter(|marking| matches!(marking, Marking::Named(_)));
        Some(ParsedArticle {
            line: draft.line,
            markings: names.cloned().chain([verdict]).collect(),
            article: None,
            label: None,
        })
    };
    let articles: Vec<ParsedArticle> = parsed.articles.iter().map(kept).collect::<Option<_>>()?;
    let rule = |rule: &FolderRule| FolderRule { markings: known(&rule.markings), ..rule.clone() };
    articles.iter().any(|draft| draft.article.is_some()).then(|| ParsedFile {
        articles,
        problems: parsed.problems.clone(),
        left_out: Default::default(),
        mapped: parsed.mapped.clone(),
        folder_rules: parsed.folder_rules.iter().map(rule).collect(),
        wanted: Default::default(),
        mentions: parsed.mentions.clone(),
        standing: parsed.standing,
        broken: parsed.broken,
    })
}
