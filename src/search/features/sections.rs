//! Which part of an article matches a query best, and the passage that shows it.

use crate::search::chunks::CHUNK_BYTES;
use crate::search::index::indexed::Indexed;
use crate::search::index::inverted::{BODY, FIELD_NAMES, HEADING, PATH};
use crate::search::index::searcher::Searcher;
use crate::search::query::terms::QueryVariant;
use crate::search::semantic::meaning::{Nearness, Spread};
use content::{Article, text};
use std::io;
use std::ops::Range;

/// BM25's k1 and b for a part, which is short and seldom repeats a word.
const HALF_SATURATION: f32 = 0.8;
const LENGTH_DISCOUNT: f32 = 0.6;
/// Beside a word of the text. The article's own headings speak for each of its parts.
const HEADING_WEIGHT: f32 = 2.0;
const PATH_WEIGHT: f32 = 1.0;
const ARTICLE_WEIGHT: f32 = 0.67;
/// Of a part's nearness in meaning, the share that is its heading's.
const HEADING_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Default)]
pub struct BestPart {
    pub number: usize,
    /// Its BM25F score, with its headings and its article's.
    pub evidence: f64,
    /// What chooses it: its evidence, and again that of the words which set it apart.
    appeal: f64,
}

/// How often one key is in an article's headings, and in each of its parts.
#[derive(Clone)]
struct Counts {
    headings: f32,
    parts: Vec<f32>,
}

/// The best part of each of `articles`, which are all different, and with a model its nearness.
pub fn best_parts(
    searcher: &Searcher,
    variant: &QueryVariant,
    articles: &[Indexed],
) -> io::Result<Vec<(BestPart, Option<Nearness>)>> {
    let best = |(mut parts, article): (Vec<BestPart>, &Indexed)| {
        let nearness = variant.nearness(searcher, article.place)?;
        let cosines = nearness.iter().flat_map(|near| &near.parts).copied();
        for (part, [heading, text]) in parts.iter_mut().zip(cosines) {
            let cosine =
                HEADING_SHARE * f64::from(heading) + (1.0 - HEADING_SHARE) * f64::from(text);
            part.appeal += Spread::of(searcher.pooling()).worth * variant.scale().max(1.0) * cosine;
        }
        let first_of_equals = parts.into_iter().rev();
        let best = first_of_equals.max_by(|left, right| left.appeal.total_cmp(&right.appeal));
        Ok((best.unwrap_or_default(), nearness))
    };
    by_words(searcher, variant, articles)?.into_iter().zip(articles).map(best).collect()
}

/// Every part of each of `wanted`, scored by its words.
fn by_words(
    searcher: &Searcher,
    variant: &QueryVariant,
    wanted: &[Indexed],
) -> io::Result<Vec<Vec<BestPart>>> {
    let blank = |article: &Indexed| {
        let numbers = 0..article.entry.parts.len();
        numbers.map(|number| BestPart { number, ..BestPart::default() }).collect::<Vec<_>>()
    };
    let mut articles: Vec<Vec<BestPart>> = wanted.iter().map(blank).collect();
    for term in variant.terms.iter().filter(|term| !term.variants.is_empty()) {
        // For each part, the term's strength with the article's headings and without them.
        let mut strengths: Vec<_> =
            articles.iter().map(|parts| vec![[0.0_f32; 2]; parts.len()]).collect();
        for (key, quality) in &term.variants {
            for (counts, strengths) in
                counts(searcher, key, wanted)?.into_iter().zip(&mut strengths)
            {
                let Some(Counts { headings, parts }) = counts else { continue };
                for (count, best) in parts.into_iter().zip(strengths) {
                    let strength = |count: f32| quality * count / (count + HALF_SATURATION);
                    *best = [best[0].max(strength(count + headings)), best[1].max(strength(count))];
                }
            }
        }
        for (parts, strengths) in articles.iter_mut().zip(strengths) {
            // A word that is all over the article says little about where to look in it.
            let holders = strengths.iter().filter(|[_, own]| *own > 0.0).count().max(1);
            let all = parts.len() as f64;
            let apart = (all / holders as f64).ln_1p() / all.ln_1p();
            for (part, [whole, own]) in parts.iter_mut().zip(strengths) {
                part.evidence += term.weight * f64::from(whole);
                part.appeal += term.weight * (f64::from(whole) + apart * f64::from(own));
            }
        }
    }
    Ok(articles)
}

fn counts(searcher: &Searcher, key: &str, articles: &[Indexed]) -> io::Result<Vec<Option<Counts>>> {
    let (mut found, statistics) = (vec![None; articles.len()], &searcher.statistics);
    let places = Vec::from_iter(articles.iter().map(|article| article.place));
    searcher.lexicon.visit_parts(
        key,
        &places,
        FIELD_NAMES.len(),
        |which, part, field, count| {
            let (parts, count) = (&articles[which].entry.parts, count as f32);
            let counts = found[which]
                .get_or_insert_with(|| Counts { headings: 0.0, parts: vec![0.0; parts.len()] });
            let length = parts[part].length as f32 / statistics.mean_part_length;
            match field {
                BODY => {
                    counts.parts[part] += count / (1.0 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * length)
                }
                HEADING => counts.parts[part] += count * HEADING_WEIGHT,
                PATH => counts.parts[part] += count * PATH_WEIGHT,
                _ => {
                    counts.headings +=
                        count * ARTICLE_WEIGHT * statistics.worth[places[which]][field]
                }
            }
        },
    )?;
    Ok(found)
}

/// A part, with as many of the sentences after it as fit and are in its section.
pub fn passage(article: &Article, part: Range<usize>) -> Range<usize> {
    let section = article.whole_span(article.section_at(part.start));
    if section.len() <= CHUNK_BYTES {
        return section;
    }
    let rest = article.body.get(part.end..section.end).unwrap_or_default();
    let room = CHUNK_BYTES.saturating_sub(part.len());
    let sentences = text::sentences(text::prefix(rest, 2 * CHUNK_BYTES), CHUNK_BYTES);
    let fitting = sentences.iter().take_while(|sentence| sentence.end <= room);
    let last = fitting.filter(|sentence| !rest[sentence.start..].starts_with('#')).last();
    part.start..part.end + last.map_or(0, |sentence| sentence.end)
}
