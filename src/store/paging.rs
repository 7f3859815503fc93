//! Finds the paged exports of which a page is missing.

use super::listing::folder_of;
use content::{Level, Paging, Problem};
use std::collections::{BTreeMap, BTreeSet};

/// The pages of one export are in one folder, and state the same total.
pub fn warnings(files: &[(&str, &Paging)]) -> Vec<Problem> {
    let mut exports = BTreeMap::<_, Vec<(&str, &Paging)>>::new();
    for (file, paging) in files {
        exports.entry((folder_of(file), paging.total)).or_default().push((file, paging));
    }
    let mut problems = Vec::new();
    for ((_, total), files) in exports {
        let pages = || files.iter().map(|(_, paging)| *paging);
        let numbers = BTreeSet::from_iter(pages().filter_map(|paging| paging.page));
        let is_whole = pages().any(|paging| !paging.has_next)
            && numbers.last().is_none_or(|last| *last <= numbers.len() as u64)
            && total.is_none_or(|total| total <= pages().map(|paging| paging.entries).sum());
        let cause = "this is one page of a longer export; save the other pages beside it";
        let parts = files
            .iter()
            .filter(|(_, paging)| !is_whole && (paging.has_next || paging.page > Some(1)));
        problems
            .extend(parts.take(1).map(|(file, _)| Problem::new(Level::Warning, file, 1, cause)));
    }
    problems
}
