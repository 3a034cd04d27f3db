//! The clock is paused throughout, so deadlines pass at once and nothing depends on the machine.
#![allow(clippy::unwrap_used)]

mod peer;
mod routing;
mod seats;
mod snapshots;
mod stop_phrases;
mod turns;
