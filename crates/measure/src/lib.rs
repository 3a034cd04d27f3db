//! Sizes, gaps and faults, from real meshes.
//!
//! A [`Piece`] is one object of a model, or one copy of a shape. An [`Assembly`] of pieces can be
//! measured against another and set against it. A [`Scene`] keeps many things in a spatial index,
//! casts rays through them and [inspects](Scene::inspect) them.
//!
//! Invariants:
//! - Metres, Y up, with the floor at y = 0. No clock, no I/O, and nothing of entities or the wire.
//! - Every query spends a [`Budget`]. It answers truly or with [`Spent`], never with a guess.
//! - What is learnt of a mesh is kept in a [`Cache`] while the mesh lives, whatever its pose.
//! - A [`Fault`] needs proof. Only a closed, opaque mesh has an inside.
//!
//! ```
//! use ngram_measure::{Assembly, Budget, Cache, Piece};
//! use ngram_model::glam::{Mat4, Vec3};
//! use ngram_model::{Material, Part, Shape};
//!
//! let cache = Cache::default();
//! let ball = |x| {
//!     let material = Material::unlit(Vec3::ONE).into();
//!     let matrix = Mat4::from_translation(Vec3::X * x);
//!     let parts = [Part { mesh: Shape::Sphere.mesh(), material, matrix }];
//!     Assembly::new(Piece::all(&parts, None, &cache)).expect("a ball has a piece")
//! };
//! let gap = ball(0.0).gap(&ball(3.0), &Budget::new(100_000))?;
//! assert!((gap.length() - 2.0).abs() < 1e-5);
//! # Ok::<(), ngram_measure::Spent>(())
//! ```

mod assembly;
mod boxes;
mod budget;
mod cache;
mod depth;
mod inspect;
mod piece;
mod scene;
mod shape;
mod tree;
mod triangle;

pub use assembly::Assembly;
pub use boxes::Heading;
pub use budget::{Budget, Spent};
pub use cache::Cache;
pub use inspect::{Fault, Flaw, Inspection, Scope, Spot};
pub use piece::Piece;
pub use scene::{Hit, Role, Scene, Thing};
