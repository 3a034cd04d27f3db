//! The commands that only read.

use std::{sync::Arc, time::Duration};

use ngram_protocol::{
    wire::Failure,
    world::{EventQuery, Observe},
};
use serde_json::{Value, json};

use crate::{
    context::Summary,
    shared::{Shared, State, now},
    sky,
    store::WORLDS,
};

/// How long a reading of the world waits for a file that is loading.
pub(crate) const LOAD_PATIENCE: Duration = Duration::from_secs(3);

pub(super) fn capabilities(State { world, store, .. }: &State) -> Value {
    let mut worlds = store.worlds().clone();
    worlds.insert(world.header().id.to_string());
    let mut sections = Value::from(ngram_world::capabilities());
    sections["limits"]["worlds"] = WORLDS.into();
    sections["commands"] = json!({
        "program": "{command: install, program}, or inspect, pause, resume or remove with an id or for all, or {command: parameters, id, params}.",
        "pause, resume": "Freeze or run physics and every program. Edits work either way.",
        "undo, redo": "Put everything back as it stood before an edit, a program install or remove, or an environment change. Parameters and names stay. Both pause the world.",
        "save, fork, load, delete": "Every edit is saved already. fork {id} carries on in a copy, and load {id} switches world, paused.",
        "export, import": "A long export is cut, and names the whole in abridged.file: import {file} reads that. Imports arrive paused.",
        "clear": "Remove everything. It can be undone.",
        "workshop, garden": "Add an example scene at origin.",
    });
    sections["assets"] = json!(
        "{command: inspect}, or retry or cancel with an id. Until its file loads, an asset is pictured as an orange frame."
    );
    sections["perform"] = json!(
        "{action: look or approach, target}. An approach ends in a perform.completed or perform.cancelled event with its taskId."
    );
    sections["figments"] =
        json!("Objects with parts, grips, properties and behaviour. See ar_figment capabilities.");
    sections["features"] = json!({
        "blenderPreviews": true, "skyboxes": true, "physics": true, "compoundColliders": true,
        "customMeshes": true, "instancing": true, "groups": true, "liveControls": true,
        "programs": true, "history": true, "figments": true, "portableFigmentPackages": true,
        "desktopGrab": true, "xrRayGrab": true, "roomMesh": false, "cloudWorldSync": false,
    });
    sections["worlds"] = json!(worlds);
    sections
}

pub(super) async fn observe(shared: &Arc<Shared>, query: Observe) -> Result<Value, Failure> {
    shared.await_fresh_loads(LOAD_PATIENCE).await;
    let read = move |state: &mut State| {
        let State { world, store, clock, .. } = &*state;
        let mut page = json!(world.observe(&query)?);
        page["sampledAt"] = json!(now());
        page["storageError"] = json!(store.error());
        // Whoever chooses fields, or reads on from an earlier page or revision, has had the rest.
        if query.fields.is_none() && query.since.is_none() && query.offset.unwrap_or(0) == 0 {
            page["performance"] = json!({
                "frames": world.ticks(),
                "frameTimeMs": clock.cost.as_micros() as f64 / 1e3,
                "physicsBodies": world.body_count(),
                "instances": world.instance_count(),
            });
            page["surface"] = json!(Summary::of(state).context());
            page["legacyObjects"] = json!([]);
            page["environment"] = sky::report(state);
            // A quarter of a short page, and `ar_environment inspect` has them.
            if let Value::Object(effective) = &mut page["environment"]["effective"] {
                effective.shift_remove("lights");
            }
        }
        Ok(page)
    };
    shared.turn(read).await
}

pub(super) async fn events(shared: &Arc<Shared>, query: EventQuery) -> Result<Value, Failure> {
    if let Some(seconds) = query.wait {
        let is_quiet =
            |state: &State| state.world.events(&query).is_ok_and(|it| it.events.is_empty());
        shared.wait_while(Duration::from_secs_f64(seconds.get()), is_quiet).await;
    }
    let read = move |State { world, .. }: &mut State| {
        let mut page = json!(world.events(&query)?);
        if query.wait.is_some() && world.is_paused() {
            page["paused"] = true.into();
        }
        Ok(page)
    };
    shared.turn(read).await
}
