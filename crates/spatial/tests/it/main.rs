//! The tools as an embedder uses them, with the real stage and a real Blender.

mod blender;
mod call_files;
mod delivery;
mod sharing;
mod support;
mod surfaces;
