//! The world, through its public interface.
#![allow(clippy::unwrap_used)]

mod assets;
mod bodies;
mod edits;
mod figments;
mod figures;
mod history;
mod holding;
mod joints;
mod observe;
mod previews;
mod properties;
mod refusals;

use ngram_protocol::{
    wire::{Failure, Millis},
    world::Apply,
};
use ngram_world::{EditReceipt, Events, World};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const NOW: Millis = Millis(1_000);

fn parse<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

/// The operations under a request id that the world has not seen.
fn request(world: &World, operations: impl Into<Value>) -> Apply {
    parse(json!({"requestId": format!("r{}", world.revision()), "operations": operations.into()}))
}

fn apply(world: &mut World, operations: impl Into<Value>) -> Result<EditReceipt, Failure> {
    world.apply(&request(world, operations), NOW)
}

fn world_of(entities: impl IntoIterator<Item = Value>) -> World {
    let mut world = World::default();
    let creates: Vec<_> = entities.into_iter().map(create).collect();
    creates.chunks(4096).for_each(|batch| _ = apply(&mut world, batch).unwrap());
    world
}

fn create(entity: Value) -> Value {
    json!({"op": "entity.create", "entity": entity})
}

fn patch(id: &str, patch: Value) -> Value {
    json!({"op": "entity.patch", "id": id, "patch": patch})
}

fn delete(id: &str) -> Value {
    json!({"op": "entity.delete", "id": id})
}

fn join(joint: Value) -> Value {
    json!({"op": "joint.create", "joint": joint})
}

fn observe(world: &World, query: Value) -> Value {
    json!(world.observe(&parse(query)).unwrap())
}

fn events(world: &World, after: u64) -> Events<'_> {
    world.events(&parse(json!({"after": after}))).unwrap()
}

fn tick(world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| world.tick(NOW));
}

/// One entity as the agent sees it.
fn seen(world: &World, id: &str) -> Value {
    observe(world, json!({"ids": [id]}))["entities"][0].take()
}

/// Everything that an edit can change.
fn contents(world: &World) -> Value {
    let (entities, joints): (Vec<_>, Vec<_>) =
        (world.entities().collect(), world.joints().collect());
    json!({"revision": world.revision(), "entities": entities, "joints": joints})
}
