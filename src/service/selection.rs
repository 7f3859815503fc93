//! Which translation and which section a reader asked for.

use super::{AudienceView, Refusal};
use crate::audit::Call;
use crate::search::Indexed;
use crate::wire::{ClientText, ReadArguments, Reason};
use content::Section;
use content::text::{self, Language, words};

/// An error names no more choices than fit in this.
const LISTED_BYTES: usize = 400;

pub struct Selection {
    pub article: Indexed,
    /// Those of its audiences that the reader has.
    pub audiences: Vec<String>,
    pub needs_human_review: bool,
    section: Option<usize>,
    pub languages: Vec<String>,
}

impl Selection {
    pub fn section(&self) -> Option<&Section> {
        self.article.sections.get(self.section?)
    }

    /// The headings of its text.
    pub fn sections(&self) -> &[Section] {
        let (all, span) = (&self.article.sections, self.article.whole_span(self.section));
        &all[self.section.unwrap_or(0)..all.partition_point(|one| one.span.start < span.end)]
    }

    /// The section and those under it, or else the whole body.
    pub fn text(&self) -> &str {
        &self.article.body[self.article.whole_span(self.section)]
    }
}

impl AudienceView {
    /// None where the id is unknown or withheld.
    pub(super) fn select(
        &self,
        asked: &ReadArguments,
        call: &mut Call,
    ) -> Result<Option<Selection>, Refusal> {
        let id = asked.article_id.expose().trim();
        let mut choices = self.with_translations(id)?;
        if choices.is_empty() {
            return Ok(None);
        }
        // A refusal names their languages or their sections.
        choices.iter().for_each(|one| call.draws_on(one));
        let mut languages: Vec<String> =
            choices.iter().filter_map(Indexed::language_code).map(str::to_owned).collect();
        languages.sort();
        languages.dedup();
        match given(&asked.language) {
            Some(wanted) => {
                let closeness =
                    |one: &Indexed| one.language_code().map_or(0, |own| closeness(own, wanted));
                let best = choices.iter().map(closeness).max().filter(|best| *best > 0);
                let best = best.ok_or_else(|| unknown("language", "languages", &languages))?;
                choices.retain(|one| closeness(one) == best);
            }
            // A section's id tells apart the translations that share an article's id.
            None => choices.retain(|one| one.id.as_str() == id),
        }
        let mut found = choices.iter().filter_map(|one| match given(&asked.section_id) {
            Some(wanted) => {
                let wanted = wanted.trim_start_matches('#');
                Some((one, Some(one.section_with_id(wanted)?)))
            }
            None => Some((one, None)),
        });
        let Some((article, section)) = found.next() else {
            let sections = choices.iter().take(1).flat_map(|one| &one.sections);
            let ids: Vec<String> = sections.map(|section| section.id.clone()).collect();
            return Err(unknown("section_id", "sections", &ids));
        };

        Ok(Some(Selection {
            article: article.clone(),
            audiences: article.audiences_of(self.audiences()).into_iter().cloned().collect(),
            needs_human_review: self.needs_review(article),
            section,
            languages,
        }))
    }
}

/// Hosts send an empty string for an argument that they mean to leave out.
fn given(argument: &Option<ClientText>) -> Option<&str> {
    argument.as_ref().map(|text| text.expose().trim()).filter(|text| !text.is_empty())
}

/// 2 for the same name, 1 for the same language, as in "fr-CA" and "French", and else 0.
fn closeness(own: &str, wanted: &str) -> u8 {
    let [own, wanted] = [own, wanted].map(|name| words::plain(text::prefix(name, 100)));
    let same_code = own.split(' ').next() == wanted.split(' ').next();
    let same_language =
        Language::named(&own).is_some_and(|own| Language::named(&wanted) == Some(own));
    u8::from(own == wanted) + u8::from(same_code || same_language)
}

fn unknown(argument: &str, list: &str, choices: &[String]) -> Refusal {
    let remedy = match choices.join(", ") {
        all if all.is_empty() => "leave it out".to_owned(),
        all if all.len() <= LISTED_BYTES => format!("leave it out, or give one of: {all}"),
        _ => format!("leave it out, and choose from the reply's `{list}`"),
    };
    Refusal::new(
        Reason::InvalidArguments,
        format!("The article has no such `{argument}`; {remedy}."),
    )
}
