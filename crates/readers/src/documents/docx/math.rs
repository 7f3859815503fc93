//! Equations on one line, such as `(a+b)/2`.

use super::reader::{Output, Reader, Scope};
use super::xml::{Element, Result, elements, is_left_out};
use roxmltree::Node;

impl<'a> Reader<'a> {
    pub fn math(&mut self, node: Node<'a, 'a>, scope: &Scope<'a>, out: &mut Output) -> Result<()> {
        let name = node.name();
        let properties = node.child(&format!("{name}Pr"));
        if name == "r" || is_left_out(node) {
            return self.element(node, scope, out);
        } else if name == "phant" && properties.flag("show") == Some(false) {
            return Ok(());
        }
        let sign = |name, usual| properties.value(name).unwrap_or(usual);
        let (before, between, after) = match name {
            "d" => (sign("begChr", "("), sign("sepChr", "|"), sign("endChr", ")")),
            "f" if sign("type", "") == "noBar" => ("", ", ", ""),
            "f" => ("", "/", ""),
            "nary" => (sign("chr", "∫"), "", ""),
            "acc" => ("", "", sign("chr", "\u{302}")),
            "bar" => ("", "", "\u{305}"),
            "rad" => ("√", "", ""),
            "func" => ("", " ", ""),
            "m" | "eqArr" => ("", "; ", ""),
            "mr" => ("", ", ", ""),
            _ => ("", "", ""),
        };
        let mut inner = Output::default();
        for child in elements(node).filter(|child| !is_left_out(*child)) {
            self.write(if inner.spans.is_empty() { "" } else { between }, scope, &mut inner)?;
            self.math(child, scope, &mut inner)?;
        }
        out.blocks.append(&mut inner.blocks);
        if inner.spans.is_empty() {
            return Ok(());
        }
        let chars = || inner.spans.iter().flat_map(|span| span.text.chars());
        let is_one_term = chars().count() == 1 || chars().all(|c| c.is_ascii_digit());
        let (before, after) = match (name, node.parent().name()) {
            ("sup", _) if is_one_term => ("^", ""),
            ("sup", _) | ("lim", "limUpp") => ("^(", ")"),
            ("sub", _) if is_one_term => ("_", ""),
            ("sub" | "lim", _) => ("_(", ")"),
            ("deg", _) => ("[", "]"),
            ("e", "nary") => (" ", ""),
            ("e", "rad") => ("(", ")"),
            ("num" | "den", _) if !is_one_term => ("(", ")"),
            // Else one and a half would read as 11/2.
            ("f", _) if node.prev_sibling_element().or(node.next_sibling_element()).is_some() => {
                (" ", " ")
            }
            _ => (before, after),
        };
        self.write(before, scope, out)?;
        out.spans.append(&mut inner.spans);
        self.write(after, scope, out)
    }
}
