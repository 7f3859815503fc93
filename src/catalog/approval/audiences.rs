//! Who an article is for.

use content::Marking;
use content::text::words;
use serde::{Deserialize, Serialize};

pub const PUBLIC: &str = "public";

pub fn is_public(names: &[String]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(PUBLIC))
}

/// Whether one of `names` is among the audiences of `reader`.
pub fn reads(reader: &[String], names: &[String]) -> bool {
    let same = |own: &String, name: &String| {
        own == name || words::lowercase(own) == words::lowercase(name)
    };
    reader.iter().any(|own| names.iter().any(|name| same(own, name)))
}

/// A reader needs one audience of each list. With no list, the article is public.
pub fn admits(lists: &[Vec<String>], reader: &[String]) -> bool {
    match lists {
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

/// An article's lists of audiences, in a form that can be compared and recorded.
#[derive(Clone, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Readers(Vec<Vec<String>>);

impl Readers {
    /// An audience that is not `known` to the policy has no reader.
    pub fn of<'a>(lists: impl Iterator<Item = &'a Vec<String>>, known: &[String]) -> Self {
        let normal = |names: &Vec<String>| {
            let known = names.chunks(1).filter(|name| reads(known, name)).flatten();
            sorted(known.map(|name| words::lowercase(name).to_string()).collect())
        };
        Self(sorted(lists.filter(|names| !is_public(names)).map(normal).collect()))
    }

    pub fn marked<'a>(markings: impl Iterator<Item = &'a Marking>, known: &[String]) -> Self {
        let lists = markings.filter_map(|marking| match marking {
            Marking::Audience(names) => Some(names),
            _ => None,
        });
        Self::of(lists, known)
    }

    pub fn is_public(&self) -> bool {
        self.0.is_empty()
    }

    pub fn admits(&self, reader: &[String]) -> bool {
        admits(&self.0, reader)
    }

    /// Whether every reader of `other` is one of these. What is public may be shown to anyone.
    pub fn covers(&self, other: &Self) -> bool {
        let implies =
            |theirs: &[String], own: &[String]| theirs.iter().all(|name| own.contains(name));
        self.0.iter().all(|own| other.0.iter().any(|theirs| implies(theirs, own)))
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

impl std::fmt::Display for Readers {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lists = Vec::from_iter(self.0.iter().map(|names| names.join(" or ")));
        output.write_str(&if lists.is_empty() {
            PUBLIC.to_owned()
        } else {
            lists.join(", and also ")
        })
    }
}
