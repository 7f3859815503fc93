//! What the stored index may hold of a file: no text, title or name that its readers may not see.

use super::audiences::as_known_to;
use super::judge::{Judge, Ruling};
use content::{FolderRule, Marking, ParsedArticle, ParsedFile};

/// None unless all of it is admitted. Any other file is read at each start.
pub fn storable<'a>(
    file: &'a str,
    parsed: &'a ParsedFile,
    judge: &Judge<'a>,
) -> Option<ParsedFile> {
    let known = |markings: &[Marking]| {
        markings.iter().map(|one| as_known_to(judge.rules.audiences, one)).collect()
    };
    let kept = |Ruling { draft, verdict, .. }: Ruling| {
        let (markings, article) = (known(&draft.markings), draft.article.clone());
        verdict.ok().map(|_| ParsedArticle { line: draft.line, markings, article, label: None })
    };
    let articles: Vec<ParsedArticle> =
        judge.rulings(file, parsed).map(kept).collect::<Option<_>>()?;
    let rule = |rule: &FolderRule| FolderRule { markings: known(&rule.markings), ..rule.clone() };
    (!articles.is_empty()).then(|| ParsedFile {
        permalink: None,
        phrasings: Vec::new(),
        paging: parsed.paging,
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
