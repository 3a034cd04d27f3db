//! What a person would see in the pictures.
#![allow(clippy::unwrap_used)]

mod cameras;
mod geometry;
mod labels;
mod legends;
mod lights;
mod materials;
mod requests;
mod stage;
mod styles;
mod surroundings;
