//! What the value of a marking's field says, under its rule.

use super::table::{APPROVED, EVERYONE, NO, Rule, UNAPPROVED, YES};
use crate::records::dates;
use crate::records::record::{items_of, names_in};
use content::text::{self, one_line, words};
use content::{DateOrder, Doubt, Marking};
use serde_json::Value;

const DAY_SECONDS: i64 = 86_400;

pub struct Stated<'a> {
    name: &'a str,
    value: &'a Value,
    text: String,
    /// The text without case, accents, signs or spaces.
    word: String,
}

impl<'a> Stated<'a> {
    pub fn new(name: &'a str, value: &'a Value) -> Self {
        let text = names_in(value);
        let word = words::plain(text::prefix(&text, 100)).replace(' ', "");
        Self { name, value, text, word }
    }

    pub fn is(&self, words: &str) -> bool {
        words.split_whitespace().any(|known| known == self.word)
    }

    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn quoted(&self) -> String {
        format!("`{}` is \"{}\"", one_line(self.name, 40), one_line(&self.text, 40))
    }

    fn unclear(&self, remedy: &str) -> Marking {
        Marking::Unclear(format!("{}, which {remedy}", self.quoted()))
    }

    /// `published` is the status by which this export means it, if that is its own.
    pub fn under(
        &self,
        rule: Rule,
        published: Option<&str>,
        order: Option<DateOrder>,
    ) -> Option<Marking> {
        let unapproved = || Marking::Unapproved(self.quoted());
        let unsure = || self.unclear("is neither true nor false; write one of them");
        let moment =
            |marking: fn(i64) -> Marking, whole_day: i64| match dates::parse(&self.text, order) {
                Ok(date) => marking(date.second + if date.whole_day { whole_day } else { 0 }),
                Err(remedy) => self.unclear(remedy),
            };
        let names = || items_of(self.value, &['|', ',', ';']);
        Some(match rule {
            Rule::Status if self.is(APPROVED) || published.is_some_and(|own| self.is(own)) => {
                Marking::Approved
            }
            Rule::Status if self.is(UNAPPROVED) || self.is("1") => unapproved(),
            Rule::Status => self.unclear(
                "is not a known status; write approved, published or draft, or map a yes-or-no \
                 column as `published`",
            ),
            Rule::Published if self.is(YES) => Marking::Approved,
            Rule::Published if self.is(NO) => unapproved(),
            Rule::Published if self.word.contains(char::is_numeric) => moment(Marking::From, 0),
            Rule::Published => unsure(),
            _ if self.is_blank() => return None,
            Rule::Harmless => return None,
            Rule::DraftOrPublished if self.is(NO) => Marking::Approved,
            Rule::Draft | Rule::IfTrue(_) | Rule::NoIndex | Rule::IfSet(_) if self.is("false") => {
                return None;
            }
            Rule::Draft | Rule::IfTrue(_) | Rule::NoIndex if self.is(NO) => return None,
            Rule::Needed | Rule::Render | Rule::IfFalse(_)
                if self.is(YES) || self.is("always local") =>
            {
                return None;
            }
            Rule::Draft | Rule::DraftOrPublished if self.is(YES) => unapproved(),
            Rule::Needed | Rule::Render if self.is(NO) || self.is("link") => unapproved(),
            Rule::Needed => return None,
            Rule::IfTrue(audience) if self.is(YES) => Marking::audience(audience),
            Rule::IfFalse(audience) if self.is(NO) => Marking::audience(audience),
            Rule::Draft
            | Rule::DraftOrPublished
            | Rule::Render
            | Rule::IfTrue(_)
            | Rule::IfFalse(_) => unsure(),
            Rule::IfSet(audience) => Marking::audience(audience),
            Rule::From => moment(Marking::From, 0),
            Rule::Until | Rule::LastDay if self.is("never jamais") => return None,
            Rule::Until => moment(Marking::Until, 0),
            Rule::LastDay => moment(Marking::Until, DAY_SECONDS),
            Rule::AudienceBut(open) if self.is(open) => return None,
            Rule::Numbered(all) if let Ok(number) = self.word.parse::<usize>() => {
                match all.split(' ').zip(1..).find(|(_, own)| *own == number) {
                    Some((audience, _)) => Marking::audience(audience),
                    None => self.unclear("is no known visibility; write 1 for everyone"),
                }
            }
            Rule::Audience => Marking::Audience(names().into_iter().map(usual_name).collect()),
            Rule::AudienceBut(_) | Rule::Numbered(_) => Marking::Audience(names()),
            Rule::Searchable if !self.is(NO) => return None,
            Rule::Robots if !self.forbids_robots() => return None,
            Rule::NoIndex | Rule::Searchable | Rule::Robots => kept_from_search(self.name),
        })
    }

    fn forbids_robots(&self) -> bool {
        self.word.contains("noindex")
            || self.word.contains("noai")
            || self.is("none false")
            || self.value["index"] == "false"
    }

    /// A field that no table knows, and that yet seems to say no.
    pub fn seems_a_veto(&self, key: &str) -> bool {
        let has = |stems: &str| stems.split(' ').any(|stem| key.contains(stem));
        (has("stat etat stage valid approv approu") && self.is(UNAPPROVED))
            || (has("valid approv approu publi visible render") && self.is(NO))
            || (has(
                "draft brouillon confiden intern privat prive secret restrict embargo unlisted \
                     staffonly agentonly agentsonly adminonly employeeonly employeesonly nepaspublier",
            ) && !has("internation internet link")
                && self.is(YES))
            || (has("audience visib access privacy")
                && self.is(
                    "internal interne private prive staff agents employees confidential restricted",
                ))
    }
}

fn usual_name(audience: String) -> String {
    let key = content::field::key(&audience);
    // "All (staff)" is not everyone.
    if !audience.contains('(') && EVERYONE.split(' ').any(|name| name == key) {
        "public".to_owned()
    } else {
        audience
    }
}

pub fn kept_from_search(name: &str) -> Marking {
    Marking::Doubt(Doubt::KeptFromSearch, format!("`{}` keeps it from search", one_line(name, 40)))
}
