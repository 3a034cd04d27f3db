//! Real sockets on loopback, with peers that know nothing of our types and speak raw JSON.
#![allow(clippy::unwrap_used)]

mod access;
mod bad_peers;
mod bridge;
mod files;
mod motions;
mod peers;
mod remote;
mod serving;
mod surfaces;
mod through_a_bridge;
mod world;
