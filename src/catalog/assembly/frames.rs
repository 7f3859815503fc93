//! Takes out of HTML pages the frame that their site puts around each: menus, bars and footers.

use super::titles;
use crate::catalog::approval::Admitted;
use content::{Article, Block, BlockKind, Level, Marking, Problem, WebPage, edits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;
use std::slice;

/// What fewer pages share may be chance.
const MIN_PAGES: usize = 3;
/// A date or an author's name is shorter than this.
const MIN_PASSAGE_BYTES: usize = 120;
/// A place with this much prose on the average page holds the text, even if all pages repeat it.
const MIN_TEXT_BYTES: usize = 600;

pub fn remove(articles: &mut Vec<Admitted>, problems: &mut Vec<Problem>) {
    let mut frames: FxHashMap<usize, Vec<bool>> = FxHashMap::default();
    let mut hidden_in_frames = FxHashSet::default();
    for members in sites(articles) {
        hidden_in_frames
            .extend(common(members.iter().map(|at| hidden(&articles[*at]).iter().copied())));
        titles::settle(articles, &members);
        let site = Site::of(&Vec::from_iter(members.iter().map(|at| &*articles[*at])));
        for at in members {
            let found = site.frame_of(&articles[at]);
            let known = frames.entry(at).or_insert_with(|| vec![false; found.len()]);
            known.iter_mut().zip(found).for_each(|(known, found)| *known |= found);
        }
    }
    let hiding = articles
        .iter()
        .filter(|article| hidden(article).iter().any(|text| !hidden_in_frames.contains(text)));
    problems.extend(
        hiding
            .map(|article| Problem::new(Level::Warning, &article.source, 1, Marking::HIDDEN_TEXT)),
    );
    for (at, frame) in frames {
        cut(&mut articles[at], frame);
    }
    articles.retain(|article| {
        let is_empty = article.ties().web_page.is_some() && article.body.is_empty();
        let reason = "it has no text but what its site puts on every page";
        problems.extend(is_empty.then(|| Problem::new(Level::Ignored, &article.source, 1, reason)));
        !is_empty
    });
}

/// Which pages of one language and theme are compared. A top folder or a template may be a whole
/// site or only a part of one, so a page is compared in each of these ways, the widest first.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
enum Scope<'a> {
    All,
    Folder(&'a str),
    /// By the place of the first heading.
    Template(u64),
}

fn sites(articles: &[Admitted]) -> Vec<Vec<usize>> {
    let mut sites = BTreeMap::<_, Vec<usize>>::new();
    for (at, article) in articles.iter().enumerate() {
        let Some(page) = &article.ties().web_page else { continue };
        let folder = article.source.split_once('/').map(|(top, _)| Scope::Folder(top));
        let heading = page.blocks.iter().find(|block| block.kind == BlockKind::Heading);
        let template = heading.map(|heading| Scope::Template(heading.place));
        for scope in [Scope::All].into_iter().chain(folder).chain(template) {
            sites.entry((scope, &article.language, page.theme)).or_default().push(at);
        }
    }
    sites.into_values().collect()
}

fn blocks(article: &Article) -> &[Block] {
    article.ties().web_page.as_ref().map_or(&[], |page| &page.blocks)
}

fn hidden(article: &Article) -> &[u64] {
    article.ties().web_page.as_ref().map_or(&[], |page| &page.hidden)
}

/// The keys that most of these pages have.
fn common(pages: impl ExactSizeIterator<Item = impl Iterator<Item = u64>>) -> FxHashSet<u64> {
    let (all, mut counts) = (pages.len(), FxHashMap::<u64, usize>::default());
    for key in pages.flat_map(FxHashSet::from_iter) {
        *counts.entry(key).or_default() += 1;
    }
    counts.retain(|_, count| *count >= MIN_PAGES && 2 * *count > all);
    counts.into_keys().collect()
}

struct Site {
    pages: usize,
    /// The words and the places that most pages have.
    common_words: FxHashSet<u64>,
    common_places: FxHashSet<u64>,
    /// Where the pages have their own text.
    text_places: FxHashSet<u64>,
}

impl Site {
    fn of(pages: &[&Article]) -> Self {
        let common =
            |key: fn(&Block) -> u64| common(pages.iter().map(|page| blocks(page).iter().map(key)));
        let (common_words, common_places) = (common(|one| one.words), common(|one| one.place));
        let mut site = Self {
            pages: pages.len(),
            common_words,
            common_places,
            text_places: FxHashSet::default(),
        };
        let mut sizes: FxHashMap<u64, (usize, usize)> = FxHashMap::default();
        for block in pages.iter().flat_map(|page| blocks(page)) {
            let (own, prose) = sizes.entry(block.place).or_default();
            *own += if site.is_own(block) { block.span.len() } else { 0 };
            *prose += if block.kind == BlockKind::Prose { block.span.len() } else { 0 };
        }
        let most = sizes.values().map(|(own, _)| *own).max().unwrap_or(0);
        sizes.retain(|_, (own, prose)| 6 * *own > most || *prose > MIN_TEXT_BYTES * pages.len());
        site.text_places = sizes.into_keys().collect();
        site
    }

    fn is_own(&self, block: &Block) -> bool {
        block.kind != BlockKind::Links && !self.common_words.contains(&block.words)
    }

    /// Its own, and no mere value that the frame has a slot for.
    fn is_core(&self, block: &Block) -> bool {
        self.is_own(block)
            && (self.text_places.contains(&block.place)
                || !self.common_places.contains(&block.place)
                || block.span.len() >= MIN_PASSAGE_BYTES)
    }

    /// For each block, whether it is frame. What only this page says never is.
    fn frame_of(&self, article: &Article) -> Vec<bool> {
        let (blocks, title) = (blocks(article), titles::block_of(article));
        let is_core = |at: &usize| Some(*at) != title && self.is_core(&blocks[*at]);
        let mut core = (0..blocks.len()).filter(is_core);
        let (first, last) = (core.next(), core.next_back());
        let Some(start) = first.or(title) else { return vec![false; blocks.len()] };
        let core = start..last.unwrap_or(start) + 1;
        let inner = blocks[core.clone()].iter().skip(1).map(|block| block.shared_depth);
        let depth = inner.fold(blocks[start].depth, u16::min);
        let is_text = |block: &Block| {
            self.text_places.contains(&block.place)
                || title.is_some_and(|title| blocks[title].place == block.place)
        };
        let (mut frame, mut has_ended) = (Vec::with_capacity(blocks.len()), false);
        // Each part is one child of the element that holds the core, or lies outside that element.
        for part in blocks.chunk_by(|_, next| next.shared_depth > depth) {
            let (at, is_in_text) = (frame.len(), part.iter().any(is_text));
            let is_set_off = part[0].is_set_off && (!is_in_text || self.is_repeated(part));
            let stand = if at + part.len() <= core.start {
                if title.is_some_and(|title| at < title) { Stand::AboveTitle } else { Stand::Edge }
            } else if at < core.end {
                Stand::Amid
            } else if has_ended || is_set_off {
                Stand::BelowEnd
            } else if first.is_some() && part[0].shared_depth < depth {
                Stand::Outside
            } else if at > 0
                && blocks[at - 1].kind == BlockKind::Heading
                && is_text(&blocks[at - 1])
            {
                Stand::Amid
            } else {
                Stand::Edge
            };
            let is_frame = self.is_frame(part, stand, is_in_text);
            has_ended |= is_frame && at >= core.end;
            frame.extend(part.iter().enumerate().map(|(offset, block)| {
                is_frame && !self.is_own(block) && Some(at + offset) != title
            }));
        }
        // A menu's caption stands apart from its links, and goes with them.
        for at in (1..core.start).rev().filter(|at| Some(at - 1) != title) {
            let caption = &blocks[at - 1];
            frame[at - 1] |= frame[at]
                && self.is_repeated(slice::from_ref(caption))
                && caption.kind != BlockKind::Remark
                && !is_text(caption);
        }
        frame
    }

    fn is_repeated(&self, part: &[Block]) -> bool {
        part.iter().all(|block| self.common_words.contains(&block.words))
    }

    /// `is_text` says that it stands in a place where the pages have their text.
    fn is_frame(&self, part: &[Block], stand: Stand, is_text: bool) -> bool {
        let has = |kind| part.iter().any(|block| block.kind == kind);
        let is_usual = part.iter().any(|block| self.common_places.contains(&block.place));
        let is_repeated = self.is_repeated(part);
        let is_active = has(BlockKind::Links) || has(BlockKind::Controls);
        match stand {
            _ if has(BlockKind::Remark) && !is_active => false,
            Stand::AboveTitle | Stand::BelowEnd => {
                is_repeated || is_active && self.pages >= MIN_PAGES
            }
            _ if !is_usual => false,
            Stand::Amid => is_repeated && has(BlockKind::Controls) && !has(BlockKind::Remark),
            _ if is_text => is_repeated && is_active,
            Stand::Outside => is_repeated || is_active,
            Stand::Edge => is_active,
        }
    }
}

/// Where a part of a page stands, from the page's own text.
#[derive(Clone, Copy)]
enum Stand {
    AboveTitle,
    Amid,
    /// Just before it or just after it.
    Edge,
    /// After the element that holds it.
    Outside,
    /// After a rule or a piece of the frame that follows it.
    BelowEnd,
}

fn cut(article: &mut Admitted, mut frame: Vec<bool>) {
    // A title that now opens the body would be said twice.
    if let Some(title) = titles::block_of(article)
        && frame[..title].iter().all(|is_frame| *is_frame)
        && frame[title + 1..].contains(&false)
    {
        frame[title] = true;
    }
    let marked = blocks(article).iter().zip(frame).filter(|(_, is_frame)| *is_frame);
    let with_gap = |span: &Range<usize>| {
        let rest = article.body.get(span.end..).unwrap_or_default();
        span.start..article.body.len() - rest.trim_start_matches('\n').len()
    };
    let cuts: Vec<edits::Edit> = marked
        .filter(|(block, _)| !block.span.is_empty())
        .map(|(block, _)| (with_gap(&block.span), String::new()))
        .collect();
    if cuts.is_empty() {
        return;
    }
    let mut removed = vec![0];
    for (at, (span, _)) in cuts.iter().enumerate() {
        removed.push(removed[at] + span.len());
    }
    // How far the text at an offset moves, or none if it goes.
    let shift = |offset: usize| {
        let before = cuts.partition_point(|(span, _)| span.end <= offset);
        cuts.get(before).is_none_or(|(span, _)| offset < span.start).then(|| removed[before])
    };
    let article = article.edit();
    article.sections.retain(|section| shift(section.span.start).is_some());
    edits::rewrite(article, &cuts);
    article.body.truncate(article.body.trim_end().len());
    let Some(ties) = &mut article.ties else { return };
    ties.web_page = Some(WebPage::default());
    ties.relative_links.retain_mut(|link| {
        let Some(shift) = shift(link.span.start) else { return false };
        link.span = link.span.start.saturating_sub(shift)..link.span.end.saturating_sub(shift);
        true
    });
}
