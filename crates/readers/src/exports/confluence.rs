//! A page as Confluence's API gives it, in either of its versions.

use crate::records::record::Record;
use serde_json::Value;

/// Gives its body and its link the form that other exports have. `site` is the list's `_links.base`.
pub fn flatten(record: &mut Record, site: Option<&str>) {
    let Some((_, links)) =
        record.iter().find(|(name, links)| name == "_links" && links["webui"].is_string())
    else {
        return;
    };
    let link = links["base"]
        .as_str()
        .or(site)
        .zip(links["webui"].as_str())
        .map(|(site, page)| format!("{site}{page}"));
    record.extend(link.map(|link| ("url".to_owned(), link.into())));
    for (_, body) in record.iter_mut().filter(|(name, _)| name == "body") {
        let forms = ["export_view", "view", "storage"].into_iter();
        if let Some(html) = forms.filter_map(|form| body[form]["value"].as_str()).next() {
            *body = Value::from(format!("<div>{html}</div>"));
        }
    }
}
