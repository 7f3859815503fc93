//! The one decision: whether, when and to whom an article is served. Restrictions add up, and the
//! strictest wins.

use super::audiences::{PUBLIC, Readers, admits, as_known_to, is_public, reads};
use super::lock::{Key, Lock, LockMode, Shown, Wait, key_of, name_of_doubt};
use content::text::one_line;
use content::{Article, Doubt, Level, Marking, ParsedArticle};
use jiff::Timestamp;
use std::sync::Arc;

/// An article that its markings allow. Only [`decide`] makes one. It cannot be served yet: the
/// catalogue as a whole has still to settle its language and its links.
#[derive(Clone)]
pub struct Admitted {
    article: Arc<Article>,
    /// As its file gave it, which is how the lock knows it.
    parsed: Arc<Article>,
    /// None for what anyone may read for ever, as most articles are.
    terms: Option<Arc<Terms>>,
}

#[derive(Default, PartialEq)]
struct Terms {
    until: Option<i64>,

    audiences: Vec<Vec<String>>,
}

/// What the policy, the lock and the clock say.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub audiences: &'a [String],
    pub require_approval: bool,
    pub mode: LockMode,
    pub lock: &'a Lock,
    /// Of the file that is being judged.
    pub shown: Shown,
    pub now: i64,
}

impl Rules<'_> {
    /// `pull` has asked the source who may read it, where an export cannot say.
    pub(super) fn heeds(&self, doubt: Doubt) -> bool {
        doubt != Doubt::UnknownReaders || self.shown == Shown::Unknown
    }
}

/// A marking from another file, and that file's name.
pub type Inherited<'a> = (&'a Marking, &'a str);

pub struct Veto {
    pub level: Level,
    /// The cause, and how to release the article.
    pub reason: String,
    /// When to decide again, for an article that is scheduled.
    pub lifts: Option<i64>,
    /// None where no approval would release it.
    pub wait: Option<Wait>,
}

impl Veto {
    pub(super) fn waiting(wait: Wait, cause: &str) -> Self {
        let remedy = match wait {
            Wait::Doubted => "if it may be served, name it to `supportkb approve`",
            _ => "run `supportkb review`, then `supportkb approve`",
        };
        Self {
            level: Level::Withheld,
            reason: format!("{cause}; {remedy}"),
            lifts: None,
            wait: Some(wait),
        }
    }
}

pub const UNSAID: &str = "data.require_approval is set; give it `status: approved` to serve it";

pub fn decide(
    draft: &ParsedArticle,
    inherited: &[Inherited],
    rules: &Rules,
) -> Result<Admitted, Veto> {
    let all =
        || draft.markings.iter().map(|marking| (marking, "")).chain(inherited.iter().copied());
    let veto = |level, reason: &str, file: &str, lifts| Veto {
        level,
        reason: by(file, reason),
        lifts,
        wait: None,
    };
    let (mut terms, mut scheduled, mut fault) = (Terms::default(), None, None);
    for (marking, file) in all() {
        let withheld = |reason: String| Err(veto(Level::Withheld, &reason, file, None));
        match marking {
            Marking::Unapproved(words) => {
                return withheld(format!("{words}; change that to serve it"));
            }

            Marking::Until(until) if *until <= rules.now => {
                return withheld(format!(
                    "it expired at {}; give it a later date to serve it",
                    shown(*until)
                ));
            }
            Marking::Until(until) => {
                terms.until = Some(terms.until.map_or(*until, |own| own.min(*until)))
            }
            Marking::From(from) if *from > rules.now => {
                scheduled = scheduled.max(Some((*from, file)))
            }
            Marking::Audience(names) if !is_public(names) && !reads(rules.audiences, names) => {
                return withheld(not_among(names));
            }
            Marking::Audience(names) => terms.audiences.push(names.clone()),
            Marking::Unclear(reason) | Marking::Faulty(reason) => {
                fault = fault.or(Some((reason, file)))
            }
            _ => {}
        }
    }
    // Beside a real restriction, "public" adds nothing.
    if !terms.audiences.iter().all(|names| is_public(names)) {
        terms.audiences.retain(|names| !is_public(names));
    }
    if !admits(&terms.audiences, rules.audiences) {
        return Err(veto(Level::Withheld, &not_among(&[PUBLIC.to_owned()]), "", None));
    }
    let (Some(article), None) = (&draft.article, fault) else {
        let (reason, file) = fault.map_or(("it has no text", ""), |(reason, file)| (reason, file));
        return Err(veto(Level::Fault, reason, file, None));
    };
    if rules.require_approval && !draft.markings.contains(&Marking::Approved) {
        return Err(veto(Level::Withheld, UNSAID, "", None));
    }
    if let Some((from, file)) = scheduled {
        return Err(veto(
            Level::Withheld,
            &format!("it is not published until {}", shown(from)),
            file,
            Some(from),
        ));
    }
    ask_the_lock(
        key_of(article),
        &Readers::of(terms.audiences.iter(), rules.audiences),
        all(),
        rules,
    )?;
    let terms = (terms != Terms::default()).then(|| Arc::new(terms));
    Ok(Admitted { article: article.clone(), parsed: article.clone(), terms })
}

/// It comes last, so that no approval lifts a restriction.
fn ask_the_lock<'a>(
    key: Key,
    readers: &Readers,
    markings: impl Iterator<Item = Inherited<'a>>,
    rules: &Rules,
) -> Result<(), Veto> {
    let approvals = || rules.lock.covering(key, readers, rules.audiences);
    for (marking, file) in markings {
        if let Marking::Doubt(kind, words) = marking
            && rules.heeds(*kind)
            && !approvals().any(|entry| entry.despite.contains(&name_of_doubt(*kind, file, words)))
        {
            return Err(Veto::waiting(Wait::Doubted, &by(file, words)));
        }
    }
    if rules.mode == LockMode::Off || rules.shown == Shown::ToAnyone || approvals().next().is_some()
    {
        return Ok(());
    }
    Err(match rules.lock.entries_of(key).iter().find(|entry| !entry.readers.covers(readers)) {
        Some(entry) => Veto::waiting(
            Wait::MoreReaders,
            &format!("it was approved only for {}", one_line(&entry.readers.to_string(), 80)),
        ),
        None => Veto::waiting(Wait::New, "nobody has approved it"),
    })
}

/// A cause, with the other file that it comes from, if any.
pub(super) fn by(file: &str, cause: &str) -> String {
    if file.is_empty() { cause.to_owned() } else { format!("by {file}, {cause}") }
}

fn not_among(names: &[String]) -> String {
    format!(
        "its audience ({}) is not in data.audiences; name it there to serve it",
        one_line(&names.join(", "), 80)
    )
}

impl Admitted {
    fn lists(&self) -> &[Vec<String>] {
        self.terms.as_ref().map_or(&[], |terms| &terms.audiences)
    }

    pub fn admits(&self, reader: &[String]) -> bool {
        admits(self.lists(), reader)
    }

    pub fn readers(&self, known: &[String]) -> Readers {
        Readers::of(self.lists().iter(), known)
    }

    pub fn parsed(&self) -> &Arc<Article> {
        &self.parsed
    }

    pub fn key(&self) -> Key<'_> {
        key_of(&self.parsed)
    }

    pub fn is_public(&self) -> bool {
        self.admits(&[PUBLIC.to_owned()])
    }

    /// When it expires, in seconds since 1970.
    pub fn until(&self) -> Option<i64> {
        self.terms.as_ref()?.until
    }

    /// Those of the audiences that it names which `reader` has. The others are no business of theirs.
    pub fn audiences_of(&self, reader: &[String]) -> Vec<&String> {
        let names = self.lists().iter().flatten();
        let mut known: Vec<&String> =
            names.filter(|name| reads(reader, std::slice::from_ref(name))).collect();
        known.dedup();
        known
    }

    /// What a stored index keeps of it for `reader`. That has to pass [`decide`] again.
    pub fn to_parsed(&self, reader: &[String]) -> ParsedArticle {
        let audiences =
            self.lists().iter().map(|names| as_known_to(reader, &Marking::Audience(names.clone())));
        let markings = audiences.chain(self.until().map(Marking::Until)).collect();
        ParsedArticle {
            line: self.line,
            markings,
            article: Some(self.article.clone()),
            label: None,
        }
    }

    /// It makes a copy.
    pub(in crate::catalog) fn edit(&mut self) -> &mut Article {
        Arc::make_mut(&mut self.article)
    }

    /// Renews its digest, if it was edited. One that was not is still shared with its parsed file.
    pub(super) fn reseal(&mut self) {
        Arc::get_mut(&mut self.article).into_iter().for_each(Article::seal);
    }
}

impl std::ops::Deref for Admitted {
    type Target = Article;

    fn deref(&self) -> &Article {
        &self.article
    }
}

pub fn shown(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or(Timestamp::MAX)
}
