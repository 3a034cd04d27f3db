//! Where things stand at rest: nodes, instances and skins.

use glam::{Mat4, Quat, Vec3, Vec4};

use super::file::File;
use super::tree::Tree;
use super::{Result, get, json};
use crate::rig::{Joint, Skin};

/// No turn at all, unless the numbers can be scaled to unit length.
pub(super) fn rotation(xyzw: Option<[f32; 4]>) -> Quat {
    xyzw.and_then(|xyzw| Vec4::from(xyzw).try_normalize()).map_or(Quat::IDENTITY, Quat::from_vec4)
}

fn compose(translation: [f32; 3], turn: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Mat4 {
    let scale = scale.map_or(Vec3::ONE, Vec3::from);
    Mat4::from_scale_rotation_translation(scale, rotation(turn), translation.into())
}

/// From a node's space to its parent's.
pub(super) fn local_matrix(node: &json::Node) -> Mat4 {
    match &node.matrix {
        Some(columns) => Mat4::from_cols_array(columns),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

/// The same, in the three parts that an animation changes.
pub(super) fn joint(node: &json::Node, parent: Option<usize>) -> Joint {
    let (scale, turn, translation) = match node.matrix {
        Some(_) => {
            let (scale, turn, translation) = local_matrix(node).to_scale_rotation_translation();
            (scale, Some(turn.into()), translation)
        }
        None => (node.scale.map_or(Vec3::ONE, Vec3::from), node.rotation, node.translation.into()),
    };
    Joint { parent, translation, rotation: rotation(turn), scale }
}

/// How many times a node draws its mesh.
pub(super) fn instance_count(file: &File, node: &json::Node) -> Result<usize> {
    let instancing = node.extensions.instancing.as_ref();
    let accessor = instancing.and_then(|it| it.attributes.all().into_iter().flatten().next());
    accessor.map_or(Ok(1), |accessor| file.count(accessor))
}

/// From each instance's space to its node's.
pub(super) fn instances(file: &File, node: &json::Node) -> Result<Vec<Mat4>> {
    let Some(json::Instancing { attributes }) = node.extensions.instancing.as_deref() else {
        return Ok(vec![Mat4::IDENTITY]);
    };
    let count = instance_count(file, node)?;
    let translations = file.read(attributes.translation, count, |xyz| xyz)?;
    let rotations = file.read(attributes.rotation, count, |xyzw| xyzw)?;
    let scales = file.read(attributes.scale, count, |xyz| xyz)?;
    let instance = |i: usize| {
        let translation = translations.get(i).copied().unwrap_or_default();
        compose(translation, rotations.get(i).copied(), scales.get(i).copied())
    };
    Ok((0..count).map(instance).collect())
}

/// A skin that the tree's node `user` has. A joint outside the scene leaves its vertices as they
/// were bound, and they follow `user` from there.
pub(super) fn skin(file: &File, index: usize, tree: &Tree, user: usize) -> Result<Skin> {
    let json::Skin { joints, inverse_bind_matrices: stored } =
        get(&file.root.skins, index, "skin")?;
    file.will_read(joints.len(), 16)?;
    let count = stored.map_or(Ok(0), |accessor| file.count(accessor))?.min(joints.len());
    let unbind = file.read(*stored, count, |columns| Mat4::from_cols_array(&columns))?;
    let unmoved = Some(tree.nodes[user].matrix.inverse()).filter(Mat4::is_finite);
    let (joints, unbind) = (joints.iter().enumerate())
        .map(|(i, &joint)| match tree.place_of(joint) {
            Some(place) => (place, unbind.get(i).copied().unwrap_or_default()),
            None => (user, unmoved.unwrap_or_default()),
        })
        .unzip();
    Ok(Skin { joints, unbind })
}
