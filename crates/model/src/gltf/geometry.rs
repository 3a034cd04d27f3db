//! One glTF primitive to one mesh.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::draco::Draco;
use super::file::File;
use super::{Result, json, malformed};
use crate::rig::{Deform, Target};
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
    fn from_code(code: Option<usize>) -> Result<Self> {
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
    /// Its mesh, and its place within that.
    pub at: (usize, usize),
    pub primitive: &'a json::Primitive,
    pub vertices: usize,
    /// Whether joints bend it.
    pub skinned: bool,
    /// How many morph targets are needed.
    pub targets: usize,
    indices: usize,
    mode: Mode,
}

impl<'a> Geometry<'a> {
    /// `None` if the primitive draws nothing.
    pub(super) fn measure(
        file: &File,
        at: (usize, usize),
        primitive: &'a json::Primitive,
        has_skin: bool,
        targets: usize,
    ) -> Result<Option<Self>> {
        let json::Attributes { position, joints, weights, .. } = primitive.attributes;
        let Some(positions) = position else { return Ok(None) };
        let geometry = Self {
            at,
            primitive,
            vertices: file.count(positions)?,
            skinned: has_skin && joints.and(weights).is_some(),
            targets,
            indices: file.count(primitive.indices.unwrap_or(positions))?,
            mode: Mode::from_code(primitive.mode)?,
        };
        Ok((geometry.elements() > 0 && geometry.vertices > 0).then_some(geometry))
    }

    pub(super) fn elements(&self) -> usize {
        self.mode.elements(self.indices)
    }

    /// The mesh as it is stored, and how it moves.
    pub(super) fn read(&self, file: &File) -> Result<(Arc<Mesh>, Option<Arc<Deform>>)> {
        if let Some(mesh) = file.reuse.meshes.found(&self.at) {
            return Ok((mesh.clone(), None));
        }
        let packed = self.primitive.extensions.draco.as_ref();
        let draco = packed.map(|it| Draco::decode(file, it, [self.vertices, self.elements()]));
        let draco = draco.transpose()?;
        let count = draco.as_ref().map_or(self.vertices, Draco::vertices);
        let source = Source { file, primitive: self.primitive, draco, count };
        let mut vertices = Vertices {
            positions: source.read(|it| it.position, Vec3::from_array)?,
            normals: source.read(|it| it.normal, Vec3::from_array)?,
            uvs: [
                source.read(|it| it.uv, Vec2::from_array)?,
                source.read(|it| it.second_uv, Vec2::from_array)?,
            ],
            colors: source.read(|it| it.color, Vec4::from_array)?,
        };
        let (topology, mut indices) = match (&source.draco, self.primitive.indices) {
            (Some(draco), _) => (Topology::Triangles, draco.indices()),
            (None, None) => self.mode.unroll((0..count as u32).collect()),
            (None, stored) => self.mode.unroll(file.read(stored, self.indices, |[i]| i as u32)?),
        };
        if mend(&mut vertices.positions, &mut indices, topology) {
            let mesh = self.at.0;
            file.warn(format!(
                "part of mesh {mesh} is left out: vertices are missing or not finite"
            ));
        }
        let mesh = Mesh::new(topology, vertices, indices).map_err(malformed)?;
        let deform = (self.skinned || self.targets > 0).then(|| self.deform(&source).map(Arc::new));
        Ok((file.reuse.meshes.keep(&self.at, mesh), deform.transpose()?))
    }

    fn deform(&self, source: &Source) -> Result<Deform> {
        let (mut bones, mut weights) = (Vec::new(), Vec::new());
        if self.skinned {
            bones = source.read(|it| it.joints, |bones: [f32; 4]| bones.map(|it| it as u16))?;
            weights = source.read(|it| it.weights, Vec4::from_array)?;
        }
        let stored = &self.primitive.targets;
        let turns = self.primitive.attributes.normal.is_some()
            && stored.iter().take(self.targets).any(|target| target.normal.is_some());
        let changes = |accessor: Option<usize>| match accessor {
            Some(_) => source.file.read(accessor, source.count, Vec3::from_array),
            None => Ok(vec![Vec3::ZERO; source.count]),
        };
        let target = |index: usize| {
            let (position, normal) = stored.get(index).map(|it| (it.position, it.normal)).unzip();
            let normals = if turns { changes(normal.flatten())? } else { Vec::new() };
            Ok(Target { positions: changes(position.flatten())?, normals })
        };
        Ok(Deform::new(bones, weights, (0..self.targets).map(target).collect::<Result<_>>()?))
    }
}

/// Where a primitive's attributes are: in its Draco stream, or else in accessors.
struct Source<'a, 'b> {
    file: &'a File<'b>,
    primitive: &'a json::Primitive,
    draco: Option<Draco>,
    count: usize,
}

impl Source<'_, '_> {
    fn read<const N: usize, T: Clone>(
        &self,
        pick: fn(&json::Attributes) -> Option<usize>,
        convert: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        let id = self.primitive.extensions.draco.as_ref().and_then(|it| pick(&it.attributes));
        match (&self.draco, id, pick(&self.primitive.attributes)) {
            (Some(draco), Some(id), Some(accessor)) => draco.read(self.file, id, accessor, convert),
            (.., accessor) => self.file.read(accessor, self.count, convert),
        }
    }
}

/// Drops the elements that have an unusable vertex, as a GPU would, and says whether there were
/// any. If no element is sound, it changes nothing.
fn mend(positions: &mut [Vec3], indices: &mut Vec<u32>, topology: Topology) -> bool {
    let in_range = indices.iter().max().is_none_or(|&last| (last as usize) < positions.len());
    if in_range && positions.iter().all(|position| position.is_finite()) {
        return false;
    }
    let usable = |&index: &u32| positions.get(index as usize).is_some_and(|it| it.is_finite());
    let sound = indices.chunks(topology.corners()).filter(|corners| corners.iter().all(usable));
    let sound: Vec<_> = sound.flatten().copied().collect();
    let Some(inside) = sound.first().map(|&index| positions[index as usize]) else { return false };
    positions.iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = inside);
    std::mem::replace(indices, sound).len() > indices.len()
}
