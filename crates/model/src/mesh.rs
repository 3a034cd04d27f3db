//! Indexed triangles, segments and points.

use bytemuck::cast_slice;
use glam::{Mat4, Vec2, Vec3, Vec3A, Vec4};

use crate::digest::Memo;
use crate::{Bounds, Digest, MeshError};

/// What a mesh's indices spell out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topology {
    /// One index each.
    Points,
    /// Two indices each.
    Lines,
    /// Three indices each, counter-clockwise seen from the front.
    Triangles,
}

impl Topology {
    /// How many indices one element takes.
    #[inline]
    pub fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
        }
    }
}

/// Vertex attributes. Each is either empty or as long as `positions`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Vertices {
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// Unit normals. Without them, triangles are shaded flat.
    pub normals: Vec<Vec3>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear colour and alpha, which multiply the material's.
    pub colors: Vec<Vec4>,
}

/// Geometry that is known to be drawable.
#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    topology: Topology,
    vertices: Vertices,
    indices: Vec<u32>,
    bounds: Bounds,
    solid: bool,
    digest: Memo,
}

impl Mesh {
    /// Checks the vertices and indices against each other.
    pub fn new(
        topology: Topology,
        vertices: Vertices,
        indices: Vec<u32>,
    ) -> Result<Self, MeshError> {
        let count = vertices.positions.len();
        let attributes = [
            ("normals", vertices.normals.len()),
            ("texture coordinates", vertices.uvs[0].len()),
            ("second texture coordinates", vertices.uvs[1].len()),
            ("colours", vertices.colors.len()),
        ];
        if let Some((name, _)) = attributes.iter().find(|(_, len)| ![0, count].contains(len)) {
            return Err(MeshError::AttributeLength(name));
        }
        if let Some(vertex) = vertices.positions.iter().position(|p| !p.is_finite()) {
            return Err(MeshError::NotFinite(vertex));
        }
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= count) {
            return Err(MeshError::IndexOutOfRange { index, vertices: count });
        }
        let corners = topology.corners();
        if !indices.len().is_multiple_of(corners) {
            return Err(MeshError::Incomplete { indices: indices.len(), corners });
        }
        if indices.is_empty() {
            return Err(MeshError::Empty);
        }
        Ok(Self::trusted(topology, vertices, indices, false))
    }

    /// Triangles, shaded smoothly wherever they share a vertex.
    pub fn triangles(positions: Vec<Vec3>, indices: Vec<u32>) -> Result<Self, MeshError> {
        let vertices = Vertices { positions, ..Vertices::default() };
        let mut mesh = Self::new(Topology::Triangles, vertices, indices)?;
        let Vertices { positions, normals, .. } = &mut mesh.vertices;
        normals.resize(positions.len(), Vec3::ZERO);
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            for &index in triangle {
                normals[index as usize] += (b - a).cross(c - a);
            }
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        Ok(mesh)
    }

    /// One line through the points, in order.
    pub fn polyline(positions: Vec<Vec3>) -> Result<Self, MeshError> {
        let indices = (1..positions.len() as u32).flat_map(|end| [end - 1, end]).collect();
        Self::new(Topology::Lines, Vertices { positions, ..Vertices::default() }, indices)
    }

    pub(crate) fn trusted(
        topology: Topology,
        vertices: Vertices,
        indices: Vec<u32>,
        solid: bool,
    ) -> Self {
        let bounds = extent(&vertices.positions, Mat4::IDENTITY);
        Self { topology, vertices, indices, bounds, solid, digest: Memo::default() }
    }

    /// What the indices spell out.
    #[inline]
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The vertex attributes.
    #[inline]
    pub fn vertices(&self) -> &Vertices {
        &self.vertices
    }

    /// The indices, [`Topology::corners`] to an element.
    #[inline]
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// How many triangles, segments or points there are.
    pub fn element_count(&self) -> usize {
        self.indices.len() / self.topology.corners()
    }

    /// Whether the mesh is known to be closed and to face outwards, so that no back face shows
    /// from outside.
    pub fn is_solid(&self) -> bool {
        self.solid
    }

    /// A name for the content, computed once.
    pub fn digest(&self) -> Digest {
        let Vertices { positions, normals, uvs, colors } = &self.vertices;
        self.digest.get(|| {
            Digest::of_runs([
                &[self.topology as u8, self.solid.into()][..],
                cast_slice(positions),
                cast_slice(normals),
                cast_slice(&uvs[0]),
                cast_slice(&uvs[1]),
                cast_slice(colors),
                cast_slice(&self.indices),
            ])
        })
    }

    /// The box around the vertices.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The exact box around the vertices once moved. Visits them only if `matrix` turns the axes.
    pub fn bounds_under(&self, matrix: Mat4) -> Bounds {
        let keeps_axes = (0..3)
            .all(|row| matrix.row(row).truncate().cmpne(Vec3::ZERO).bitmask().count_ones() <= 1);
        let ends = [self.bounds.min, self.bounds.max];
        extent(if keeps_axes { &ends } else { &self.vertices.positions }, matrix)
    }
}

fn extent(points: &[Vec3], matrix: Mat4) -> Bounds {
    let (min, max) = points
        .iter()
        .map(|&point| matrix.transform_point3a(point.into()))
        .fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), p| (min.min(p), max.max(p)));
    Bounds { min: min.into(), max: max.into() }
}
