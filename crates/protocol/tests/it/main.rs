//! Messages as peers write them, and values at the edges of their ranges.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod values;
mod wire;
