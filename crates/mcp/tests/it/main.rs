//! The server as clients of both eras see it: raw JSON-RPC over pipes and sockets.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod http;
mod pipes;
mod results;
mod support;
