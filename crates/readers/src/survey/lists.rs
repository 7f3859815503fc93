//! The lists of a site's pages: sitemaps and `llms.txt`.

use content::survey::{Listed, Survey};
use pulldown_cmark::{Event, Parser, Tag};
use roxmltree::Node;

pub fn survey(text: &str) -> Result<Survey, String> {
    let text = text.trim_start();
    if text.starts_with('<') {
        sitemap(text)
    } else {
        Ok(Survey { links: links(text), ..Survey::default() })
    }
}

fn sitemap(text: &str) -> Result<Survey, String> {
    let tree = roxmltree::Document::parse(text)
        .map_err(|error| format!("it is not whole XML ({error})"))?;
    let entries = tree.root_element().children().filter_map(|entry| {
        let address = children(entry, "loc").next()?.text()?.trim().to_owned();
        let alternates = children(entry, "link").filter(|link| link.has_attribute("hreflang"));
        Some(Listed {
            address,
            alternates: alternates
                .filter_map(|link| link.attribute("href"))
                .map(str::to_owned)
                .collect(),
        })
    });
    match tree.root_element().tag_name().name() {
        "urlset" => Ok(Survey { links: entries.collect(), ..Survey::default() }),
        "sitemapindex" => Ok(Survey {
            sitemaps: entries.map(|entry| entry.address).collect(),
            ..Survey::default()
        }),
        _ => Err("it is XML, but no sitemap".to_owned()),
    }
}

fn children<'a, 'b>(node: Node<'a, 'b>, name: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// Markdown's links, and the lines that are an address.
fn links(text: &str) -> Vec<Listed> {
    let linked = Parser::new(text).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    });
    let bare =
        text.lines().map(str::trim).filter(|line| line.starts_with("http") && !line.contains(' '));
    linked
        .chain(bare.map(str::to_owned))
        .map(|address| Listed { address, alternates: Vec::new() })
        .collect()
}
