//! The `ngram-spatial` binary, run as its users run it, on a real Blender.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a failed step fails the test")]

mod ask;
#[path = "../../../nats/tests/it/server.rs"]
mod broker;
mod call;
mod clients;
mod info;
mod jobs;
mod mcp;
mod nats;
#[path = "../../../agent/tests/it/server/mod.rs"]
mod provider;
mod run;
mod serve;
mod sharing;
mod support;
