//! Where things stand at rest: node matrices, instances, morph targets and skins.

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};

use super::container::File;
use super::{Result, get, json};
use crate::Vertices;

fn compose(translation: [f32; 3], rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Mat4 {
    let rotation = rotation.and_then(|xyzw| Vec4::from(xyzw).try_normalize());
    Mat4::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
        translation.into(),
    )
}

/// From a node's space to its parent's.
pub(super) fn local_matrix(node: &json::Node) -> Mat4 {
    match &node.matrix {
        Some(columns) => Mat4::from_cols_array(columns),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

/// How many times a node draws its mesh.
pub(super) fn instance_count(file: &File, node: &json::Node) -> Result<usize> {
    let accessor = node.extensions.instancing.as_ref().and_then(|instancing| {
        let json::InstanceAttributes { translation, rotation, scale } = instancing.attributes;
        translation.or(rotation).or(scale)
    });
    accessor.map_or(Ok(1), |accessor| file.count(accessor))
}

/// From each instance's space to its node's.
pub(super) fn instances(file: &File, node: &json::Node) -> Result<Vec<Mat4>> {
    let Some(json::Instancing { attributes }) = &node.extensions.instancing else {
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

/// For each joint of a skin, the matrix from the mesh's space to the model's. `placed` has the
/// matrix of every node in the scene.
pub(super) fn joints(file: &File, skin: usize, placed: &[Option<Mat4>]) -> Result<Vec<Mat4>> {
    let skin = get(&file.root.skins, skin, "skin")?;
    file.will_read(skin.joints.len(), 16)?;
    let count = skin.inverse_bind_matrices.map_or(Ok(0), |accessor| file.count(accessor))?;
    let count = count.min(placed.len());
    let unbind = file.read(skin.inverse_bind_matrices, count, |m| Mat4::from_cols_array(&m))?;
    let joint = |(i, &node): (usize, &usize)| {
        let unbind = unbind.get(i).copied().unwrap_or_default();
        // A joint outside the scene leaves its vertices as they were bound.
        Ok(get(placed, node, "joint node")?.map_or(Mat4::IDENTITY, |matrix| matrix * unbind))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

pub(super) fn morph(
    file: &File,
    vertices: &mut Vertices,
    targets: &[json::Attributes],
    weights: &[f32],
) -> Result<()> {
    let count = vertices.positions.len();
    file.will_read(targets.len(), 1)?;
    for (target, &weight) in targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for (values, accessor) in
            [(&mut vertices.positions, target.position), (&mut vertices.normals, target.normal)]
        {
            for (value, change) in
                values.iter_mut().zip(file.read(accessor, count, Vec3::from_array)?)
            {
                *value += change * weight;
            }
        }
    }
    Ok(())
}

pub(super) fn bend(
    file: &File,
    vertices: &mut Vertices,
    attributes: &json::Attributes,
    joints: &[Mat4],
) -> Result<()> {
    let count = vertices.positions.len();
    let bones = file.read(attributes.joints, count, |bones: [f32; 4]| bones.map(|b| b as usize))?;
    let weights = file.read(attributes.weights, count, Vec4::from_array)?;
    for (vertex, (bones, weights)) in bones.into_iter().zip(weights).enumerate() {
        let total = weights.element_sum();
        let weights = if total > 0.0 { weights / total } else { Vec4::X };
        let mut matrix = Mat4::ZERO;
        for (bone, weight) in bones.into_iter().zip(weights.to_array()).filter(|(_, w)| *w != 0.0) {
            matrix += *get(joints, bone, "joint")? * weight;
        }
        vertices.positions[vertex] = matrix.transform_point3(vertices.positions[vertex]);
        if let Some(normal) = vertices.normals.get_mut(vertex) {
            *normal = (Mat3::from_mat4(matrix).inverse().transpose() * *normal).normalize_or_zero();
        }
    }
    Ok(())
}
