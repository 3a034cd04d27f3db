//! The bounds of the simulation and of what it makes from meshes.

use ngram_protocol::value::Coordinate;

/// The side of the floor, in metres. Its top is at y = 0.
pub const FLOOR_SIDE: f32 = 100.0;
/// How far from the origin a body may go along an axis, in metres.
pub const REACH: f32 = Coordinate::MAX as f32;
/// How far below the floor a body may fall, in metres.
pub const DEPTH: f32 = 1000.0;
/// The fastest throw along each axis, in metres a second.
pub const THROW_SPEED: f32 = 8.0;
/// No solid is thinner than this many metres.
pub const THINNEST: f32 = 0.001;
/// A mesh collides triangle for triangle up to this many. A larger one is simplified to fit.
pub const EXACT_TRIANGLES: usize = 200_000;
