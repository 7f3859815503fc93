//! MCP methods, in every revision that rmcp speaks.

use super::listing;
use super::messages::protocol_error;
use super::share::{MAX_STREAMS, Share};
use super::subscriptions::Subscriptions;
use crate::audit::Method;
use crate::service::{self, Caller, DRAFT_NOTICE, REVIEW_NOTICE, Refusal, ToolReply};
use crate::wire::{Reason, USUAL_LANGUAGE_KEY};
use jiff::Timestamp;
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;
use tokio::sync::Semaphore;

const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";
/// For a list that only the policy decides. It cannot change until the server restarts.
const FIXED_LIST_TTL_MS: u64 = 300_000;

type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;
type Reply<T> = Result<T, ErrorData>;

#[derive(Clone)]
pub struct Handler {
    pub caller: Arc<Caller>,
    /// None on stdio, which has one client and serves one call at a time.
    share: Option<Arc<Share>>,
    subscriptions: Arc<Subscriptions>,
}

impl Handler {
    /// The caller's token holds `until` then.
    pub fn new(caller: Caller, share: Option<Arc<Share>>, until: Timestamp) -> Self {
        let caller = Arc::new(caller);
        let streams = share
            .as_ref()
            .map_or_else(|| Arc::new(Semaphore::new(MAX_STREAMS)), |share| share.streams.clone());
        Self {
            subscriptions: Arc::new(Subscriptions::new(caller.clone(), streams, until)),
            caller,
            share,
        }
    }

    /// The revisions without a handshake name the server in every result.
    fn add_server_info(&self, meta: &mut Option<MetaObject>, context: &Context) {
        let revision = context.protocol_version();
        if revision.is_some_and(|own| own.as_str() >= ProtocolVersion::V_2026_07_28.as_str()) {
            let info = json!(listing::server_info(self.caller.policy()));
            meta.get_or_insert_default().insert(SERVER_INFO_KEY.into(), info);
        }
    }

    /// Over HTTP, the work waits for its client's turn, then runs on a thread of the pool.
    async fn run<T: Send + 'static>(
        &self,
        (method, context): (&str, &Context),
        work: impl FnOnce(&Caller) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let Some(share) = &self.share else { return work(&self.caller) };
        let Ok(_held) = share.held.try_acquire() else {
            self.caller.record_refusal(Method::named(method), Reason::LimitReached);
            let message = "This client has too many calls in flight; wait for a reply.";
            return Err(Refusal::new(Reason::LimitReached, message));
        };
        let turn = tokio::select! {
            turn = share.running.clone().acquire_owned() => turn,
            () = context.ct.cancelled() => return Err(Refusal::new(Reason::TooSlow, "The client has gone.")),
        };
        let caller = self.caller.clone();
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&caller)
        });
        done.await.unwrap_or_else(|_| Err(Refusal::internal()))
    }
}

/// Every listing is private: another client may have other audiences.
impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let (policy, access) = (self.caller.policy(), &self.caller.access);
        let mut info = listing::server_info(policy);
        // Only here: it would take room from every reply.
        info.description = policy.server.description.as_ref().map(|text| text.as_str().to_owned());
        ServerConfig::new(listing::capabilities(access))
            .with_server_info(info)
            .with_instructions(service::instructions(policy, access))
    }

    /// The revisions that have this handshake notify on a connection, and HTTP has none.
    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Reply<InitializeResult> {
        let mut result = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request);
        if let Some(resources) = &mut result.capabilities.resources
            && !self.caller.has_connection()
        {
            (resources.subscribe, resources.list_changed) = (None, None);
        }
        Ok(result)
    }

    async fn list_tools(&self, _: Paging, context: Context) -> Reply<ListToolsResult> {
        let list = |caller: &Caller| {
            Ok(listing::tools(caller.policy(), &caller.access, caller.has_connection()))
        };
        let tools = self.run(("tools/list", &context), list).await.map_err(protocol_error)?;
        let mut list = ListToolsResult::with_all_items(tools);
        self.add_server_info(&mut list.meta, &context);
        Ok(list.with_ttl_ms(FIXED_LIST_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Reply<CallToolResponse> {
        let call = move |caller: &Caller| {
            caller.call_tool(&request.name, request.arguments.unwrap_or_default().into())
        };
        let mut result = match self.run(("tools/call", &context), call).await {
            Ok(ToolReply::Json(reply)) => CallToolResult::structured(reply),
            Ok(ToolReply::Hits(reply, usual)) => {
                let mut result = CallToolResult::structured(reply);
                if let Some(code) = usual.and_then(|language| language.code()) {
                    result
                        .meta
                        .get_or_insert_default()
                        .insert(USUAL_LANGUAGE_KEY.into(), code.into());
                }
                result
            }
            Ok(ToolReply::Text(page)) => {
                let more = page
                    .next_offset
                    .map(|offset| format!("The text goes on: pass offset={offset}."));
                let notices = [
                    (page.origin.draft, DRAFT_NOTICE),
                    (page.origin.needs_human_review, REVIEW_NOTICE),
                ]
                .into_iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, notice)| notice.to_owned())
                .chain(more);
                let mut result = CallToolResult::success(
                    [page.result.clone()]
                        .into_iter()
                        .chain(notices)
                        .map(ContentBlock::text)
                        .collect(),
                );
                result.structured_content = Some(json!(page));
                result
            }
            // MCP makes an unknown tool a protocol error, and the rest results that a model can read.
            Err(refusal) if refusal.reason == Reason::NotAllowed => {
                return Err(protocol_error(refusal));
            }
            Err(refusal) => CallToolResult::error(vec![ContentBlock::text(refusal.message)]),
        };
        self.add_server_info(&mut result.meta, &context);
        Ok(result.into())
    }

    async fn list_resources(&self, paging: Paging, context: Context) -> Reply<ListResourcesResult> {
        let cursor = paging.and_then(|paging| paging.cursor);
        let list = move |caller: &Caller| caller.list_resources(cursor.as_deref());
        let mut list: ListResourcesResult =
            typed(self.run(("resources/list", &context), list).await)?;
        self.add_server_info(&mut list.meta, &context);
        let ttl_ms = if self.caller.lists_articles() { 0 } else { FIXED_LIST_TTL_MS };
        Ok(list.with_ttl_ms(ttl_ms).with_cache_scope(CacheScope::Private))
    }

    async fn list_resource_templates(
        &self,
        _: Paging,
        context: Context,
    ) -> Reply<ListResourceTemplatesResult> {
        let templates = listing::templates(self.caller.policy(), &self.caller.access);
        let mut list = ListResourceTemplatesResult::with_all_items(templates);
        self.add_server_info(&mut list.meta, &context);
        Ok(list.with_ttl_ms(FIXED_LIST_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Reply<ReadResourceResponse> {
        let read = move |caller: &Caller| caller.read_resource(&request.uri);
        let mut result: ReadResourceResult =
            typed(self.run(("resources/read", &context), read).await)?;
        self.add_server_info(&mut result.meta, &context);
        Ok(result.with_cache_scope(CacheScope::Private).into())
    }

    async fn list_prompts(&self, _: Paging, context: Context) -> Reply<ListPromptsResult> {
        let mut list = ListPromptsResult::with_all_items(listing::prompts(&self.caller.access));
        self.add_server_info(&mut list.meta, &context);
        Ok(list.with_ttl_ms(FIXED_LIST_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Reply<GetPromptResponse> {
        let get = move |caller: &Caller| {
            caller.get_prompt(&request.name, request.arguments.unwrap_or_default().into())
        };
        let mut result: GetPromptResult = typed(self.run(("prompts/get", &context), get).await)?;
        self.add_server_info(&mut result.meta, &context);
        Ok(result.into())
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Reply<CompleteResult> {
        let complete = move |caller: &Caller| {
            let reference = request.r#ref.as_prompt_name().or(request.r#ref.as_resource_uri());
            caller.complete(reference.unwrap_or_default(), &request.argument.value)
        };
        let mut result: CompleteResult =
            typed(self.run(("completion/complete", &context), complete).await)?;
        self.add_server_info(&mut result.meta, &context);
        Ok(result)
    }

    /// A known method lands here too, when its parameters are wrong. rmcp's own reply would echo the name.
    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Reply<CustomResult> {
        Err(if Method::named(&request.method) == Method::UNKNOWN {
            ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "Unknown method.", None)
        } else {
            ErrorData::invalid_params("A parameter is missing or of the wrong type.", None)
        })
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.subscriptions.notify_connection(context.peer);
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Reply<()> {
        self.subscriptions.add(request.uri).map_err(protocol_error)
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Reply<()> {
        self.subscriptions.remove(&request.uri);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        (!self.caller.access.resources().is_empty()).then(|| requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Reply<()> {
        self.subscriptions.listen(&context).await.map_err(protocol_error)
    }
}

/// The service builds these results as JSON, so that it can bound their size.
fn typed<T: DeserializeOwned>(result: Result<Value, Refusal>) -> Reply<T> {
    let mut result = result.map_err(protocol_error)?;
    result["resultType"] = "complete".into();
    serde_json::from_value(result)
        .map_err(|_| ErrorData::internal_error("The reply is malformed.", None))
}
