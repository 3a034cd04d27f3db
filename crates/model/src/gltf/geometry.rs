//! One glTF primitive to one mesh.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::container::File;
use super::{Result, json, malformed, pose};
use crate::{Mesh, Topology, Vertices};

/// How a primitive's indices are strung together.
#[derive(Clone, Copy)]
enum Mode {
    List(Topology),
    LineLoop,
    LineStrip,
    TriangleStrip,
    TriangleFan,
}

impl Mode {
    fn from_code(code: Option<u32>) -> Result<Self> {
        Ok(match code {
            Some(0) => Self::List(Topology::Points),
            Some(1) => Self::List(Topology::Lines),
            Some(2) => Self::LineLoop,
            Some(3) => Self::LineStrip,
            Some(4) | None => Self::List(Topology::Triangles),
            Some(5) => Self::TriangleStrip,
            Some(6) => Self::TriangleFan,
            Some(code) => return Err(malformed(format!("{code} is not a primitive mode"))),
        })
    }

    /// How many whole elements `indices` indices make.
    fn elements(self, indices: usize) -> usize {
        match self {
            Self::List(topology) => indices / topology.corners(),
            Self::LineLoop => indices,
            Self::LineStrip => indices.saturating_sub(1),
            Self::TriangleStrip | Self::TriangleFan => indices.saturating_sub(2),
        }
    }

    fn unroll(self, mut run: Vec<u32>) -> (Topology, Vec<u32>) {
        let each = 0..self.elements(run.len());
        match self {
            Self::List(topology) => {
                run.truncate(each.end * topology.corners());
                (topology, run)
            }
            Self::LineLoop | Self::LineStrip => {
                (Topology::Lines, each.flat_map(|i| [run[i], run[(i + 1) % run.len()]]).collect())
            }
            Self::TriangleStrip => {
                let triangle = |i: usize| [run[i], run[i + 1 + i % 2], run[i + 2 - i % 2]];
                (Topology::Triangles, each.flat_map(triangle).collect())
            }
            Self::TriangleFan => {
                (Topology::Triangles, each.flat_map(|i| [run[0], run[i + 1], run[i + 2]]).collect())
            }
        }
    }
}

/// A primitive whose size is known, so that it can be refused before it is read.
pub(super) struct Geometry<'a> {
    pub primitive: &'a json::Primitive,
    pub vertices: usize,
    indices: usize,
    mode: Mode,
}

impl<'a> Geometry<'a> {
    /// `None` if the primitive draws nothing.
    pub(super) fn measure(file: &File, primitive: &'a json::Primitive) -> Result<Option<Self>> {
        let Some(positions) = primitive.attributes.position else { return Ok(None) };
        let geometry = Self {
            primitive,
            vertices: file.count(positions)?,
            indices: file.count(primitive.indices.unwrap_or(positions))?,
            mode: Mode::from_code(primitive.mode)?,
        };
        Ok((geometry.elements() > 0).then_some(geometry))
    }

    pub(super) fn elements(&self) -> usize {
        self.mode.elements(self.indices)
    }

    /// Reads the mesh, morphed by `weights` and then bent by `joints`, if there are any.
    pub(super) fn read(&self, file: &File, weights: &[f32], joints: &[Mat4]) -> Result<Mesh> {
        let (attributes, count) = (&self.primitive.attributes, self.vertices);
        let mut vertices = Vertices {
            positions: file.read(attributes.position, count, Vec3::from_array)?,
            normals: file.read(attributes.normal, count, Vec3::from_array)?,
            uvs: [
                file.read(attributes.uv, count, Vec2::from_array)?,
                file.read(attributes.second_uv, count, Vec2::from_array)?,
            ],
            colors: file.read(attributes.color, count, Vec4::from_array)?,
        };
        pose::morph(file, &mut vertices, &self.primitive.targets, weights)?;
        if !joints.is_empty() {
            pose::bend(file, &mut vertices, attributes, joints)?;
        }
        let (topology, indices) = self.mode.unroll(match self.primitive.indices {
            None => (0..count as u32).collect(),
            indices => file.read(indices, self.indices, |[index]| index as u32)?,
        });
        Mesh::new(topology, vertices, indices).map_err(malformed)
    }
}
