//! Proposes `[server]`. Every client is told of it, so nothing is taken from the articles, which
//! may be private or withdrawn later.

use super::site_url;
use crate::catalog::Generator;
use crate::policy::{Line, Server};
use content::text;
use std::path::Path;
use url::Url;

pub fn of_site(url: &Url) -> Server {
    Server {
        name: line(url.host_str()),
        description: line(Some(format!(
            "They are published at {}",
            url.origin().ascii_serialization()
        ))),
    }
}

/// From a site generator's settings, else the address of the site, else the folder's name.
pub fn of_folder(dir: &Path, data: &Path, url_pattern: Option<&str>) -> Server {
    let settings = site_url::folders(dir, data).find_map(|folder| site_url::settings(&folder));
    let stated = settings.map(|(generator, file, text)| {
        let [name, description] = match generator {
            Generator::Mkdocs => ["site_name", "site_description"],
            Generator::Docusaurus => ["title", "tagline"],
            _ => ["title", "description"],
        };
        let is_yaml = file.ends_with("ml") && !file.ends_with(".toml");
        Server {
            name: line(phrase(&text, name, is_yaml)),
            description: line(phrase(&text, description, is_yaml)),
        }
    });
    let site = url_pattern.and_then(|pattern| Url::parse(pattern).ok()).map(|url| of_site(&url));
    let (stated, site) = (stated.unwrap_or_default(), site.unwrap_or_default());
    let folder = || line(dir.canonicalize().ok()?.file_name()?.to_str());
    Server {
        name: stated.name.or(site.name).or_else(folder),
        description: stated.description.or(site.description),
    }
}

fn line<const MAX_BYTES: usize>(text: Option<impl Into<String>>) -> Option<Line<MAX_BYTES>> {
    Line::try_from(text?.into()).ok()
}

/// The least indented value of `key`, if it is plain text. Only YAML has text without quotes.
fn phrase(settings: &str, key: &str, is_yaml: bool) -> Option<String> {
    let lines = text::pattern(&format!(r#"(?m)^([ \t]*)"?{key}"?[ \t]*[:=][ \t]*(.*)"#));
    let found = lines.captures_iter(settings).min_by_key(|line| line[1].len())?;
    let value = found.get(2)?.as_str();
    if is_yaml && value.starts_with(['>', '|']) {
        let is_inside = |line: &&str| line.len() - line.trim_start().len() > found[1].len();
        let block = settings[found.get_match().end()..].lines().skip(1).take_while(is_inside);
        return Some(Vec::from_iter(block.map(str::trim)).join(" "));
    }
    let quoted = text::pattern(r#"^(?:"([^"\\]*)"|'([^'\\]*)')\s*(?:$|[,#])"#).captures(value);
    let bare = || {
        value.split(" #").next().filter(|bare| is_yaml && bare.starts_with(char::is_alphanumeric))
    };
    quoted
        .and_then(|found| Some(found.get(1).or(found.get(2))?.as_str()))
        .or_else(bare)
        .map(str::to_owned)
}
