//! Turns Blender's face corners into glTF's vertices, one primitive for each material.

use super::{
    Unusable,
    document::{Array, Blob, Fresh},
    scene::{Arrays, Layer, Shape, Slot, y_up},
};

/// Corners whose normals are closer than this, on every axis, can share a vertex.
const SAME_NORMAL: f32 = 1e-4;
/// How many of a vertex's latest copies a corner is compared with. At the tip of a cone every
/// corner differs, and comparing all with all would take quadratic time.
const COMPARED_COPIES: usize = 16;
const NONE: u32 = u32::MAX;

/// The triangles of a shape that wear one slot's material.
#[derive(Debug)]
pub(super) struct Primitive {
    pub(super) slot: usize,
    pub(super) triangles: usize,
    pub(super) blob: Blob,
    pub(super) attributes: Vec<(&'static str, Array)>,
    pub(super) indices: Array,
}

/// `None` if the mesh is not valid: an index is out of range, or a position is not finite.
pub(super) fn weld(
    shape: &Shape,
    arrays: &Arrays,
    fresh: &mut Fresh,
) -> Result<Option<Vec<Primitive>>, Unusable> {
    let positions: &[[f32; 3]] = arrays.get(shape.positions)?;
    let vertex_of_corner: &[u32] = arrays.get(shape.vertex_of_corner)?;
    let triangles: &[[u32; 3]] = arrays.get(shape.triangles)?;
    let within =
        |indices: &[u32], count| indices.iter().max().is_none_or(|&it| (it as usize) < count);
    if !(within(vertex_of_corner, positions.len())
        && within(triangles.as_flattened(), vertex_of_corner.len())
        && positions.as_flattened().iter().all(|it| it.is_finite()))
    {
        return Ok(None);
    }

    let mut by_slot = vec![Vec::new(); shape.slots.len()];
    let slots: &[u32] = shape.slot_of_triangle.map_or(Ok(&[][..]), |span| arrays.get(span))?;
    for (index, triangle) in triangles.iter().enumerate() {
        let slot = slots.get(index).map_or(0, |&slot| slot as usize);
        by_slot.get_mut(slot).ok_or(Unusable::Inconsistent)?.push(*triangle);
    }
    let influences = shape.weights.map(|span| arrays.get(span)).transpose()?;
    let influences = influences.map(|triples| strongest(triples, positions.len()));
    let mut mesh =
        Mesh { arrays, positions, vertex_of_corner, latest: vec![NONE; positions.len()] };

    let mut primitives = Vec::new();
    for (slot, triangles) in by_slot.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        let welded = mesh.weld(triangles.as_flattened(), shape.normals, &shape.slots[slot])?;
        primitives.push(welded.write(slot, positions, influences.as_deref(), fresh));
    }
    Ok(Some(primitives))
}

struct Mesh<'a> {
    arrays: &'a Arrays,
    positions: &'a [[f32; 3]],
    vertex_of_corner: &'a [u32],
    /// For each vertex, its latest copy in the primitive that is being made.
    latest: Vec<u32>,
}

/// Each list but `indices` has an entry for each copy of a vertex, or none at all.
#[derive(Default)]
struct Welded {
    vertices: Vec<u32>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
    indices: Vec<[u32; 1]>,
}

impl<'a> Mesh<'a> {
    fn weld(&mut self, corners: &[u32], normals: Layer, slot: &Slot) -> Result<Welded, Unusable> {
        let normal_at = self.reader::<3>(Some(normals))?;
        let (uv_at, color_at) = (self.reader(slot.uvs)?, self.reader(slot.colors)?);
        let mut welded = Welded { indices: Vec::with_capacity(corners.len()), ..Welded::default() };
        let mut earlier = Vec::new();
        for &corner in corners {
            let vertex = self.vertex_of_corner[corner as usize];
            let normal = normal_at(corner, vertex).unwrap_or_default();
            let (uv, color) = (uv_at(corner, vertex), color_at(corner, vertex));
            let latest = &mut self.latest[vertex as usize];
            let exists = |copy: u32| (copy != NONE).then_some(copy as usize);
            let copies = std::iter::successors(exists(*latest), |&copy| exists(earlier[copy]));
            let same = copies.take(COMPARED_COPIES).find(|&copy| {
                welded.uvs.get(copy) == uv.as_ref()
                    && welded.colors.get(copy) == color.as_ref()
                    && (0..3).all(|i| (welded.normals[copy][i] - normal[i]).abs() < SAME_NORMAL)
            });
            let copy = same.unwrap_or_else(|| {
                earlier.push(std::mem::replace(latest, welded.vertices.len() as u32));
                welded.vertices.push(vertex);
                welded.normals.push(normal);
                welded.uvs.extend(uv);
                welded.colors.extend(color);
                *latest as usize
            });
            welded.indices.push([copy as u32]);
        }
        welded.vertices.iter().for_each(|&vertex| self.latest[vertex as usize] = NONE);
        Ok(welded)
    }

    /// Gives a layer's value at a corner and its vertex.
    fn reader<const N: usize>(
        &self,
        layer: Option<Layer>,
    ) -> Result<impl Fn(u32, u32) -> Option<[f32; N]> + use<'a, N>, Unusable> {
        let by_corner = layer.is_some_and(|layer| layer.by_corner);
        let numbers = layer.map_or(Ok(&[][..]), |layer| self.arrays.get::<f32>(layer.values))?;
        let (rows, _) = numbers.as_chunks();
        let count = if by_corner { self.vertex_of_corner.len() } else { self.positions.len() };
        if layer.is_some() && rows.len() != count {
            return Err(Unusable::Inconsistent);
        }
        Ok(move |corner, vertex| {
            rows.get(if by_corner { corner } else { vertex } as usize).copied()
        })
    }
}

impl Welded {
    fn write(
        mut self,
        slot: usize,
        positions: &[[f32; 3]],
        influences: Option<&[Influences]>,
        fresh: &mut Fresh,
    ) -> Primitive {
        let finite = |number: f32| if number.is_finite() { number } else { 0.0 };
        for normal in &mut self.normals {
            let is_unit = (glam::Vec3::from(*normal).length_squared() - 1.0).abs() < 0.1;
            *normal = if is_unit { y_up(*normal) } else { [0.0, 1.0, 0.0] };
        }
        self.uvs.iter_mut().for_each(|[u, v]| (*u, *v) = (finite(*u), 1.0 - finite(*v)));
        self.colors.as_flattened_mut().iter_mut().for_each(|it| *it = finite(*it).clamp(0.0, 1.0));
        let copies = || self.vertices.iter().map(|&vertex| vertex as usize);
        let placed: Vec<_> = copies().map(|vertex| y_up(positions[vertex])).collect();

        let bytes = &mut Vec::with_capacity(placed.len() * 32 + self.indices.len() * 4);
        let mut attributes = vec![
            ("POSITION", Array::write_bounded(bytes, &placed)),
            ("NORMAL", Array::write(bytes, &self.normals)),
        ];
        if !self.uvs.is_empty() {
            attributes.push(("TEXCOORD_0", Array::write(bytes, &self.uvs)));
        }
        if !self.colors.is_empty() {
            attributes.push(("COLOR_0", Array::write(bytes, &self.colors)));
        }
        if let Some(influences) = influences {
            let (joints, weights): (Vec<_>, Vec<_>) = copies().map(|it| influences[it]).unzip();
            attributes.push(("JOINTS_0", Array::write(bytes, &joints)));
            attributes.push(("WEIGHTS_0", Array::write(bytes, &weights)));
        }
        let indices = if placed.len() < u16::MAX.into() {
            Array::write(bytes, &self.indices.iter().map(|&[it]| [it as u16]).collect::<Vec<_>>())
        } else {
            Array::write(bytes, &self.indices)
        };
        let triangles = self.indices.len() / 3;
        Primitive { slot, triangles, blob: fresh.add(std::mem::take(bytes)), attributes, indices }
    }
}

/// Four joints, and their weights.
type Influences = ([u16; 4], [f32; 4]);

/// Each vertex's four strongest joints, with weights that sum to one. Joint 0 takes what has none.
fn strongest(triples: &[[f32; 3]], vertices: usize) -> Vec<Influences> {
    let mut all = vec![([0; 4], [1.0, 0.0, 0.0, 0.0]); vertices];
    for run in triples.chunk_by(|a, b| a[0] == b[0]) {
        let Some((joints, weights)) = all.get_mut(run[0][0] as usize) else { continue };
        let mut run = run.to_vec();
        run.sort_by(|a, b| b[2].total_cmp(&a[2]));
        run.truncate(4);
        let sum: f32 = run.iter().map(|[.., weight]| weight).sum();
        for (place, [_, joint, weight]) in run.into_iter().enumerate() {
            (joints[place], weights[place]) = (joint as u16, weight / sum);
        }
    }
    all
}
