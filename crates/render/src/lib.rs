//! Draws models, lights and a camera to pixels on the CPU.
//!
//! Triangles are sorted into bands of rows. Each band finds what its four samples a pixel see,
//! and only then shades it, once for each surface in a pixel.
//!
//! Invariants:
//! - No I/O, no GPU and no state between renders: the same input gives the same pixels, on any
//!   number of threads. Work runs on rayon's pool and blocks the caller.
//! - Lit surfaces follow three.js's `MeshStandardMaterial`: its light units, GGX, ACES filmic tone
//!   mapping, and blending in sRGB. Unlit surfaces, lines and backdrops keep their exact colour.
//! - No scene causes a panic. An item whose matrix is not finite is left out.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use ngram_model::{Material, Shape, color, glam::Mat4};
//! use ngram_render::{Framing, Item, Scene, Side, Style, View, render};
//!
//! let gold = Material::new(color::hex(0xffd27a), 1.0, 0.2);
//! let ring = Item::new(Shape::Torus.mesh(), gold, Mat4::IDENTITY);
//! let camera = Framing::of(ring.bounds()).camera(Side::Perspective.direction(), None);
//! let mut scene = Scene::new(vec![ring]);
//! scene.style = Style::Studio;
//!
//! let pictures = render(&scene, &[View::square(camera, 256)], &AtomicBool::new(false))?;
//! assert!(pictures[0].to_jpeg()?.starts_with(&[0xff, 0xd8]));
//! # Ok::<(), ngram_render::RenderError>(())
//! ```

mod atmosphere;
mod camera;
mod error;
mod frame;
mod ink;
mod label;
mod picture;
mod raster;
mod rig;
mod scene;
mod shade;

pub use self::atmosphere::Atmosphere;
pub use self::camera::{Camera, Framing, Projection, Side, View, orbit_direction};
pub use self::error::RenderError;
pub use self::frame::render;
pub use self::ink::{Legend, Sheet};
pub use self::label::{Card, Label, Mount};
pub use self::picture::Picture;
pub use self::rig::{Backdrop, DirectionalLight, Falloff, Fog, HemisphereLight, PointLight, Rig};
pub use self::scene::{Item, Scene, Style};
pub use self::shade::{Environment, Sky};
