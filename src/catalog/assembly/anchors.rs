//! Settles the anchors that a Markdown page's author did not write.

use super::generators::Sites;
use crate::catalog::approval::Admitted;
use content::AnchorRule;

pub fn settle(article: &mut Admitted, sites: &Sites) {
    let ties = article.ties();
    if ties.guessed_anchors.is_empty() {
        return;
    }
    let rule = match sites.holding(&article.source) {
        // Its site made the anchors, by a rule that nothing names.
        _ if ties.is_pulled => None,
        Some(site) => site.generator.anchor_rule(),
        None => Some(AnchorRule::GitHub),
    };
    let changes = ties.guessed_anchors.iter().filter_map(|guess| {
        let Some(rule) = rule else { return Some((guess.section, None)) };
        let (_, anchor) = guess.others.iter().find(|(other, _)| *other == rule)?;
        Some((guess.section, anchor.clone()))
    });
    for (at, anchor) in changes.collect::<Vec<_>>() {
        if let Some(section) = article.edit().sections.get_mut(at) {
            section.anchor = anchor;
        }
    }
}
