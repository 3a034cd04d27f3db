//! How two triangles lie to each other. A segment is a triangle with a corner twice.
//!
//! These are closed forms: iterative methods give up on shapes that are flat and in one plane.

use ngram_model::{
    Bounds,
    glam::{Vec2, Vec3},
};
use rapier3d::parry::{
    math::Pose,
    query::{
        PointQuery, Ray, RayCast, RayIntersection,
        details::closest_points_segment_segment_with_locations,
    },
    shape::{Segment, Triangle},
};

use crate::Heading;

/// The steps that a pair of triangles costs, and that its [`clearance`] does.
pub(crate) const PAIR: usize = 40;
pub(crate) const GLANCE: usize = 3;
/// The library's tolerances are absolute, and would take a centimetre's edge for a point.
const MILLIMETRES: f32 = 1e3;

pub(crate) type Corners = [Vec3; 3];

#[inline]
pub(crate) fn bounds([a, b, c]: Corners) -> Bounds {
    Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
}

#[inline]
pub(crate) fn hit([a, b, c]: Corners, ray: &Ray, reach: f32) -> Option<RayIntersection> {
    Triangle::new(a, b, c).cast_local_ray_and_get_normal(ray, reach, false)
}

/// From `point` to the nearest point of the triangle.
pub(crate) fn offset_from(point: Vec3, corners: Corners) -> Vec3 {
    let [a, b, c] = corners.map(|corner| (corner - point) * MILLIMETRES);
    let nearest = match Triangle::new(a, b, c) {
        _ if b == c => Segment::new(a, b).project_local_point(Vec3::ZERO, true),
        triangle => triangle.project_local_point(Vec3::ZERO, true),
    };
    (if nearest.point.is_finite() { nearest.point } else { a }) / MILLIMETRES
}

fn edges([a, b, c]: Corners) -> [[Vec3; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn edge_pairs(a: Corners, b: Corners) -> impl Iterator<Item = [[Vec3; 2]; 2]> {
    edges(a).into_iter().flat_map(move |own| edges(b).map(|other| [own, other]))
}

/// The shortest way from `a` to `b`.
pub(crate) fn gap(a: Corners, b: Corners) -> Vec3 {
    let from_corners = a.map(|corner| offset_from(corner, b));
    let to_corners = b.map(|corner| -offset_from(corner, a));
    let between_edges = edge_pairs(a, b).map(|pair| {
        let [own, other] = pair.map(|ends| {
            let [from, to] = ends.map(|end| (end - pair[0][0]) * MILLIMETRES);
            Segment::new(from, to)
        });
        let (start, end) =
            closest_points_segment_segment_with_locations(&Pose::IDENTITY, &own, &other);
        (other.point_at(&end) - own.point_at(&start)) / MILLIMETRES
    });
    if pierces(a, b) || pierces(b, a) {
        return Vec3::ZERO;
    }
    let ways = from_corners.into_iter().chain(to_corners).chain(between_edges);
    ways.fold(
        Vec3::MAX,
        |best, way| {
            if way.length_squared() < best.length_squared() { way } else { best }
        },
    )
}

/// Whether an edge of `a` passes clean through `b`. Within its plane, a ray's test is noise.
fn pierces(a: Corners, b: Corners) -> bool {
    let normal = normal(b);
    edges(a).into_iter().any(|[from, to]| {
        normal.dot(to - from).abs() > 1e-5 && hit(b, &Ray::new(from, to - from), 1.0).is_some()
    })
}

/// How far `a` has gone when it first touches `b`, and when it last does. Negative is behind it.
pub(crate) fn passage(a: Corners, b: Corners, heading: Heading) -> Option<[f32; 2]> {
    let (ahead, [u, v]) = (heading.vector(), heading.across());
    let reach = |from: Vec3, to: Corners| {
        let along = |sign: f32| {
            Some(sign * hit(to, &Ray::new(from, ahead * sign), f32::MAX)?.time_of_impact)
        };
        along(1.0).or_else(|| along(-1.0))
    };
    let crossings = edge_pairs(a, b).map(|[[a0, a1], [b0, b1]]| {
        let [own, other, apart] = [a1 - a0, b1 - b0, b0 - a0].map(|it| Vec2::new(it[u], it[v]));
        let area = own.perp_dot(other);
        let [s, t] = [apart.perp_dot(other) / area, apart.perp_dot(own) / area];
        let is_on = |fraction: f32| (-1e-5..=1.00001).contains(&fraction);
        (area.abs() > 1e-5 * own.length() * other.length() && is_on(s) && is_on(t))
            .then(|| (b0.lerp(b1, t) - a0.lerp(a1, s)).dot(ahead))
    });
    let corners = [a.map(|it| reach(it, b)), b.map(|it| Some(-reach(it, a)?))];
    let touches = corners.into_iter().flatten().chain(crossings).flatten();
    touches.map(|at| [at, at]).reduce(|[first, last], [at, _]| [first.min(at), last.max(at)])
}

/// A quick lower bound on the gap: how far apart they are along the normal of either. It bites
/// where boxes do not, as on the long slanting faces of a cone.
pub(crate) fn clearance(a: Corners, b: Corners) -> f32 {
    let along_normal = |face: Corners| {
        let normal = normal(face);
        let [own, other] = [a, b].map(|it| Vec3::from(it.map(|at| (at - face[0]).dot(normal))));
        (own.min_element() - other.max_element()).max(other.min_element() - own.max_element())
    };
    along_normal(a).max(along_normal(b))
}

/// Zero if it has no area.
fn normal([a, b, c]: Corners) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}
