//! Turns a Word file (.docx) into Markdown: what a reader of the page sees, and nothing else.

mod blocks;
mod colours;
mod drawings;
mod fields;
mod headings;
mod inline;
mod legibility;
mod math;
mod numbering;
mod package;
mod reader;
mod runs;
mod styles;
mod tables;
#[cfg(test)]
mod tests;
mod xml;

use super::document::Document;
use numbering::Numbering;
use package::{Package, Part};
use reader::Reader;
use styles::Styles;
use xml::{Element, Result, elements, parse};

/// The error finishes the sentence "the file is withheld: ...".
pub fn read(bytes: &[u8]) -> Result<Document> {
    let mut package = Package::open(bytes)?;
    let root = package.relations("")?;
    let main =
        package.parts(&root, &["officeDocument"])?.into_iter().next().ok_or(package::NOT_WORD)?;
    let style_parts = package.parts(&main.relations, &["styles"])?;
    let list_parts = package.parts(&main.relations, &["numbering"])?;
    let note_parts = package.parts(&main.relations, &["footnotes", "endnotes"])?;
    let margin_parts = package.parts(&main.relations, &["header", "footer"])?;
    let property_parts =
        package.parts(&root, &["core-properties", "custom-properties", "customProperties"])?;

    let styles = Styles::new(&trees(&style_parts)?)?;
    let numbering = Numbering::new(&trees(&list_parts)?);
    let (tree, notes) = (parse(&main.xml)?, trees(&note_parts)?);
    // Some programs write several bodies, so reading starts above them.
    let body = Some(tree.root_element())
        .filter(|root| root.child("body").is_some())
        .ok_or(package::NOT_WORD)?;

    let mut reader = Reader::new(&styles, numbering);
    for (part, tree) in note_parts.iter().zip(&notes) {
        reader.add_notes(tree.root_element(), &part.relations);
    }
    let mut story = reader.story(body, &main.relations)?;
    headings::promote(&mut story, reader.sizes.usual());
    let markdown = blocks::markdown(&story);
    if !reader.has_text {
        return Err(
            "it has no visible text, or only pictures; put the content in as text".to_owned()
        );
    }
    let mut document = Document {
        markdown,
        margins: reader.watermarks,
        has_hidden_text: reader.has_hidden_text,
        has_pending_changes: notes.iter().chain([&tree]).any(has_tracked_changes),
        ..Document::default()
    };
    for (part, tree) in margin_parts.iter().zip(&trees(&margin_parts)?) {
        let mut reader = Reader::new(&styles, Numbering::default());
        reader.is_margin = true;
        let blocks = reader.story(tree.root_element(), &part.relations)?;
        document.margins.extend(blocks::lines(&blocks, &inline::plain));
        document.margins.append(&mut reader.watermarks);
        document.has_pending_changes |= has_tracked_changes(tree);
    }
    for tree in trees(&property_parts)? {
        add_properties(&tree, &mut document);
    }
    Ok(document)
}

fn trees(parts: &[Part]) -> Result<Vec<roxmltree::Document<'_>>> {
    parts.iter().map(|part| parse(&part.xml)).collect()
}

fn has_tracked_changes(tree: &roxmltree::Document) -> bool {
    // DrawingML has a `moveTo` too. Word keeps a grid's history after its changes are accepted.
    let is_words = |space: &str| space.contains("/wordprocessingml/") || space.ends_with("/wordml");
    tree.descendants().filter(|node| node.tag_name().namespace().is_some_and(is_words)).any(
        |node| {
            let name = node.name();
            matches!(
                name,
                "ins" | "del" | "moveFrom" | "moveTo" | "cellIns" | "cellDel" | "cellMerge"
            ) || matches!(name, "conflictIns" | "conflictDel" | "numberingChange")
                || name == "tblPrExChange"
                || name.ends_with("PrChange")
        },
    )
}

fn add_properties(tree: &roxmltree::Document, document: &mut Document) {
    for node in elements(tree.root_element()) {
        let value = elements(node).next().unwrap_or(node).content().trim().to_owned();
        match (node.name(), node.attr("name")) {
            _ if value.is_empty() => {}
            ("title", _) => document.title = Some(value),
            ("contentStatus", _) => document.properties.push(("status".to_owned(), value)),
            (name @ "language", _) | ("property", Some(name)) => {
                document.properties.push((name.to_owned(), value));
            }
            _ => {}
        }
    }
}
