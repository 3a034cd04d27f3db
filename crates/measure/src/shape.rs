//! What is true of a mesh in any pose, worked out when it is first needed.

use std::{
    ops::{Add, Range},
    sync::OnceLock,
};

use ngram_model::{Bounds, Mesh, glam::Vec3};
use rapier3d::parry::partitioning::Bvh;

use crate::{
    Budget, Spent, boxes, tree,
    triangle::{self, Corners},
};

/// The most triangles in one leaf.
pub(crate) const RUN: usize = 8;

#[derive(Debug)]
pub(crate) struct Shape {
    /// No other in its cache has had it.
    pub(crate) serial: u64,
    runs: OnceLock<Runs>,
    seal: OnceLock<Seal>,
}

/// A hierarchy over runs of triangles that follow each other in the mesh and in space, which is
/// several times quicker to build than one over triangles.
#[derive(Debug)]
pub(crate) struct Runs {
    pub(crate) bvh: Bvh,
    starts: Vec<u32>,
}

/// Sums over a mesh's edges that cancel if it is closed. Vertices count by position, so seams do
/// not matter, and the sums of the meshes of one object add up.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Seal {
    /// Zero if every edge has an even number of faces.
    unpaired: u64,
    /// Zero if every edge is walked as often one way as the other.
    one_way: u64,
    /// Six times the volume, if it is closed. Negative if it faces inwards.
    volume: f64,
}

/// Which way the faces of a surface point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Facing {
    /// It encloses nothing, so there is no saying.
    Open,
    Outwards,
    Inwards,
    Mixed,
}

impl Shape {
    pub(crate) fn new(serial: u64) -> Self {
        Self { serial, runs: OnceLock::new(), seal: OnceLock::new() }
    }

    pub(crate) fn runs(&self, mesh: &Mesh, budget: &Budget) -> Result<&Runs, Spent> {
        once(&self.runs, 6 * mesh.element_count(), budget, || Runs::of(mesh))
    }

    pub(crate) fn seal(&self, mesh: &Mesh, budget: &Budget) -> Result<Seal, Spent> {
        once(&self.seal, mesh.element_count(), budget, || Seal::of(mesh)).copied()
    }
}

/// Pays for a value only if it has yet to be made.
pub(crate) fn once<'a, T>(
    cell: &'a OnceLock<T>,
    steps: usize,
    budget: &Budget,
    make: impl FnOnce() -> T,
) -> Result<&'a T, Spent> {
    cell.get().map_or_else(|| budget.spend(steps).map(|()| cell.get_or_init(make)), Ok)
}

#[inline]
fn corner_indices(mesh: &Mesh, element: usize) -> [usize; 3] {
    let count = mesh.topology().corners();
    [0, 1, 2].map(|corner| mesh.indices()[element * count + corner.min(count - 1)] as usize)
}

#[inline]
pub(crate) fn corners(mesh: &Mesh, element: usize) -> Corners {
    corner_indices(mesh, element).map(|index| mesh.vertices().positions[index])
}

impl Runs {
    fn of(mesh: &Mesh) -> Self {
        let (mut starts, mut leaves, mut room) = (Vec::new(), Vec::<Bounds>::new(), 0);
        for element in 0..mesh.element_count() {
            let bounds = triangle::bounds(corners(mesh, element));
            match leaves.last_mut() {
                Some(run) if room > 0 && boxes::meet(*run, bounds) => *run = run.union(bounds),
                _ => {
                    leaves.push(bounds);
                    starts.push(element as u32);
                    room = RUN;
                }
            }
            room -= 1;
        }
        starts.push(mesh.element_count() as u32);
        Self { bvh: tree::build(leaves), starts }
    }

    pub(crate) fn elements(&self, leaf: usize) -> Range<usize> {
        self.starts[leaf] as usize..self.starts[leaf + 1] as usize
    }
}

impl Seal {
    fn of(mesh: &Mesh) -> Self {
        let positions = &mesh.vertices().positions;
        let names: Vec<_> = positions.iter().map(|position| name(*position)).collect();
        let face = |element| {
            let indices = corner_indices(mesh, element);
            let [a, b, c] = indices.map(|index| positions[index].as_dvec3());
            let face = Self { volume: a.dot(b.cross(c)), ..Self::default() };
            let [a, b, c] = indices.map(|index| names[index]);
            face + Self::edge(a, b) + Self::edge(b, c) + Self::edge(c, a)
        };
        (0..mesh.element_count()).map(face).fold(Self::default(), Add::add)
    }

    #[inline]
    fn edge(from: u64, to: u64) -> Self {
        let name = if from == to { 0 } else { mix(from.wrapping_add(to)) };
        let one_way = if from < to { name } else { name.wrapping_neg() };
        Self { unpaired: name, one_way, volume: 0.0 }
    }

    /// `bounds` are the mesh's own. A sheet with two sides is closed, but encloses nothing.
    pub(crate) fn facing(self, bounds: Bounds) -> Facing {
        let least = 1e-6 * f64::from(bounds.radius()).powi(3);
        match self {
            Self { unpaired: 1.., .. } => Facing::Open,
            Self { one_way: 1.., .. } if bounds.size().min_element() > 0.0 => Facing::Mixed,
            Self { one_way: 0, volume, .. } if volume > least => Facing::Outwards,
            Self { one_way: 0, volume, .. } if volume < -least => Facing::Inwards,
            _ => Facing::Open,
        }
    }
}

impl Add for Seal {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            unpaired: self.unpaired ^ other.unpaired,
            one_way: self.one_way.wrapping_add(other.one_way),
            volume: self.volume + other.volume,
        }
    }
}

/// Adding zero turns -0 into 0.
fn name(position: Vec3) -> u64 {
    hash((position + 0.0).to_array().map(|it| it.to_bits().into()))
}

pub(crate) fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(1, |state, word| mix(mix(state) ^ word))
}

/// The finaliser of SplitMix64.
#[inline]
fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}
