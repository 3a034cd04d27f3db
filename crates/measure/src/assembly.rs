//! Pieces that are measured and moved as one.

use ngram_model::{Bounds, glam::Vec3};
use rapier3d::parry::partitioning::Bvh;

use crate::{
    Budget, Heading, Piece, Spent,
    boxes::{self, GRAZE},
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
        let (ahead, aside) = (heading.vector(), self.line_up(target.bounds, heading));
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

    fn line_up(&self, target: Bounds, heading: Heading) -> Vec3 {
        let (centre, mut shift) = (self.bounds.center(), Vec3::ZERO);
        let is_off = |axis: usize| !(target.min[axis]..=target.max[axis]).contains(&centre[axis]);
        for axis in heading.across() {
            let misses = match heading.axis {
                1 => is_off(0) || is_off(2),
                _ => !boxes::share(self.bounds, target, axis),
            };
            if misses {
                shift[axis] = (target.center() - centre)[axis];
            }
        }
        shift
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
