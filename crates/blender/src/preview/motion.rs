//! Places nodes in their parents, at rest and over time.

use glam::{DMat4, DQuat, DVec3};
use serde_json::json;

use super::{
    Unusable,
    document::{Array, Blob, Document, Fresh, Node, push},
    scene::{self, Arrays},
};

/// Less than this, relative to the size of what is compared, is Blender's rounding.
const NOISE: f64 = 1e-5;

#[derive(Clone, Copy)]
struct Pose {
    translation: DVec3,
    rotation: DQuat,
    scale: DVec3,
}

impl Pose {
    /// The nearest to `matrix`, which may be sheared or flat.
    fn of(matrix: DMat4) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation.normalize() } else { DQuat::IDENTITY };
        Self { translation, rotation, scale }
    }
}

impl Node {
    /// Only a node that is never animated may have a matrix, which it needs if it is sheared.
    pub(super) fn place(&mut self, matrix: DMat4, is_animated: bool) {
        let Pose { translation, rotation, scale } = Pose::of(matrix);
        let posed = DMat4::from_scale_rotation_translation(scale, rotation, translation);
        if is_animated || posed.abs_diff_eq(matrix, NOISE * scale.abs().max_element()) {
            self.translation = Some(translation.as_vec3().into()).filter(|it| *it != [0.0; 3]);
            self.rotation =
                Some(rotation.as_quat().into()).filter(|it| *it != [0.0, 0.0, 0.0, 1.0]);
            self.scale = Some(scale.as_vec3().into()).filter(|it| *it != [1.0; 3]);
        } else {
            self.matrix = Some(matrix.as_mat4().to_cols_array().into());
        }
    }
}

/// A glTF animation apart from any document.
#[derive(Debug)]
pub(super) struct Clip {
    name: String,
    blob: Blob,
    times: Array,
    /// A node, the property of it that changes, and its value at each time.
    channels: Vec<(usize, &'static str, Array)>,
}

impl Clip {
    /// `None` if nothing moves.
    pub(super) fn new(
        clip: scene::Clip,
        arrays: &Arrays,
        fresh: &mut Fresh,
    ) -> Result<Option<Self>, Unusable> {
        let scene::Clip { name, nodes, first_frame, frame_rate, matrices } = clip;
        let matrices = arrays.matrices(matrices)?;
        let frames = matrices.len() / nodes.len().max(1);
        // Times cannot be negative.
        let time = |frame| [(first_frame.max(0) as usize + frame) as f32 / frame_rate];
        let mut bytes = Vec::new();
        let times = Array::write_bounded(&mut bytes, &(0..frames).map(time).collect::<Vec<_>>());

        let mut channels = Vec::new();
        for (track, &node) in nodes.iter().enumerate() {
            let (mut translations, mut rotations, mut scales) = (vec![], vec![], vec![]);
            let mut last = DQuat::IDENTITY;
            for &matrix in matrices.iter().skip(track).step_by(nodes.len()) {
                let Pose { translation, rotation, scale } = Pose::of(matrix);
                // Of a rotation's two quaternions, the one that is the shorter way from the last.
                last = if rotation.dot(last) < 0.0 { -rotation } else { rotation };
                translations.push(translation.as_vec3().to_array());
                rotations.push(last.as_quat().to_array());
                scales.push(scale.as_vec3().to_array());
            }
            channels
                .extend(changing(&mut bytes, &translations).map(|it| (node, "translation", it)));
            channels.extend(changing(&mut bytes, &rotations).map(|it| (node, "rotation", it)));
            channels.extend(changing(&mut bytes, &scales).map(|it| (node, "scale", it)));
        }
        Ok((!channels.is_empty()).then(|| Self { name, blob: fresh.add(bytes), times, channels }))
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().map(|&(node, ..)| node)
    }

    pub(super) fn add_to(&self, document: &mut Document) {
        let input = document.accessor(self.blob, &self.times);
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for (node, path, values) in &self.channels {
            let output = document.accessor(self.blob, values);
            let sampler = push(&mut samplers, json!({"input": input, "output": output}));
            channels.push(json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        }
        document
            .animations
            .push(json!({"name": self.name, "samplers": samplers, "channels": channels}));
    }
}

/// Writes `values`, unless they stay the same or are not finite.
fn changing<const N: usize>(bytes: &mut Vec<u8>, values: &[[f32; N]]) -> Option<Array> {
    let first = values.first()?;
    let differs = |(a, b): (&f32, &f32)| (a - b).abs() > NOISE as f32 * a.abs().max(1.0);
    let changes = values.iter().any(|value| first.iter().zip(value).any(differs));
    let is_finite = values.as_flattened().iter().all(|number| number.is_finite());
    (changes && is_finite).then(|| Array::write(bytes, values))
}

/// Adds a skin, and has its node wear it.
pub(super) fn add_skin(
    skin: &scene::Skin,
    arrays: &Arrays,
    document: &mut Document,
    fresh: &mut Fresh,
) -> Result<(), Unusable> {
    let columns = |matrix: DMat4| matrix.as_mat4().to_cols_array();
    let matrices: Vec<_> = arrays.matrices(skin.unbinding)?.into_iter().map(columns).collect();
    let mut bytes = Vec::new();
    let array = Array::write(&mut bytes, &matrices);
    let unbinding = document.accessor(fresh.add(bytes), &array);
    let node = document.nodes.get_mut(skin.node).ok_or(Unusable::Inconsistent)?;
    let json = json!({"joints": skin.joints, "inverseBindMatrices": unbinding});
    node.skin = node.mesh.map(|_| push(&mut document.skins, json));
    Ok(())
}
