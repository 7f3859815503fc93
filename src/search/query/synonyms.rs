//! An operator's synonyms: a query is also read with each phrase in place of its equals.

use crate::search::analysis;
use content::text::Language;
use std::ops::Range;

/// The query as typed is one of them.
const MAX_READINGS: usize = 8;

pub struct Thesaurus {
    languages: Vec<Language>,
    groups: Vec<Vec<Phrase>>,
}

struct Phrase {
    text: String,
    /// The stems of each word.
    stems: Vec<Vec<String>>,
}

impl Thesaurus {
    pub fn new(groups: &[impl AsRef<[String]>], languages: &[Language]) -> Self {
        let phrase = |text: &String| Phrase {
            text: text.clone(),
            stems: analysis::stems_of_each(&analysis::words(text), languages),
        };
        let groups = groups.iter().map(|group| group.as_ref().iter().map(phrase).collect());
        Self { languages: languages.to_vec(), groups: groups.collect() }
    }

    /// The query, then its rewritings.
    pub fn variants(&self, query: &str) -> Vec<String> {
        if self.groups.is_empty() {
            return vec![query.to_owned()];
        }
        let words = analysis::words(query);
        let asked = analysis::stems_of_each(&words, &self.languages);
        let mut found: Vec<(Range<usize>, &Phrase, &[Phrase])> = Vec::new();
        for group in &self.groups {
            let places = group.iter().filter_map(|phrase| {
                let start = phrase.start_in(&asked)?;
                let end = words.get(start + phrase.stems.len() - 1)?.span.end;
                Some((words[start].span.start..end, phrase, &group[..]))
            });
            found.extend(places.max_by_key(|(span, ..)| span.len()));
        }
        // From the end, so that a replacement moves no span that is still to come.
        found.sort_by_key(|(span, ..)| (std::cmp::Reverse(span.end), span.start));
        let (mut variants, mut free) = (vec![query.to_owned()], query.len());
        for (span, typed, group) in found {
            if span.end > free {
                continue;
            }
            free = span.start;
            let others = group.iter().filter(|other| other.text != typed.text);
            let rewritten: Vec<String> = others
                .flat_map(|other| variants.iter().map(move |variant| (other, variant)))
                .take(MAX_READINGS - variants.len())
                .map(|(other, variant)| {
                    format!("{}{}{}", &variant[..span.start], other.text, &variant[span.end..])
                })
                .collect();
            variants.extend(rewritten);
        }
        variants
    }
}

impl Phrase {
    fn start_in(&self, asked: &[Vec<String>]) -> Option<usize> {
        let same = |(left, right): (&Vec<String>, &Vec<String>)| {
            left.iter().any(|stem| right.contains(stem))
        };
        let length = std::num::NonZero::new(self.stems.len())?;
        asked.windows(length.get()).position(|window| window.iter().zip(&self.stems).all(same))
    }
}
