//! Any [`Toolbox`](ngram_tools::Toolbox) as an MCP server, on stdio or Streamable HTTP.
//!
//! Invariants:
//! - Clients of both eras are served: those that `initialize` and those that `server/discover`.
//! - A tool's failure is a result for the model to read, never a protocol error.
//! - A result fits every known client: under 900 KB, with images of at most 1568 pixels a side and
//!   no `structuredContent`, which makes some clients drop the images.
//! - A call ends with its request. Cancelling, closing the pipe or shutting down drops its future.
//!   Only a Blender job that was answered `accepted` runs on, until the server ends.
//! - No state lives here, so a client that reconnects has lost nothing.
//!
//! ```no_run
//! # async fn serve(toolbox: std::sync::Arc<dyn ngram_tools::Toolbox>) -> Result<(), ngram_mcp::ServeError> {
//! ngram_mcp::McpServer::new(toolbox).serve_stdio().await
//! # }
//! ```

mod content;
mod handler;
mod jobs;
mod lines;
mod pictures;
mod progress;
mod server;

pub use server::{LONGEST_MESSAGE, McpServer, ServeError};
