//! How a model moves: its joints, the meshes that follow them, and an animation that loops.

mod deform;
mod track;

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3};

pub use self::deform::{Deform, Target};
pub use self::track::{Interpolation, Property, Track};
use crate::Mesh;

/// Everything that it takes to pose a model. Every index in it is in range.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rig {
    /// One for each of [`Model::nodes`](crate::Model::nodes), at rest. Parents come first.
    pub joints: Vec<Joint>,
    /// The skeletons.
    pub skins: Vec<Skin>,
    /// One for each of [`Model::parts`](crate::Model::parts).
    pub bindings: Vec<Binding>,
    /// How long the loop is, which is above zero.
    pub seconds: f32,
    /// What changes during it.
    pub tracks: Vec<Track>,
}

/// Where a node stands in its parent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    /// The parent's place in [`Rig::joints`].
    pub parent: Option<usize>,
    /// Applied last.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Applied first.
    pub scale: Vec3,
}

/// The joints that bend a mesh.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skin {
    /// Places in [`Rig::joints`], which [`Deform::bones`] count through.
    pub joints: Vec<usize>,
    /// For each of them, from the mesh's space to the joint's.
    pub unbind: Vec<Mat4>,
}

/// How one part follows the joints.
#[derive(Debug, Clone)]
pub struct Binding {
    /// The joint that carries it, unless a skin does.
    pub node: usize,
    /// Where this instance stands within that joint.
    pub matrix: Mat4,
    /// The geometry, neither morphed nor bent.
    pub mesh: Arc<Mesh>,
    /// A place in [`Rig::skins`]. A skin puts vertices straight into the model's space.
    pub skin: Option<usize>,
    /// How its vertices move, if they do.
    pub deform: Option<Arc<Deform>>,
    /// How much of each morph target it has at rest.
    pub weights: Vec<f32>,
}

impl Rig {
    /// Each part's mesh and matrix, this long after the animation first began.
    pub(crate) fn pose_at(&self, seconds: f64) -> Vec<(Arc<Mesh>, Mat4)> {
        let time = seconds.rem_euclid(self.seconds.into()) as f32;
        let mut joints = self.joints.clone();
        let mut weights = vec![None; joints.len()];
        for track in &self.tracks {
            let (joint, value) = (&mut joints[track.node], track.value_at(time));
            match track.property {
                Property::Translation => joint.translation = Vec3::from_slice(&value),
                Property::Rotation => joint.rotation = Quat::from_slice(&value),
                Property::Scale => joint.scale = Vec3::from_slice(&value),
                Property::Weights => weights[track.node] = Some(value),
            }
        }
        let mut placed: Vec<Mat4> = Vec::with_capacity(joints.len());
        for Joint { parent, translation, rotation, scale } in joints {
            let local = Mat4::from_scale_rotation_translation(scale, rotation, translation);
            placed.push(parent.map_or(local, |parent| placed[parent] * local));
        }
        pose(&self.bindings, &self.skins, &placed, |node| weights[node].as_deref())
    }
}

/// Each binding's mesh and matrix, given every joint's matrix and any weights that are not at rest.
pub(crate) fn pose<'a>(
    bindings: &'a [Binding],
    skins: &[Skin],
    model_from_joint: &[Mat4],
    weights: impl Fn(usize) -> Option<&'a [f32]>,
) -> Vec<(Arc<Mesh>, Mat4)> {
    let bend = |Skin { joints, unbind }: &Skin| -> Vec<Mat4> {
        joints.iter().zip(unbind).map(|(&at, &unbind)| model_from_joint[at] * unbind).collect()
    };
    let skins: Vec<_> = skins.iter().map(bend).collect();
    let mut posed = Vec::with_capacity(bindings.len());
    for instances in bindings.chunk_by(|a, b| a.node == b.node && Arc::ptr_eq(&a.mesh, &b.mesh)) {
        let Binding { node, mesh, skin, deform, weights: at_rest, .. } = &instances[0];
        let bones = skin.map_or(&[][..], |skin| &skins[skin]);
        let weights = weights(*node).unwrap_or(at_rest);
        let deformed = deform.as_ref().and_then(|deform| deform.apply(mesh, weights, bones));
        let mesh = deformed.map_or_else(|| mesh.clone(), Arc::new);
        let carrier = if skin.is_some() { Mat4::IDENTITY } else { model_from_joint[*node] };
        posed.extend(instances.iter().map(|it| (mesh.clone(), carrier * it.matrix)));
    }
    posed
}
