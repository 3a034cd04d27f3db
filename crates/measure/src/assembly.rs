//! Pieces that are measured and moved as one.

use ngram_model::{Bounds, glam::Vec3};
use rapier3d::parry::{partitioning::Bvh, query::Ray};

use crate::{
    Budget, Heading, Piece, Spent,
    boxes::{self, GRAZE},
    piece::{ASIDE, entry},
    tree::{self, Best, Tree},
};

/// Less deep than this, two things only touch.
const SUNK: f32 = 0.001;

/// Pieces that are measured and moved as one.
#[derive(Debug, Clone)]
pub struct Assembly {
    pieces: Vec<Piece>,
    bvh: Bvh,
    bounds: Bounds,
}

impl Assembly {
    /// `None` without any pieces.
    pub fn new(pieces: Vec<Piece>) -> Option<Self> {
        let bounds = Bounds::of_all(pieces.iter().map(Piece::bounds))?;
        Some(Self { bvh: tree::build(pieces.iter().map(Piece::bounds)), pieces, bounds })
    }

    /// Its pieces.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The exact box around it.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The same somewhere else.
    #[must_use]
    pub fn moved(&self, shift: Vec3) -> Self {
        let pieces: Vec<_> = self.pieces.iter().map(|piece| piece.moved(shift)).collect();
        let bvh = tree::build(pieces.iter().map(Piece::bounds));
        Self { pieces, bvh, bounds: boxes::shifted(self.bounds, shift) }
    }

    /// The shortest move that makes its surface touch that of `other`.
    pub fn gap(&self, other: &Self, budget: &Budget) -> Result<Vec3, Spent> {
        let gap = |a: &Piece, b: &Piece, limit| a.gap(b, limit, GRAZE / 10.0, budget);
        Ok(self.best_pair(other, boxes::distance, budget, gap)?.map_or(Vec3::ZERO, |(_, way)| way))
    }

    /// How deep it is in `other`, if it is. They must move at least so far to part.
    pub fn depth(&self, other: &Self, budget: &Budget) -> Result<Option<f32>, Spent> {
        let mut deepest = None;
        for own in &self.pieces {
            for leaf in Tree::new(&other.bvh, budget).leaves(|it| boxes::meet(it, own.bounds())) {
                let least = deepest.unwrap_or(SUNK);
                deepest = own.depth(&other.pieces[leaf], least, budget)?.or(deepest);
            }
        }
        budget.vouch(deepest)
    }

    /// The move that brings it up to `target`, going along `heading`.
    ///
    /// It first lines up with the target wherever it would miss, or fall off. If it is then clear
    /// of the target, or nearly, it sets off from there, so a book stays on its shelf. Otherwise it
    /// comes from outside. If it would go through a hole, it stops at the target's box.
    pub fn approach(
        &self,
        target: &Self,
        heading: Heading,
        budget: &Budget,
    ) -> Result<Vec3, Spent> {
        let (ahead, aside) = (heading.vector(), self.line_up(target, heading, budget)?);
        for back in [0.0, self.bounds.size()[heading.axis] / 2.0] {
            let start = aside - ahead * back;
            let there = self.moved(start);
            if let Some(far) = there.travel(target, (heading, false), budget)?
                && far >= -GRAZE
                && there.depth(target, budget)?.is_none()
            {
                return Ok(start + ahead * far);
            }
        }
        let far = self.moved(aside).travel(target, (heading, true), budget)?;
        Ok(aside + ahead * far.unwrap_or(heading.run_up(self.bounds, target.bounds)))
    }

    /// The level heading that brings it to `target` soonest, if it stands clear within the
    /// target's box, as a book does in a bookcase or a sofa in a room.
    pub fn heading_within(&self, target: &Self, budget: &Budget) -> Result<Option<Heading>, Spent> {
        let is_within = boxes::holds(target.bounds, boxes::point(self.bounds.center()));
        if !is_within || self.depth(target, budget)?.is_some() {
            return Ok(None);
        }
        let level = [Vec3::NEG_Z, Vec3::NEG_X, Vec3::X, Vec3::Z].map(Heading::nearest);
        let soonest = tree::cheapest(level, f32::MAX, |heading, _| {
            let far = self.travel(target, (heading, false), budget)?;
            Ok(far.filter(|far| *far >= -GRAZE).map(|far| (far, heading)))
        });
        Ok(soonest?.map(|(_, heading)| heading))
    }

    fn line_up(&self, target: &Self, heading: Heading, budget: &Budget) -> Result<Vec3, Spent> {
        let (centre, middle) = (self.bounds.center(), target.bounds.center());
        // The box of a round or a turned table has corners where there is no table.
        let falls_off = heading.axis == 1
            && (!boxes::holds(target.bounds, boxes::point(centre.with_y(middle.y)))
                || (!target.covers(centre, budget)? && target.covers(middle, budget)?));
        let mut shift = Vec3::ZERO;
        for axis in heading.across() {
            if falls_off || (heading.axis != 1 && !boxes::share(self.bounds, target.bounds, axis)) {
                shift[axis] = (middle - centre)[axis];
            }
        }
        Ok(shift)
    }

    /// Whether any of it is straight above or below `point`.
    fn covers(&self, point: Vec3, budget: &Budget) -> Result<bool, Spent> {
        let origin = point.with_y(self.bounds.max.y + 1.0);
        let rays = [origin, origin + ASIDE].map(|origin| Ray::new(origin, Vec3::NEG_Y));
        for leaf in Tree::new(&self.bvh, budget).leaves(|it| entry(&rays[0], it) < f32::MAX) {
            for ray in &rays {
                if !self.pieces[leaf].crossings(ray, budget)?.is_empty() {
                    return Ok(true);
                }
            }
        }
        budget.vouch(false)
    }

    fn travel(
        &self,
        other: &Self,
        way @ (heading, _): (Heading, bool),
        budget: &Budget,
    ) -> Result<Option<f32>, Spent> {
        let least = |a, b| if heading.is_in_path(a, b) { heading.run_up(a, b) } else { f32::MAX };
        let travel = |a: &Piece, b: &Piece, limit| a.travel(b, way, limit, budget);
        Ok(self.best_pair(other, least, budget, travel)?.map(|(far, ())| far))
    }

    fn best_pair<T>(
        &self,
        other: &Self,
        least: impl Fn(Bounds, Bounds) -> f32,
        budget: &Budget,
        cost: impl Fn(&Piece, &Piece, f32) -> Best<T>,
    ) -> Best<T> {
        Tree::new(&self.bvh, budget).best_pair(
            &Tree::new(&other.bvh, budget),
            f32::MAX,
            least,
            |leaf| self.pieces[leaf].bounds(),
            |own, theirs, limit| cost(&self.pieces[own], &other.pieces[theirs], limit),
        )
    }
}
