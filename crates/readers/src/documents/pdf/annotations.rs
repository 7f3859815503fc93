//! Annotations. Their own text is never served; they stamp the page, or link or black out its text.

use hayro_interpret::hayro_syntax::object::{Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Rect};

use super::info;
use super::shapes::{Fill, Shapes};
use crate::markings::wording::{self, Force};

pub fn draw(page: &Page, transform: Affine, shapes: &mut Shapes) {
    let Some(annotations) = page.raw().get::<Array>("Annots") else { return };
    for annotation in annotations.iter::<Dict>() {
        if let Some(fill) = fill(&annotation) {
            for area in areas(&annotation) {
                shapes.add(transform.transform_rect_bbox(area), None, fill.clone());
            }
        }
    }
}

/// What its stamps say. A standard one has a name, such as `NotForPublicRelease`.
pub fn stamps(page: &Page) -> Vec<String> {
    let mut texts = Vec::new();
    let Some(annotations) = page.raw().get::<Array>("Annots") else { return texts };
    for annotation in annotations.iter::<Dict>() {
        if annotation
            .get::<Name>("Subtype")
            .is_some_and(|kind| matches!(&*kind, b"Stamp" | b"Watermark" | b"FreeText"))
        {
            let name = annotation
                .get::<Name>("Name")
                .map(|name| String::from_utf8_lossy(&name).into_owned());
            // Acrobat's own begin with "SB".
            texts.extend(
                name.and_then(|name| {
                    wording::identifier(name.trim_start_matches("SB"), Force::Plain)
                }),
            );
            texts.extend(info::string(&annotation, "Contents").filter(|text| text.len() < 200));
        }
    }
    texts
}

fn fill(annotation: &Dict) -> Option<Fill> {
    let colour = |key: &str| annotation.get::<Vec<f64>>(key).filter(|parts| !parts.is_empty());
    let is_opaque = annotation.get::<f64>("CA").is_none_or(|alpha| alpha > 0.9);
    let is_black = |parts: Vec<f64>| match parts.as_slice() {
        [_, _, _, black] => *black > 0.9,
        parts => parts.iter().all(|&part| part < 0.1),
    };
    let covers = match &*annotation.get::<Name>("Subtype")? {
        b"Link" => {
            let uri = info::string(&annotation.get("A")?, "URI")?;
            // Each linked span repeats the address, so its length multiplies.
            return (1..=2048).contains(&uri.len()).then(|| Fill::Link(uri.into()));
        }
        b"Redact" => true,
        b"Square" => is_opaque && colour("IC").is_some(),
        b"Highlight" => is_opaque && colour("C").is_some_and(is_black),
        _ => false,
    };
    covers.then_some(Fill::Opaque(None))
}

/// One for each line of marked text, or else the whole annotation's.
fn areas(annotation: &Dict) -> Vec<Rect> {
    let corners = annotation.get::<Vec<f64>>("QuadPoints").unwrap_or_default();
    let quad = |&[a, b, c, d, e, f, g, h]: &[f64; 8]| {
        Rect::new(a, b, c, d).abs().union(Rect::new(e, f, g, h).abs())
    };
    let mut areas: Vec<Rect> = corners.as_chunks().0.iter().map(quad).collect();
    if areas.is_empty() {
        areas.extend(annotation.get("Rect").map(|[a, b, c, d]: [f64; 4]| Rect::new(a, b, c, d)));
    }
    areas
}
