//! Finds room for a new thing, and tells what was spawned from what was built.

use std::{
    collections::{HashMap, HashSet},
    iter,
};

use ngram_model::{Bounds, glam::DVec3};
use ngram_presence::{Bearings, check::known};
use ngram_protocol::{
    did_you_mean,
    value::Id,
    wire::{Failure, FailureCode, Placement, Spot, Vector},
    world::{Entity, Operation},
};
use serde_json::{Map, Value, json};

use super::{DRAWN, Plan, SPAWNED, Thing, entity_id};
use crate::build::{create, typed, xyz};

/// Left between things, in metres.
const GAP: f64 = 0.04;
/// Places to try beside a spot, in widths of the thing, and layers of them above it.
const COLUMNS: [f64; 9] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0];
const LAYERS: u8 = 12;
/// How many ids a result lists.
const LISTED: usize = 20;

/// The world that things are spawned into.
pub struct Site<'a> {
    /// Where the agent stands, and what directions mean to the user.
    pub bearings: Bearings,
    /// Every entity.
    pub entities: Vec<&'a Entity>,
    /// The box around an entity and its descendants, where they are now.
    pub bounds: &'a dyn Fn(&str) -> Option<Bounds>,
}

impl Site<'_> {
    pub(super) fn spawn(&self, thing: Thing) -> Result<Plan, Failure> {
        let replaced = self.replaced(&thing)?;
        let position = xyz(self.place(&thing)?);
        let Thing { id, mut root, parts, velocity, is_drawing, .. } = thing;
        root["transform"]["position"] = json!(position);
        let right = self.bearings.right;
        let velocity =
            right * velocity.x + DVec3::Y * velocity.y + right.cross(DVec3::Y) * velocity.z;
        let impulse = (velocity * root["physics"]["mass"].as_f64().unwrap_or(0.0)).to_array();
        let tags: &[_] = if is_drawing { &[SPAWNED, DRAWN] } else { &[SPAWNED] };

        let operations: Vec<_> =
            (replaced.then(|| json!({"op": "entity.delete", "id": id})).into_iter())
                .chain(iter::once(root).chain(parts).map(|entity| create(entity, tags)))
                .chain(
                    (impulse != [0.0; 3])
                        .then(|| json!({"op": "body.impulse", "id": id, "impulse": impulse})),
                )
                .collect();
        let result = fields([
            ("id", json!(id)),
            ("position", json!(position)),
            ("replaced", replaced.into()),
        ]);
        Ok(Plan { operations: typed(operations)?, result })
    }

    pub(super) fn remove(&self, name: &str) -> Result<Plan, Failure> {
        let Some(Entity { id, .. }) = self.entity(name).or_else(|| self.entity(&entity_id(name)))
        else {
            let hint = did_you_mean(name, self.entities.iter().map(|it| it.id.as_str()));
            let message = format!("There is no object {name:?}.{hint} Nothing changed.");
            return Err(Failure::new(FailureCode::NotFound, message).at("object_id"));
        };
        let operations = vec![Operation::DeleteEntity { id: id.clone() }];
        Ok(Plan { operations, result: fields([("removed", json!([id]))]) })
    }

    /// Removes each whole thing with the tag, unless something built hangs from it.
    pub(super) fn clear(&self, tag: &str) -> Plan {
        let family = Family::of(&self.entities);
        let holders = family.holders();
        let is_whole = |it: &Entity| family.lineage(it).nth(1).is_none_or(|it| !has(it, SPAWNED));
        let things =
            self.entities.iter().filter(|it| has(it, tag) && is_whole(it)).map(|it| &it.id);
        let removed: Vec<_> = things.filter(|id| !holders.contains(id)).collect();
        let gone: HashSet<_> = removed.iter().copied().collect();
        let roots = self.entities.iter().filter(|it| it.parent.is_none());
        let kept: Vec<_> = roots.map(|it| &it.id).filter(|id| !gone.contains(id)).collect();

        let listed = |ids: &[&Id]| json!(ids[..ids.len().min(LISTED)]);
        let mut result = fields([
            ("removed", listed(&removed)),
            ("removedCount", removed.len().into()),
            ("kept", listed(&kept)),
            ("keptCount", kept.len().into()),
        ]);
        if !kept.is_empty() {
            let note = format!(
                "What was not {tag} is kept, with what it hangs from. ar_world clear empties the world."
            );
            result.insert("note".into(), note.into());
        }
        let operations = removed.into_iter().map(|id| Operation::DeleteEntity { id: id.clone() });
        Plan { operations: operations.collect(), result }
    }

    fn entity(&self, id: &str) -> Option<&Entity> {
        self.entities.iter().copied().find(|entity| entity.id.as_str() == id)
    }

    /// Whether the thing takes the place of an earlier one. Fails if it would harm anything else.
    fn replaced(&self, thing: &Thing) -> Result<bool, Failure> {
        let refuse = |reason: String| {
            let field = if thing.is_drawing { "drawing_id" } else { "object_id" };
            let message =
                format!("{reason} Nothing changed. Choose another id, or remove that first.");
            Err(Failure::new(FailureCode::Conflict, message).at(field))
        };
        let (id, earlier) = (&thing.id, self.entity(&thing.id));
        if earlier.is_some_and(|earlier| !has(earlier, SPAWNED)) {
            return refuse(format!("\"{id}\" is an entity that was not spawned."));
        }
        if earlier.is_some() && Family::of(&self.entities).holders().contains(id) {
            return refuse(format!("\"{id}\" is the parent of entities that were not spawned."));
        }
        let mut namesakes = thing.parts.iter().filter_map(|part| self.entity(part["id"].as_str()?));
        match namesakes.find(|it| it.parent.as_ref() != Some(id)) {
            Some(other) => {
                refuse(format!("One of its parts would take the id of \"{}\".", other.id))
            }
            None => Ok(earlier.is_some()),
        }
    }

    fn place(&self, thing: &Thing) -> Result<DVec3, Failure> {
        let spot = match &thing.position {
            Some(Placement::Point(Vector { x, y, z })) => return Ok(DVec3::new(*x, *y, *z)),
            Some(Placement::Named(word)) => known("position", word)?,
            None => Spot::default(),
        };
        let (Bearings { origin, right, to_user, .. }, half) = (self.bearings, thing.size / 2.0);
        let offset = match spot {
            Spot::Here => to_user * (0.3 + half.z),
            Spot::Front => to_user * (0.6 + half.z),
            Spot::Left => to_user * 0.2 - right * (0.7 + half.x),
            Spot::Right => to_user * 0.2 + right * (0.7 + half.x),
            Spot::Above => DVec3::Y * (0.8 + half.y),
        };
        let wanted = origin + offset + DVec3::Y * (half.y + GAP).max(1.0);
        Ok(self.free_place(thing, wanted))
    }

    /// The nearest place clear of other spawned things. What falls is also kept from landing on
    /// them, if there is room.
    fn free_place(&self, thing: &Thing, wanted: DVec3) -> DVec3 {
        let others = self.entities.iter().filter(|it| it.parent.is_none() && it.id != thing.id);
        let others: Vec<_> = others
            .filter(|it| has(it, SPAWNED) && !has(it, DRAWN))
            .filter_map(|it| (self.bounds)(&it.id))
            .collect();
        let is_clear = |at: &DVec3, to_floor: bool| {
            let reach = (thing.size + GAP) / 2.0;
            let (min, max) = ((at - reach).as_vec3(), (at + reach).as_vec3());
            let min = if to_floor { min.with_y(f32::MIN) } else { min };
            !others.iter().any(|it| it.min.cmplt(max).all() && it.max.cmpgt(min).all())
        };
        let (falls, step) = (thing.root["physics"].is_object(), thing.size + 2.0 * GAP);
        // Lines of text stack, and solids line up.
        let columns = &COLUMNS[..if thing.root["kind"] == "text" { 1 } else { COLUMNS.len() }];
        let layer = |layer: u8| {
            let above = wanted + DVec3::Y * step.y * f64::from(layer);
            columns.iter().map(move |column| above + self.bearings.right * step.x * column)
        };
        (layer(0).find(|at| is_clear(at, falls)))
            .or_else(|| (0..LAYERS).flat_map(layer).find(|at| is_clear(at, false)))
            .unwrap_or(wanted)
    }
}

/// Entities by id, to follow parents.
struct Family<'a>(HashMap<&'a Id, &'a Entity>);

impl<'a> Family<'a> {
    fn of(entities: &[&'a Entity]) -> Self {
        Self(entities.iter().map(|&entity| (&entity.id, entity)).collect())
    }

    /// An entity, and then its ancestors.
    fn lineage<'e>(&'e self, entity: &'e Entity) -> impl Iterator<Item = &'e Entity> {
        iter::successors(Some(entity), |it| self.0.get(it.parent.as_ref()?).copied())
    }

    /// The ancestors of everything that was not spawned.
    fn holders(&self) -> HashSet<&Id> {
        let built = self.0.values().filter(|it| !has(it, SPAWNED));
        built.flat_map(|it| self.lineage(it).skip(1)).map(|it| &it.id).collect()
    }
}

fn has(entity: &Entity, tag: &str) -> bool {
    entity.tags.iter().any(|it| **it == *tag)
}

fn fields<const N: usize>(fields: [(&str, Value); N]) -> Map<String, Value> {
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}
