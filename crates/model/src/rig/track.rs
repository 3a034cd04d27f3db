//! Keyframes.

use glam::Quat;

/// What a track changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    /// Three values a key.
    Translation,
    /// Four values a key: a unit quaternion, with w last.
    Rotation,
    /// Three values a key.
    Scale,
    /// One value a key for each morph target of the node's mesh.
    Weights,
}

/// What lies between two keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    /// The earlier one.
    Step,
    /// A straight line, or for a rotation the shorter arc.
    Linear,
}

/// One property of one joint, over time. The first key holds before it, and the last after.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// A place in [`Rig::joints`](super::Rig::joints).
    pub node: usize,
    /// What it changes.
    pub property: Property,
    /// What lies between keys.
    pub interpolation: Interpolation,
    /// When each key is, in seconds and in order. There is at least one.
    pub times: Vec<f32>,
    /// The values of all the keys, one key after another.
    pub values: Vec<f32>,
}

impl Track {
    pub(super) fn value_at(&self, time: f32) -> Vec<f32> {
        let width = self.values.len() / self.times.len();
        let key = |index: usize| &self.values[index * width..][..width];
        let next = self.times.partition_point(|&at| at <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return key(next.saturating_sub(1)).to_vec();
        }
        let (from, to) = (key(next - 1), key(next));
        let share = (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1]);
        if self.property == Property::Rotation {
            return Quat::from_slice(from).slerp(Quat::from_slice(to), share).to_array().into();
        }
        from.iter().zip(to).map(|(from, to)| from + (to - from) * share).collect()
    }
}
