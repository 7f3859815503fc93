//! Every key of `policy.toml`, with its range and its default.

use super::clients::{Client, Http};
use super::oauth::{OAuth, Role};
use super::server::Server;
use super::sources::Source;
use super::values::{Encoding, Exclusions, Pattern, Score, Synonyms, Variable, Within, public};
use crate::catalog::{Generator, Lock, LockMode, Rules, Shown, UrlPattern};
use crate::sandbox;
use crate::wire::{Profile, Prompt, Resource, Tool};
use content::text::Language;
use content::{DateOrder, Field, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// What a supportkb server may read, serve and log. Paths are relative to this file.
#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
#[schemars(title = "supportkb policy")]
pub struct Keys {
    /// The version of this format.
    pub version: Within<1, 1>,
    pub data: Data,
    /// What `supportkb pull` copies into data.dir.
    #[serde(default)]
    pub sources: Vec<Source>,
    #[serde(default)]
    pub server: Server,
    pub tools: Tools,
    #[serde(default)]
    pub resources: Resources,
    #[serde(default)]
    pub prompts: Prompts,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub search: Search,
    #[serde(default)]
    pub log: Log,
    #[serde(default)]
    pub sandbox: Sandbox,
    #[serde(default)]
    pub http: Http,
    /// Who may call over HTTP.
    #[serde(default)]
    pub clients: Vec<Client>,
    /// Who may sign in over HTTP.
    pub oauth: Option<OAuth>,
}

impl Keys {
    pub fn roles(&self) -> &[Role] {
        self.oauth.as_ref().map_or(&[], |oauth| &oauth.roles)
    }

    pub fn quota_of(&self, client: &Client) -> usize {
        client.calls_per_minute.unwrap_or(self.limits.calls_per_minute).get()
    }

    pub fn admits_over_http(&self) -> bool {
        self.http.allow_anonymous || !self.clients.is_empty() || self.oauth.is_some()
    }

    /// The values of the Host header that are accepted.
    pub fn hosts(&self) -> Vec<String> {
        let own = self.oauth.iter().map(|oauth| oauth.resource.host().to_owned());
        let more = own.filter(|host| !self.http.hosts.contains(host));
        self.http.hosts.iter().cloned().chain(more).collect()
    }
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Data {
    /// The only folder that the server can read.
    pub dir: PathBuf,
    /// The encoding of files without a byte order mark.
    #[serde(default)]
    pub encoding: Encoding,
    /// What a faulty article or file does to the rest.
    #[serde(default)]
    pub on_invalid: OnInvalid,
    /// Fields to search and serve beside the known ones.
    #[serde(default)]
    pub extra_fields: Vec<String>,
    /// An article for none of these is not served. One that names no audience is "public".
    #[serde(default = "public")]
    pub audiences: Vec<String>,
    /// Files and folders that are not read, as the lines of a .gitignore file in `dir`.
    #[serde(default)]
    pub exclude: Exclusions,
    /// Serve only the articles that say that they are approved or published.
    #[serde(default)]
    pub require_approval: bool,
    /// What `approved.lock`, in `dir`, must hold of an article for it to be served.
    #[serde(default)]
    pub lock: LockMode,
    /// Read PDF and Word (.docx) files too.
    #[serde(default)]
    pub documents: bool,
    /// The text of a site generator's placeholders and components, by the name that pages use.
    #[serde(default)]
    pub variables: BTreeMap<String, Variable>,
    /// Your own names for an article's fields, as in title = "Demande".
    #[serde(default)]
    pub columns: BTreeMap<Field, String>,
    /// How to read 01/02/2027. Without it, an article with such a date is withheld.
    pub date_order: Option<DateOrder>,
    /// The link of an article that has none of its own, with {path}, {name}, {id} or {language}.
    pub url: Option<UrlPattern>,
    /// Whose rules the links and anchors of source files follow, where no file in `dir` says.
    pub generator: Option<Generator>,
}

impl Data {
    pub fn rules<'a>(&'a self, lock: &'a Lock, now: i64) -> Rules<'a> {
        Rules {
            audiences: &self.audiences,
            require_approval: self.require_approval,
            mode: self.lock,
            lock,
            shown: Shown::Unknown,
            now,
        }
    }

    pub fn settings(&self) -> Settings<'_> {
        let mut settings =
            Settings::new(self.encoding.0, &self.extra_fields, &self.columns, self.date_order);
        self.variables
            .iter()
            .for_each(|(name, value)| value.flatten(name, &mut settings.variables));
        settings
    }
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnInvalid {
    /// Withhold it, report it, and serve the rest.
    #[default]
    Skip,
    /// Refuse to start.
    Refuse,
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Tools {
    /// What the tools and resources are called.
    #[serde(default)]
    pub profile: Profile,
    /// A tool that is not named here is neither listed nor callable.
    pub allow: BTreeSet<Tool>,
}

impl Tools {
    /// The profile's tool for checking a quote, if it is allowed.
    pub fn cite(&self) -> Option<Tool> {
        Some(self.profile.names().cite).filter(|cite| self.allow.contains(cite))
    }
}

#[derive(Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resources {
    /// A resource that is not named here is neither listed nor readable.
    pub allow: BTreeSet<Resource>,
}

#[derive(Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prompts {
    /// A prompt that is not named here is neither listed nor given.
    pub allow: BTreeSet<Prompt>,
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// A longer query is refused.
    pub max_query_chars: Within<1, 100_000>,
    /// The number of hits for a search that gives no limit.
    pub default_results: Within<1, 100>,
    /// A larger limit is lowered to this.
    pub max_results: Within<1, 100>,
    /// A larger request is refused unparsed.
    pub max_request_bytes: Within<1024, 16_777_216>,
    /// The size of a whole result. Long articles come in pages.
    pub max_reply_bytes: Within<1024, 16_777_216>,
    /// The calls that one client may make in any 60 seconds.
    pub calls_per_minute: Within<1, 100_000_000>,
    /// The size of all of one connection's drafts together.
    pub max_draft_bytes: Within<1, 67_108_864>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_query_chars: Within(1000),
            default_results: Within(3),
            max_results: Within(5),
            max_request_bytes: Within(65_536),
            max_reply_bytes: Within(32_768),
            calls_per_minute: Within(600),
            max_draft_bytes: Within(1_048_576),
        }
    }
}

#[derive(Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// How articles are scored.
    pub ranker: Ranker,
    /// For "hybrid": a model's folder, as the model hub lays it out.
    pub model: Option<PathBuf>,
    /// A hit under this score is not listed. Each ranker has its own default.
    pub listed_score: Option<Score>,
    /// A first hit at or over this score is grounded. Each ranker has its own default.
    pub grounded_score: Option<Score>,
    /// An article with one of these tags needs a person's approval.
    pub review_tags: Vec<String>,
    /// The language of articles that name none. Without it, each article's is guessed.
    pub language: Option<Language>,
    /// Groups of words or phrases that mean the same, such as ["mdp", "mot de passe"].
    pub synonyms: Vec<Synonyms>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Ranker {
    /// Words, their stems and their near spellings, weighed by field and by rarity.
    #[default]
    Bm25,
    /// The share of the query's words that an article holds: a baseline, often wrong.
    Overlap,
    /// bm25 mixed with the meaning of each passage. It needs search.model.
    Hybrid,
}

#[derive(Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    /// Where events go.
    pub sink: Sink,
    /// The log file, for the sink "file".
    pub path: Option<PathBuf>,
    /// What an event keeps of a query. No setting keeps it as typed.
    pub query: QueryLogging,
    /// For "catalog_words": a word list, one word a line, whose lower-case entries may be logged too.
    pub dictionary: Option<PathBuf>,
    /// A secret that makes fingerprints match across restarts. Without it, each run has its own.
    pub key_file: Option<PathBuf>,
    /// What these match is removed from a query before anything is derived from it.
    pub redact: Vec<Redaction>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sink {
    /// journald where its socket exists, else stderr.
    #[default]
    Auto,
    Journald,
    Stderr,
    File,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum QueryLogging {
    /// Its length only.
    Omit,
    /// Also a keyed hash, so that repeats can be counted.
    #[default]
    Fingerprint,
    /// Also those of its words that the client's own articles hold, sorted, and a count of the others.
    #[serde(rename = "catalog_words")]
    CatalogWords,
    /// The hash and a few stems, sorted. Names can survive that.
    Keywords,
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Redaction {
    /// What events call this rule.
    pub name: String,
    /// A regular expression, in the syntax of Rust's regex crate.
    pub pattern: Pattern,
}

#[derive(Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sandbox {
    /// What to do where the kernel cannot confine the server.
    pub mode: sandbox::Mode,
}
