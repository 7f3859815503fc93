//! Named values as files hold them: JSON, front matter, dates, and what each source calls a field.

pub mod dates;
pub mod fields;
pub mod front_matter;
pub mod phrasings;
pub mod record;
