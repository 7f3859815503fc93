//! Pictures, shapes, text boxes and embedded objects, in DrawingML and in the older VML.

use super::reader::{Output, Reader, Scope};
use super::xml::{Element, Result, alternative, elements};
use crate::markup::hole::HOLE;
use roxmltree::Node;

impl<'a> Reader<'a> {
    pub fn drawing(
        &mut self,
        node: Node<'a, 'a>,
        scope: &Scope<'a>,
        out: &mut Output,
    ) -> Result<()> {
        if is_hidden(node) {
            self.has_hidden_text |= node.descendants().any(|inner| inner.name() == "t");
            return Ok(());
        }
        let description = match node.name() {
            "docPr" => {
                node.attr("descr").filter(|text| !text.trim().is_empty()).or(node.attr("title"))
            }
            _ => node.attr("alt"),
        };
        let words: Vec<_> = description.unwrap_or_default().split_whitespace().collect();
        if !words.is_empty() && !self.is_margin {
            self.write(&format!("[{}]", words.join(" ")), scope, out)?;
        }
        match node.name() {
            "txbxContent" => out.blocks.extend(self.story(node, scope.relations)?),
            "textpath" => {
                let text = node.attr("string").unwrap_or_default();
                self.watermarks.extend((!text.is_empty()).then(|| text.to_owned()));
                // In the body, it is WordArt unless Word named it a watermark.
                if !self.is_margin
                    && !node.parent().attr("id").is_some_and(|id| id.contains("WaterMark"))
                {
                    self.write(&text.replace(char::is_control, " "), scope, out)?;
                    self.write(" ", scope, out)?;
                }
            }
            // `relIds` is SmartArt, `contentPart` is handwriting, and `txBody` is a shape from a slide.
            "OLEObject" | "objectEmbed" | "objectLink" | "control" | "chart" | "relIds"
            | "contentPart" | "txBody" => self.write(HOLE, scope, out)?,
            "AlternateContent" => {
                alternative(node).map_or(Ok(()), |one| self.drawing(one, scope, out))?
            }
            _ => elements(node).try_for_each(|child| self.drawing(child, scope, out))?,
        }
        Ok(())
    }
}

fn is_hidden(node: Node) -> bool {
    let says_so =
        |properties: Option<Node>| matches!(properties.attr("hidden"), Some("1" | "true"));
    let css = node.attr("style").unwrap_or_default().replace(' ', "").to_ascii_lowercase();
    says_so(node.child("docPr"))
        || says_so(node.child("cNvPr"))
        || css.contains("visibility:hidden")
}
