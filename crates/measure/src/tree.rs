//! Searches of bounding volume hierarchies that stand in any pose, within a budget.

use ngram_model::{
    Bounds,
    glam::{Affine3A, Mat3A, Mat4, Vec3A},
};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

use crate::{Budget, Spent, boxes};

/// The steps that building a hierarchy costs, for each box.
pub(crate) const LEAF: usize = 30;

/// The best that a search found: its cost, and what goes with that.
pub(crate) type Best<T> = Result<Option<(f32, T)>, Spent>;

pub(crate) fn build(leaves: impl IntoIterator<Item = Bounds>) -> Bvh {
    Bvh::from_iter(BvhBuildStrategy::Binned, leaves.into_iter().map(boxes::aabb).enumerate())
}

/// A hierarchy as it stands in the world.
#[derive(Clone, Copy)]
pub(crate) struct Tree<'a> {
    bvh: &'a Bvh,
    /// With the absolute values of its linear part.
    pose: Option<(Affine3A, Mat3A)>,
    budget: &'a Budget,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(bvh: &'a Bvh, budget: &'a Budget) -> Self {
        Self { bvh, pose: None, budget }
    }

    pub(crate) fn under(self, matrix: Mat4) -> Self {
        let affine = Affine3A::from_mat4(matrix);
        Self { pose: Some((affine, affine.matrix3.abs())), ..self }
    }

    /// `None` once the budget is spent, which ends any search.
    #[inline]
    fn visit(&self, node: &BvhNode) -> Option<Bounds> {
        self.budget.spend(1).ok()?;
        let own = boxes::of_node(node);
        let Some((affine, reach)) = &self.pose else { return Some(own) };
        let (min, max) = (Vec3A::from(own.min), Vec3A::from(own.max));
        let (centre, half) =
            (affine.transform_point3a(min.midpoint(max)), *reach * (max - min) / 2.0);
        Some(Bounds { min: (centre - half).into(), max: (centre + half).into() })
    }

    /// The leaves whose boxes pass `test`. They are all of them only if the budget lasts.
    pub(crate) fn leaves(self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = usize> {
        self.bvh.leaves(move |node| self.visit(node).is_some_and(&test)).map(|leaf| leaf as usize)
    }

    /// The cheapest leaf under `limit`. `least` bounds the cost of all that is in a box, and is
    /// given the cost to beat, as `leaf` is.
    pub(crate) fn best<T>(
        &self,
        limit: f32,
        least: impl Fn(Bounds, f32) -> f32,
        leaf: impl Fn(usize, f32) -> Best<T>,
    ) -> Best<T> {
        let best = self.bvh.find_best(
            limit,
            |node, limit| self.visit(node).map_or(f32::MAX, |bounds| least(bounds, limit)),
            |index, limit| leaf(index as usize, limit).ok()?,
        );
        self.budget.vouch(best.map(|(_, best)| best))
    }

    /// The cheapest pair of a leaf of each, under `limit`. `bounds` gives the boxes of our leaves.
    pub(crate) fn best_pair<T>(
        &self,
        other: &Self,
        limit: f32,
        least: impl Fn(Bounds, Bounds) -> f32,
        bounds: impl Fn(usize) -> Bounds,
        pair: impl Fn(usize, usize, f32) -> Best<T>,
    ) -> Best<T> {
        let least_for = |own: Bounds, limit| {
            let cost = |node: &BvhNode| other.visit(node).map_or(f32::MAX, |it| least(own, it));
            let leaf = |index, _| other.bvh.leaf_node(index).map(cost);
            let best = other.bvh.find_best(limit, |node, _| cost(node), leaf);
            best.map_or(f32::MAX, |(_, cost)| cost)
        };
        self.best(limit, least_for, |index, limit| {
            let own = bounds(index);
            other.best(limit, |it, _| least(own, it), |theirs, limit| pair(index, theirs, limit))
        })
    }
}

/// The cheapest of `candidates` under `limit`. Each is told the cost to beat.
pub(crate) fn cheapest<C, T>(
    candidates: impl IntoIterator<Item = C>,
    mut limit: f32,
    mut cost: impl FnMut(C, f32) -> Best<T>,
) -> Best<T> {
    let mut best = None;
    for candidate in candidates {
        if let Some(found) = cost(candidate, limit)?.filter(|(cost, _)| *cost < limit) {
            (limit, best) = (found.0, Some(found));
        }
    }
    Ok(best)
}
