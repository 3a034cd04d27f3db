//! Looks for what is probably a mistake.

mod custom;
mod support;

use std::collections::{HashMap, HashSet, hash_map::Entry};

use ngram_model::{Bounds, glam::Vec3};

use crate::{
    Budget, Piece, Role, Scene, Spent, Thing, boxes,
    shape::{self, Facing},
};

/// How many other objects one piece is tried against once it is known to be in them.
const CLASHES: usize = 3;
/// The least height of something that one can stand in.
const ROOM: f32 = 2.1;

/// One piece of a thing in a scene.
#[derive(Debug)]
pub struct Spot<'a, T> {
    /// The thing.
    pub thing: &'a T,
    /// The piece.
    pub piece: &'a Piece,
    pub(crate) place: Place,
    /// How many pieces the thing has.
    pub(crate) siblings: usize,
    /// The height of the thing's lowest point.
    pub(crate) base: f32,
}

/// A thing's slot, and a piece's index in it.
pub(crate) type Place = [u32; 2];

impl<T> Clone for Spot<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Spot<'_, T> {}

impl<'a, T: Thing> Spot<'a, T> {
    /// The authored name of its node, or of the nearest above that has one.
    pub fn name(&self) -> Option<&'a str> {
        let nodes = self.thing.model()?.nodes();
        let mut lineage =
            std::iter::successors(nodes.get(self.piece.node()?), |it| nodes.get(it.parent?));
        lineage.find_map(|node| node.name.as_deref())
    }

    /// Its index among the thing's pieces, unless it is the only one.
    pub fn index(&self) -> Option<usize> {
        (self.siblings > 1).then_some(self.place[1] as usize)
    }

    fn role(&self) -> Role {
        if self.piece.intended { Role::Exempt } else { self.thing.role() }
    }
}

/// What is wrong with a piece.
#[derive(Debug)]
pub enum Flaw<'a, T> {
    /// Neither it nor anything that it touches is held up.
    Floating {
        /// What is nearest, unless that is the floor.
        nearest: Option<Spot<'a, T>>,
        /// The move that closes the gap.
        way: Vec3,
        /// How many pieces float with it.
        others: usize,
        /// Whether that is all of its object.
        whole: bool,
    },
    /// It is partly in a piece of another object. The deepest place of the two objects is given.
    Overlap(Spot<'a, T>),
    /// It is the lowest piece of an object that reaches under the floor.
    BelowFloor,
    /// It is wholly hidden in this piece.
    Buried(Spot<'a, T>),
    /// It is closed, and faces point inwards.
    Inverted {
        /// Whether all of them do.
        wholly: bool,
    },
}

/// Something that is probably a mistake.
#[derive(Debug)]
pub struct Fault<'a, T> {
    /// The piece at fault.
    pub spot: Spot<'a, T>,
    /// What is wrong with it.
    pub flaw: Flaw<'a, T>,
    /// The gap or the depth, or the longest side of what is inverted.
    pub metres: f32,
    /// Whether the piece is new or has moved since its thing was last looked at.
    pub fresh: bool,
}

/// How much of a model is inspected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Only how it stands among other things. It counts as sound, and as holding together.
    Placement,
    /// Also how it is made.
    Parts,
}

/// What an inspection found.
#[derive(Debug)]
pub struct Inspection<'a, T> {
    /// In no order.
    pub faults: Vec<Fault<'a, T>>,
    /// Whether the budget sufficed to check everything. The faults are true either way.
    pub complete: bool,
}

struct Inspector<'a, 'b, T> {
    scene: &'a Scene<T>,
    budget: &'b Budget,
    faults: Vec<Fault<'a, T>>,
    /// Where in `faults` is the overlap of two objects, or of one and the floor.
    deepest: HashMap<[Option<&'a str>; 2], usize>,
    buried: HashSet<Place>,
    /// The pieces that have been tried against all their neighbours.
    tried: HashSet<Place>,
    /// The pieces whose support is settled, and whether they have any.
    supported: HashMap<Place, bool>,
    /// The slots of the things that were asked about.
    asked: HashSet<u32>,
    scope: Scope,
    /// By slot, the largest piece of each model that may hover, which the rest must be joined to.
    cores: HashMap<u32, Spot<'a, T>>,
}

impl<T: Thing> Scene<T> {
    /// Checks the things with these ids, against each other and all the rest, and whether what is
    /// next to the `vacated` boxes is still held up. What has changed is checked first.
    pub fn inspect<'i>(
        &self,
        ids: impl IntoIterator<Item = &'i str>,
        vacated: &[Bounds],
        scope: Scope,
        budget: &Budget,
    ) -> Inspection<'_, T> {
        let (faults, deepest, buried, tried, supported, asked, cores) = Default::default();
        let mut inspector = Inspector {
            scene: self,
            budget,
            faults,
            deepest,
            buried,
            tried,
            supported,
            asked,
            scope,
            cores,
        };
        let complete = inspector.run(ids, vacated).is_ok();
        Inspection { faults: inspector.faults, complete }
    }
}

impl<'a, T: Thing> Inspector<'a, '_, T> {
    fn run<'i>(
        &mut self,
        ids: impl IntoIterator<Item = &'i str>,
        vacated: &[Bounds],
    ) -> Result<(), Spent> {
        let (scene, budget) = (self.scene, self.budget);
        let mut spots = Vec::new();
        for entry in ids.into_iter().filter_map(|id| scene.entry(id)) {
            if entry.thing.role() != Role::Exempt {
                let judged =
                    scene.spots(entry.thing.id(), budget)?.filter(|it| it.role() != Role::Exempt);
                spots.extend(judged.map(|spot| (!entry.former.contains(&spot.piece.key), spot)));
            }
        }
        self.asked = spots.iter().map(|(_, spot)| spot.place[0]).collect();
        // From the floor up, so that most pieces rest on one that is known to be held.
        let height = |spot: &Spot<T>| spot.piece.bounds().min.y;
        spots.sort_by(|a, b| b.0.cmp(&a.0).then(height(&a.1).total_cmp(&height(&b.1))));
        for &(fresh, spot) in &spots {
            self.check_floor(spot, fresh);
            if spot.role() != Role::Still && spot.thing.model().is_some() && !self.is_rigid(spot) {
                let core = self.cores.entry(spot.place[0]).or_insert(spot);
                if spot.piece.bounds().radius() > core.piece.bounds().radius() {
                    *core = spot;
                }
            }
        }
        for &(fresh, spot) in &spots {
            self.check_facing(spot, fresh)?;
            self.check_support(spot, fresh)?;
            self.check_neighbours(spot, fresh)?;
        }
        vacated.iter().try_for_each(|bounds| {
            scene.each_near(boxes::grown(*bounds, support::NEAR), budget, |spot| {
                self.check_support(spot, false).map(|()| true)
            })
        })
    }

    /// Whether it is of a model that is taken as it is.
    fn is_rigid(&self, spot: Spot<T>) -> bool {
        spot.thing.model().is_some()
            && (self.scope == Scope::Placement || !self.asked.contains(&spot.place[0]))
    }

    /// Something broad and low is ground, which may lie at any level.
    fn check_floor(&mut self, spot: Spot<'a, T>, fresh: bool) {
        let (size, metres) = (spot.piece.bounds().size(), -spot.piece.bounds().min.y);
        let is_ground = size.x.min(size.z) >= (5.0 * size.y).max(1.5);
        if metres > 2.0 * spot.piece.tolerance() && !is_ground && spot.role() < Role::Driven {
            let fault = Fault { spot, flaw: Flaw::BelowFloor, metres, fresh };
            self.keep_deepest([None, Some(spot.thing.object())], fault);
        }
    }

    fn check_facing(&mut self, spot: Spot<'a, T>, fresh: bool) -> Result<(), Spent> {
        if self.is_rigid(spot) {
            return Ok(());
        }
        let bounds = spot.piece.bounds();
        let wholly = match spot.piece.facing(self.budget)? {
            Facing::Open | Facing::Outwards => return Ok(()),
            facing => facing == Facing::Inwards,
        };
        let mut is_room = false;
        if wholly && bounds.size().min_element() >= ROOM {
            self.scene.each_near(bounds, self.budget, |other| {
                let inside =
                    boxes::holds(boxes::grown(bounds, support::NEAR), other.piece.bounds());
                is_room = inside && other.place != spot.place;
                Ok(!is_room)
            })?;
        }
        if !is_room {
            let metres = bounds.size().max_element();
            self.faults.push(Fault { spot, flaw: Flaw::Inverted { wholly }, metres, fresh });
        }
        Ok(())
    }

    fn check_neighbours(&mut self, spot: Spot<'a, T>, fresh: bool) -> Result<(), Spent> {
        let mut clashes = 0;
        self.tried.insert(spot.place);
        self.scene.each_near(spot.piece.bounds(), self.budget, |other| {
            let counts = match other.place[0] == spot.place[0] {
                true => other.role() < Role::Exempt && !self.is_rigid(spot),
                false => other.role().max(spot.role()) < Role::Driven,
            };
            if counts && !self.tried.contains(&other.place) {
                clashes += usize::from(self.check_pair(spot, other, fresh)?);
            }
            Ok(clashes < CLASHES)
        })
    }

    /// Says whether they clash.
    fn check_pair(&mut self, a: Spot<'a, T>, b: Spot<'a, T>, fresh: bool) -> Result<bool, Spent> {
        let budget = self.budget;
        for (spot, host) in [(a, b), (b, a)] {
            if host.piece.is_opaque()
                && boxes::holds(host.piece.bounds(), spot.piece.bounds())
                && let Some(metres) = self.recall(Question::Burial, spot, host, || {
                    spot.piece.burial(host.piece, budget)
                })?
            {
                if self.buried.insert(spot.place) {
                    self.faults.push(Fault { spot, flaw: Flaw::Buried(host), metres, fresh });
                }
                return Ok(true);
            }
        }
        let [smaller, larger] =
            if a.piece.bounds().radius() <= b.piece.bounds().radius() { [a, b] } else { [b, a] };
        let objects = [a, b].map(|it| Some(it.thing.object()));
        if objects[0] == objects[1]
            || a.thing.is_joined_to(b.thing)
            || !larger.piece.is_opaque()
            || custom::may_overlap(a.piece, b.piece)
        {
            return Ok(false);
        }
        let least = 2.0 * smaller.piece.tolerance();
        let depth = || smaller.piece.depth(larger.piece, least, budget);
        let Some(metres) = self.recall(Question::Depth, smaller, larger, depth)? else {
            return Ok(false);
        };
        // What was asked about is what should move.
        let [spot, other] = if self.asked.contains(&smaller.place[0]) {
            [smaller, larger]
        } else {
            [larger, smaller]
        };
        let pair = [objects[0].min(objects[1]), objects[0].max(objects[1])];
        self.keep_deepest(pair, Fault { spot, flaw: Flaw::Overlap(other), metres, fresh });
        Ok(true)
    }

    fn keep_deepest(&mut self, pair: [Option<&'a str>; 2], fault: Fault<'a, T>) {
        match self.deepest.entry(pair) {
            Entry::Occupied(known) if self.faults[*known.get()].metres < fault.metres => {
                self.faults[*known.get()] = fault;
            }
            Entry::Occupied(_) => {}
            Entry::Vacant(unknown) => {
                unknown.insert(self.faults.len());
                self.faults.push(fault);
            }
        }
    }

    fn recall(
        &self,
        question: Question,
        a: Spot<T>,
        b: Spot<T>,
        work: impl FnOnce() -> Result<Option<f32>, Spent>,
    ) -> Result<Option<f32>, Spent> {
        let key = shape::hash([question as u64, a.piece.key, b.piece.key]);
        let work = || Ok(work()?.map(|metres| (metres, Vec3::ZERO)));
        Ok(self.scene.cache().recall(key, self.budget, work)?.map(|(metres, _)| metres))
    }
}

/// What is asked of two pieces.
#[derive(Clone, Copy)]
enum Question {
    Burial,
    Depth,
    Touch,
    Gap,
}
