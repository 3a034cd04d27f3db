//! Convex hulls of any points, however few or flat.

use std::panic;

use glam::{Affine3A, IVec3, Mat3, Quat, Vec3};
use ngram_model::Bounds;
use rapier3d::{math::Pose, prelude::SharedShape};

use super::Placed;
use crate::limits::THINNEST;

/// A hull thinner than this share of its length is too flat to compute with.
const FLATTEST: f32 = 0.002;
/// A hull of up to this many points keeps them all.
const MOST_POINTS: usize = 256;

/// The hull of `points` once moved by `matrix`. A flat one is given some thickness, and where
/// rounding leaves no hull at all the box around the points stands in.
pub(super) fn around(points: impl IntoIterator<Item = Vec3>, matrix: Affine3A) -> Placed {
    let mut points = distinct(points.into_iter().map(|it| matrix.transform_point3(it)).collect());
    let rotation = long_axes(&points);
    let bounds = Bounds::of_points(points.iter().map(|point| rotation.inverse() * *point));
    let bounds = bounds.unwrap_or(Bounds { min: Vec3::ZERO, max: Vec3::ZERO });
    let center = rotation * bounds.center();
    points.iter_mut().for_each(|point| *point -= center);

    let least = THINNEST.max(FLATTEST * bounds.size().max_element());
    for (axis, size) in Vec3::AXES.into_iter().zip(bounds.size().to_array()) {
        if size < least {
            let pad = rotation * axis * (least - size) / 2.0;
            points = points.iter().flat_map(|point| [point - pad, point + pad]).collect();
        }
    }
    let has_volume = |hull: &SharedShape| hull.mass_properties(1.0).mass().is_normal();
    let hull = |points: &[Vec3]| guarded(|| SharedShape::convex_hull(points).filter(has_volume))?;
    // Points that all but coincide can defeat the hull. On a fine grid they merge.
    let grid = least / 4.0;
    let snapped = || distinct(points.iter().map(|point| (point / grid).round() * grid).collect());
    match hull(&points).or_else(|| hull(&snapped())) {
        Some(hull) => (Pose::from_translation(center), hull),
        None => {
            let Vec3 { x, y, z } = bounds.size().max(Vec3::splat(least)) / 2.0;
            (Pose::from_parts(center, rotation), SharedShape::cuboid(x, y, z))
        }
    }
}

/// The geometry library asserts what rounding can make untrue, and the meshes are anybody's.
pub(super) fn guarded<T>(work: impl FnOnce() -> T + panic::UnwindSafe) -> Option<T> {
    panic::catch_unwind(work).ok()
}

/// A bounded number of `points` that have nearly the same hull, and exactly the same box.
pub(super) fn outermost(points: Vec<Vec3>) -> Vec<Vec3> {
    let points = distinct(points);
    let Some(bounds) = Bounds::of_points(points.iter().copied()) else { return points };
    if points.len() <= MOST_POINTS {
        return points;
    }
    let size = bounds.size().max(Vec3::splat(bounds.size().max_element() * FLATTEST));
    let lattice = (0..7 * 7 * 7).map(|i| IVec3::new(i % 7, i / 7 % 7, i / 49) - 3);
    let directions = lattice.filter(|it| it.abs().max_element() == 3).map(|it| it.as_vec3() / size);
    let farthest =
        |direction| rapier3d::parry::utils::point_cloud_support_point(direction, &points);
    distinct(directions.map(farthest).collect())
}

fn distinct(mut points: Vec<Vec3>) -> Vec<Vec3> {
    points.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
    points.dedup();
    points
}

/// A frame whose X runs along the points' longest reach, and whose Y along the longest across it.
/// If they lie in a plane or on a line, it lies in XY or on X.
fn long_axes(points: &[Vec3]) -> Quat {
    let longest = |across: Vec3| {
        let reaches = points.iter().map(|point| (point - points[0]).as_dvec3());
        let reaches = reaches.map(|reach| reach - across.as_dvec3() * reach.dot(across.as_dvec3()));
        reaches.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()
    };
    let x = longest(Vec3::ZERO).map_or(Vec3::X, |it| it.as_vec3());
    let z = longest(x).map(|y| x.cross(y.as_vec3())).filter(|z| z.length() > 0.5);
    let z = z.map_or_else(|| x.any_orthonormal_vector(), Vec3::normalize);
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
}
