//! A function of two variables, tabulated.

use glam::{Vec2, Vec3A};

/// Values on a square grid whose outer rows lie on the edges of the unit square.
pub(super) struct Table {
    side: usize,
    values: Vec<Vec3A>,
}

impl Table {
    /// Fills on one thread: tables are built inside `LazyLock`s, where work stealing can deadlock.
    pub(super) fn new(side: usize, value: impl Fn(Vec2) -> Vec3A) -> Self {
        let at = |i: usize| Vec2::new((i % side) as f32, (i / side) as f32) / (side - 1) as f32;
        Self { side, values: (0..side * side).map(|i| value(at(i))).collect() }
    }

    /// Interpolates at a point of the unit square.
    #[inline]
    pub(super) fn get(&self, at: Vec2) -> Vec3A {
        let at = at * (self.side as i32 - 1) as f32;
        let cell = |coordinate: f32| (coordinate as u16).min(self.side as u16 - 2);
        let (x, y) = (cell(at.x), cell(at.y));
        let cells = &self.values[usize::from(y) * self.side + usize::from(x)..][..self.side + 2];
        let row = |start: usize| cells[start].lerp(cells[start + 1], at.x - f32::from(x));
        row(0).lerp(row(self.side), at.y - f32::from(y))
    }
}
