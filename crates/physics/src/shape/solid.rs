//! Colliders from meshes.

use std::{fmt, sync::Arc};

use glam::{Affine3A, Mat3A, Mat4, Vec3};
use ngram_model::{Bounds, Part};
use rapier3d::{
    math::Pose,
    parry::transformation::vhacd::{VHACD, VHACDParameters},
    prelude::{SharedShape, TriMeshFlags},
};

use super::{Placed, hull, joined, soup::Soup};
use crate::{Error, limits::EXACT_TRIANGLES};

/// Up to this many parts are each tried as one hull.
const OWN_HULLS: usize = 64;
/// What is cut into convex pieces is first simplified to this many triangles.
const CUT_TRIANGLES: usize = 30_000;
/// A closed mesh that fills this share of its hull is convex.
const CONVEX: f32 = 0.99;
/// Geometry may reach this far from its origin, in any unit, before its volume overflows.
const LARGEST: f32 = 1e9;

/// Meshes made ready to collide: their triangles, for a fixed or kinematic body, and convex pieces
/// that follow their hollows, for a dynamic one.
///
/// It serves at any scale, so make one for a model and keep it. Clones share their data, and only
/// clones are equal.
#[derive(Clone)]
pub struct Solid(Arc<Shapes>);

struct Shapes {
    bounds: Bounds,
    /// None if there are only lines and points.
    surface: Option<SharedShape>,
    /// The corners of each convex piece. Never empty.
    hulls: Vec<Vec<Vec3>>,
}

impl Solid {
    /// Works out the colliders of `parts`, such as a model's.
    ///
    /// This can take a second or two: call it off the thread that steps. Past a few passes over the
    /// vertices, its time and memory do not grow with their number.
    pub fn of(parts: &[Part]) -> Result<Self, Error> {
        let bounds = Part::bounds_of(parts, Mat4::IDENTITY).ok_or(Error::NoExtent)?;
        if !is_in_range(bounds) || parts.iter().any(|part| !part.matrix.is_finite()) {
            return Err(Error::OutOfRange("geometry"));
        }
        if !bounds.size().length_squared().is_normal() {
            return Err(Error::NoExtent);
        }
        let parts: Vec<_> = parts.iter().collect();
        let surface = surface(Soup::of(&parts, bounds, EXACT_TRIANGLES));
        Ok(Self(Arc::new(Shapes { bounds, surface, hulls: hulls(parts, bounds)? })))
    }

    /// How many convex pieces a dynamic body is made of.
    pub fn piece_count(&self) -> usize {
        self.0.hulls.len()
    }

    pub(super) fn shape(&self, matrix: Affine3A, dynamic: bool) -> Result<Placed, Error> {
        let Shapes { bounds, surface, hulls } = &*self.0;
        if !is_in_range(bounds.transformed(matrix.into())) {
            return Err(Error::OutOfRange("geometry"));
        }
        let exact = surface.as_ref().filter(|_| !dynamic).and_then(|it| moved(it, matrix));
        let convex = |corners: &Vec<Vec3>| hull::around(corners.iter().copied(), matrix);
        Ok(exact.unwrap_or_else(|| joined(hulls.iter().map(convex).collect())))
    }
}

impl PartialEq for Solid {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Solid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solid").field("pieces", &self.piece_count()).finish_non_exhaustive()
    }
}

fn is_in_range(bounds: Bounds) -> bool {
    [bounds.min, bounds.max].iter().all(|end| end.abs().cmple(Vec3::splat(LARGEST)).all())
}

/// The triangles that have an area. They are solid from both sides, as they are drawn, and their
/// shared edges trip nothing that slides over them.
fn surface(soup: Soup) -> Option<SharedShape> {
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = soup.corners(*triangle);
        (b - a).cross(c - a) != Vec3::ZERO
    };
    let triangles = soup.triangles.iter().copied().filter(has_area).collect();
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    SharedShape::trimesh_with_flags(soup.points, triangles, flags).ok()
}

/// A surface under a matrix. An even scale spares building its tree again.
fn moved(shape: &SharedShape, matrix: Affine3A) -> Option<Placed> {
    let (mesh, scale) = (shape.as_trimesh()?, Vec3::splat(matrix.matrix3.x_axis.x));
    let shape = if matrix.matrix3 == Mat3A::IDENTITY {
        shape.clone()
    } else if scale.x > 0.0 && matrix.matrix3 == Mat3A::from_diagonal(scale) {
        SharedShape::new(mesh.clone().scaled(scale))
    } else {
        let points = mesh.vertices().iter().map(|point| matrix.transform_vector3(*point)).collect();
        surface(Soup { points, triangles: mesh.indices().to_vec() })?
    };
    Some((Pose::from_translation(matrix.translation.into()), shape))
}

/// A hull for each convex part, and the pieces of all the others together.
fn hulls(mut parts: Vec<&Part>, bounds: Bounds) -> Result<Vec<Vec<Vec3>>, Error> {
    let mut hulls = Vec::new();
    if parts.len() <= OWN_HULLS {
        parts.retain(|part| {
            let small = part.mesh.element_count() <= CUT_TRIANGLES;
            let convex = small.then(|| Soup::exact(&[part])).filter(is_convex);
            convex.map(|soup| hulls.push(soup.points)).is_none()
        });
    }
    if !parts.is_empty() {
        hulls.extend(cut(Soup::of(&parts, bounds, CUT_TRIANGLES)).ok_or(Error::Irregular)?);
    }
    hulls.retain(|corners| !corners.is_empty());
    if hulls.is_empty() {
        return Err(Error::Irregular);
    }
    Ok(hulls.into_iter().map(hull::outermost).collect())
}

/// Whether the triangles enclose their whole hull. Those of an open bowl do not.
fn is_convex(soup: &Soup) -> bool {
    let Some(center) = Bounds::of_points(soup.points.iter().copied()).map(Bounds::center) else {
        return false;
    };
    let wedges = soup.triangles.iter().map(|triangle| {
        let [a, b, c] = soup.corners(*triangle).map(|corner| corner - center);
        a.dot(b.cross(c)) / 6.0
    });
    let (_, hull) = hull::around(soup.points.iter().copied(), Affine3A::IDENTITY);
    let filled = wedges.sum::<f32>().abs() / hull.mass_properties(1.0).mass();
    (CONVEX..=1.0 / CONVEX).contains(&filled)
}

/// Cuts a surface into nearly convex pieces. The cuts are chosen on voxels, but each piece is made
/// of points of the surface itself, so the pieces are no fatter than what is drawn.
fn cut(soup: Soup) -> Option<Vec<Vec<Vec3>>> {
    let bounds = Bounds::of_points(soup.points.iter().copied())?;
    let (center, size) = (bounds.center(), bounds.size().max_element());
    if !size.is_normal() || is_convex(&soup) {
        return Some(vec![soup.points]);
    }
    let points: Vec<_> = soup.points.iter().map(|point| (point - center) / size).collect();
    let settings = VHACDParameters {
        resolution: 48,
        concavity: 0.005,
        max_convex_hulls: 32,
        ..VHACDParameters::default()
    };
    let mut pieces = hull::guarded(|| {
        VHACD::decompose(&settings, &points, &soup.triangles, true)
            .compute_primitive_intersections(&points, &soup.triangles)
    })?;
    pieces.iter_mut().flatten().for_each(|point| *point = *point * size + center);
    pieces.iter().flatten().all(|point| point.is_finite()).then_some(pieces)
}
