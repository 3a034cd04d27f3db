//! Whether a piece is held up, by itself or through those that it touches.

use std::collections::{BTreeMap, HashMap, HashSet};

use ngram_model::{Bounds, glam::Vec3};

use super::{Fault, Flaw, Inspector, Place, Question, Spot};
use crate::{Role, Spent, Thing, boxes, shape, tree::cheapest};

/// How far a picture or a door may stand off what it is fixed to.
pub(super) const NEAR: f32 = 0.02;
/// What reaches this many pieces that were not asked about is part of the scenery, and is held.
const SCENERY: usize = 64;
/// How many pieces of a floating cluster, from the lowest, are tried for the nearest gap.
const GAUGED: usize = 32;

impl<'a, T: Thing> Inspector<'a, '_, T> {
    pub(super) fn check_support(&mut self, start: Spot<'a, T>, fresh: bool) -> Result<(), Spent> {
        if self.supported.contains_key(&start.place) {
            return Ok(());
        }
        let mut cluster = Vec::new();
        let is_held = self.flood(start, &mut cluster)?;
        let fault = if is_held { None } else { self.gauge(&mut cluster, fresh)? };
        self.supported.extend(cluster.iter().map(|spot| (spot.place, fault.is_none())));
        self.faults.extend(fault);
        Ok(())
    }

    fn stands(&self, spot: Spot<T>) -> bool {
        let hovers = match spot.role() {
            Role::Still => false,
            Role::Free | Role::Driven => {
                self.cores.get(&spot.place[0]).is_none_or(|core| core.place == spot.place)
            }
            Role::Exempt => true,
        };
        let height = if self.is_rigid(spot) { spot.base } else { spot.piece.bounds().min.y };
        hovers || height <= spot.piece.tolerance() || self.supported.get(&spot.place) == Some(&true)
    }

    /// Gathers what `start` is connected to, lowest first, until some of it stands.
    fn flood(&self, start: Spot<'a, T>, cluster: &mut Vec<Spot<'a, T>>) -> Result<bool, Spent> {
        if self.stands(start) {
            return Ok(true);
        }
        let (mut reached, mut candidates, mut strangers) = (HashSet::new(), BTreeMap::new(), 0);
        let (mut next, mut models) = (Some(start), HashSet::new());
        while let Some(spot) = next.take() {
            reached.insert(spot.place);
            cluster.push(spot);
            strangers += usize::from(!self.asked.contains(&spot.place[0]));
            if self.stands(spot) || strangers > SCENERY {
                return Ok(true);
            }
            let mut offer = |other: Spot<'a, T>| {
                // What is above the floor has a height whose bits sort as it does.
                let height = other.piece.bounds().min.y.to_bits();
                if !reached.contains(&other.place) {
                    candidates.insert((height, other.place, spot.place), (spot, other));
                }
                self.budget.spend(8)
            };
            if self.is_rigid(spot) && models.insert(spot.place[0]) {
                self.scene.spots(spot.thing.id(), self.budget)?.try_for_each(&mut offer)?;
            }
            let region = boxes::grown(spot.piece.bounds(), spot.piece.tolerance());
            let mut is_held = false;
            self.scene.each_near(region, self.budget, |other| {
                if self.stands(other) {
                    is_held = self.touch(spot, other)?;
                } else {
                    offer(other)?;
                }
                Ok(!is_held)
            })?;
            if is_held {
                return Ok(true);
            }
            while next.is_none()
                && let Some((_, (from, to))) = candidates.pop_first()
            {
                next = (!reached.contains(&to.place) && self.touch(from, to)?).then_some(to);
            }
        }
        Ok(false)
    }

    fn touch(&self, a: Spot<T>, b: Spot<T>) -> Result<bool, Spent> {
        if a.place[0] == b.place[0] && self.is_rigid(a) {
            return Ok(true);
        }
        let (budget, tolerance) = (self.budget, a.piece.tolerance().min(b.piece.tolerance()));
        let touch = self.recall(Question::Touch, a, b, || {
            let touches = a.piece.gap(b.piece, tolerance, tolerance, budget)?.is_some()
                || a.piece.starts_in(b.piece, budget)?
                || b.piece.starts_in(a.piece, budget)?;
            Ok(touches.then_some(0.0))
        });
        Ok(touch?.is_some())
    }

    /// The gap from a cluster that touches nothing to what is nearest, unless it hangs there.
    fn gauge(
        &self,
        cluster: &mut [Spot<'a, T>],
        fresh: bool,
    ) -> Result<Option<Fault<'a, T>>, Spent> {
        cluster.sort_by(|a, b| a.piece.bounds().min.y.total_cmp(&b.piece.bounds().min.y));
        let Some(bounds) = Bounds::of_all(cluster.iter().map(|it| it.piece.bounds())) else {
            return Ok(None);
        };
        let (budget, wholes) = (self.budget, self.wholes(cluster));
        let places: HashSet<Place> = cluster.iter().map(|spot| spot.place).collect();
        let nearest = cheapest(cluster.iter().take(GAUGED), bounds.min.y, |&spot, limit| {
            let least = |other| boxes::distance(spot.piece.bounds(), other);
            let admits = |thing: &T| !wholes.contains(thing.object());
            self.scene.best(limit, least, admits, budget, |other, limit| {
                if places.contains(&other.place) {
                    return Ok(None);
                }
                let key = [Question::Gap as u64, spot.piece.key, other.piece.key];
                let key = shape::hash(key.into_iter().chain([limit.to_bits().into()]));
                let work = || spot.piece.gap(other.piece, limit, 0.0, budget);
                let gap = self.scene.cache().recall(key, budget, work)?;
                Ok(gap.map(|(metres, way)| (metres, (spot, Some(other), way))))
            })
        });
        let to_floor = (bounds.min.y, (cluster[0], None, Vec3::NEG_Y * bounds.min.y));
        let (metres, (spot, nearest, way)) = nearest?.unwrap_or(to_floor);
        if hangs(cluster[0], bounds, way) && nearest.is_some() {
            return Ok(None);
        }
        let (others, whole) = (cluster.len() - 1, wholes.contains(spot.thing.object()));
        Ok(Some(Fault {
            spot,
            flaw: Flaw::Floating { nearest, way, others, whole },
            metres,
            fresh,
        }))
    }

    /// The objects that have every piece in `cluster`.
    fn wholes(&self, cluster: &[Spot<'a, T>]) -> HashSet<&'a str> {
        let (mut pieces, mut things) = (HashMap::new(), HashMap::new());
        for spot in cluster {
            let count = pieces.entry(spot.place[0]).or_insert(0);
            *count += 1;
            *things.entry(spot.thing.object()).or_insert(0) += usize::from(*count == spot.siblings);
        }
        let whole =
            things.into_iter().filter(|(object, count)| self.scene.size_of(object) == *count);
        whole.map(|(object, _)| object).collect()
    }
}

/// Whether something stands off a surface as it should: a picture off a wall, a door off its
/// frame, or a decal off anything.
fn hangs<T>(lowest: Spot<T>, bounds: Bounds, way: Vec3) -> bool {
    let (size, along) = (bounds.size(), way.normalize_or_zero());
    let own = lowest.piece.thickness(along);
    let is_panel = along.y.abs() < 0.1 && own < size.y / 4.0;
    way.length() <= NEAR * 1.01 && (is_panel || own < boxes::GRAZE)
}
