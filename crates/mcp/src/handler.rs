//! Answers one client's requests from a toolbox.

use std::sync::Arc;

use ngram_tools::{Caller, Dialect, Failure, FailureCode, ToolResult, Toolbox};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::{content, jobs, progress};

pub(crate) struct Handler {
    pub(crate) toolbox: Arc<dyn Toolbox>,
    pub(crate) calls: Arc<Semaphore>,
    pub(crate) shutdown: CancellationToken,
    /// Counts this client against the limit for as long as it is served.
    pub(crate) _seat: Option<OwnedSemaphorePermit>,
}

type Context = RequestContext<RoleServer>;

impl Handler {
    async fn answer(
        &self,
        name: &str,
        arguments: Value,
        context: &Context,
    ) -> Result<CallToolResult, ErrorData> {
        // A client that cancelled is sent no answer. One that only stopped writing may be reading.
        let outcome = tokio::select! {
            biased;
            outcome = self.call(name, arguments, context) => outcome,
            () = context.ct.cancelled() => interrupted(),
            () = self.shutdown.cancelled() => interrupted(),
        };
        if outcome.images.is_empty() {
            return Ok(content::of(outcome));
        }
        tokio::task::spawn_blocking(|| content::of(outcome)).await.map_err(internal)
    }

    async fn call(&self, name: &str, arguments: Value, context: &Context) -> ToolResult {
        let Ok(_running) = self.calls.try_acquire() else {
            let message = "Too many calls are running. This one was not started; wait for others.";
            return Failure::new(FailureCode::LimitExceeded, message).into();
        };
        let caller = Caller::default();
        let call = |caller| jobs::call(&self.toolbox, caller, name, arguments, &self.shutdown);
        match context.meta.get_progress_token() {
            Some(token) => progress::relay(&context.peer, token, caller, call).await,
            None => call(caller).await,
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("ngram-spatial", env!("CARGO_PKG_VERSION")))
            .with_instructions(jobs::instructions(&self.toolbox.tools()))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let declarations = self.toolbox.tools().into_iter().map(|t| t.declaration(Dialect::Mcp));
        let tools = declarations.map(serde_json::from_value).collect::<Result<_, _>>();
        tools.map(ListToolsResult::with_all_items).map_err(internal)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default().into();
        self.answer(&request.name, arguments, &context).await.map(Into::into)
    }
}

fn interrupted() -> ToolResult {
    let message = "The connection closed during the call. Check what it did before repeating it.";
    ToolResult::unknown(Failure::new(FailureCode::Cancelled, message))
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
