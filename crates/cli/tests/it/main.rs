//! The `ngram-spatial` binary, run as its users run it, on a real Blender.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a failed step fails the test")]

mod call;
mod clients;
mod info;
mod jobs;
mod mcp;
mod run;
mod serve;
mod sharing;
mod support;
