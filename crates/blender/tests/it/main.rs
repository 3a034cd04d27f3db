//! The local host, against whichever real Blender its discovery finds or installs.

#![allow(clippy::unwrap_used)]

mod bakes;
#[cfg(unix)]
mod discovery;
mod failures;
mod history;
mod jobs;
mod oracle;
mod previews;
mod projects;
mod questions;
mod renders;
mod support;
mod workers;
