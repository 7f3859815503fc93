//! Finds again, in a page's file, the tag that a warning is about.

use super::includes;
use super::rendering::Rendering;
use crate::markup::code;
use content::Marking;
use content::text::line_at;

/// A tag that came from a partial is reported where the page includes that partial.
pub fn cautions(source: &str, page: &Rendering) -> Vec<Marking> {
    if page.holes.is_empty() {
        return Vec::new();
    }
    let (code, comments) =
        (code::spans(source, page.is_mdx), includes::commented(source, page.is_mdx));
    let place = |tag: &str| {
        let places = || {
            source.match_indices(tag).map(|(at, _)| at).filter(|at| !code::holds(&comments, *at))
        };
        places().find(|at| !code::holds(&code, *at)).or_else(|| places().next())
    };
    let caution = |(tag, words): &(String, String)| {
        let including = || page.included.iter().find(|(_, text)| text.contains(tag));
        // A component's properties may have been rewritten since.
        let at =
            place(tag).or_else(|| place(&including()?.0)).or_else(|| place(tag.split('=').next()?));
        Marking::CautionAt(at.map_or(1, |at| line_at(source, at)), words.clone())
    };
    page.holes.iter().map(caution).collect()
}
