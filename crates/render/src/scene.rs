//! What is to be drawn.

use std::sync::Arc;

use glam::{Mat4, Vec3};
use ngram_model::{Bounds, Material, Mesh, Part, color};

use crate::{Label, Legend, PointLight, Rig};

/// One mesh in one material, placed in the world.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Item {
    /// The geometry. Lines and points are unlit, and keep their width at any distance.
    pub mesh: Arc<Mesh>,
    /// The surface.
    pub material: Arc<Material>,
    /// From the mesh's space to the world's.
    pub matrix: Mat4,
    /// Whether it darkens other things; at first it does.
    pub casts_shadow: bool,
    /// Its place in [`Legend::names`]. Items that share one are labelled as one thing.
    pub name: Option<u32>,
}

impl Item {
    /// Places a mesh.
    pub fn new(mesh: Arc<Mesh>, material: impl Into<Arc<Material>>, matrix: Mat4) -> Self {
        Self { mesh, material: material.into(), matrix, casts_shadow: true, name: None }
    }

    /// Places a part of a model that is itself placed by `world_from_model`.
    pub fn of_part(part: &Part, world_from_model: Mat4) -> Self {
        Self::new(part.mesh.clone(), part.material.clone(), world_from_model * part.matrix)
    }

    /// The exact box around it in the world.
    pub fn bounds(&self) -> Bounds {
        self.mesh.bounds_under(self.matrix)
    }
}

/// How a scene is shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Style {
    /// Under its own rig and point lights.
    #[default]
    Scene,
    /// In its own materials, under [`Rig::studio`] alone.
    Studio,
    /// As in the studio but dimmer, with every surface a plain grey.
    Clay,
    /// The edges of every triangle, hidden ones too, on a light backdrop.
    Wireframe,
}

impl Style {
    /// The material that replaces every other, if any.
    pub(crate) fn material(self) -> Option<Material> {
        match self {
            Self::Scene | Self::Studio => None,
            Self::Clay => Some(Material::new(color::hex(0xaaaeb9), 0.0, 0.65)),
            Self::Wireframe => Some(Material::unlit(color::hex(0x27324e))),
        }
    }
}

/// Everything in a picture but the camera. Start from [`Scene::new`] and set the fields.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Scene {
    /// What is drawn.
    pub items: Vec<Item>,
    /// Drawn over everything whatever the depth and style: edges only, in their base colour.
    pub overlay: Vec<Item>,
    /// Text.
    pub labels: Vec<Label>,
    /// How it is shown.
    pub style: Style,
    /// The lights, backdrop and exposure of [`Style::Scene`].
    pub rig: Rig,
    /// Lamps that shine in [`Style::Scene`], at most [`Scene::MAX_POINT_LIGHTS`].
    pub point_lights: Vec<PointLight>,
    /// Whether to draw the grid at y = 0: 20 m across in 1 m cells. It catches shadows and hides
    /// nothing.
    pub ground: bool,
    /// The subject. Shadows around it stay sharp however large the rest of the scene is.
    pub focus: Option<Bounds>,
    /// Names and a scale, to be written over each picture.
    pub legend: Option<Legend>,
}

impl Scene {
    /// The most point lights in a scene.
    pub const MAX_POINT_LIGHTS: usize = 64;

    /// The items under the default rig, with no ground.
    pub fn new(items: Vec<Item>) -> Self {
        Self { items, ..Self::default() }
    }

    /// The exact box around the items, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::of_all(self.items.iter().map(Item::bounds))
    }

    /// Adds a mesh's edges to the overlay, in a linear colour.
    pub fn outline(&mut self, mesh: Arc<Mesh>, matrix: Mat4, color: Vec3) {
        self.overlay.push(Item::new(mesh, Material::unlit(color), matrix));
    }
}
