//! Reads the log back, and says what to write, to fix and to review. `content.rs` is the place to start.

mod assurance;
mod content;
mod events;
mod html;
mod item;
mod likeness;
mod lists;
mod period;
mod sentences;
mod tally;
mod text;
mod this_week;
mod topics;
mod unanswered;

pub use content::Reading;
pub use events::{LogFile, with_rotated};
pub use html::page;
pub use item::counted;
pub use period::{Moment, Period};
pub use text::for_people;
pub use this_week::{STALE_DAYS, Upkeep, is_stale};
