//! Code that must not compile. `.ci/forgery.py` builds it, and expects on each marked line the error
//! that the mark names. So each guarantee of `docs/internals/architecture.md` is known to hold by type.

use crate::agent::VerifiedQuote;
use crate::audit::{Call, Event};
use crate::catalog::{Admitted, Approved};
use crate::diagnostics::Diagnostic;
use crate::policy::{Keys, Policy};
use crate::sandbox::Confined;
use crate::search::SegmentCache;
use crate::service::AudienceView;
use crate::store::{AudienceArticles, FileCache, Parser};
use crate::wire::{ClientText, Verified};
use content::{Article, Problem};
use std::sync::Arc;

#[cfg(forgery = "fields")]
fn claim_another_folder(confined: Confined) -> Confined {
    Confined { data: "/".into(), ..confined } // E0451
}

#[cfg(forgery = "types")]
fn read_unconfined(policy: Arc<Policy>, parser: Parser) {
    FileCache::load(policy, (std::path::Path::new("/"), parser)); // E0308
}

#[cfg(forgery = "fields")]
fn admit(article: Arc<Article>) -> Admitted {
    Admitted { parsed: article.clone(), article, terms: None } // E0451
}

#[cfg(forgery = "types")]
fn approve(article: Admitted) -> Approved {
    Approved(article) // E0423
}

#[cfg(forgery = "types")]
fn alter_outside_the_catalogue(mut admitted: Admitted) {
    admitted.edit(); // E0624
}

#[cfg(forgery = "types")]
fn alter_after_approval(approved: Approved) -> Admitted {
    approved.0 // E0616
}

#[cfg(forgery = "fields")]
fn skip_validation(keys: Keys, policy: Policy) -> Policy {
    Policy { keys, ..policy } // E0451
}

#[cfg(forgery = "borrows")]
fn rewrite_after_approval(mut approved: Approved) {
    approved.body.clear(); // E0596
}

#[cfg(forgery = "borrows")]
fn loosen_a_policy(mut policy: Policy) {
    policy.data.require_approval = false; // E0594
}

#[cfg(forgery = "types")]
fn vouch_for_a_quote(claimed: Verified) -> VerifiedQuote {
    VerifiedQuote(Box::new(claimed)) // E0423
}

#[cfg(forgery = "types")]
fn put_text_in_a_diagnostic(query: ClientText) {
    Diagnostic::IndexingFailed(query.expose().into()).tell(); // E0277
}

#[cfg(forgery = "types")]
fn index_the_unapproved(cache: &mut SegmentCache, articles: &[Arc<Article>]) {
    cache.cover(articles, &mut |_, _| std::ops::ControlFlow::Continue(())); // E0308
}

#[cfg(forgery = "fields")]
fn shelve_for_the_public(articles: Vec<Approved>) -> AudienceArticles {
    AudienceArticles { audiences: vec!["public".to_owned()], articles } // E0451
}

#[cfg(forgery = "types")]
fn view_any_articles(policy: Arc<Policy>, articles: &Vec<Approved>, cache: &SegmentCache) {
    AudienceView::new(policy, articles, cache); // E0308
}

#[cfg(forgery = "types")]
fn widen_a_view(mut view: AudienceView, other: AudienceView) {
    view.searcher = other.searcher; // E0616
}

#[cfg(forgery = "types")]
fn log_any_text(problem: Problem) -> Event {
    Event::problem(problem) // E0308
}

#[cfg(forgery = "types")]
fn rewrite_an_event(event: Event) {
    drop(event.0); // E0616
}

#[cfg(forgery = "types")]
fn log_any_id(mut call: Call, article: Article) {
    call.article_ids.push(article.id); // E0616
}

#[cfg(forgery = "types")]
fn print_a_query(query: ClientText) -> String {
    query.to_string() // E0599
}
