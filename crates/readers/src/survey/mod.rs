//! Looks over what `pull` has fetched: where it leads, and whether it is an article at all.

mod lists;
mod page;

use content::survey::{Lack, Survey};

/// `text` is an HTML page, or else a sitemap, an `llms.txt` or a plain list of addresses.
pub fn survey(text: &str, is_html: bool) -> Survey {
    let found = if is_html { page::survey(text) } else { lists::survey(text) };
    found
        .unwrap_or_else(|cause| Survey { lack: Some(Lack::Unreadable(cause)), ..Survey::default() })
}
