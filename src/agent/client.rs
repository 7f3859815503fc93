//! The MCP connection: discovery, and calls with a time limit.

use super::launch::Server;
use crate::wire::{Hit, Page, ReadReply, SearchReply, Tool, name_of};
use anyhow::{Context, Result, anyhow, bail};
use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::path::Path;
use std::time::Duration;

pub struct Client {
    connection: RunningService<RoleClient, ()>,
    server: Server,
    patience: Duration,
    /// The names that the server lists, sorted.
    pub tools: Vec<String>,
}

impl Client {
    pub async fn start(program: Option<&Path>, policy: &Path, patience: Duration) -> Result<Self> {
        let (mut server, pipes) = Server::start(program, policy)?;
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let Ok(connection) = within(patience, ().serve_with_lifecycle(pipes, lifecycle)).await?
        else {
            match server.ended().await {
                Some(status) => bail!("the server did not start ({status}); its message is above"),
                None => bail!("the server does not speak MCP; check --server"),
            }
        };
        let listed = within(patience, connection.list_all_tools())
            .await?
            .context("cannot list the tools")?;
        let mut tools: Vec<String> =
            listed.into_iter().map(|tool| tool.name.into_owned()).collect();
        tools.sort();
        for needed in [Tool::SearchArticles, Tool::GetArticle].map(name_of) {
            if !tools.contains(&needed) {
                bail!("the server does not offer {needed}; add it to tools.allow in its policy");
            }
        }
        Ok(Self { connection, server, patience, tools })
    }

    pub async fn search(&self, query: &str) -> Result<Vec<Hit>> {
        let reply: SearchReply = self.call(Tool::SearchArticles, json!({ "query": query })).await?;
        Ok(reply.result)
    }

    /// The first page of an article, unless it has been withdrawn.
    pub async fn read(&self, id: &str) -> Result<Option<Page>> {
        Ok(match self.call(Tool::GetArticle, json!({ "article_id": id })).await? {
            ReadReply::Found(page) => Some(*page),
            ReadReply::NotFound { .. } => None,
        })
    }

    async fn call<T: DeserializeOwned>(&self, tool: Tool, arguments: Value) -> Result<T> {
        let name = name_of(tool);
        let request = CallToolRequestParams::new(name.clone())
            .with_arguments(serde_json::from_value(arguments)?);
        let result = within(self.patience, self.connection.call_tool(request))
            .await?
            .with_context(|| format!("{name} failed"))?;
        if result.is_error == Some(true) {
            let words =
                result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str()));
            bail!("the server refused {name}: {}", words.collect::<String>());
        }
        result
            .into_typed()
            .with_context(|| format!("{name} did not reply as a supportkb server does"))
    }

    pub async fn close(mut self) {
        let _ = within(self.patience, self.connection.cancel()).await;
        self.server.ended().await;
    }
}

async fn within<T>(patience: Duration, work: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(patience, work).await.map_err(|_| {
        anyhow!(
            "timed out: the server gave no reply in {} s; raise --timeout if it is only slow",
            patience.as_secs()
        )
    })
}
