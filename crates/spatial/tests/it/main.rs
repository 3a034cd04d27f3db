//! The tools as an embedder uses them, with the real stage and a real Blender.
#![allow(clippy::unwrap_used)]

mod blender;
mod blender_loop;
mod call_files;
mod delivery;
mod figments;
mod living;
mod minds;
mod sharing;
mod shells;
mod support;
mod surfaces;

ngram_spatial::script::test_worker!();
