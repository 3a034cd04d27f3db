//! Which samples a triangle covers. A pixel's four samples are the lanes of one `Vec4`.

use std::ops::Range;

use glam::{BVec4A, Vec2, Vec4};

use super::clip::Triangle;

/// Where in a pixel its four samples lie.
#[derive(Clone, Copy)]
pub(crate) struct Pattern {
    pub x: Vec4,
    pub y: Vec4,
}

impl Pattern {
    /// The rotated grid of 4x multisampling.
    pub(crate) const ROTATED: Self =
        Self { x: Vec4::new(0.375, 0.875, 0.125, 0.625), y: Vec4::new(0.125, 0.375, 0.625, 0.875) };
    /// Two by two, which makes each sample a texel of a map twice the size.
    pub(crate) const SQUARE: Self =
        Self { x: Vec4::new(0.25, 0.75, 0.25, 0.75), y: Vec4::new(0.25, 0.25, 0.75, 0.75) };

    /// The middle of the samples in `mask`. It lies inside any triangle that covers them all.
    #[inline]
    pub(crate) fn centroid(self, mask: BVec4A) -> Vec2 {
        let weights = Vec4::select(mask, Vec4::ONE, Vec4::ZERO);
        Vec2::new(self.x.dot(weights), self.y.dot(weights)) / weights.element_sum()
    }
}

/// The rows that a triangle touches, of those in `rows`.
#[inline]
pub(super) fn rows_of([a, b, c]: Triangle, rows: Range<usize>) -> Range<usize> {
    let (top, bottom) = (a.min(b).min(c).y, a.max(b).max(c).y);
    rows.start.max(top as u32 as usize)..rows.end.min((bottom + 1.0) as u32 as usize)
}

/// Calls `visit` with the column, row, coverage and nearness of each pixel of the triangle.
///
/// Every edge is followed downwards from its upper end, and spans are half open. Triangles that
/// share an edge therefore neither overlap nor leave a crack.
#[inline]
pub(super) fn fill(
    triangle: Triangle,
    pattern: Pattern,
    width: usize,
    rows: Range<usize>,
    mut visit: impl FnMut(usize, usize, BVec4A, Vec4),
) {
    let [a, b, c] = triangle;
    let (a, b) = if b.y < a.y { (b, a) } else { (a, b) };
    let (b, c) = if c.y < b.y { (c, b) } else { (b, c) };
    let (a, b) = if b.y < a.y { (b, a) } else { (a, b) };
    let (upper, lower, long) = (b - a, c - b, c - a);
    let plane = upper.cross(long);
    let slopes =
        Vec4::new(upper.x, lower.x, long.x, 1.0) / Vec4::new(upper.y, lower.y, long.y, -plane.z);
    let gradient = plane * slopes.w;
    // A sliver's gradient is mostly rounding error, so nearness is held to its corners'.
    let (farthest, nearest) = (Vec4::splat(a.min(b).min(c).z), Vec4::splat(a.max(b).max(c).z));

    for row in rows_of(triangle, rows) {
        let y = pattern.y + row as i32 as f32;
        let inside = y.cmpge(Vec4::splat(a.y)) & y.cmplt(Vec4::splat(c.y));
        let down = y - a.y;
        let one = Vec4::select(
            y.cmplt(Vec4::splat(b.y)),
            down * slopes.x + a.x,
            (y - b.y) * slopes.y + b.x,
        );
        let other = down * slopes.z + a.x;
        let left = Vec4::select(inside, one.min(other) - pattern.x, Vec4::INFINITY);
        let right = Vec4::select(inside, one.max(other) - pattern.x, Vec4::NEG_INFINITY);
        let at_row = (pattern.x - a.x) * gradient.x + down * gradient.y + a.z;
        let first = ceiling(left.min_element());
        let mut x = Vec4::splat(first as f32);
        for column in first as usize..width.min(ceiling(right.max_element()) as usize) {
            let nearness = (at_row + x * gradient.x).max(farthest).min(nearest);
            visit(column, row, x.cmpge(left) & x.cmplt(right), nearness);
            x += Vec4::ONE;
        }
    }
}

/// Rounds up, to no less than 0. `f32::ceil` is a library call on baseline x86-64.
#[inline]
fn ceiling(value: f32) -> u32 {
    let whole = u32::from(value as u16);
    whole + u32::from((whole as f32) < value)
}
