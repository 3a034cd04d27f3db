//! The tools as a model meets them: the list that it reads, and what is made of its calls.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod calls;
mod noise;
mod schemas;
mod selection;
