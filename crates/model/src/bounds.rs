//! Axis-aligned boxes.

use glam::{BVec3, Mat4, Vec3};

/// An axis-aligned box that holds at least one point. "Nothing" is `None`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box of the given full extents around `center`.
    pub fn from_center_size(center: Vec3, size: Vec3) -> Self {
        Self { min: center - size.abs() / 2.0, max: center + size.abs() / 2.0 }
    }

    /// The smallest box around the points, if there are any.
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        Self::of_all(points.into_iter().map(|point| Self { min: point, max: point }))
    }

    /// The smallest box around the boxes, if there are any.
    pub fn of_all(boxes: impl IntoIterator<Item = Self>) -> Option<Self> {
        boxes.into_iter().reduce(Self::union)
    }

    /// The smallest box around both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box around this box once moved. Under a rotation that is larger than the contents
    /// need; [`Mesh::bounds_under`](crate::Mesh::bounds_under) is exact.
    #[must_use]
    pub fn transformed(self, matrix: Mat4) -> Self {
        let size = matrix.abs().transform_vector3(self.size());
        Self::from_center_size(matrix.transform_point3(self.center()), size)
    }

    /// The middle.
    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The full extents.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Half the diagonal: the radius of the sphere through the corners.
    pub fn radius(self) -> f32 {
        self.size().length() / 2.0
    }

    /// The eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }
}
