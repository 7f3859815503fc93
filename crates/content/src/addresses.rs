//! Which addresses are fit to be links.

use url::Url;

/// Each relative link repeats its page's address, so this bounds what a body can grow by.
const MAX_URL_BYTES: usize = 2048;

/// An address that a browser opens as a page.
pub fn web_address(text: &str) -> Option<Url> {
    let url = (text.len() <= MAX_URL_BYTES).then(|| Url::parse(text).ok())??;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// A browser would run it. It passes over spaces and line ends in a scheme, so this does too.
pub fn is_script(address: &str) -> bool {
    let letters = address.bytes().filter(|byte| *byte > b' ').map(|byte| byte.to_ascii_lowercase());
    ["javascript:", "data:", "vbscript:"]
        .iter()
        .any(|scheme| letters.clone().take(scheme.len()).eq(scheme.bytes()))
}

pub fn is_relative(address: &str) -> bool {
    !address.starts_with("https://")
        && Url::parse(address) == Err(url::ParseError::RelativeUrlWithoutBase)
}

/// An address without the signs that would end a link or a table's cell.
pub fn in_markdown(address: &str) -> String {
    let written = |sign: char| match sign {
        ' ' | '(' | ')' | '<' | '>' | '|' | '\\' | '\n' => format!("%{:02X}", u32::from(sign)),
        _ => sign.to_string(),
    };
    address.chars().map(written).collect()
}
