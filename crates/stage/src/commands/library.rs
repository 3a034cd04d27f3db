//! The commands that treat the world as a whole: history, saved worlds, export and import.

use std::sync::Arc;

use ngram_protocol::{
    value::{Id, Text},
    wire::{Failure, FailureCode},
    world::{Export, Import},
};
use ngram_world::{Actor, Direction, Draft, World};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use crate::{
    fetcher::Age,
    figments::note_missing_packages,
    shared::{Shared, State, blocking},
};

/// The longest file that is read as an export.
const IMPORT_BYTES: usize = 256 << 20;

pub(super) fn clear(State { world, store, presence, .. }: &mut State) -> Result<Value, Failure> {
    let receipt = store.commit(world.draft_clear(Actor::Agent)?)?;
    presence.cancel_approach();
    Ok(json!(receipt))
}

/// A step that cannot be taken leaves the world running.
pub(crate) fn travel(
    state: &mut State,
    actor: Actor,
    direction: Direction,
) -> Result<Value, Failure> {
    drop(state.world.draft_travel(actor.clone(), direction)?);
    state.set_paused(actor.clone(), true)?;
    let switches = state.world.destination(direction).is_some();
    replace(state, switches, |world| world.draft_travel(actor, direction))
}

pub(super) async fn export(shared: &Arc<Shared>) -> Result<Value, Failure> {
    let exported = shared.turn(|state| state.world.export()).await;
    Ok(blocking(move || json!(exported)).await)
}

pub(super) async fn import(shared: &Arc<Shared>, import: Import) -> Result<Value, Failure> {
    let invalid =
        |field, message: &str| Failure::new(FailureCode::InvalidArgument, message).at(field);
    let export = match import {
        Import { world: Some(world), programs, blender, file: None } => {
            Export { world, programs: programs.unwrap_or_default(), blender }
        }
        Import { world: None, programs: None, blender: None, file: Some(file) } => {
            let export = shared.fetcher.load(&file, IMPORT_BYTES, Age::Fresh, read_export).await;
            export.map_err(|reason| {
                invalid(
                    "payload.file",
                    &format!("That cannot be imported: {reason}. Nothing changed."),
                )
            })?
        }
        _ => {
            return Err(invalid(
                "payload.world",
                "Give what export gave, or else only a file that holds it.",
            ));
        }
    };
    shared.turn(|state| adopt(state, export)).await
}

/// Opens an import, under another id if a saved world has its own.
fn adopt(state: &mut State, mut export: Export) -> Result<Value, Failure> {
    let (given, open_id) = (export.world.id.clone(), &state.world.header().id);
    let is_taken = |id: &Id| id == open_id || state.store.worlds().contains(id.as_str());
    let note = if given == *open_id {
        Some("It has the id of the open world, and replaced that. undo brings that back.".into())
    } else if is_taken(&given) {
        let mut others =
            (2..).filter_map(|n| format!("{:.80}-{n}", given.as_str()).parse::<Id>().ok());
        export.world.id = others.find(|id| !is_taken(id)).unwrap_or(export.world.id);
        Some(format!(
            "A saved world is called \"{given}\" already, and was kept. This is \"{}\".",
            export.world.id
        ))
    } else {
        None
    };
    let mut receipt = open(state, export)?;
    if let Some(note) = note {
        receipt["note"] = note.into();
    }
    note_missing_packages(state, &mut receipt);
    Ok(receipt)
}

/// Reads an export, bare or as the result of the tool call that gave it.
fn read_export(bytes: &[u8]) -> Result<Export, Box<dyn std::error::Error>> {
    #[derive(Deserialize)]
    struct Outcome<'a> {
        #[serde(borrow)]
        result: Option<&'a RawValue>,
    }
    let json = str::from_utf8(bytes)?.trim_start_matches('\u{feff}');
    let json = serde_json::from_str::<Outcome>(json)?.result.map_or(json, RawValue::get);
    Ok(serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))?)
}

pub(super) fn save(state: &mut State, name: Option<Text<160>>) -> Result<Value, Failure> {
    let name = name.unwrap_or_else(|| state.world.header().name.clone());
    state.store.commit(state.world.draft_rename(name))?;
    Ok(saved(&state.world))
}

pub(super) fn load(state: &mut State, id: &Id) -> Result<Value, Failure> {
    if state.world.header().id == *id {
        state.set_paused(Actor::Agent, true)?;
        return Ok(saved(&state.world));
    }
    let export = state.store.take_down(id)?;
    open(state, export)
}

pub(super) fn fork(state: &mut State, id: Id, name: Option<Text<160>>) -> Result<Value, Failure> {
    if state.world.header().id == id || state.store.worlds().contains(id.as_str()) {
        let message = format!("A world \"{id}\" exists already. Choose another id, or load it.");
        return Err(Failure::new(FailureCode::Conflict, message).at("payload.id"));
    }
    replace(state, true, |world| Ok(world.draft_fork(id, name)))?;
    Ok(saved(&state.world))
}

pub(super) fn delete(state: &mut State, id: &Id) -> Result<Value, Failure> {
    if state.world.header().id == *id {
        let message = format!("\"{id}\" is the open world. Load another first, or clear this one.");
        return Err(Failure::new(FailureCode::Conflict, message).at("payload.id"));
    }
    state.store.check_shelved(id)?;
    state.store.commit(state.world.draft_forgetting(id.clone()))?;
    state.store.discard(id)?;
    Ok(json!({"id": id, "deleted": true}))
}

fn open(state: &mut State, export: Export) -> Result<Value, Failure> {
    let switches = export.world.id != state.world.header().id;
    replace(state, switches, |world| world.draft_import(Actor::Agent, export))?;
    state.presence.cancel_approach();
    Ok(saved(&state.world))
}

/// Commits a draft. If that `switches` to another world, this one goes into the library first.
fn replace(
    State { world, store, .. }: &mut State,
    switches: bool,
    draft: impl FnOnce(&mut World) -> Result<Draft<'_>, Failure>,
) -> Result<Value, Failure> {
    let left = switches.then(|| (world.header().id.clone(), world.export()));
    let draft = draft(world)?;
    if let Some((id, exported)) = left {
        store.shelve(&id, &exported)?;
    }
    Ok(json!(store.commit(draft)?))
}

fn saved(world: &World) -> Value {
    let (id, revision, paused) = (&world.header().id, world.revision(), world.is_paused());
    json!({"id": id, "saved": true, "error": null, "revision": revision, "paused": paused})
}
