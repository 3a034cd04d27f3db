//! Both traits, on one machine and across a real `nats-server`, with a real Blender.

#![expect(clippy::unwrap_used, reason = "a failed step fails the test")]

mod access;
mod faults;
mod hosts;
mod server;
mod support;
mod surfaces;
