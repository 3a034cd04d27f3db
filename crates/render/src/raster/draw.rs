//! An item made ready for any lens.

use glam::{Mat3A, Mat4};
use ngram_model::{AlphaMode, Material, Mesh, Topology};

use crate::Item;

/// How a draw competes for a sample.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pass {
    /// The nearest wins.
    Opaque,
    /// The nearest wins, where its alpha reaches this.
    Masked(f32),
    /// Layered over what is opaque.
    Translucent,
    /// Always wins.
    Overlay,
}

#[derive(Clone)]
pub(crate) struct Draw<'a> {
    pub mesh: &'a Mesh,
    pub material: &'a Material,
    pub matrix: Mat4,
    /// Takes normals to the world, at any length.
    pub normal_matrix: Mat3A,
    /// −1 if the matrix mirrors, which reverses the winding; else 1.
    pub handedness: f32,
    pub pass: Pass,
    /// Whether it is filled triangles, rather than edges, lines or points.
    pub filled: bool,
    /// Whether it is filled, opaque and without textures, so that its colour changes gradually.
    pub plain: bool,
    /// Whether its material stands in for the item's own, and so for its vertex colours.
    pub repainted: bool,
    pub casts_shadow: bool,
    pub name: Option<u32>,
}

impl<'a> Draw<'a> {
    /// `None` if the item is nowhere.
    pub(crate) fn new(
        item: &'a Item,
        paint: Option<&'a Material>,
        edges_only: bool,
    ) -> Option<Self> {
        let material = paint.unwrap_or(&item.material);
        let bounds = item.mesh.bounds().transformed(item.matrix);
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = Mat3A::from_mat4(item.matrix);
        let handedness = if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 };
        let filled = !edges_only && item.mesh.topology() == Topology::Triangles;
        (item.matrix.is_finite() && bounds.radius().is_finite()).then(|| Self {
            mesh: &item.mesh,
            material,
            matrix: item.matrix,
            // Cofactors, which unlike the inverse survive an item squashed flat.
            normal_matrix: Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness,
            handedness,
            pass: match material.alpha_mode {
                AlphaMode::Blend => Pass::Translucent,
                _ if material.transmission > 0.0 => Pass::Translucent,
                AlphaMode::Mask(cutoff) => Pass::Masked(cutoff),
                AlphaMode::Opaque => Pass::Opaque,
            },
            filled,
            plain: filled
                && (material.alpha_mode, material.transmission) == (AlphaMode::Opaque, 0.0)
                && material.textures().next().is_none(),
            repainted: paint.is_some(),
            casts_shadow: item.casts_shadow && filled,
            name: item.name,
        })
    }

    /// The draw as a light sees it: there wherever it blocks at least half.
    pub(crate) fn as_caster(&self) -> Option<Self> {
        let pass = match self.material.alpha_mode {
            AlphaMode::Opaque => Pass::Opaque,
            AlphaMode::Mask(cutoff) => Pass::Masked(cutoff),
            AlphaMode::Blend => Pass::Masked(0.5),
        };
        (self.casts_shadow && self.material.transmission <= 0.5)
            .then(|| Self { pass, ..self.clone() })
    }

    /// The vertices of one element. A segment or a point repeats its last.
    #[inline]
    pub(crate) fn corners(&self, element: u32) -> [usize; 3] {
        let count = self.mesh.topology().corners();
        let indices = &self.mesh.indices()[element as usize * count..][..count];
        [indices[0] as usize, indices[count / 2] as usize, indices[count - 1] as usize]
    }
}
