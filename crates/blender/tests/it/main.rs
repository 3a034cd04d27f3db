//! The local host, against whichever real Blender its discovery finds or installs.

#![allow(clippy::unwrap_used)]

#[cfg(unix)]
mod discovery;
mod failures;
mod jobs;
mod previews;
mod projects;
mod renders;
mod support;
mod workers;
