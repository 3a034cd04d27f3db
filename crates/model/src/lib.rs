//! Meshes and materials in memory: primitives, glTF and measuring.
//!
//! Invariants:
//! - Metres, right-handed, Y up. Colours are linear; texture coordinates start at the top left.
//! - No I/O. Files arrive as bytes, and the caller fetches any that they name.
//! - A [`Mesh`] is valid by construction: finite positions, indices in range, never empty.
//! - No file causes a panic or a hang, and [`limits`] are checked before memory is spent.
//! - Meshes, materials and images are immutable behind an `Arc`, so a [`Part`] is cheap to copy.
//!
//! ```
//! use ngram_model::glam::{Mat4, Vec3};
//! use ngram_model::Shape;
//!
//! let stretch = Mat4::from_scale(Vec3::new(2.0, 1.0, 4.0));
//! let bounds = Shape::Box.mesh().bounds_under(stretch);
//! assert_eq!(bounds.size(), Vec3::new(2.0, 1.0, 4.0));
//! ```

mod bounds;
pub mod color;
mod digest;
mod error;
mod gltf;
mod image;
pub mod limits;
mod material;
mod mesh;
mod model;
mod panorama;
pub mod rig;
mod shape;
mod text;
mod texture;

pub use glam;

pub use self::bounds::Bounds;
pub use self::digest::{Digest, NotADigest};
pub use self::error::{LoadError, MeshError, NodeError, PanoramaError};
pub use self::gltf::{Cache, Gltf};
pub use self::image::{Encoding, Image};
pub use self::material::{AlphaMode, Material};
pub use self::mesh::{Mesh, Topology, Vertices};
pub use self::model::{Model, Node, Part};
pub use self::panorama::Panorama;
pub use self::shape::Shape;
pub use self::text::TextBlock;
pub use self::texture::{Footprint, Texture, Wrap};
