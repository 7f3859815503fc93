//! The cite tool: whether a quote is in an article that this client may read now.

use super::{AudienceView, Caller, Refusal, reply_size};
use crate::audit::{Call, Outcome};
use crate::wire::{CiteArguments, CiteReply, Reason, Verified};
use content::Article;
use content::text::{self, MIN_QUOTE_CHARS, Quote, WARNINGS};
use regex::Regex;
use serde_json::{Value, json};
use std::ops::Range;
use std::sync::LazyLock;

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
        let Some(named) = self.article_named(view, &arguments.article_id)? else {
            return self.not_found(&arguments.article_id, call);
        };
        let others = view.searcher().translations(&named)?;
        let found =
            [&named].into_iter().chain(&others).find_map(|one| Some((one, locate(&quote, one)?)));
        let article = found.as_ref().map_or(&named, |(article, _)| article);
        let article_id = article.id.as_str().to_owned();
        call.citing(
            article,
            found.as_ref().and_then(|(_, (span, _))| article.section_at(span.as_ref()?.start)),
        );
        let Some((_, (span, quote))) = found else {
            call.outcome = Outcome::NotInArticle;
            return Ok(json!(CiteReply::NotInArticle { article_id }));
        };
        call.outcome = Outcome::Verified;
        let start = span.as_ref().map(|span| span.start);
        let section =
            start.and_then(|start| article.section_at(start)).map(|at| &article.sections[at]);
        let mut verified = Verified {
            article_id,
            title: article.title.clone(),
            section: section.map(|section| section.heading.clone()),
            section_id: section.map(|section| section.id.clone()).unwrap_or_default(),
            url: article.link(section),
            language: article.language_code().map(str::to_owned),
            page: article.page_at(start.unwrap_or(0)),
            quote,
            context: String::new(),
            source: article.source.clone(),
            digest: article.digest.to_string(),
            needs_human_review: view.needs_review(article),
        };
        // The context gives way, down to the length of the quote.
        let (limit, least) = (self.reply_bytes(), verified.quote.chars().count());
        let mut most = least.max(limit / 2);
        loop {
            verified.context = context(article, span.clone(), most);
            match reply_size::whole(json!(CiteReply::Verified(verified.clone().into())), limit) {
                Err(_) if most > least => most = least.max(most * 3 / 4),
                fitted => {
                    return fitted.map_err(|refusal| {
                        Refusal::new(
                            refusal.reason,
                            format!("Quote fewer sentences. {}", refusal.message),
                        )
                    });
                }
            }
        }
    }
}

/// The title, the headings above the quote at `span` with the text under each, and about `most` characters of its section.
fn context(article: &Article, span: Option<Range<usize>>, most: usize) -> String {
    let span = span.unwrap_or_default();
    let [first, last] = [span.start, span.end.saturating_sub(1)].map(|at| article.section_at(at));
    let (start, end) = (article.own_span(first).start, article.own_span(last).end.max(span.end));
    let own =
        text::excerpt_within(&article.body[start..end], span.start - start..span.end - start, most)
            .text;
    let above = first.into_iter().flat_map(|first| article.sections_above(first));
    let mut blocks = vec![format!("# {}", article.title)];
    // A page's opening governs its sections only where it announces them, or has a warning or a note.
    static GOVERNS: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(&format!(
            r"[:：]\s*\z|(?im)^(>|⚠|[*_]*({WARNINGS}|deprecated|note|info|remarque)[*_\s]*(:|$))"
        ))
    });
    let opening = Some(&article.body[article.own_span(None)])
        .filter(|text| first.is_some() && GOVERNS.is_match(text));
    blocks.extend(opening.map(|text| lead(text, most / 8)));
    for section in above {
        let end = article.own_span(article.section_at(section.span.start)).end;
        blocks.push(article.body[section.span.clone()].to_owned());
        blocks.push(lead(article.body.get(section.span.end..end).unwrap_or_default(), most / 8));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.push(own);
    blocks.join("\n\n")
}

/// What leads to the sections below. A long one loses its start.
fn lead(text: &str, bytes: usize) -> String {
    let last = text.trim();
    match last.ceil_char_boundary(last.len().saturating_sub(bytes)) {
        0 => last.to_owned(),
        start => format!("…{}", &last[start..]),
    }
}

/// The article's own sentences, and where they are if that is in the body.
fn locate(quote: &Quote, article: &Article) -> Option<(Option<Range<usize>>, String)> {
    if let Some(span) = quote.find_in(&article.body) {
        return Some((Some(span.clone()), article.body[span].to_owned()));
    }
    // A reader sees the title just above the body, so a quote may run from one into the other.
    let page = format!("{}\n\n{}", article.title, article.body);
    [&page, &article.summary, &article.extra_text()]
        .into_iter()
        .find_map(|text| Some((None, text[quote.find_in(text)?].to_owned())))
}
