//! Many things in a spatial index that is kept up one thing at a time.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use ngram_model::{Bounds, Model, Part, glam::Vec3};
use rapier3d::parry::{partitioning::Bvh, query::Ray};

use crate::{
    Budget, Cache, Piece, Spent, Spot,
    boxes::{self, GRAZE},
    piece::{ASIDE, entry, is_measurable},
    shape::once,
    tree::{self, Best, LEAF, Tree},
};

/// What may be found against a thing, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Anything.
    Still,
    /// Anything but hovering: it moves, or is hung.
    Free,
    /// Only what is wrong within its model: it goes wherever it is sent.
    Driven,
    /// Nothing.
    Exempt,
}

/// Something that is drawn. Its parts are asked for only if a query comes near it.
pub trait Thing {
    /// Unique in its scene.
    fn id(&self) -> &str;
    /// The whole that it is a part of. Things of one object may sink into each other.
    fn object(&self) -> &str;
    /// What may be found against it.
    fn role(&self) -> Role;
    /// Whether it may sink into `other`, although that is of another object.
    fn is_joined_to(&self, other: &Self) -> bool;
    /// A box around its parts.
    fn bounds(&self) -> Option<Bounds>;
    /// How many parts it has.
    fn part_count(&self) -> usize;
    /// Its parts, in the world's space.
    fn parts(&self) -> Vec<Part>;
    /// The model that they are the parts of.
    fn model(&self) -> Option<&Model>;
}

/// Where a ray first meets a piece.
#[derive(Debug)]
pub struct Hit<'a, T> {
    /// The piece.
    pub spot: Spot<'a, T>,
    /// From the ray's origin.
    pub distance: f32,
    /// Of the surface, on the ray's side.
    pub normal: Vec3,
}

/// Things by place. A change costs the logarithm of their number. A clone shares the things, and
/// all that has been worked out about them.
#[derive(Debug)]
pub struct Scene<T> {
    entries: Vec<Option<Arc<Entry<T>>>>,
    vacant: Vec<usize>,
    slots: HashMap<Arc<str>, usize>,
    /// How many things each object has.
    objects: HashMap<Arc<str>, usize>,
    bvh: Bvh,
    cache: Cache,
}

#[derive(Debug)]
pub(crate) struct Entry<T> {
    pub(crate) thing: T,
    slot: usize,
    bounds: Bounds,
    pieces: OnceLock<(Vec<Piece>, Bvh)>,
    /// The keys of the pieces that it had when it was last looked at.
    pub(crate) former: Arc<HashSet<u64>>,
}

impl<T> Default for Scene<T> {
    fn default() -> Self {
        Self::new(Cache::default())
    }
}

impl<T> Clone for Scene<T> {
    fn clone(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            vacant: self.vacant.clone(),
            slots: self.slots.clone(),
            objects: self.objects.clone(),
            bvh: self.bvh.clone(),
            cache: self.cache.clone(),
        }
    }
}

impl<T> Scene<T> {
    /// An empty scene.
    pub fn new(cache: Cache) -> Self {
        let (slots, objects) = Default::default();
        Self { entries: Vec::new(), vacant: Vec::new(), slots, objects, bvh: Bvh::new(), cache }
    }

    /// What it has learnt of meshes.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The thing with this id, and the box around it.
    pub fn get(&self, id: &str) -> Option<(&T, Bounds)> {
        self.entry(id).map(|entry| (&entry.thing, entry.bounds))
    }

    pub(crate) fn entry(&self, id: &str) -> Option<&Entry<T>> {
        self.entries[*self.slots.get(id)?].as_deref()
    }

    pub(crate) fn size_of(&self, object: &str) -> usize {
        self.objects.get(object).copied().unwrap_or(0)
    }
}

impl<T: Thing> Scene<T> {
    /// Adds a thing, in the place of any with its id. One that draws nothing is left out.
    pub fn insert(&mut self, thing: T) {
        let former = self.entry(thing.id()).map(|old| match old.pieces.get() {
            Some((pieces, _)) => Arc::new(pieces.iter().map(|piece| piece.key).collect()),
            None => old.former.clone(),
        });
        self.remove(thing.id());
        let Some(bounds) = thing.bounds().filter(|bounds| is_measurable(*bounds)) else { return };
        let slot = self.vacant.pop().unwrap_or(self.entries.len());
        self.entries.resize(self.entries.len().max(slot + 1), None);
        self.slots.insert(thing.id().into(), slot);
        *self.objects.entry(thing.object().into()).or_default() += 1;
        // The hierarchy is balanced by volume, which a flat box lacks.
        self.bvh.insert(boxes::aabb(boxes::grown(bounds, GRAZE)), slot as u32);
        let (pieces, former) = (OnceLock::new(), former.unwrap_or_default());
        self.entries[slot] = Some(Arc::new(Entry { thing, slot, bounds, pieces, former }));
    }

    /// Removes the thing with this id, if there is one.
    pub fn remove(&mut self, id: &str) {
        let Some(old) = self.slots.remove(id).and_then(|slot| self.entries[slot].take()) else {
            return;
        };
        self.bvh.remove(old.slot as u32);
        self.vacant.push(old.slot);
        let object = old.thing.object();
        if self.objects.get_mut(object).is_some_and(|count| {
            *count -= 1;
            *count == 0
        }) {
            self.objects.remove(object);
        }
    }

    /// The first `most` pieces along a ray, nearest first. `direction` has unit length.
    pub fn cast(
        &self,
        origin: Vec3,
        direction: Vec3,
        most: usize,
        budget: &Budget,
    ) -> Result<Vec<Hit<'_, T>>, Spent> {
        let rays = [origin, origin + ASIDE].map(|origin| Ray::new(origin, direction));
        let mut hits = Vec::<Hit<T>>::new();
        while hits.len() < most {
            let least = |bounds| entry(&rays[0], bounds);
            let next = self.best(
                f32::MAX,
                least,
                |_| true,
                budget,
                |spot, _| {
                    if hits.iter().any(|hit| hit.spot.place == spot.place) {
                        return Ok(None);
                    }
                    let [exact, aside] = rays.map(|ray| spot.piece.crossings(&ray, budget));
                    let first = match (exact?.first().copied(), aside?.first().copied()) {
                        (Some(a), Some(b)) if b.time_of_impact < a.time_of_impact - GRAZE => {
                            Some(b)
                        }
                        (exact, aside) => exact.or(aside),
                    };
                    Ok(first.map(|hit| (hit.time_of_impact, (spot, hit.normal))))
                },
            );
            let Some((distance, (spot, normal))) = next? else { break };
            hits.push(Hit { spot, distance, normal });
        }
        Ok(hits)
    }

    fn open<'a>(
        &self,
        entry: &'a Entry<T>,
        budget: &Budget,
    ) -> Result<&'a (Vec<Piece>, Bvh), Spent> {
        let thing = &entry.thing;
        once(&entry.pieces, 2 * LEAF * thing.part_count(), budget, || {
            let pieces = Piece::all(&thing.parts(), thing.model(), &self.cache);
            let bvh = tree::build(pieces.iter().map(Piece::bounds));
            (pieces, bvh)
        })
    }

    /// The pieces of the thing with this id.
    pub(crate) fn spots(
        &self,
        id: &str,
        budget: &Budget,
    ) -> Result<impl Iterator<Item = Spot<'_, T>> + use<'_, T>, Spent> {
        let opened = self.entry(id).map(|entry| Ok((entry, &self.open(entry, budget)?.0)));
        Ok(opened
            .transpose()?
            .into_iter()
            .flat_map(|(entry, pieces)| (0..pieces.len()).map(|index| entry.spot(pieces, index))))
    }

    /// Visits the pieces whose boxes meet `region`, for as long as `visit` says true.
    pub(crate) fn each_near<'a>(
        &'a self,
        region: Bounds,
        budget: &Budget,
        mut visit: impl FnMut(Spot<'a, T>) -> Result<bool, Spent>,
    ) -> Result<(), Spent> {
        let meets = |bounds| boxes::meet(bounds, region);
        for slot in Tree::new(&self.bvh, budget).leaves(meets) {
            let Some(entry) = &self.entries[slot] else { continue };
            let (pieces, bvh) = self.open(entry, budget)?;
            for index in Tree::new(bvh, budget).leaves(meets) {
                budget.spend(4)?;
                if !visit(entry.spot(pieces, index))? {
                    return Ok(());
                }
            }
        }
        budget.vouch(())
    }

    /// The cheapest piece under `limit`, among those of the things that `admits` lets in.
    pub(crate) fn best<'a, R>(
        &'a self,
        limit: f32,
        least: impl Fn(Bounds) -> f32,
        admits: impl Fn(&T) -> bool,
        budget: &Budget,
        cost: impl Fn(Spot<'a, T>, f32) -> Best<R>,
    ) -> Best<R> {
        let least = |bounds, _| least(bounds);
        Tree::new(&self.bvh, budget).best(limit, least, |slot, limit| {
            let Some(entry) = self.entries[slot].as_ref().filter(|it| admits(&it.thing)) else {
                return Ok(None);
            };
            let (pieces, bvh) = self.open(entry, budget)?;
            let leaf = |index, limit| cost(entry.spot(pieces, index), limit);
            Tree::new(bvh, budget).best(limit, least, leaf)
        })
    }
}

impl<T> Entry<T> {
    fn spot<'a>(&'a self, pieces: &'a [Piece], index: usize) -> Spot<'a, T> {
        let (place, siblings) = ([self.slot as u32, index as u32], pieces.len());
        Spot { thing: &self.thing, piece: &pieces[index], place, siblings, base: self.bounds.min.y }
    }
}
