//! One call: admit it, do the work, log it, and only then reply. Every transport comes through here.

mod audience_view;
mod caller;
mod citing;
mod draft_tools;
mod drafts;
mod fetching;
mod guidance;
mod live;
mod place;
mod prompts;
mod refusal;
mod reload_wait;
mod reloading;
mod reply_size;
mod resources;
mod selection;
mod subscriptions;
mod text_hits;
mod tools;

pub use audience_view::AudienceView;
pub use caller::{Caller, Service};
pub use guidance::{IN_NOTES, coverage, instructions};
pub use live::Live;
pub use refusal::Refusal;
pub use reloading::start as start_reloading;
pub use resources::{DRAFT_NOTICE, REVIEW_NOTICE};
pub use subscriptions::Watched;
pub use tools::ToolReply;

use refusal::parse;
