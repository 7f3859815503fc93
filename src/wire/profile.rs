//! One set of operations, and the table of what each profile calls them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    #[default]
    Support,
    Documents,
    Topics,
    Connector,
}

#[derive(Clone, Copy, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Cite,
    CiteArticle,
    CiteDocument,
    CiteTopic,
    CreateDocument,
    EditDocument,
    Fetch,
    GetArticle,
    GetTopicDetails,
    ReadDocContents,
    ReportAnswer,
    Search,
    SearchArticles,
    SearchDocs,
    SearchTopics,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Search,
    /// As `Search`, with each hit as four strings.
    SearchText,
    Read,
    /// As `Read`, with the body as plain text.
    ReadText,
    /// As `Read`, with an id that also says which part.
    Fetch,
    Cite,
    Feedback,
    EditDraft,
    CreateDraft,
}

#[derive(Clone, Copy, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    Catalog,
    Article,
    Stats,
}

#[derive(Clone, Copy, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Prompt {
    Answer,
    Format,
}

pub struct Names {
    pub search: Tool,
    pub read: Tool,
    pub cite: Tool,
    pub drafts: &'static [Tool],
    /// What tools call an article's id.
    pub id: &'static str,
    pub catalog: &'static str,
    pub catalog_has_titles: bool,
    /// The start of an article's URI, and its template's variable.
    pub article: (&'static str, &'static str),
    pub stats: &'static str,
}

const SUPPORT: Names = Names {
    search: Tool::SearchArticles,
    read: Tool::GetArticle,
    cite: Tool::CiteArticle,
    drafts: &[],
    id: "article_id",
    catalog: "kb://catalog",
    catalog_has_titles: true,
    article: ("kb://articles/", "id"),
    stats: "kb://stats",
};

impl Profile {
    pub const ALL: [Self; 4] = [Self::Support, Self::Documents, Self::Topics, Self::Connector];

    pub fn names(self) -> &'static Names {
        match self {
            Self::Support => &SUPPORT,
            Self::Documents => &Names {
                search: Tool::SearchDocs,
                read: Tool::ReadDocContents,
                cite: Tool::CiteDocument,
                drafts: &[Tool::EditDocument, Tool::CreateDocument],
                id: "document_id",
                catalog: "docs://documents",
                catalog_has_titles: false,
                article: ("docs://documents/", "doc_id"),
                stats: "stats://documents",
            },
            Self::Topics => &Names {
                search: Tool::SearchTopics,
                read: Tool::GetTopicDetails,
                cite: Tool::CiteTopic,
                drafts: &[],
                id: "topic_id",
                catalog: "topics://catalog",
                catalog_has_titles: true,
                article: ("topics://", "id"),
                stats: "topics://stats",
            },
            Self::Connector => &Names {
                search: Tool::Search,
                read: Tool::Fetch,
                cite: Tool::Cite,
                id: "id",
                ..SUPPORT
            },
        }
    }
}

impl Operation {
    pub fn is_draft(self) -> bool {
        matches!(self, Self::EditDraft | Self::CreateDraft)
    }
}

impl Tool {
    pub fn operation(self) -> Operation {
        match self {
            Self::SearchArticles | Self::SearchDocs | Self::SearchTopics => Operation::Search,
            Self::Search => Operation::SearchText,
            Self::Fetch => Operation::Fetch,
            Self::GetArticle | Self::GetTopicDetails => Operation::Read,
            Self::ReadDocContents => Operation::ReadText,
            Self::Cite | Self::CiteArticle | Self::CiteDocument | Self::CiteTopic => {
                Operation::Cite
            }
            Self::ReportAnswer => Operation::Feedback,
            Self::EditDocument => Operation::EditDraft,
            Self::CreateDocument => Operation::CreateDraft,
        }
    }
}

impl Names {
    pub fn tools(&self) -> impl Iterator<Item = Tool> {
        [self.search, self.read, self.cite, Tool::ReportAnswer]
            .into_iter()
            .chain(self.drafts.iter().copied())
    }

    pub fn article_template(&self) -> String {
        format!("{}{{{}}}", self.article.0, self.article.1)
    }

    pub fn article_uri(&self, id: &str) -> String {
        let uri = format!("{}{}", self.article.0, uri_encoded(id));
        // The topic "stats" must not read as topics://stats.
        if [self.catalog, self.stats].contains(&&*uri) { format!("{uri}?offset=0") } else { uri }
    }
}

pub fn uri_encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}
