//! One object of a model, or one copy of a shape, where it stands in the world.

use std::sync::Arc;

use ngram_model::{
    AlphaMode, Bounds, Mesh, Model, Part, Topology,
    glam::{Mat3, Mat4, Vec3},
};
use rapier3d::parry::query::{Ray, RayCast, RayIntersection};

use crate::{
    Budget, Cache, Heading, Spent,
    boxes::{self, GRAZE},
    shape::{self, Facing, RUN, Runs, Seal, Shape},
    tree::{Best, Tree, cheapest},
    triangle::{self, Corners, GLANCE, PAIR},
};

/// Far enough out, a square of a length overflows.
const FARTHEST: f32 = 1e6;
/// A ray along an edge can slip between its two faces, so another is cast this far aside.
pub(crate) const ASIDE: Vec3 = Vec3::new(1.3e-5, 0.7e-5, 1.9e-5);
/// Directions that follow no edge of anything that people build.
const ASKEW: [Vec3; 2] = [Vec3::new(0.3713, 0.8171, 0.4409), Vec3::new(-0.6637, -0.2903, 0.6894)];

/// The meshes of one object, which has one for each of its materials.
#[derive(Debug, Clone)]
pub struct Piece {
    meshes: Vec<(Arc<Mesh>, Arc<Shape>)>,
    matrix: Mat4,
    bounds: Bounds,
    node: Option<usize>,
    /// The same for the same meshes in the same pose.
    pub(crate) key: u64,
    pub(crate) intended: bool,
    opaque: bool,
}

/// One mesh of a piece, ready to be searched.
struct Surface<'a> {
    mesh: &'a Mesh,
    matrix: Mat4,
    runs: &'a Runs,
    tree: Tree<'a>,
}

impl Surface<'_> {
    fn run(&self, leaf: usize) -> impl Iterator<Item = Corners> {
        let place = |corner| self.matrix.transform_point3(corner);
        self.runs.elements(leaf).map(move |element| shape::corners(self.mesh, element).map(place))
    }

    fn run_bounds(&self, leaf: usize) -> Bounds {
        Bounds::of_all(self.run(leaf).map(triangle::bounds)).unwrap_or(boxes::point(Vec3::ZERO))
    }
}

impl Piece {
    /// The pieces of `parts`, which are in the world's space. If they are those of a model, in its
    /// order, the parts of each node make one piece.
    pub fn all(parts: &[Part], model: Option<&Model>, cache: &Cache) -> Vec<Self> {
        let nodes = model.map_or(&[][..], Model::nodes);
        if nodes.is_empty() {
            return parts.chunks(1).filter_map(|part| Self::new(part, cache)).collect();
        }
        let mut pieces = Vec::with_capacity(parts.len());
        for (index, node) in nodes.iter().enumerate() {
            let end = nodes.get(index + 1).map_or(node.parts.end, |next| next.parts.start);
            let own = parts.get(node.parts.start..end).unwrap_or_default();
            pieces.extend(own.chunk_by(|a, b| a.matrix == b.matrix).filter_map(|parts| {
                Some(Self {
                    node: Some(index),
                    intended: node.intended,
                    ..Self::new(parts, cache)?
                })
            }));
        }
        pieces
    }

    fn new(parts: &[Part], cache: &Cache) -> Option<Self> {
        let matrix = parts.first()?.matrix;
        let drawn = || parts.iter().filter(|part| part.mesh.topology() != Topology::Points);
        let bounds = Bounds::of_all(drawn().map(|part| part.mesh.bounds_under(matrix)))?;
        let piece = Self {
            meshes: drawn().map(|part| (part.mesh.clone(), cache.shape(&part.mesh))).collect(),
            matrix,
            bounds,
            node: None,
            key: 0,
            intended: false,
            opaque: drawn().all(|part| part.material.alpha_mode == AlphaMode::Opaque),
        };
        (matrix.is_finite() && is_measurable(bounds)).then(|| piece.keyed())
    }

    fn keyed(self) -> Self {
        let pose = self.matrix.to_cols_array().map(|it| u64::from(it.to_bits()));
        let serials = self.meshes.iter().map(|(_, shape)| shape.serial);
        Self { key: shape::hash(serials.chain(pose).chain([self.opaque.into()])), ..self }
    }

    pub(crate) fn moved(&self, shift: Vec3) -> Self {
        let matrix = Mat4::from_translation(shift) * self.matrix;
        Self { matrix, bounds: boxes::shifted(self.bounds, shift), ..self.clone() }.keyed()
    }

    /// The exact box around it.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Its place in [`Model::nodes`].
    pub fn node(&self) -> Option<usize> {
        self.node
    }

    /// Works out now what any later query would need to know of its meshes.
    pub fn prepare(&self, budget: &Budget) -> Result<(), Spent> {
        self.facing(budget)?;
        self.surfaces(budget).try_for_each(|surface| surface.map(drop))
    }

    /// A gap that counts as none. It grows with size, as the error of a faceted curve does.
    pub(crate) fn tolerance(&self) -> f32 {
        (0.01 * self.bounds.radius()).clamp(0.002, 0.02)
    }

    /// About how far it reaches along a unit vector: exactly, if that is one of its own axes.
    pub(crate) fn thickness(&self, along: Vec3) -> f32 {
        let own = (Mat3::from_mat4(self.matrix).transpose() * along).abs();
        self.own_bounds().size().dot(own)
    }

    /// Whether it is upright, and thin along the level unit vector `normal`.
    pub(crate) fn is_panel(&self, normal: Vec3) -> bool {
        normal.y.abs() < 0.1 && self.thickness(normal) < self.bounds.size().y / 4.0
    }

    /// The direction in which it is thin, if it is flat and at least `broad` each way.
    pub(crate) fn slab_normal(&self, broad: f32) -> Option<Vec3> {
        let axes = [0, 1, 2].map(|axis| self.matrix.col(axis).truncate());
        let size = self.own_bounds().size() * Vec3::from(axes.map(Vec3::length));
        let thin = size.min_position();
        let [u, v] = [(thin + 1) % 3, (thin + 2) % 3];
        let is_slab = size[u].min(size[v]) >= broad.max(5.0 * size[thin]);
        axes[u].cross(axes[v]).try_normalize().filter(|_| is_slab)
    }

    fn own_bounds(&self) -> Bounds {
        Bounds::of_all(self.meshes.iter().map(|(mesh, _)| mesh.bounds())).unwrap_or(self.bounds)
    }

    /// A mirror turns a mesh's faces with it, so the pose does not matter.
    pub(crate) fn facing(&self, budget: &Budget) -> Result<Facing, Spent> {
        let add =
            |sum, (mesh, shape): &(Arc<Mesh>, Arc<Shape>)| Ok(sum + shape.seal(mesh, budget)?);
        Ok(self.meshes.iter().try_fold(Seal::default(), add)?.facing(self.own_bounds()))
    }

    /// Whether it has an inside. One that faces inwards is a room.
    pub(crate) fn is_closed(&self, budget: &Budget) -> Result<bool, Spent> {
        Ok(matches!(self.facing(budget)?, Facing::Outwards | Facing::Mixed))
    }

    /// Whether what is inside it cannot be seen, as it can in water or glass.
    pub(crate) fn is_opaque(&self) -> bool {
        self.opaque
    }

    fn surfaces<'a>(
        &'a self,
        budget: &'a Budget,
    ) -> impl Iterator<Item = Result<Surface<'a>, Spent>> {
        self.meshes.iter().map(move |(mesh, shape)| {
            let (runs, matrix) = (shape.runs(mesh, budget)?, self.matrix);
            Ok(Surface { mesh, matrix, runs, tree: Tree::new(&runs.bvh, budget).under(matrix) })
        })
    }

    /// Corners of its triangles that lie in `region`, evenly chosen: about `most` at most.
    pub(crate) fn corners_in(
        &self,
        region: Bounds,
        most: usize,
        budget: &Budget,
    ) -> Result<Vec<Vec3>, Spent> {
        let mut found = Vec::new();
        for surface in self.surfaces(budget) {
            let surface = surface?;
            let leaves: Vec<_> = surface.tree.leaves(|it| boxes::meet(it, region)).collect();
            let chosen = leaves.iter().step_by(leaves.len() / most + 1);
            let corners = chosen.flat_map(|leaf| surface.run(*leaf)).flatten();
            found.extend(corners.filter(|corner| boxes::holds(region, boxes::point(*corner))));
        }
        budget.spend(found.len())?;
        found.sort_unstable_by_key(|corner| corner.to_array().map(f32::to_bits));
        found.dedup();
        Ok(found.iter().copied().step_by(found.len() / most + 1).collect())
    }

    /// Some point of its surface.
    pub(crate) fn corner(&self) -> Vec3 {
        let first = self.meshes.first().map(|(mesh, _)| shape::corners(mesh, 0)[0]);
        self.matrix.transform_point3(first.unwrap_or_default())
    }

    /// Where a ray passes through its surface, nearest first.
    pub(crate) fn crossings(
        &self,
        ray: &Ray,
        budget: &Budget,
    ) -> Result<Vec<RayIntersection>, Spent> {
        let mut hits = Vec::new();
        for surface in self.surfaces(budget) {
            let surface = surface?;
            for leaf in surface.tree.leaves(|bounds| entry(ray, bounds) < f32::MAX) {
                budget.spend(2 * RUN)?;
                hits.extend(surface.run(leaf).filter_map(|it| triangle::hit(it, ray, f32::MAX)));
            }
        }
        hits.sort_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
        budget.vouch(hits)
    }

    /// Whether `point` is in its material, and not in a hollow. For a closed piece.
    pub(crate) fn contains(&self, point: Vec3, budget: &Budget) -> Result<bool, Spent> {
        let is_odd =
            |direction| Ok(self.crossings(&Ray::new(point, direction), budget)?.len() % 2 == 1);
        Ok(boxes::holds(self.bounds, boxes::point(point)) && is_odd(ASKEW[0])? && is_odd(ASKEW[1])?)
    }

    /// How far `point` is from its surface.
    pub(crate) fn distance(&self, point: Vec3, budget: &Budget) -> Result<f32, Spent> {
        let nearest = cheapest(self.surfaces(budget), f32::MAX, |surface, limit| {
            let surface = surface?;
            let least = |bounds, _| boxes::distance(bounds, boxes::point(point));
            surface.tree.best(limit, least, |leaf, limit| {
                budget.spend(4 * RUN)?;
                cheapest(surface.run(leaf), limit, |corners, _| {
                    Ok(Some((triangle::offset_from(point, corners).length(), ())))
                })
            })
        });
        Ok(nearest?.map_or(f32::MAX, |(distance, ())| distance))
    }

    /// The shortest way from its surface to another's, if that is under `limit`. The search ends at
    /// any gap of `enough` or less, which counts as zero.
    pub(crate) fn gap(&self, other: &Self, limit: f32, enough: f32, budget: &Budget) -> Best<Vec3> {
        self.best_pair(other, limit, boxes::distance, budget, |own, theirs, limit| {
            budget.spend(GLANCE)?;
            if triangle::clearance(own, theirs) >= limit {
                return Ok(None);
            }
            budget.spend(PAIR)?;
            let way = triangle::gap(own, theirs);
            Ok(Some(if way.length() <= enough { (0.0, Vec3::ZERO) } else { (way.length(), way) }))
        })
    }

    /// How far it goes before it touches `other`, if that is under `limit`. It comes from afar, or
    /// else ignores what it has passed. Either way the answer can be negative.
    pub(crate) fn travel(
        &self,
        other: &Self,
        (heading, from_afar): (Heading, bool),
        limit: f32,
        budget: &Budget,
    ) -> Best<()> {
        let least = |own, theirs| match heading.is_in_path(own, theirs) {
            true if from_afar || heading.run_up(theirs, own) <= GRAZE => {
                heading.run_up(own, theirs)
            }
            _ => f32::MAX,
        };
        self.best_pair(other, limit, least, budget, |own, theirs, _| {
            budget.spend(PAIR)?;
            let is_ahead = |[first, last]: &[f32; 2]| *first >= -GRAZE || *last > GRAZE;
            let passage = triangle::passage(own, theirs, heading);
            Ok(passage.filter(|it| from_afar || is_ahead(it)).map(|[first, _]| (first, ())))
        })
    }

    /// The cheapest pair of a triangle of each. `least` bounds the cost of those in two boxes.
    fn best_pair<T>(
        &self,
        other: &Self,
        limit: f32,
        least: impl Fn(Bounds, Bounds) -> f32 + Copy,
        budget: &Budget,
        cost: impl Fn(Corners, Corners, f32) -> Best<T>,
    ) -> Best<T> {
        let of_runs = |(a, i): (&Surface, usize), (b, j): (&Surface, usize), limit| {
            let reach = b.run_bounds(j);
            cheapest(a.run(i), limit, |own, limit| {
                let bounds = triangle::bounds(own);
                if least(bounds, reach) >= limit {
                    return Ok(None);
                }
                budget.spend(RUN)?;
                cheapest(b.run(j), limit, |theirs, limit| {
                    if least(bounds, triangle::bounds(theirs)) >= limit {
                        return Ok(None);
                    }
                    cost(own, theirs, limit)
                })
            })
        };
        cheapest(self.surfaces(budget), limit, |a, limit| {
            let a = a?;
            cheapest(other.surfaces(budget), limit, |b, limit| {
                let b = b?;
                let pair = |i, j, limit| {
                    budget.spend(2 * RUN).and_then(|()| of_runs((&a, i), (&b, j), limit))
                };
                a.tree.best_pair(&b.tree, limit, least, |leaf| a.run_bounds(leaf), pair)
            })
        })
    }
}

pub(crate) fn is_measurable(bounds: Bounds) -> bool {
    boxes::holds(boxes::grown(boxes::point(Vec3::ZERO), FARTHEST), bounds)
}

/// How far along a ray it enters a box, or else `f32::MAX`.
pub(crate) fn entry(ray: &Ray, bounds: Bounds) -> f32 {
    boxes::aabb(boxes::grown(bounds, GRAZE)).cast_local_ray(ray, f32::MAX, true).unwrap_or(f32::MAX)
}
