//! What `pull` needs to know of what it has fetched. A worker finds that out, so `pull` parses no markup.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Addresses are as they are written.
#[derive(Default, Deserialize, Serialize)]
pub struct Survey {
    pub links: Vec<Listed>,
    /// Those that a sitemap's index names.
    pub sitemaps: Vec<String>,
    pub base: Option<String>,
    pub canonical: Option<String>,
    pub anchors: BTreeSet<String>,
    /// Only of a page that is short enough to be an error page.
    pub words: Option<BTreeSet<String>>,
    pub lack: Option<Lack>,
}

#[derive(Deserialize, Serialize)]
pub struct Listed {
    pub address: String,
    /// Its address in each language, where a sitemap gives them.
    pub alternates: Vec<String>,
}

/// Why it is no article.
#[derive(Clone, Deserialize, Serialize)]
pub enum Lack {
    SignIn,
    Error,
    NeedsScripts,
    /// It only leads to other pages.
    NoText,
    Unreadable(String),
}

impl Lack {
    pub fn cause(&self) -> &str {
        match self {
            Self::SignIn => "it is a sign-in page",
            Self::Error => "it is an error page, though its status says otherwise",
            Self::NeedsScripts => "it is empty without JavaScript",
            Self::NoText => "it has no text",
            Self::Unreadable(cause) => cause,
        }
    }
}
