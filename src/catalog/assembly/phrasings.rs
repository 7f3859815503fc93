//! Gives each article the phrasings that the file of phrasings has for it.

use crate::catalog::approval::Admitted;
use content::text::one_line;
use content::{Level, PHRASINGS_FILE, Phrasing, PhrasingList, Problem};

/// `articles` are sorted by id.
pub fn attach(articles: &mut [Admitted], lists: &[PhrasingList], problems: &mut Vec<Problem>) {
    for PhrasingList { line, key, texts } in lists {
        let with_id = |id: &str| {
            let start = articles.partition_point(|one| one.id.as_str() < id);
            start..articles.partition_point(|one| one.id.as_str() <= id)
        };
        let (id, section) = match key.rsplit_once('#') {
            Some((id, section)) if with_id(key).is_empty() => (id, Some(section)),
            _ => (&**key, None),
        };
        let places = with_id(id);
        let namesakes = &mut articles[places];
        let number = |article: &Admitted| article.section_with_id(section?);
        // A heading that was renamed leaves its phrasings to the whole article.
        let is_found = namesakes.iter().any(|article| number(article).is_some());
        let fault = match (namesakes.is_empty(), section) {
            (true, _) => {
                Some("no served article has that id; `supportkb check --list` gives the ids")
            }
            (false, Some(_)) if !is_found => {
                Some("its article has no such section; `supportkb show` gives the sections")
            }
            _ => None,
        };
        problems.extend(fault.map(|fault| {
            Problem::new(
                Level::Warning,
                PHRASINGS_FILE,
                *line,
                format!("correct the key \"{}\": {fault}", one_line(key, 120)),
            )
        }));
        for article in namesakes {
            let section = number(article);
            if section.is_some() || !is_found {
                let own = texts.iter().map(|text| Phrasing { text: text.clone(), section });
                article.edit().ties.get_or_insert_default().phrasings.extend(own);
            }
        }
    }
}
