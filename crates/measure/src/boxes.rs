//! How boxes along the axes lie to each other.

use ngram_model::{Bounds, glam::Vec3};
use rapier3d::parry::{bounding_volume::Aabb, partitioning::BvhNode};

/// What is no more than this in another's way slides past it, and what is no deeper only touches.
pub(crate) const GRAZE: f32 = 1e-4;

/// One of the six directions along the axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Heading {
    pub(crate) axis: usize,
    negative: bool,
}

impl Heading {
    /// Towards the floor.
    pub const DOWN: Self = Self { axis: 1, negative: true };

    /// The one that is closest to `direction`.
    pub fn nearest(direction: Vec3) -> Self {
        let axis = direction.abs().max_position();
        Self { axis, negative: direction[axis] < 0.0 }
    }

    /// As a unit vector.
    pub fn vector(self) -> Vec3 {
        if self.negative { -Vec3::AXES[self.axis] } else { Vec3::AXES[self.axis] }
    }

    /// The two other axes.
    pub(crate) fn across(self) -> [usize; 2] {
        [(self.axis + 1) % 3, (self.axis + 2) % 3]
    }

    /// How far `a` goes before its front meets the back of `b`. Negative if it is past that.
    #[inline]
    pub(crate) fn run_up(self, a: Bounds, b: Bounds) -> f32 {
        (if self.negative { a.min - b.max } else { b.min - a.max })[self.axis]
    }

    /// Whether `b` is in the path of `a`, ahead or behind.
    #[inline]
    pub(crate) fn is_in_path(self, a: Bounds, b: Bounds) -> bool {
        self.across().into_iter().all(|axis| share(a, b, axis))
    }
}

/// Whether two boxes more than graze each other, as seen along one axis.
#[inline]
pub(crate) fn share(a: Bounds, b: Bounds, axis: usize) -> bool {
    a.max[axis] > b.min[axis] + GRAZE && b.max[axis] > a.min[axis] + GRAZE
}

#[inline]
pub(crate) fn distance(a: Bounds, b: Bounds) -> f32 {
    (a.min - b.max).max(b.min - a.max).max(Vec3::ZERO).length()
}

#[inline]
pub(crate) fn meet(a: Bounds, b: Bounds) -> bool {
    (a.min.cmple(b.max) & b.min.cmple(a.max)).all()
}

pub(crate) fn holds(outer: Bounds, inner: Bounds) -> bool {
    (outer.min.cmple(inner.min) & inner.max.cmple(outer.max)).all()
}

#[inline]
pub(crate) fn grown(Bounds { min, max }: Bounds, margin: f32) -> Bounds {
    Bounds { min: min - margin, max: max + margin }
}

pub(crate) fn shifted(Bounds { min, max }: Bounds, shift: Vec3) -> Bounds {
    Bounds { min: min + shift, max: max + shift }
}

#[inline]
pub(crate) fn point(at: Vec3) -> Bounds {
    Bounds { min: at, max: at }
}

#[inline]
pub(crate) fn aabb(Bounds { min, max }: Bounds) -> Aabb {
    Aabb::new(min, max)
}

#[inline]
pub(crate) fn of_node(node: &BvhNode) -> Bounds {
    Bounds { min: node.mins(), max: node.maxs() }
}
