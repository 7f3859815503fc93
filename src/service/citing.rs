//! The cite tool: whether a quote is in an article that this client may read now.

use super::{AudienceView, Caller, Refusal, reply_size};
use crate::audit::{Call, Outcome};
use crate::wire::{CiteArguments, CiteReply, Reason, Verified};
use content::Article;
use content::text::{MIN_QUOTE_CHARS, Quote};
use serde_json::{Value, json};

impl Caller {
    pub(super) fn cite(
        &self,
        view: &AudienceView,
        arguments: CiteArguments,
        call: &mut Call,
    ) -> Result<Value, Refusal> {
        let quote = Quote::new(arguments.quote.expose()).ok_or_else(|| {
            let message = format!(
                "The quote is under {MIN_QUOTE_CHARS} characters; copy a whole sentence of the article."
            );
            Refusal::new(Reason::InvalidArguments, message)
        })?;
        let translations = view.with_translations(arguments.article_id.expose())?;
        let Some(usual) = translations.first() else {
            return self.not_found(&arguments.article_id, call);
        };
        let found = translations.iter().find_map(|one| Some((one, locate(&quote, one)?)));
        let article = found.as_ref().map_or(usual, |(article, _)| article);
        let article_id = article.id.as_str().to_owned();
        call.citing(
            article,
            found.as_ref().and_then(|(_, (start, _))| article.section_at((*start)?)),
        );
        let Some((_, (start, quote))) = found else {
            call.outcome = Outcome::NotInArticle;
            return Ok(json!(CiteReply::NotInArticle { article_id }));
        };
        call.outcome = Outcome::Verified;
        let section =
            start.and_then(|start| article.section_at(start)).map(|at| &article.sections[at]);
        let reply = CiteReply::Verified(Box::new(Verified {
            article_id,
            title: article.title.clone(),
            section: section.map(|section| section.heading.clone()),
            section_id: section.map(|section| section.id.clone()).unwrap_or_default(),
            url: article.link(section),
            language: article.language_code().map(str::to_owned),
            page: article.page_at(start.unwrap_or(0)),
            quote,
            source: article.source.clone(),
            digest: article.digest.to_string(),
            needs_human_review: view.needs_review(article),
        }));
        reply_size::whole(json!(reply), self.reply_bytes()).map_err(|refusal| {
            Refusal::new(refusal.reason, format!("Quote fewer sentences. {}", refusal.message))
        })
    }
}

/// The article's own sentences, and where they start if that is in the body.
fn locate(quote: &Quote, article: &Article) -> Option<(Option<usize>, String)> {
    if let Some(span) = quote.find_in(&article.body) {
        return Some((Some(span.start), article.body[span].to_owned()));
    }
    // A reader sees the title just above the body, so a quote may run from one into the other.
    let page = format!("{}\n\n{}", article.title, article.body);
    [&page, &article.summary, &article.extra_text()]
        .into_iter()
        .find_map(|text| Some((None, text[quote.find_in(text)?].to_owned())))
}
