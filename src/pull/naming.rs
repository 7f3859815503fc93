//! From an address to a file's name. Nothing of an address can lead out of a folder, hide a file,
//! or mark it.

use content::text;
use percent_encoding::percent_decode_str;
use url::Url;

/// It leaves an id room for the source's name.
const MAX_BYTES: usize = 160;
const MAX_DEPTH: usize = 16;

/// Without an ending. `top` is the path of the folder under which the pages lie.
pub fn stem(url: &Url, top: &str) -> String {
    let path = url.path().strip_prefix(top).unwrap_or(url.path());
    let path = [".md", ".html", ".htm", ".pdf", ".docx", "/index"]
        .iter()
        .fold(path, |path, end| path.strip_suffix(end).unwrap_or(path));
    let mut names =
        Vec::from_iter(path.split('/').map(plain).filter(|name| !name.is_empty()).take(MAX_DEPTH));
    if names.is_empty() {
        names.push("index".to_owned());
    }
    let query = url.query().map(|query| format!("-{}", plain(query))).unwrap_or_default();
    text::prefix(&(names.join("/") + &query), MAX_BYTES).trim_end_matches('/').to_owned()
}

/// For an address whose plain name another has.
pub fn mark(url: &Url) -> String {
    text::sha256(url.as_str())["sha256:".len()..][..12].to_owned()
}

fn plain(written: &str) -> String {
    let decoded = percent_decode_str(written).decode_utf8_lossy();
    Vec::from_iter(text::words::split(&decoded))
        .join("-")
        .replace(|sign: char| sign.is_ascii() && !sign.is_ascii_alphanumeric(), "-")
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_gives_a_plain_name_inside_the_folder() {
        for (path, expected) in [
            ("/help/", "index"),
            ("/help/billing/refunds/", "billing/refunds"),
            ("/help/billing/index.html.md", "billing"),
            ("/help/d%C3%A9lais.html?id=3", "délais-id-3"),
            ("/help/%2e%2e%2f%2e%2e%2fpolicy.toml", "policy-toml"),
            ("/help/..%5c.git/_drafts/a.draft.html", "git/drafts/a-draft"),
            ("/other//%00/a%0Ab", "other/a-b"),
        ] {
            let url = format!("https://example.org{path}").parse().unwrap();
            assert_eq!(super::stem(&url, "/help/"), expected);
        }
    }
}
