//! How deep two pieces are in one another.
//!
//! A point that is `a` under one surface and `b` under the other proves that they must move at
//! least `a + b` to part. So a depth is never overstated, and contact alone has none.

use ngram_model::{Bounds, glam::Vec3};
use rapier3d::parry::query::Ray;

use crate::{Budget, Piece, Spent, boxes};

/// Where lines cross the box that two pieces share: off the diagonals of any face.
const ROWS: [f32; 3] = [0.5013, 0.1709, 0.8237];
const COLUMNS: [f32; 3] = [0.4971, 0.1831, 0.8419];
/// Where a line is sampled while it is in both.
const STOPS: [f32; 3] = [0.5, 0.1, 0.9];
/// How many corners of each piece are tried.
const CORNERS: usize = 48;

impl Piece {
    /// The depth that can be proved, if that is over `least`.
    ///
    /// An open surface counts only where it sinks into something larger, as a helmet does into a
    /// table. One that is the larger is ground, which rocks and posts are meant to go through.
    pub(crate) fn depth(
        &self,
        other: &Self,
        least: f32,
        budget: &Budget,
    ) -> Result<Option<f32>, Spent> {
        let (a, b) = (self.bounds(), other.bounds());
        if (a.max - b.min).min(b.max - a.min).min_element() <= least {
            return Ok(None);
        }
        let shared = Bounds { min: a.min.max(b.min), max: a.max.min(b.max) };
        let closed = [self.is_closed(budget)?, other.is_closed(budget)?];
        let both = closed == [true; 2];
        let mut depth = if both { along_lines([self, other], shared, budget)? } else { 0.0 };
        for (guest, host, is_closed) in [(other, self, closed[0]), (self, other, closed[1])] {
            if both || (is_closed && guest.bounds().radius() < host.bounds().radius()) {
                for corner in guest.corners_in(shared, CORNERS, budget)? {
                    if host.contains(corner, budget)? {
                        depth = depth.max(host.distance(corner, budget)?);
                    }
                }
            }
        }
        Ok(Some(depth).filter(|depth| *depth > least))
    }

    /// How far it is under the surface of `host`, if all of it is.
    pub(crate) fn burial(&self, host: &Self, budget: &Budget) -> Result<Option<f32>, Spent> {
        if !self.starts_in(host, budget)? {
            return Ok(None);
        }
        for corner in self.corners_in(self.bounds(), CORNERS, budget)? {
            if !host.contains(corner, budget)? {
                return Ok(None);
            }
        }
        let gap = self.gap(host, f32::MAX, boxes::GRAZE, budget)?;
        Ok(gap.map(|(gap, _)| gap).filter(|gap| *gap > 0.0))
    }

    /// Whether it is inside `host`, given that their surfaces do not meet.
    pub(crate) fn starts_in(&self, host: &Self, budget: &Budget) -> Result<bool, Spent> {
        Ok(boxes::holds(host.bounds(), self.bounds())
            && host.is_closed(budget)?
            && host.contains(self.corner(), budget)?)
    }
}

/// Finds what corners cannot: bars that cross, and boxes that share their sides.
fn along_lines([a, b]: [&Piece; 2], shared: Bounds, budget: &Budget) -> Result<f32, Spent> {
    let mut depth = 0_f32;
    let outside = a.bounds().min.min(b.bounds().min) - 0.01;
    for (axis, direction) in Vec3::AXES.into_iter().enumerate() {
        for (row, column) in ROWS.into_iter().flat_map(|row| COLUMNS.map(|column| (row, column))) {
            let mut fraction = Vec3::splat(row);
            fraction[(axis + 1) % 3] = column;
            let mut origin = shared.min + shared.size() * fraction;
            origin[axis] = outside[axis];
            let ray = Ray::new(origin, direction);
            let (own, theirs) = (spans(a, &ray, budget)?, spans(b, &ray, budget)?);
            budget.spend(own.len() * theirs.len())?;
            for (own, theirs) in own.iter().flat_map(|own| theirs.iter().map(move |it| (own, it))) {
                let (from, to) = (own[0].max(theirs[0]), own[1].min(theirs[1]));
                for stop in STOPS.into_iter().filter(|_| to - from > boxes::GRAZE) {
                    let point = ray.point_at(from + (to - from) * stop);
                    let found = a.distance(point, budget)? + b.distance(point, budget)?;
                    if found > 1.001 * depth
                        && a.contains(point, budget)?
                        && b.contains(point, budget)?
                    {
                        depth = found;
                    }
                }
            }
        }
    }
    Ok(depth)
}

/// The stretches of a ray from outside that are in a piece.
fn spans(piece: &Piece, ray: &Ray, budget: &Budget) -> Result<Vec<[f32; 2]>, Spent> {
    let crossings = piece.crossings(ray, budget)?;
    Ok(crossings
        .as_chunks()
        .0
        .iter()
        .map(|ends: &[_; 2]| ends.map(|it| it.time_of_impact))
        .collect())
}
