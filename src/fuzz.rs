//! What `fuzz/run` feeds. Each target may refuse its input, but may not panic or break its property.

use crate::audit::{Redactor, Vocabulary};
use crate::catalog::lint;
use crate::policy::Policy;
use crate::search::SegmentCache;
use crate::service::AudienceView;
use crate::store::Catalog;
use anyhow::Result;
use content::Format;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

fn shipped() -> Result<Arc<Policy>> {
    static POLICY: OnceLock<Arc<Policy>> = OnceLock::new();
    if let Some(policy) = POLICY.get() {
        return Ok(policy.clone());
    }
    let source = include_str!("../policy.toml").replace("\"fingerprint\"", "\"keywords\"");
    let policy = Policy::parse(source.as_bytes(), Path::new("policy.toml"))?;
    Ok(POLICY.get_or_init(|| policy.into()).clone())
}

pub fn run(target: &str, input: &[u8]) {
    let result = shipped().and_then(|policy| match target {
        "policy" => {
            drop(Policy::parse(input, Path::new("policy.toml")));
            Ok(())
        }
        "page" => {
            files(&[Format::Markdown, Format::Mdx, Format::Html, Format::Text], input, &policy)
        }
        "export" => files(
            &[
                Format::Json,
                Format::JsonLines,
                Format::Delimited,
                Format::Workbook,
                Format::Settings,
                Format::Pdf,
                Format::Word,
            ],
            input,
            &policy,
        ),
        "index" => crate::store::fuzz_index(input),
        "redaction" => redaction(&String::from_utf8_lossy(input), &policy),
        "passage" => passage(&String::from_utf8_lossy(input), policy),
        _ => anyhow::bail!("there is no such target"),
    });
    assert!(result.is_ok(), "{target}: {result:?}");
}

#[allow(clippy::disallowed_methods, reason = "no server runs this")]
fn catalog(format: Format, input: &[u8], policy: &Policy) -> Catalog {
    Catalog::of_one(
        &readers::parse(format, "a.b", input, &policy.data.settings(), &Default::default()),
        policy,
    )
}

fn files(formats: &[Format], input: &[u8], policy: &Policy) -> Result<()> {
    for article in formats.iter().flat_map(|format| catalog(*format, input, policy).every_version())
    {
        anyhow::ensure!(!article.body.trim().is_empty() && !article.id.as_str().is_empty());
        lint::findings(&article, 0);
    }
    Ok(())
}

/// Whatever surrounds an address, no part of it is kept.
fn redaction(text: &str, policy: &Policy) -> Result<()> {
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let query = format!("{before} abzorglub@example.org {after}");
    let vocabulary = Vocabulary::of([]);
    let trace = Redactor::new(policy)?.trace(&policy.log, &(*query).into(), || &vocabulary);
    let trace = serde_json::to_string(&trace)?;
    anyhow::ensure!(
        !trace.contains("abzorglub") || content::text::words::plain(text).contains("orglu")
    );
    Ok(())
}

/// The first line is the query, and the whole is an article.
fn passage(text: &str, policy: Arc<Policy>) -> Result<()> {
    let entry = serde_json::json!({ "title": "Title", "body": text }).to_string();
    let catalog = catalog(Format::Json, entry.as_bytes(), &policy);
    let mut segment_cache = SegmentCache { language: None, segments: Vec::new(), meanings: None };
    segment_cache.cover(catalog.articles(), &mut |_, _| ControlFlow::Continue(()))?;
    let view = AudienceView::new(policy, &catalog.by_audience()[0], &segment_cache)?;
    let query = content::text::prefix(text.lines().next().unwrap_or_default(), 200);
    let ranking = view.search(&query.into(), None, &view.scoring().listing_everything())?;
    for hit in &ranking.hits {
        let passage = hit.passage();
        anyhow::ensure!(
            !passage.is_empty()
                && hit.article.body.contains(passage)
                && hit.answer().text.chars().count() <= 3000
                && (0.0..=1.0).contains(&hit.scored.score)
        );
    }
    Ok(())
}

/// The seeds, and a few seeded mutations of each. An input that the fuzzer finds joins the seeds.
#[test]
fn every_target_survives_its_seeds() {
    let mut random = fastrand::Rng::with_seed(5);
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let seeds = ["fuzz/seeds", "tests/fixtures"]
        .into_iter()
        .flat_map(|folder| root.join(folder).read_dir().unwrap())
        .filter(|entry| !entry.as_ref().unwrap().path().is_dir());
    for seed in seeds.map(|file| std::fs::read(file.unwrap().path()).unwrap()) {
        let mut input = seed;
        for _ in 0..4 {
            for target in ["policy", "page", "export", "index", "redaction", "passage"] {
                run(target, &input);
            }
            let (from, to) = (random.usize(..input.len()), random.usize(..input.len()));
            input.swap(from, to);
        }
    }
}
