//! Every field that can reach the log. None holds text from a client.

use super::redact::{QueryTrace, Subject};
use crate::catalog::Approved;
use crate::policy::{ClientName, Policy};
use crate::sandbox::{Confined, Enforcement};
use crate::store::{Counts, Notice, Outage};
use crate::wire::{Feedback, Prompt, Reason, Resource, Tool};
use content::ArticleId;
use serde::{Serialize, Serializer};
use std::net::SocketAddr;

/// No constructor takes a text that is made while the program runs.
#[derive(Serialize)]
pub struct Event(Kind);

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Kind {
    Start {
        version: &'static str,
        policy_digest: String,
        sandbox: Enforcement,
    },
    /// A file or an article that is not served, or that needs attention.
    Problem(Notice),

    Catalog {
        articles: usize,
        problems: usize,
        withheld: usize,
        ignored: usize,
    },
    /// Calls are refused from here until the next `Catalog`.
    DataUnavailable {
        cause: &'static str,
    },
    Listening {
        address: SocketAddr,
    },
    Call {
        #[serde(flatten)]
        who: Identity,
        #[serde(flatten)]
        call: Box<Call>,
    },
    /// The sink works again, after refusing this many events and their calls.
    LogRecovered {
        lost_events: u64,
    },
    /// Where the program failed. The panic's message could quote a query, so it is dropped.
    Panic {
        location: String,
    },
    Stop,
}

impl Event {
    pub const STOP: Self = Self(Kind::Stop);

    pub(super) fn kind(&self) -> &Kind {
        &self.0
    }

    pub fn start(policy: &Policy, confined: &Confined) -> Self {
        let (policy_digest, sandbox) = (policy.digest().to_owned(), confined.enforcement().clone());
        Self(Kind::Start { version: env!("CARGO_PKG_VERSION"), policy_digest, sandbox })
    }

    pub fn problem(notice: Notice) -> Self {
        Self(Kind::Problem(notice))
    }

    pub fn catalog(Counts { articles, faults, withheld, ignored }: Counts) -> Self {
        Self(Kind::Catalog { articles, problems: faults, withheld, ignored })
    }

    pub fn data_unavailable(outage: Outage) -> Self {
        Self(Kind::DataUnavailable { cause: outage.cause() })
    }

    pub fn listening(address: SocketAddr) -> Self {
        Self(Kind::Listening { address })
    }

    pub fn call(who: Identity, call: Call) -> Self {
        Self(Kind::Call { who, call: Box::new(call) })
    }

    pub(super) fn log_recovered(lost_events: u64) -> Self {
        Self(Kind::LogRecovered { lost_events })
    }

    pub fn panic(location: Option<&std::panic::Location>) -> Self {
        Self(Kind::Panic { location: location.map(ToString::to_string).unwrap_or_default() })
    }
}

/// Who called.
#[derive(Clone, Serialize)]
pub struct Identity {
    pub client: ClientName,
    /// For a person who has signed in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
}

impl From<ClientName> for Identity {
    fn from(client: ClientName) -> Self {
        Self { client, subject: None }
    }
}

#[derive(Clone, Serialize)]
pub struct Call {
    pub method: Method,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Known<Tool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<Known<Resource>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Known<Prompt>>,
    pub outcome: Outcome,
    /// Why a token was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<&'static str>,
    article_ids: Vec<ArticleId>,
    /// The version of each of those articles.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    digests: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// Of the second hit, which shows a tie.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_score: Option<f64>,
    #[serde(flatten)]
    pub query: Option<QueryTrace>,
    /// For a quote: where it was found, and in which version of the article.
    #[serde(skip_serializing_if = "Option::is_none")]
    section_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    pub duration_us: u64,
    /// The files that the reply draws on, until they have been checked. They are never logged.
    #[serde(skip)]
    pub sources: Vec<String>,
}

impl Call {
    /// Only an approved article's id can be logged, and never a client's.
    pub fn about(&mut self, article: &Approved) {
        self.article_ids.push(article.id.clone());
        self.digests.push(article.digest.to_string());
        self.draws_on(article);
    }

    /// The reply may hold some of its text, so its files must be checked.
    pub fn draws_on(&mut self, article: &Approved) {
        self.sources.extend(article.sources().map(str::to_owned));
    }

    pub fn citing(&mut self, article: &Approved, section: Option<usize>) {
        self.about(article);
        self.section_id = section.and_then(|at| Some(article.sections.get(at)?.id.clone()));
        self.digest = Some(article.digest.to_string());
    }

    pub fn refused(method: Method, reason: Reason) -> Self {
        Self { outcome: Outcome::Refused(reason), ..Self::new(method) }
    }

    pub fn new(method: Method) -> Self {
        let outcome = Outcome::Ok;
        Self {
            method,
            tool: None,
            resource: None,
            prompt: None,
            outcome,
            cause: None,
            article_ids: Vec::new(),
            digests: Vec::new(),
            score: None,
            second_score: None,
            query: None,
            section_id: None,
            digest: None,
            duration_us: 0,
            sources: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Grounded,
    Abstained,
    Found,
    Verified,
    NotInArticle,
    /// A draft was changed or read.
    Draft,
    NotFound,
    Ok,
    #[serde(untagged)]
    Reported(Feedback),
    #[serde(untagged)]
    Refused(Reason),
}

/// An MCP method that this program knows, or `unknown`.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Method(&'static str);

impl Method {
    pub const UNKNOWN: Self = Self("unknown");

    pub fn named(name: &str) -> Self {
        const KNOWN: [&str; 14] = [
            "completion/complete",
            "initialize",
            "ping",
            "prompts/get",
            "prompts/list",
            "resources/list",
            "resources/read",
            "resources/subscribe",
            "resources/templates/list",
            "resources/unsubscribe",
            "server/discover",
            "subscriptions/listen",
            "tools/call",
            "tools/list",
        ];
        KNOWN.into_iter().find(|known| *known == name).map_or(Self::UNKNOWN, Self)
    }
}

/// A name that this program knows, or else `unknown`.
#[derive(Clone)]
pub struct Known<T>(pub Option<T>);

impl<T: Serialize> Serialize for Known<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(name) => name.serialize(output),
            None => output.serialize_str("unknown"),
        }
    }
}
