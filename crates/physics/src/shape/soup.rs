//! Many meshes as one list of triangles, of bounded length.

use std::collections::HashMap;

use glam::{IVec3, Vec3};
use indexmap::IndexSet;
use ngram_model::{Bounds, Part};

/// Triangles in no order. A segment or a point is a triangle that repeats a corner.
#[derive(Default)]
pub(super) struct Soup {
    pub(super) points: Vec<Vec3>,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl Soup {
    /// The parts' triangles, exactly if there are at most `most`, and otherwise welded on a grid
    /// over `bounds` that leaves no more than that.
    pub(super) fn of(parts: &[&Part], bounds: Bounds, most: usize) -> Self {
        if parts.iter().map(|part| part.mesh.element_count()).sum::<usize>() <= most {
            return Self::exact(parts);
        }
        // A plain closed surface has about twelve triangles for each cell of one side of the grid.
        let mut cells = (most as f32 / 12.0).sqrt();
        loop {
            match Self::welded(parts, bounds, cells, most) {
                Some(soup) => return soup,
                None => cells *= 0.6,
            }
        }
    }

    pub(super) fn exact(parts: &[&Part]) -> Self {
        let mut soup = Self::default();
        for part in parts {
            // Only vertices that are drawn count: parts may share one long list of them.
            let mut places = vec![None; part.mesh.vertices().positions.len()];
            for triangle in triangles(part) {
                soup.triangles.push(triangle.map(|index| {
                    *places[index as usize].get_or_insert_with(|| {
                        soup.points.push(corner(part, index));
                        soup.points.len() as u32 - 1
                    })
                }));
            }
        }
        soup
    }

    /// Each cell keeps its outermost vertex, so that the whole does not shrink. Gives up as soon
    /// as there are too many triangles.
    fn welded(parts: &[&Part], bounds: Bounds, cells: f32, most: usize) -> Option<Self> {
        let (center, size) = (bounds.center(), bounds.size().max(Vec3::splat(f32::MIN_POSITIVE)));
        let reach = |point: Vec3| ((point - center) / size).length_squared();
        let (mut points, mut grid) = (Vec::new(), HashMap::<IVec3, u32>::new());
        let mut kept = IndexSet::new();
        for part in parts {
            let mut places = vec![None; part.mesh.vertices().positions.len()];
            let mut weld = |point: Vec3| {
                let cell = ((point - bounds.min) / size * cells).as_ivec3();
                let place = *grid.entry(cell).or_insert(points.len() as u32);
                match points.get_mut(place as usize) {
                    Some(old) if reach(point) > reach(*old) => *old = point,
                    Some(_) => {}
                    None => points.push(point),
                }
                place
            };
            for triangle in triangles(part) {
                let mut corners = triangle
                    .map(|it| *places[it as usize].get_or_insert_with(|| weld(corner(part, it))));
                let [a, b, c] = corners;
                if a == b || b == c || c == a {
                    // What has collapsed stays as a segment, or a thin leg would vanish.
                    let (least, greatest) = (a.min(b).min(c), a.max(b).max(c));
                    corners = [least, greatest, greatest];
                }
                kept.insert(corners);
                if kept.len() > most * 3 {
                    return None;
                }
            }
        }
        let (faces, slivers): (Vec<_>, Vec<_>) = kept.into_iter().partition(|[_, b, c]| b != c);
        let mut on_face = vec![false; points.len()];
        faces.iter().flatten().for_each(|corner| on_face[*corner as usize] = true);
        let loose = slivers.into_iter().filter(|it| it.iter().any(|end| !on_face[*end as usize]));
        let triangles: Vec<_> = faces.iter().copied().chain(loose).collect();
        (triangles.len() <= most).then_some(Self { points, triangles })
    }

    pub(super) fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.points[index as usize])
    }
}

fn corner(part: &Part, index: u32) -> Vec3 {
    part.matrix.transform_point3(part.mesh.vertices().positions[index as usize])
}

fn triangles(part: &Part) -> impl Iterator<Item = [u32; 3]> {
    let elements = part.mesh.indices().chunks_exact(part.mesh.topology().corners());
    elements.map(|element| [0, 1, 2].map(|corner| element[corner.min(element.len() - 1)]))
}
