//! The MCP connection: discovery, and calls with a time limit, in whichever profile is served.

use super::launch::{Launch, Server};
use crate::wire::{
    CiteReply, Feedback, FeedbackReply, Hit, Names, Operation, Origin, Profile, Prompt, ReadReply,
    SearchReply, TOKEN_VARIABLE, TextPage, Tool, USUAL_LANGUAGE_KEY, Verified, mcp_address,
    name_of,
};
use crate::{terminal, web};
use anyhow::{Context, Result, anyhow, bail, ensure};
use content::text::Language;
use reqwest::Url;
use rmcp::RoleClient;
use rmcp::model::{
    self, ArgumentInfo, CallToolRequestParams, CallToolResult, CompleteRequestParams,
    GetPromptRequestParams, ProtocolVersion, ReadResourceRequestParams, Reference,
    ResourceContents,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::cell::Cell;
use std::time::Duration;

pub struct Client {
    connection: RunningService<RoleClient, ()>,
    server: Option<Server>,
    patience: Duration,
    pub verbose: bool,
    /// What the server lists, sorted by name.
    pub tools: Vec<model::Tool>,
    pub names: &'static Names,
    /// How many tool calls have been made.
    pub calls: Cell<u64>,
    /// The catalogue's, as the last search told it.
    pub usual_language: Cell<Option<Language>>,
}

/// The server's word that a quote is approved text. Only [`Client::cite`] makes one.
pub struct VerifiedQuote(Box<Verified>);

impl VerifiedQuote {
    pub fn into_inner(self) -> Verified {
        *self.0
    }
}

impl Client {
    pub async fn start(launch: &Launch<'_>, patience: Duration) -> Result<Self> {
        let (mut server, pipes) = Server::start(launch)?;
        let Ok(connection) = within(patience, ().serve_with_lifecycle(pipes, lifecycle())).await?
        else {
            match server.ended().await {
                Some(status) => bail!("the server did not start ({status}); its message is above"),
                None => bail!("the server does not speak MCP; check --server"),
            }
        };
        Self::discover(connection, Some(server), patience).await
    }

    pub async fn connect(url: &Url, patience: Duration) -> Result<Self> {
        let url = mcp_address(url.clone());
        let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
        config.auth_header = web::secret(TOKEN_VARIABLE)?;
        let transport = StreamableHttpClientTransport::with_client(web::client(&url)?, config);
        let connection = within(patience, ().serve_with_lifecycle(transport, lifecycle()))
            .await?
            .map_err(|error| {
            let cause = match error {
                ClientInitializeError::LegacyFallbackFailed { fallback, .. } => *fallback,
                other => other,
            };
            let cause = match cause {
                ClientInitializeError::TransportError { error, .. } => {
                    anyhow!(error.error).root_cause().to_string()
                }
                other => other.to_string(),
            };
            anyhow!(
                "cannot use the server at {url} ({}); check --url, the token in \
             {TOKEN_VARIABLE}, and the server's http.hosts",
                content::text::one_line(&cause, 200)
            )
        })?;
        Self::discover(connection, None, patience).await
    }

    async fn discover(
        connection: RunningService<RoleClient, ()>,
        server: Option<Server>,
        patience: Duration,
    ) -> Result<Self> {
        let mut tools = within(patience, connection.list_all_tools())
            .await?
            .context("cannot list the tools")?;
        tools.sort_by(|left, right| left.name.cmp(&right.name));
        let offers = |tool| tools.iter().any(|listed| listed.name == name_of(tool));
        let names_profile = |tool| tool != Tool::ReportAnswer && offers(tool);
        let profile =
            Profile::ALL.into_iter().find(|profile| profile.names().tools().any(names_profile));
        ensure!(
            profile != Some(Profile::Connector),
            "the server has the \"connector\" profile, whose hits lack the scores that the agent \
             needs; use a copy of its policy with the \"support\" profile and its tools"
        );
        let names = profile.unwrap_or_default().names();
        if let Some(needed) = [names.search, names.read].into_iter().find(|tool| !offers(*tool)) {
            bail!(
                "the server does not offer {}; add it to tools.allow in its policy",
                name_of(needed)
            );
        }
        Ok(Self {
            connection,
            server,
            patience,
            verbose: false,
            tools,
            names,
            calls: Cell::new(0),
            usual_language: Cell::new(None),
        })
    }

    /// Never given a query: stderr may be the server's log too.
    pub fn narrate(&self, step: &str) {
        if self.verbose {
            terminal::note(&format!("agent: {step}"));
        }
    }

    pub fn tool(&self, tool: Tool) -> Option<&model::Tool> {
        self.tools.iter().find(|listed| listed.name == name_of(tool))
    }

    /// Without a `limit`, the policy's default applies.
    pub async fn search(&self, query: &str, limit: Option<usize>) -> Result<Vec<Hit>> {
        let name = name_of(self.names.search);
        let result = self.call(&name, json!({ "query": query, "limit": limit })).await?;
        let usual = result.meta.as_ref().and_then(|meta| meta.get(USUAL_LANGUAGE_KEY)?.as_str());
        self.usual_language.set(usual.and_then(Language::named));
        let reply: SearchReply = typed(&name, result)?;
        let shown = |hit: &Hit| {
            format!("{} at {}{}", hit.id, hit.score, if hit.grounded { ", grounded" } else { "" })
        };
        self.narrate(&format!(
            "{name} listed [{}]",
            reply.result.iter().map(shown).collect::<Vec<_>>().join("; ")
        ));
        Ok(reply.result)
    }

    /// A page of an approved article, unless it has been withdrawn. `which` may hold `section_id`,
    /// `language` and `offset`.
    pub async fn read(&self, id: &str, mut which: Value) -> Result<Option<TextPage>> {
        let name = name_of(self.names.read);
        which[self.names.id] = id.into();
        let result = self.call(&name, which).await?;
        self.narrate(&format!("{name} read {id}"));
        if self.names.read.operation() == Operation::ReadText {
            let is_gone = result.is_error == Some(true) && words(&result).contains("not found");
            let page = if is_gone { None } else { Some(typed::<TextPage>(&name, result)?) };
            return Ok(page.filter(|page| !page.origin.draft));
        }
        let ReadReply::Found(page) = typed(&name, result)? else { return Ok(None) };
        let url = page.more.get("url").and_then(Value::as_str).map(str::to_owned);
        let origin = Origin {
            draft: false,
            title: page.title,
            source: page.source,
            digest: page.digest,
            url,
            needs_human_review: page.needs_human_review,
        };
        Ok(Some(TextPage {
            result: page.body,
            origin,
            outline: Some(page.outline),
            next_offset: page.next_offset,
        }))
    }

    /// A call whose arguments a model chose: its result, or else the server's `error`.
    pub async fn relay(&self, tool: Tool, arguments: Value) -> Result<Value> {
        let name = name_of(tool);
        let result = self.call(&name, arguments).await?;
        self.narrate(&format!("{name}, as the model asked"));
        let refusal = json!({ "error": words(&result) });
        Ok(result.structured_content.filter(|_| result.is_error != Some(true)).unwrap_or(refusal))
    }

    /// The verified quote, or else what the server said.
    pub async fn cite(&self, arguments: Value) -> Result<Result<VerifiedQuote, Value>> {
        let reply = self.relay(self.names.cite, arguments).await?;
        Ok(match CiteReply::deserialize(&reply) {
            Ok(CiteReply::Verified(verified)) => Ok(VerifiedQuote(verified)),
            _ => Err(reply),
        })
    }

    pub async fn report(&self, id: &str, outcome: Feedback) -> Result<()> {
        let name = name_of(Tool::ReportAnswer);
        ensure!(
            self.tool(Tool::ReportAnswer).is_some(),
            "the server takes no feedback; add \"{name}\" to tools.allow in its policy"
        );
        let arguments = json!({ self.names.id: id, "outcome": outcome });
        match typed(&name, self.call(&name, arguments).await?)? {
            FeedbackReply::Recorded => Ok(()),
            FeedbackReply::NotFound { .. } => bail!("{id} has been withdrawn"),
        }
    }

    async fn call(&self, name: &str, arguments: Value) -> Result<CallToolResult> {
        self.calls.update(|calls| calls + 1);
        let request = CallToolRequestParams::new(name.to_owned())
            .with_arguments(serde_json::from_value(arguments)?);
        self.request(name, self.connection.call_tool(request)).await
    }

    /// The first page of an article, through its resource.
    pub async fn resource(&self, id: &str) -> Result<TextPage> {
        let offered = self
            .connection
            .peer_info()
            .is_some_and(|server| server.capabilities.resources.is_some());
        ensure!(
            offered,
            "the server offers no resource; add \"article\" to resources.allow in its policy"
        );
        let request = ReadResourceRequestParams::new(self.names.article_uri(id));
        let contents =
            self.request("resources/read", self.connection.read_resource(request)).await?.contents;
        self.narrate(&format!("resources/read read {id}"));
        let Some(ResourceContents::TextResourceContents { text, meta, .. }) = contents.first()
        else {
            bail!("the resource is not text");
        };
        let is_link = |item: &ResourceContents| json!(item)["mimeType"] == "application/json";
        let origin = serde_json::from_value(json!(meta)).unwrap_or_default();
        Ok(TextPage {
            result: text.clone(),
            origin,
            outline: None,
            next_offset: contents.iter().any(is_link).then(|| text.chars().count()),
        })
    }

    pub async fn format_prompt(&self, id: &str) -> Result<String> {
        let offered =
            self.connection.peer_info().is_some_and(|server| server.capabilities.prompts.is_some());
        ensure!(
            offered,
            "the server offers no prompt; add \"format\" to prompts.allow in its policy"
        );
        let request = GetPromptRequestParams::new(name_of(Prompt::Format))
            .with_arguments(serde_json::from_value(json!({ "doc_id": id }))?);
        let prompt = self.request("prompts/get", self.connection.get_prompt(request)).await?;
        self.narrate(&format!("prompts/get gave format for {id}"));
        Ok(prompt
            .messages
            .iter()
            .filter_map(|message| Some(message.content.as_text()?.text.as_str()))
            .collect())
    }

    /// The ids that start with `start`, for the format prompt or else for the article resource.
    pub async fn complete(&self, for_prompt: bool, start: &str) -> Result<Vec<String>> {
        let (reference, name) = match for_prompt {
            true => (Reference::for_prompt(name_of(Prompt::Format)), "doc_id"),
            false => (Reference::for_resource(self.names.article_template()), self.names.article.1),
        };
        let request = CompleteRequestParams::new(reference, ArgumentInfo::new(name, start));
        Ok(self.request("completion", self.connection.complete(request)).await?.completion.values)
    }

    async fn request<T>(
        &self,
        name: &str,
        reply: impl Future<Output = Result<T, ServiceError>>,
    ) -> Result<T> {
        within(self.patience, reply).await?.map_err(|error| match error {
            ServiceError::McpError(error) => {
                anyhow!("the server refused {name}: {}", error.message)
            }
            other => anyhow!("{name} failed: {other}"),
        })
    }

    pub async fn close(mut self) {
        let _ = within(self.patience, self.connection.cancel()).await;
        if let Some(server) = &mut self.server {
            server.ended().await;
        }
    }
}

fn lifecycle() -> ClientLifecycleMode {
    ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    }
}

fn words(result: &CallToolResult) -> String {
    result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect()
}

fn typed<T: DeserializeOwned>(name: &str, result: CallToolResult) -> Result<T> {
    ensure!(result.is_error != Some(true), "the server refused {name}: {}", words(&result));
    result.into_typed().with_context(|| format!("{name} did not reply as a supportkb server does"))
}

async fn within<T>(patience: Duration, work: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(patience, work).await.map_err(|_| {
        anyhow!(
            "timed out: the server gave no reply in {} s; raise --timeout if it is only slow",
            patience.as_secs()
        )
    })
}
