//! The short cuts give what the long way gives.

use super::features::max_score::{self, Tally, best, evidence_where};
use super::query::terms::HALF_SATURATION;
use super::semantic::sketches::Sketches;
use super::{QueryVariant, Searcher, SegmentCache, Vector};
use crate::catalog::{self, Assembly, Rules, decide};
use crate::policy::Policy;
use content::Format;
use serde_json::json;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

/// A few words are in most articles, and most words are in a few.
fn words(random: &mut fastrand::Rng, count: usize) -> String {
    let word = |_| {
        let rank = 600_f64.powf(random.f64()) as u8;
        let letter = |number: u8| char::from(b"bcdfghklmnprtvwz"[usize::from(number % 16)]);
        format!("ko{}a{}o ", letter(rank / 16), letter(rank))
    };
    (0..count).map(word).collect()
}

/// In two segments whose articles alternate, with translations, and with articles of several parts.
fn searcher(random: &mut fastrand::Rng) -> Searcher {
    let row = |at: usize| {
        let body = format!("{}\n\n## More\n\n{}", words(random, 6), words(random, 1 + at % 9));
        let (id, language) = (format!("a{}", at - at % 50 / 49), ["en", "fr"][at % 50 / 49]);
        json!({ "id": id, "language": language, "title": words(random, 2), "body": body })
    };
    let (rows, policy) = (
        json!(Vec::from_iter((0..1500).map(row))),
        Policy::load(concat!(env!("CARGO_MANIFEST_DIR"), "/policy.toml").as_ref()).unwrap(),
    );
    let (settings, partials) = (policy.data.settings(), Default::default());
    let parsed =
        readers::parse(Format::Json, "a.json", rows.to_string().as_bytes(), &settings, &partials);
    let rules =
        Rules { mode: catalog::LockMode::Off, ..policy.data.rules(catalog::Lock::EMPTY, 0) };
    let approved = parsed.articles.iter().filter_map(|draft| decide(draft, &[], &rules).ok());
    let articles =
        Assembly { url: None, language: None, sites: &Default::default(), phrasings: &[] }
            .run(approved.collect(), &mut Vec::new());
    let articles =
        Vec::from_iter(articles.into_iter().flat_map(|one| catalog::Approved::new(one, &rules)));
    let mut cache = SegmentCache { language: None, segments: Vec::new(), meanings: None };
    let most = articles.iter().enumerate().filter(|(at, _)| at % 4 > 0).map(|(_, one)| one.clone());
    for covered in [most.collect(), articles.clone()] {
        cache.cover(&covered, &mut |_, _| ControlFlow::Continue(())).unwrap();
    }
    assert_eq!((articles.len(), cache.segments.len()), (1500, 2));
    Searcher::new(articles, &cache).unwrap()
}

/// Every posting of every spelling of every term.
fn exhaustive(searcher: &Searcher, variant: &QueryVariant) -> Vec<(u32, Tally)> {
    let (mut terms, mut all) = (Vec::from_iter(&variant.terms), BTreeMap::<u32, Tally>::new());
    terms.sort_by(|left, right| right.most().total_cmp(&left.most()));
    for term in terms {
        let mut strengths = BTreeMap::<u32, f32>::new();
        for (key, quality) in &term.variants {
            for (place, count) in searcher.lexicon.frequencies(key).unwrap() {
                let strength = strengths.entry(place).or_default();
                *strength = strength.max(quality * count / (count + HALF_SATURATION));
            }
        }
        for (place, strength) in strengths {
            let tally = all.entry(place).or_default();
            tally.evidence += term.weight as f32 * strength;
            tally.terms += 1;
        }
    }
    all.into_iter().collect()
}

#[test]
fn pruned_and_exhaustive_search_agree() {
    let mut random = fastrand::Rng::with_seed(7);
    let (searcher, mut pruned_away) = (searcher(&mut random), 0);
    for round in 0..150 {
        let variant = QueryVariant::new(&searcher, &words(&mut random, 1 + round % 7)).unwrap();
        let (count, kept) = (1 + round % 10, random.usize(..1500));
        let pruned = max_score::tallies(&searcher, &variant, count, &[kept]).unwrap();
        let whole = exhaustive(&searcher, &variant);
        let outcome = |tallies: &[(u32, Tally)]| {
            let matching = || evidence_where(tallies, |tally| tally.terms > 0);
            let complete = evidence_where(tallies, |tally| tally.terms == variant.terms.len());
            let own = matching().find(|(place, _)| *place == kept);
            (best(&searcher, matching(), count), Vec::from_iter(complete), own)
        };
        assert_eq!(outcome(&pruned), outcome(&whole), "{}", variant.text);
        pruned_away += usize::from(2 * pruned.len() < whole.len());
    }
    assert!(pruned_away > 50, "{pruned_away}");
}

#[test]
fn sketches_shortlist_the_nearest_articles() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut near = |centre: &[f32], spread: f32| {
        let moved = Vec::from_iter(centre.iter().map(|own| own + spread * (random.f32() - 0.5)));
        let length = moved.iter().map(|own| own * own).sum::<f32>().sqrt();
        Vec::from_iter(moved.iter().map(|own| own / length))
    };
    // As with a real model, all the vectors lean one way, and subjects differ by less.
    let lean = near(&[0.0; 384], 1.0);
    let subjects = Vec::from_iter((0..400).map(|_| near(&lean, 0.08)));
    let mut about = |subject: usize| Arc::new(Vector::new(&near(&subjects[subject % 400], 0.08)));
    let articles = Vec::from_iter((0..2000).map(|at| [about(7 * at + 1), about(at)]));
    let sketches = Sketches::of(&Vec::from_iter(articles.iter().map(|own| &own[..])));
    for subject in 0..10 {
        let shortlist = sketches.shortlist(&about(subject));
        assert!(shortlist.len() <= 300);
        assert!((subject..2000).step_by(400).all(|place| shortlist.contains(&place)));
    }
}
