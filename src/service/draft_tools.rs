//! The tools that create and edit a draft.

use super::drafts::{Draft, Drafts, diff};
use super::{AudienceView, Caller, Refusal, reply_size};
use crate::audit::{Call, Outcome};
use crate::wire::{CreateArguments, DraftReply, EditArguments, Reason};
use content::MAX_ID_BYTES;
use parking_lot::{Mutex, MutexGuard};
use std::io;

const MAX_DRAFTS: usize = 100;

fn invalid(message: impl Into<String>) -> Refusal {
    Refusal::new(Reason::InvalidArguments, message)
}

impl Caller {
    fn drafts(&self) -> Result<MutexGuard<'_, Drafts>, Refusal> {
        let drafts = self.drafts.as_ref().map(Mutex::lock);
        drafts.ok_or_else(|| {
            Refusal::new(
                Reason::NotAllowed,
                "Drafts are refused over HTTP, where replicas keep no state; use stdio.",
            )
        })
    }

    pub(super) fn edit_draft(
        &self,
        view: &AudienceView,
        edit: EditArguments,
        call: &mut Call,
    ) -> Result<DraftReply, Refusal> {
        let (id, old) = (edit.document_id.expose().trim(), edit.old_str.expose());
        let (mut drafts, article) = (self.drafts()?, view.article(id)?);
        article.iter().for_each(|article| call.about(article));
        // Before the draft changes, since the call is made again after a reload.
        view.check_sources(call)?;
        let (base, text) = match (drafts.get(view, id)?, &article) {
            (Some(draft), _) => (draft.base.clone(), &draft.text),
            (None, Some(article)) => (Some(article.approved.clone()), &article.body),
            (None, None) => return Err(Refusal::not_found()),
        };
        // First against last, since counting would miss occurrences that overlap.
        match text.find(old).zip(text.rfind(old)).filter(|_| !old.is_empty()) {
            None => {
                return Err(invalid("`old_str` was not found; copy it exactly from the document."));
            }
            Some((first, last)) if first != last => {
                return Err(invalid(
                    "`old_str` is ambiguous: it occurs more than once. Add some of the \
                     text around it.",
                ));
            }
            Some(_) => {}
        }
        let text = text.replacen(old, edit.new_str.expose(), 1);
        self.keep(&mut drafts, id, Draft { base, text }, call)
    }

    pub(super) fn create_draft(
        &self,
        view: &AudienceView,
        new: CreateArguments,
        call: &mut Call,
    ) -> Result<DraftReply, Refusal> {
        let (id, mut drafts) = (new.document_id.expose().trim(), self.drafts()?);
        // The id names a file in the diff.
        let is_plain = !id.contains(char::is_control)
            && id.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
        if id.len() > MAX_ID_BYTES || !is_plain {
            return Err(invalid(format!(
                "`document_id` must be a plain name or relative path of at most \
                 {MAX_ID_BYTES} bytes."
            )));
        }
        if is_a_source(view, id)? || view.article(id)?.is_some() || drafts.get(view, id)?.is_some()
        {
            return Err(invalid(
                "A document with this id already exists; edit it, or choose another id.",
            ));
        }
        self.keep(
            &mut drafts,
            id,
            Draft { base: None, text: new.content.expose().to_owned() },
            call,
        )
    }

    fn keep(
        &self,
        drafts: &mut Drafts,
        id: &str,
        draft: Draft,
        call: &mut Call,
    ) -> Result<DraftReply, Refusal> {
        let others = || drafts.0.iter().filter(|(other, _)| *other != id);
        let room = self.policy().limits.max_draft_bytes.get();
        if others().count() >= MAX_DRAFTS
            || others().map(|(_, other)| other.text.len()).sum::<usize>() + draft.text.len() > room
        {
            let message = format!(
                "The limit is {MAX_DRAFTS} drafts and {room} bytes in all; apply these, \
                 then reconnect."
            );
            return Err(Refusal::new(Reason::LimitReached, message));
        }
        let reply = DraftReply { document_id: id.to_owned(), draft: true, diff: diff(id, &draft) };
        let reply = reply_size::whole(reply, self.reply_bytes())?;
        drafts.0.insert(id.to_owned(), draft);
        call.outcome = Outcome::Draft;
        Ok(reply)
    }
}

/// Only the articles are asked, so a withheld file looks like no file.
fn is_a_source(view: &AudienceView, name: &str) -> io::Result<bool> {
    for article in view.searcher().articles.iter() {
        if article?.source == name {
            return Ok(true);
        }
    }
    Ok(false)
}
