//! Works out where `entity.place` puts an entity.

use std::sync::{Arc, atomic::AtomicBool};

use indexmap::IndexSet;
use ngram_measure::{Assembly, Budget, Cache, Heading, Spent};
use ngram_model::{
    Bounds,
    glam::{DVec3, Vec3},
};
use ngram_protocol::{
    value::{Extent, Id, Number},
    wire::{Failure, FailureCode},
    world::{Entity, Fit, Operation, Placement, Side, Transform},
};

use crate::{
    Draft, Figure, World,
    bodies::tidy,
    figure::matrix,
    limits,
    refusal::invalid,
    survey::{assemble, metres},
};

/// The steps that all the placements of one edit may take: about a third of a second.
pub(super) const STEPS: u64 = 20_000_000;
/// The steps that getting their meshes ready may take.
const GROUNDWORK_STEPS: u64 = 60_000_000;

/// The slow part of the placements in an edit, which can be done before it, on any thread.
#[derive(Debug)]
pub struct Groundwork(Vec<Figure>, Cache);

impl Groundwork {
    /// The entities that `operations` place, or place others by.
    pub fn subjects(operations: &[Operation]) -> IndexSet<Id> {
        let named = operations.iter().filter_map(|operation| match operation {
            Operation::PlaceEntity(it) => Some([Some(&it.id), it.on.as_ref(), it.against.as_ref()]),
            _ => None,
        });
        named.flatten().flatten().cloned().collect()
    }

    /// Does it, unless `cancelled` is set. What is left undone is done in the edit, or refused.
    pub fn run(self, cancelled: Arc<AtomicBool>) {
        let budget = Budget::new(GROUNDWORK_STEPS).until(cancelled);
        if let Ok(Some(all)) = assemble(&self.0, &self.1, &budget) {
            _ = all.pieces().iter().try_for_each(|piece| piece.prepare(&budget));
        }
    }
}

impl World {
    /// The groundwork for placing these entities, and others by them.
    pub fn groundwork(&self, subjects: &IndexSet<Id>) -> Groundwork {
        let figures = subjects.iter().flat_map(|id| self.figures_under(id)).take(limits::ENTITIES);
        Groundwork(figures.collect(), self.index.cache.clone())
    }
}

/// Places an entity, and moves the `loose` parts of its Figment along.
pub(super) fn place(
    draft: &mut Draft,
    given: &Placement,
    loose: &[Id],
    budget: &Budget,
) -> Result<(), Failure> {
    check(given)?;
    let id = &given.id;
    if given.fit.is_some() && !loose.is_empty() {
        return invalid(
            "fit",
            format!("\"{id}\" has parts that would not scale with it. Leave out fit."),
        );
    }
    let mut entity = draft.entity(id).map_err(|missing| missing.at("id"))?;
    let mut mover = form(draft.world(), id, None, budget).map_err(|failure| failure.at("id"))?;
    let mut shift = Vec3::ZERO;
    if let Some(fit) = given.fit {
        let foot = |it: &Assembly| it.bounds().center().with_y(it.bounds().min.y);
        entity.transform.scale = fitted(&entity.transform, mover.bounds(), fit)?;
        draft.put_entity(id, Some(entity));
        let scaled = form(draft.world(), id, None, budget).map_err(|failure| failure.at("id"))?;
        (shift, mover) = (foot(&mover) - foot(&scaled), scaled);
    }
    let (world, gap) = (draft.world(), given.gap.map_or(0.0, Number::get) as f32);
    let target = |field, other| form(world, other, Some(id), budget).map_err(|it| it.at(field));
    let on = match &given.on {
        Some(on) if is_floor(world, on) => Some(Base::Floor),
        Some(on) => Some(Base::Entity(target("on", on)?)),
        None => None,
    };
    let against = match &given.against {
        Some(against) if is_floor(world, against) => {
            return invalid("against", "Nothing stands beside the floor. Use on: \"floor\".");
        }
        against => against.as_ref().map(|it| target("against", it)).transpose()?,
    };
    let relation = Relation { on, against, side: given.side, gap };
    shift += relation.way(&mover.moved(shift), budget).map_err(too_much)?;
    for id in [id].into_iter().chain(loose) {
        let entity = draft.entity(id)?;
        let transform = shifted(draft.world(), &entity, shift)?;
        draft.put_entity(id, Some(Entity { transform, ..entity }));
    }
    Ok(())
}

/// What something rests on.
enum Base {
    Floor,
    Entity(Assembly),
}

impl Base {
    fn way(&self, mover: &Assembly, budget: &Budget) -> Result<Vec3, Spent> {
        match self {
            Self::Floor => Ok(Vec3::NEG_Y * mover.bounds().min.y),
            Self::Entity(base) => mover.approach(base, Heading::DOWN, budget),
        }
    }
}

/// A placement, with forms in the place of ids.
struct Relation {
    on: Option<Base>,
    against: Option<Assembly>,
    side: Option<Side>,
    gap: f32,
}

impl Relation {
    /// The move that brings it about.
    fn way(&self, mover: &Assembly, budget: &Budget) -> Result<Vec3, Spent> {
        let (on, against) = match (&self.on, &self.against) {
            (None, None) => return Ok(Vec3::ZERO),
            (Some(on), None) => return Ok(on.way(mover, budget)? + Vec3::Y * self.gap),
            (None, Some(against)) => return self.slide(mover, against, budget),
            (Some(on), Some(against)) => (on, against),
        };
        let rest = |from| Ok(from + on.way(&mover.moved(from), budget)?);
        let slide = |from| Ok(from + self.slide(&mover.moved(from), against, budget)?);
        let mut rested = rest(Vec3::ZERO)?;
        let mut slid = slide(rested)?;
        // It would miss at that height, so its neighbour may be on another shelf.
        if slid.y != rested.y {
            rested = rest(slid.with_y(against.bounds().min.y - mover.bounds().min.y))?;
            slid = slide(rested)?;
        }
        Ok(slid.with_y(rested.y))
    }

    fn slide(&self, mover: &Assembly, against: &Assembly, budget: &Budget) -> Result<Vec3, Spent> {
        let heading = match self.side {
            Some(side) => towards(side),
            None => (mover.heading_within(against, budget)?)
                .unwrap_or_else(|| towards(side_of(mover.bounds(), against.bounds()))),
        };
        Ok(mover.approach(against, heading, budget)? - heading.vector() * self.gap)
    }
}

fn check(Placement { on, against, side, gap, fit, .. }: &Placement) -> Result<(), Failure> {
    match (on, against) {
        (None, None) if fit.is_none() => invalid("on", "Say where: give on, against or fit."),
        (None, None) if gap.is_some() => invalid("gap", "A gap needs on or against."),
        (_, None) if side.is_some() => {
            invalid("side", "A side needs against: the entity that it is a side of.")
        }
        (Some(_), _) if *side == Some(Side::Bottom) => invalid(
            "side",
            "It cannot both rest on one thing and hang under another. Leave out on.",
        ),
        _ => Ok(()),
    }
}

/// Contacts call it `ground`. An entity may have taken either name.
fn is_floor(world: &World, id: &Id) -> bool {
    matches!(id.as_str(), "floor" | "ground") && world.graph.entities().get(id).is_none()
}

/// What an entity draws, less what the `mover` among its descendants does.
fn form(world: &World, id: &Id, mover: Option<&Id>, budget: &Budget) -> Result<Assembly, Failure> {
    let refuse = |message: String| Failure::new(FailureCode::InvalidArgument, message);
    // In the middle of an edit, a parent may be yet to come, or parents may form a cycle.
    for id in [id].into_iter().chain(world.loose_parts(id)) {
        let entity = world.graph.entity(id)?;
        let top = world.graph.ancestors(entity).take(limits::DEPTH).last().unwrap_or(entity);
        if let Some(parent) = &top.parent {
            let advice = format!("Before placing, create \"{parent}\" or give it another parent.");
            return Err(refuse(format!("\"{id}\" is nowhere yet. {advice}")));
        }
    }
    if let Some(mover) = mover.filter(|mover| world.is_within(id, mover)) {
        return Err(refuse(format!("\"{id}\" moves with \"{mover}\". Name another entity.")));
    }
    let mut figures = world.figures_seen_with(id);
    if let Some(mover) = mover.filter(|mover| world.is_within(mover, id)) {
        figures.retain(|figure| !world.is_within(&figure.entity.id, mover));
    }
    figures.iter().try_for_each(|figure| world.check_loaded(&figure.entity))?;
    assemble(&figures, &world.index.cache, budget).map_err(too_much)?.ok_or_else(|| {
        refuse(format!("\"{id}\" has no surface to touch. Set a position with entity.patch."))
    })
}

fn too_much(_: Spent) -> Failure {
    let message = "That is too much to place in one edit. Place fewer, or by a smaller part.";
    Failure::new(FailureCode::LimitExceeded, message)
}

fn fitted(transform: &Transform, bounds: Bounds, fit: Fit) -> Result<[Extent; 3], Failure> {
    let room = match fit {
        Fit::Longest(side) => DVec3::splat(side.get()),
        Fit::Within(size) => size.map(Number::get).into(),
    };
    let factor = (room / bounds.size().as_dvec3()).min_element();
    // Further digits are the noise of a mesh's own.
    let scale = transform.scale.map(|it| (it.get() * factor * 1e7).round() / 1e7);
    if scale.iter().all(|it| (Extent::MIN..=Extent::MAX).contains(it)) {
        return Ok(scale.map(Extent::clamped));
    }
    let message = format!(
        "It is {} m across, so that needs a scale outside {} to {}. Change its geometry or asset.fit.",
        metres(bounds.size().max_element()),
        Extent::MIN,
        Extent::MAX
    );
    invalid("fit", message)
}

fn towards(side: Side) -> Heading {
    Heading::nearest(match side {
        Side::Left => Vec3::X,
        Side::Right => Vec3::NEG_X,
        Side::Front => Vec3::NEG_Z,
        Side::Back => Vec3::Z,
        Side::Bottom => Vec3::Y,
    })
}

/// The upright side of `target` that `own` is farthest out from, or least far in.
fn side_of(own: Bounds, target: Bounds) -> Side {
    let (beyond, before) = (own.min - target.max, target.min - own.max);
    let sides = [(Side::Back, before.z), (Side::Left, before.x), (Side::Right, beyond.x)];
    let farther = |best: (Side, f32), next: (Side, f32)| if next.1 > best.1 { next } else { best };
    sides.into_iter().fold((Side::Front, beyond.z), farther).0
}

/// An entity's transform once it has moved by `shift` in the world.
fn shifted(world: &World, entity: &Entity, shift: Vec3) -> Result<Transform, Failure> {
    let ancestors: Vec<_> = world.graph.ancestors(entity).collect();
    let step = ancestors.iter().rev().fold(shift.as_dvec3(), |step, ancestor| {
        matrix(&world.transform(ancestor)).inverse().transform_vector3(step)
    });
    let position = DVec3::from(entity.transform.position.map(Number::get)) + step;
    let [Ok(x), Ok(y), Ok(z)] = position.to_array().map(Number::try_from) else {
        return invalid("id", "That would put it over 10,000 from its parent's origin.");
    };
    let position = tidy(Transform { position: [x, y, z], ..entity.transform.clone() }).position;
    Ok(Transform { position, ..entity.transform.clone() })
}
