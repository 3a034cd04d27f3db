//! The actions that read and edit the world.

use std::{sync::Arc, time::Duration};

use ngram_protocol::{
    Action,
    blender::Preview,
    wire::{Failure, FailureCode, Millis, SpatialContext, WorldRequest},
    world::{AssetCommand, Command, Observe, Operation},
};
use ngram_world::{Actor, LoadStatus, Observation, PreviewReceipt};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    context::spatial_context,
    shared::{Shared, State, now},
};

/// The tools that work on the stage.
pub(crate) const TOOLS: [&str; 5] =
    ["ar_world", "ar_request_capture", "ar_remove_object", "ar_blender", "ar_inspect_surface"];
/// The commands of `ar_world` that do.
const COMMANDS: [&str; 5] = ["capabilities", "observe", "apply", "events", "assets"];
/// How long a reading of the world waits for a file that is loading.
pub(crate) const LOAD_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Observed<'w> {
    #[serde(flatten)]
    page: Observation<'w>,
    sampled_at: Millis,
    paused: bool,
    surface: SpatialContext,
    /// The contract has these for every surface. The stage runs no programs, keeps no objects
    /// outside its world, and fails any call that its store does.
    programs: [(); 0],
    legacy_objects: [(); 0],
    storage_error: (),
}

pub(crate) async fn world(shared: &Arc<Shared>, command: Command) -> Result<Value, Failure> {
    match command {
        Command::Capabilities(_) => Ok(capabilities()),
        Command::Observe(query) => Ok(observe(shared, query).await),
        Command::Apply(apply) => {
            let edit = shared.turn(move |state, shared| shared.commit(state.world.draft(&apply)?));
            Ok(json!(edit.await?))
        }
        Command::Events { after } => {
            Ok(shared.turn(move |state, _| json!(state.world.events(after.unwrap_or(0)))).await)
        }
        Command::Assets(command) => {
            if let AssetCommand::Inspect { .. } = command {
                shared.await_fresh_loads(LOAD_PATIENCE).await;
            }
            shared.turn(|state, _| assets(state, command)).await
        }
        other => Err(unsupported(&Action::World(WorldRequest::World(other))).at("command")),
    }
}

fn capabilities() -> Value {
    let mut sections = ngram_world::capabilities();
    sections.insert("commands".into(), json!(COMMANDS));
    let features = json!({
        "blenderPreviews": true, "customMeshes": true, "instancing": true, "groups": true,
        "physics": false, "programs": false, "figments": false, "skyboxes": false,
        "liveControls": false, "history": false,
    });
    sections.insert("features".into(), features);
    sections.into()
}

async fn observe(shared: &Arc<Shared>, query: Observe) -> Value {
    shared.await_fresh_loads(LOAD_PATIENCE).await;
    let read = move |state: &mut State, shared: &Shared| {
        let summary = shared.summary();
        json!(Observed {
            page: state.world.observe(&query),
            sampled_at: now(),
            paused: summary.paused,
            surface: spatial_context(summary),
            programs: [],
            legacy_objects: [],
            storage_error: (),
        })
    };
    shared.turn(read).await
}

fn assets(State { world, loader }: &mut State, command: AssetCommand) -> Result<Value, Failure> {
    let (status, id) = match command {
        AssetCommand::Inspect { id } => return Ok(json!(world.assets(id.as_ref())?)),
        AssetCommand::Cancel { id } => (world.cancel_load(&id, now())?, id),
        AssetCommand::Retry { id } => {
            loader.abandon(&world.retry_load(&id)?);
            (LoadStatus::Loading, id)
        }
    };
    Ok(json!({"id": id, "status": status}))
}

/// Answers at once, without waiting for the model to load.
pub(crate) async fn preview(shared: &Arc<Shared>, news: Preview) -> Result<Value, Failure> {
    let edit = move |State { world, .. }: &mut State, shared: &Shared| {
        shared.commit(world.draft_preview(&news)?)?;
        // Asking to see a model again is also asking to load it again, if that went wrong.
        if let PreviewReceipt::Linked { link, .. } = world.preview_receipt(&news)
            && matches!(link.status, Some(LoadStatus::Failed | LoadStatus::Cancelled))
            && news.restore
        {
            world.retry_load(&link.id.clone())?;
        }
        Ok(json!(world.preview_receipt(&news)))
    };
    shared.turn(edit).await
}

pub(crate) async fn remove(shared: &Arc<Shared>, id: String) -> Result<Value, Failure> {
    let edit = move |State { world, .. }: &mut State, shared: &Shared| {
        let id = world.entity(&id).map_err(|missing| missing.at("object_id"))?.id.clone();
        shared.commit(world.draft_as(Actor::Agent, &[Operation::DeleteEntity { id }])?)
    };
    Ok(json!(shared.turn(edit).await?))
}

/// Refuses an action, and says what would work.
pub(crate) fn unsupported(action: &Action) -> Failure {
    let wire = json!(action);
    let name = if let Action::World(_) = action { &wire["command"] } else { &wire["type"] };
    let name = name.as_str().unwrap_or_default().trim_start_matches("action:");
    let (tools, commands) = (TOOLS.join(", "), COMMANDS.join(", "));
    let message = format!(
        "The stage does not support {name:?}. Nothing changed. The tools that work here are \
        {tools}; the commands of ar_world are {commands}."
    );
    Failure::new(FailureCode::Unsupported, message)
}
