//! A worker's description of its scene. Bulk data lies in a file of raw arrays beside it.
//!
//! Axes are Blender's, and a matrix is its columns.

use std::collections::HashMap;

use bytemuck::Pod;
use glam::{DMat4, DVec4, Mat4};
use serde::Deserialize;
use serde_json::Value;

use super::{Unusable, warnings::Loss};

/// Turns Z up into Y up.
const GLTF_FROM_BLENDER: DMat4 = DMat4::from_cols(DVec4::X, DVec4::NEG_Z, DVec4::Y, DVec4::W);

#[derive(Debug, Deserialize)]
pub(crate) struct Scene {
    /// Whether the stock exporter has written all of it, which is then what counts.
    pub(super) stock: bool,
    /// Whether it has written some materials.
    pub(super) swatches: bool,
    pub(super) nodes: Vec<Node>,
    /// Of each node, in the world.
    pub(super) matrices: Span,
    /// The id of a shape, and the place in `paints` of the paint of each of its slots.
    pub(super) outfits: Vec<(u64, Vec<usize>)>,
    /// By id: those that the last revision did not have.
    pub(super) shapes: Vec<(u64, Shape)>,
    pub(super) paints: Vec<Paint>,
    /// The PNG and JPEG files that the last revision did not have, by name.
    pub(super) pictures: HashMap<String, Span>,
    pub(super) skins: Vec<Skin>,
    /// `None` if they are as in the last revision.
    pub(super) clips: Option<Vec<Clip>>,
    pub(super) triangles: u64,
    pub(super) losses: Vec<Loss>,
    pub(super) object_count: u64,
    /// The name and type of the first objects.
    pub(super) objects: Vec<(String, String)>,
    /// Their locations and dimensions.
    pub(super) measures: Span,
}

/// An object, a bone, or an instance, which has no name.
#[derive(Debug, Deserialize)]
pub(super) struct Node {
    pub(super) name: Option<String>,
    pub(super) parent: Option<usize>,
    pub(super) outfit: Option<usize>,
    pub(super) extras: Option<Value>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Shape {
    pub(super) positions: Span,
    pub(super) vertex_of_corner: Span,
    /// Three corners each.
    pub(super) triangles: Span,
    /// Absent if all are in the first slot.
    pub(super) slot_of_triangle: Option<Span>,
    pub(super) normals: Layer,
    pub(super) slots: Vec<Slot>,
    /// Triples of a vertex, a joint and a weight, in order of vertex.
    pub(super) weights: Option<Span>,
}

/// What one material reads of a shape.
#[derive(Debug, Deserialize)]
pub(super) struct Slot {
    pub(super) uvs: Option<Layer>,
    pub(super) colors: Option<Layer>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Layer {
    pub(super) values: Span,
    /// Or else by vertex.
    pub(super) by_corner: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Paint {
    Values(Box<super::paint::Values>),
    /// The fingerprint of a swatch.
    Stock(String),
}

#[derive(Debug, Deserialize)]
pub(super) struct Skin {
    pub(super) node: usize,
    /// Nodes. The first is the armature, which holds the vertices that no bone does.
    pub(super) joints: Vec<usize>,
    pub(super) unbinding: Span,
}

#[derive(Debug, Deserialize)]
pub(super) struct Clip {
    pub(super) name: String,
    pub(super) nodes: Vec<usize>,
    pub(super) first_frame: i32,
    pub(super) frame_rate: f32,
    /// Of each node in its parent, frame after frame.
    pub(super) matrices: Span,
}

/// The first byte of an array, and its length in bytes.
#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Span(usize, usize);

/// The file of arrays, as words so that it is aligned for them.
pub(super) struct Arrays(pub(super) Vec<u32>);

impl Arrays {
    pub(super) fn get<T: Pod>(&self, Span(start, length): Span) -> Result<&[T], Unusable> {
        let bytes: &[u8] = bytemuck::cast_slice(&self.0);
        let span = bytes.get(start..).and_then(|rest| rest.get(..length));
        span.and_then(|span| bytemuck::try_cast_slice(span).ok()).ok_or(Unusable::Inconsistent)
    }

    /// In glTF's axes.
    pub(super) fn matrices(&self, span: Span) -> Result<Vec<DMat4>, Unusable> {
        let convert = |columns: &[f32; 16]| {
            let matrix = Mat4::from_cols_array(columns).as_dmat4();
            GLTF_FROM_BLENDER * matrix * GLTF_FROM_BLENDER.transpose()
        };
        Ok(self.get(span)?.iter().map(convert).collect())
    }
}

/// A point or a direction in glTF's axes.
pub(super) fn y_up([x, y, z]: [f32; 3]) -> [f32; 3] {
    [x, z, 0.0 - y]
}
