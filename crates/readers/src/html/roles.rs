//! Gives tables and headings that are made of ARIA roles the elements that those roles stand for.

use super::dom::{ids, is_within, rename, select};
use scraper::Html;

const TABLE_PARTS: [(&str, &str); 4] = [
    ("[role=row]", "tr"),
    ("[role=cell], [role=gridcell]", "td"),
    ("[role=columnheader], [role=rowheader]", "th"),
    ("[role=rowgroup]", "tbody"),
];

pub fn apply(document: &mut Html) {
    let roles = select(document, "[role]");
    if roles.is_empty() {
        return;
    }
    let headings =
        roles.iter().filter(|element| element.attr("role") == Some("heading")).map(|heading| {
            let level =
                heading.attr("aria-level").and_then(|level| level.parse().ok()).unwrap_or(2_u8);
            (heading.id(), format!("h{}", level.clamp(1, 6)))
        });
    for (id, name) in Vec::from_iter(headings) {
        rename(document, vec![id], &name);
    }
    let tables = ids(select(document, "[role=table], [role=grid], [role=treegrid]"));
    rename(document, tables, "table");
    for (query, name) in TABLE_PARTS {
        let parts =
            ids(select(document, query).into_iter().filter(|part| is_within(*part, &["table"])));
        rename(document, parts, name);
    }
}
