//! Calls on their way to a surface, and receipts on their way back.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod actions;
mod receipts;
