//! Whole turns, against providers on loopback.
#![allow(clippy::unwrap_used)]

mod faults;
mod history;
mod pictures;
mod server;
mod settings;
mod support;
mod turns;
