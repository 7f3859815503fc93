//! The one decision: whether, when and to whom an article is served. Restrictions add up, and the
//! strictest wins.

use content::text::{one_line, words};
use content::{Article, Level, Marking, ParsedArticle};
use jiff::Timestamp;
use std::sync::Arc;

const PUBLIC: &str = "public";

/// An article that its markings allow. Only [`decide`] makes one. It cannot be served yet: the
/// catalogue as a whole has still to settle its language and its links.
#[derive(Clone)]
pub struct Admitted {
    article: Arc<Article>,
    /// None for what anyone may read for ever, as most articles are.
    terms: Option<Arc<Terms>>,
}

#[derive(Default, PartialEq)]
struct Terms {
    until: Option<i64>,
    /// A reader needs one audience of each list. With no list, the article is public.
    audiences: Vec<Vec<String>>,
}

/// What the policy and the clock say.
pub struct Rules<'a> {
    pub audiences: &'a [String],
    pub require_approval: bool,
    pub now: i64,
}

/// A marking from another file, and that file's name.
pub type Inherited<'a> = (&'a Marking, &'a str);

pub struct Veto {
    pub level: Level,
    /// The cause, and how to release the article.
    pub reason: String,
    /// When to decide again, for an article that is scheduled.
    pub lifts: Option<i64>,
}

pub fn decide(
    draft: &ParsedArticle,
    inherited: &[Inherited],
    rules: &Rules,
) -> Result<Admitted, Veto> {
    let all =
        || draft.markings.iter().map(|marking| (marking, "")).chain(inherited.iter().copied());
    let veto = |level, reason: &str, file: &str, lifts| {
        let origin = if file.is_empty() { String::new() } else { format!("by {file}, ") };
        Veto { level, reason: format!("{origin}{reason}"), lifts }
    };
    let (mut terms, mut scheduled, mut fault) = (Terms::default(), None, None);
    for (marking, file) in all() {
        let withheld = |reason: String| Err(veto(Level::Withheld, &reason, file, None));
        match marking {
            Marking::Unapproved(words) => {
                return withheld(format!("{words}; change that to serve it"));
            }
            Marking::Doubt(_, words) => {
                return withheld(format!(
                    "{words}; if it may be served, name it to `supportkb approve`"
                ));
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
    let terms = (terms != Terms::default()).then(|| Arc::new(terms));
    if !admits(terms.as_deref(), rules.audiences) {
        return Err(veto(Level::Withheld, &not_among(&[PUBLIC.to_owned()]), "", None));
    }
    let (Some(article), None) = (&draft.article, fault) else {
        let (reason, file) = fault.map_or(("it has no text", ""), |(reason, file)| (reason, file));
        return Err(veto(Level::Fault, reason, file, None));
    };
    if rules.require_approval && !draft.markings.contains(&Marking::Approved) {
        let reason = "data.require_approval is set; give it `status: approved` to serve it";
        return Err(veto(Level::Withheld, reason, "", None));
    }
    if let Some((from, file)) = scheduled {
        return Err(veto(
            Level::Withheld,
            &format!("it is not published until {}", shown(from)),
            file,
            Some(from),
        ));
    }
    Ok(Admitted { article: article.clone(), terms })
}

fn not_among(names: &[String]) -> String {
    format!(
        "its audience ({}) is not in data.audiences; name it there to serve it",
        one_line(&names.join(", "), 80)
    )
}

fn is_public(names: &[String]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(PUBLIC))
}

/// Whether one of `names` is among the audiences of `reader`.
fn reads(reader: &[String], names: &[String]) -> bool {
    let same = |own: &String, name: &String| {
        own == name || words::lowercase(own) == words::lowercase(name)
    };
    reader.iter().any(|own| names.iter().any(|name| same(own, name)))
}

fn admits(terms: Option<&Terms>, reader: &[String]) -> bool {
    match terms.map(|terms| &terms.audiences[..]).unwrap_or_default() {
        [] => is_public(reader),
        lists => lists.iter().all(|names| reads(reader, names)),
    }
}

/// The same marking to this reader, without the name of any audience that it lacks.
pub fn as_known_to(reader: &[String], marking: &Marking) -> Marking {
    let Marking::Audience(names) = marking else { return marking.clone() };
    let known = names.chunks(1).filter(|name| is_public(name) || reads(reader, name));
    Marking::Audience(known.flatten().cloned().collect())
}

impl Admitted {
    pub fn admits(&self, reader: &[String]) -> bool {
        admits(self.terms.as_deref(), reader)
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
        let names = self.terms.iter().flat_map(|terms| terms.audiences.iter().flatten());
        let mut known: Vec<&String> =
            names.filter(|name| reads(reader, std::slice::from_ref(name))).collect();
        known.dedup();
        known
    }

    /// What a stored index keeps of it for `reader`. That has to pass [`decide`] again.
    pub fn to_parsed(&self, reader: &[String]) -> ParsedArticle {
        let lists = self.terms.iter().flat_map(|terms| &terms.audiences);
        let audiences = lists.map(|names| as_known_to(reader, &Marking::Audience(names.clone())));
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
