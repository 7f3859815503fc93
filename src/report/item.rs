//! One entry of a list of things to do, and the articles that it links to.

use crate::catalog::Approved;
use content::Section;
use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Waiting,
    StaleSource,
    Subjects,
    Unanswered,
    Reported,
    CitedAfterAbstention,
    Tie,
    Expiring,
    NeverServed,
}

#[derive(Serialize)]
pub struct Item {
    pub kind: Kind,
    pub subject: String,
    pub finding: String,
    /// How many questions, reports, quotes, ties, articles or subjects. For an article to review, how often it was used.
    pub count: u64,
    /// The same count in the period before, if there is one.
    pub before: Option<u64>,
    /// What the log kept of the questions.
    pub words: Vec<String>,
    pub articles: Vec<Link>,
    pub next_step: &'static str,
}

impl Item {
    pub fn new(kind: Kind, subject: String, finding: String, next_step: &'static str) -> Self {
        Self {
            kind,
            subject,
            finding,
            next_step,
            count: 0,
            before: None,
            words: Vec::new(),
            articles: Vec::new(),
        }
    }

    /// The finding, with the change.
    pub fn summary(&self) -> String {
        let before = self.before.map(|before| format!(" ({before} in the period before)"));
        format!("{}{}", self.finding, before.unwrap_or_default())
    }

    pub fn articles_label(&self) -> &'static str {
        match self.kind {
            Kind::Unanswered => "Nearest",
            _ => "Article",
        }
    }
}

/// An article that is no longer served has only its id.
#[derive(Serialize)]
pub struct Link {
    pub id: String,
    pub title: Option<String>,
    pub section: Option<String>,
    pub section_id: Option<String>,
    pub source: Option<String>,
    /// Only ever a web address.
    pub url: Option<String>,
}

impl Link {
    pub fn new(id: &str, article: Option<&Approved>, section: Option<&Section>) -> Self {
        Self {
            id: id.to_owned(),
            title: article.map(|article| article.title.clone()),
            section: section.map(|section| section.heading.clone()),
            section_id: section.map(|section| section.id.clone()),
            source: article.map(|article| article.source.clone()),
            url: article
                .filter(|article| article.has_link())
                .and_then(|article| article.link(section)),
        }
    }

    /// As `phrasings.toml` names it.
    pub fn key(&self) -> String {
        self.section_id.as_ref().map_or(self.id.clone(), |section| format!("{}#{section}", self.id))
    }

    pub fn name(&self) -> String {
        match (&self.title, &self.section) {
            (Some(title), Some(section)) => format!("{title} > {section}"),
            (Some(title), None) => title.clone(),
            _ => format!("{} (no longer served)", self.id),
        }
    }
}

/// The articles that are served now, sorted by id.
#[derive(Clone, Copy)]
pub struct Served<'a>(pub &'a [Approved]);

impl<'a> Served<'a> {
    /// More than one where translations share the id.
    pub fn named(self, id: &str) -> &'a [Approved] {
        let from = &self.0[self.0.partition_point(|article| article.id.as_str() < id)..];
        &from[..from.partition_point(|article| article.id.as_str() == id)]
    }

    pub fn link(self, id: &str) -> Link {
        Link::new(id, self.named(id).first(), None)
    }

    pub fn section_link(self, id: &str, section_id: &str) -> Link {
        let found = self.named(id).iter().find_map(|article| {
            Some((article, article.sections.iter().find(|section| section.id == section_id)?))
        });
        found.map_or_else(
            || self.link(id),
            |(article, section)| Link::new(id, Some(article), Some(section)),
        )
    }
}

pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
