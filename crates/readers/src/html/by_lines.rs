//! Keeps a page's blocks in place while its body is edited within its lines.

use content::WebPage;

/// Its spans count line ends, and not bytes.
pub struct ByLines {
    page: WebPage,
    lines: usize,
}

impl ByLines {
    pub fn of(mut page: WebPage, body: &str) -> Self {
        let ends = line_ends(body);
        let line = |offset| ends.partition_point(|end| *end < offset);
        for block in page.blocks.iter_mut().filter(|block| !block.span.is_empty()) {
            block.span = line(block.span.start)..line(block.span.end) + 1;
        }
        Self { page, lines: ends.len() }
    }

    /// If lines have come or gone, no block can be found again, and the page is served whole.
    pub fn placed_in(mut self, body: &str) -> WebPage {
        let ends = line_ends(body);
        self.page.blocks.retain(|block| self.lines == ends.len() && block.span.end <= ends.len());
        for block in self.page.blocks.iter_mut().filter(|block| !block.span.is_empty()) {
            let start = block.span.start.checked_sub(1).map_or(0, |above| ends[above] + 1);
            block.span = start..ends[block.span.end - 1];
        }
        self.page
    }
}

fn line_ends(body: &str) -> Vec<usize> {
    body.match_indices('\n').map(|(end, _)| end).chain([body.len()]).collect()
}
