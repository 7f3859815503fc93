//! What `supportkb check` looks for in articles that are served.

use super::approval::{Approved, shown};
use content::text::{self, pattern, words};
use content::{Article, Format, HOLE, Level};
use regex::Regex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::sync::LazyLock;

const NOTICE_SECONDS: i64 = 30 * 86_400;

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"-----BEGIN [A-Z ]*PRIVATE KEY(-----(\s|\\n)*[0-9A-Za-z+/]{0,64}\s*(…|\.\.\.))?|(?-u:\b)(AKIA|ASIA)[0-9A-Z]{16}|(?-u:\b)AIza[0-9A-Za-z_-]{35}",
        r"|(?-u:\b)(sk|rk|gh[pousr]|github_pat|glpat|xox[a-z])[_-][0-9A-Za-z_-]{16,}(…|\.\.\.|\*\*\*)?|eyJ[0-9A-Za-z_-]{10,}\.eyJ[0-9A-Za-z_.-]{10,}…?",
        r"|://[^\s/:@]+:(?<in_address>[^\s/@<{$]{4,})@",
        r#"|(?i:password|passwd|mot de passe|secret|token|api[ _-]?key|bearer)["']? ?[:= ] ?["'`]?(?<named>[A-Za-z!#%&*+_-]{2,}[0-9][0-9A-Za-z!#%&*+_-]{3,}((\.[0-9A-Za-z_-]+)*(…|\.\.\.))?)"#,
    ))
});
/// What documentation writes where a real secret would go, or where it cuts one short.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)[\[\]…]|pass|pwd|mdp|secret|token|example|exemple|sample|dummy|fake|demo|test|your|votre|change|replace|xxx|\*\*\*|\.\.\.|abc123|abcde|12345|0000|^(user|admin|root|postgres|mysql|guest)$",
    )
});
/// One zero-width space hides nothing, unless it cuts a word. Joiners and direction marks are left alone: emoji and some scripts need them.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[\u{200b}\u{2060}\u{feff}]{2}|\w[\u{200b}\u{2060}\u{feff}]\w|[\u{2061}-\u{2064}\u{202a}-\u{202e}\u{2066}-\u{2069}\u{e0000}-\u{e007f}\u{e0100}-\u{e01ef}\x00-\x08\x0b\x0e-\x1f\x7f-\u{9f}]|[\u{200c}\u{200d}]{2}",
    )
});
static RAW_HIDDEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<!--|<\w+ [^<>]*(display: ?none|\bhidden\b)"));
/// UTF-8 that was read as Windows-1252, then saved.
static GARBLED: LazyLock<Regex> = LazyLock::new(|| pattern("Ã[©¨ª§]|â€[™œ]|\u{fffd}"));

pub struct Finding {
    pub level: Level,
    pub message: String,
    /// The text to look for in the file, to give its line. It is never shown.
    pub evidence: Option<String>,
}

fn is_placeholder(secret: &regex::Captures) -> bool {
    let value = secret.name("in_address").or(secret.name("named")).unwrap_or(secret.get_match());
    PLACEHOLDER.is_match(value.as_str())
}

pub fn findings(article: &Approved, now: i64) -> Vec<Finding> {
    let id = article.id.as_str();
    let Article { title, summary, body, tags, questions, url, .. } = &**article;
    let extra = article.extra_text();
    let texts =
        || [title, summary, body, &extra].into_iter().chain(tags).chain(questions).chain(url);
    let mut found = Vec::new();
    // A kind of finding is told once for an article, at its first place.
    let mut look = |pattern: &Regex, level, message: &dyn Fn(&str) -> String| {
        let is_real =
            |found: &regex::Captures| !std::ptr::eq(pattern, &*SECRET) || !is_placeholder(found);
        let mut all = texts().flat_map(|text| pattern.captures_iter(text)).filter(is_real);
        if let Some(first) = all.next() {
            let more = Some(all.count())
                .filter(|more| *more > 0)
                .map(|more| format!(" ({more} more like it)"));
            let message = message(&first[0]) + &more.unwrap_or_default();
            found.push(Finding { level, message, evidence: Some(first[0].to_owned()) });
        }
    };
    look(&SECRET, Level::Risk, &|_| {
        format!("{id} has text that looks like a secret; remove it and revoke it")
    });
    look(&INVISIBLE, Level::Risk, &|text| {
        let code = text.chars().find(|letter| !letter.is_alphanumeric()).map_or(0, u32::from);
        format!(
            "{id} has invisible characters (U+{code:04X}), which a model reads and a person does not; remove them"
        )
    });
    if !body.contains('`') {
        look(&RAW_HIDDEN, Level::Risk, &|_| {
            format!(
                "{id} has an HTML comment or hidden element in a text field, which is \
                 served as it is; remove it"
            )
        });
    }
    look(&GARBLED, Level::Warning, &|text| {
        format!("{id} has garbled accents (\"{text}\"); check data.encoding, or export it again")
    });
    if let Some(until) = article.until().filter(|until| until - now <= NOTICE_SECONDS) {
        let message = format!("{id} expires at {}; extend it if it still holds", shown(until));
        found.push(Finding { level: Level::Warning, message, evidence: None });
    }
    found
}

/// Each article that repeats an earlier one, other than its translation, with that one. Only
/// those that share one of a few least hashes are compared, which finds nearly all pairs in
/// linear time.
pub fn near_duplicates(articles: &[Approved]) -> Vec<(&Article, &Article)> {
    let mut first_with: FxHashMap<u64, usize> = FxHashMap::default();
    let mut pairs = Vec::new();
    for (place, article) in articles.iter().enumerate() {
        let own = shingles(article);
        let least = (0..6_u8).filter_map(|seed| {
            own.iter().map(|hash| FxBuildHasher.hash_one((hash, seed, hash))).min()
        });
        let mut earlier: Vec<usize> =
            least.map(|hash| *first_with.entry(hash).or_insert(place)).collect();
        earlier.sort_unstable();
        earlier.dedup();
        let is_near = |other: &usize| {
            // Guides for two products share most of their words, and their titles tell them apart.
            let tenths = if words::plain(&articles[*other].title) == words::plain(&article.title) {
                6
            } else {
                10
            };
            let summary = &articles[*other].summary;
            let is_told_apart = tenths == 10 && !summary.is_empty() && *summary != article.summary;
            let other = shingles(&articles[*other]);
            !is_told_apart
                && 10 * own.intersection(&other).count() >= tenths * own.union(&other).count()
        };
        let twin = earlier
            .into_iter()
            .filter(|other| articles[*other].family() != article.family())
            .find(is_near);
        pairs.extend(twin.map(|twin| (&**article, &*articles[twin])));
    }
    pairs
}

fn shingles(article: &Article) -> FxHashSet<u64> {
    let words: Vec<_> =
        words::split(text::prefix(&article.body, 20_000)).map(words::lowercase).collect();
    words.windows(words.len().clamp(1, 2)).map(|pair| FxBuildHasher.hash_one(pair)).collect()
}

/// Whether it is a site's source with a partial, a placeholder or a component that has no text.
pub fn has_holes(article: &Approved) -> bool {
    let is_source =
        matches!(Format::of(&article.source), Some(Format::Markdown | Format::Mdx | Format::Html));
    is_source && !article.ties().is_pulled && article.body.contains(HOLE)
}

#[cfg(test)]
mod tests {
    use super::{SECRET, is_placeholder};

    #[test]
    fn a_token_that_is_cut_short_in_any_part_is_no_secret() {
        let start = "Bearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiIxMjM0NTY3ODkw";
        for (end, is_secret) in [("...", false), (".SflKx…", false), (".SflKxwRJ.", true)] {
            let text = format!("{start}{end}");
            let is_told = SECRET.captures_iter(&text).any(|found| !is_placeholder(&found));
            assert_eq!(is_told, is_secret, "{end}");
        }
    }
}
