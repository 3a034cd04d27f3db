//! Morphing and skinning.

use bytemuck::cast_slice;
use glam::{Mat3A, Mat4, Vec3, Vec4};

use crate::digest::Memo;
use crate::{Digest, Mesh};

/// How the vertices of one mesh move.
#[derive(Debug, Clone, PartialEq)]
pub struct Deform {
    bones: Vec<[u16; 4]>,
    weights: Vec<Vec4>,
    targets: Vec<Target>,
    digest: Memo,
}

/// What one morph target adds to each vertex at full weight.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    /// To its position.
    pub positions: Vec<Vec3>,
    /// To its normal. Empty in all of a mesh's targets, or in none.
    pub normals: Vec<Vec3>,
}

impl Deform {
    pub(crate) fn new(bones: Vec<[u16; 4]>, mut weights: Vec<Vec4>, targets: Vec<Target>) -> Self {
        for shares in &mut weights {
            let total = shares.element_sum();
            *shares = if total.is_normal() { *shares / total } else { Vec4::X };
        }
        Self { bones, weights, targets, digest: Memo::default() }
    }

    /// The four joints of its skin that each vertex follows. Empty without a skin.
    pub fn bones(&self) -> &[[u16; 4]] {
        &self.bones
    }

    /// How closely it follows each, in shares that sum to 1.
    pub fn weights(&self) -> &[Vec4] {
        &self.weights
    }

    /// The morph targets.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// A name for the content, computed once.
    pub fn digest(&self) -> Digest {
        self.digest.get(|| {
            let targets = self.targets.iter().flat_map(|it| [&it.positions, &it.normals]);
            let skin = [&b"deform"[..], cast_slice(&self.bones), cast_slice(&self.weights)];
            Digest::of_runs(skin.into_iter().chain(targets.map(|run| cast_slice(run))))
        })
    }

    /// `mesh` morphed and then bent. `None` if that changes nothing or leaves it nowhere.
    pub(super) fn apply(&self, mesh: &Mesh, morph: &[f32], joints: &[Mat4]) -> Option<Mesh> {
        let targets = self.targets.iter().zip(morph).filter(|(_, weight)| **weight != 0.0);
        if joints.is_empty() && targets.clone().next().is_none() {
            return None;
        }
        let mut vertices = mesh.vertices().clone();
        for (target, &weight) in targets {
            let positions = vertices.positions.iter_mut().zip(&target.positions);
            let normals = vertices.normals.iter_mut().zip(&target.normals);
            positions.chain(normals).for_each(|(value, change)| *value += change * weight);
        }
        for (vertex, (bones, shares)) in self.bones.iter().zip(&self.weights).enumerate() {
            let joint = |i: usize| joints.get(usize::from(bones[i])).unwrap_or(&Mat4::IDENTITY);
            let matrix: Mat4 = (0..4).map(|i| *joint(i) * shares[i]).sum();
            vertices.positions[vertex] = matrix.transform_point3(vertices.positions[vertex]);
            if let Some(normal) = vertices.normals.get_mut(vertex) {
                *normal = Mat3A::from_mat4(matrix) * *normal;
            }
        }
        vertices.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        Mesh::new(mesh.topology(), vertices, mesh.indices().to_vec()).ok()
    }
}
