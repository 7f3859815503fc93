//! MCP methods, in every revision that rmcp speaks.

use super::listing;
use crate::service::{Refusal, Service};
use crate::wire::Reason;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorCode,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use std::sync::Arc;

pub struct Handler(pub Arc<Service>);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("supportkb", env!("CARGO_PKG_VERSION")))
            .with_instructions(listing::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(listing::tools(&self.0.policy))
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match self.0.call_tool(&request.name, request.arguments.unwrap_or_default()) {
            Ok(reply) => Ok(CallToolResult::structured(reply).into()),
            // MCP makes an unknown tool a protocol error, and the rest results that a model can read.
            Err(refusal) if refusal.reason == Reason::NotAllowed => Err(protocol_error(refusal)),
            Err(refusal) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(refusal.message)]).into())
            }
        }
    }
}

/// The error for a refusal that has been logged.
pub fn protocol_error(refusal: Refusal) -> ErrorData {
    let code = match refusal.reason {
        Reason::ParseError => ErrorCode::PARSE_ERROR,
        Reason::ProtocolError | Reason::RequestTooLarge => ErrorCode::INVALID_REQUEST,
        Reason::NotAllowed | Reason::InvalidArguments | Reason::QueryTooLong => {
            ErrorCode::INVALID_PARAMS
        }
        _ => ErrorCode::INTERNAL_ERROR,
    };
    ErrorData::new(code, refusal.message, Some(json!({ "reason": refusal.reason })))
}

/// rmcp turns some requests away before they reach the service. Their errors give no reason.
pub fn is_logged(error: &ErrorData) -> bool {
    error.data.as_ref().is_some_and(|data| data.get("reason").is_some())
}
