//! The commands of the Figment tools, which the agent and people share.

mod library;

use std::sync::Arc;

use ngram_protocol::{
    figment::{Attach, Behavior, BehaviorAction, Command, Inspect, SetBehavior, Target},
    program::Status,
    value::Id,
    wire::{Failure, FailureCode},
};
use ngram_world::{Actor, Draft, WORLD_PAUSED};
use serde_json::{Value, json};

pub(crate) use self::library::note_missing_packages;
use crate::{
    commands::LOAD_PATIENCE,
    runner::await_starts,
    shared::{Shared, State, now},
};

const PAUSED: &str = "Its behaviour is paused, and actions wait for it. ar_figment_behavior with \
    action: resume runs it.";

pub(crate) async fn command(
    shared: &Arc<Shared>,
    actor: Actor,
    command: Command,
) -> Result<Value, Failure> {
    match command {
        Command::Capabilities(_) => Ok(ngram_figment::capabilities()),
        Command::Inspect(query) => inspect(shared, query).await,
        Command::Attach(given) | Command::Configure(given) => attach(shared, actor, *given).await,
        Command::Behavior(set) => behavior(shared, actor, set).await,
        Command::Detach(Target { id }) => {
            let detach = move |State { world, store, .. }: &mut State| {
                store.commit(world.draft_detach(actor, &id)?)?;
                Ok(json!({"id": id, "detached": true}))
            };
            shared.turn(detach).await
        }
        Command::Physics(set) => {
            let edit = shared.turn(move |it| it.store.commit(it.world.draft_physics(actor, &set)?));
            Ok(json!(edit.await?))
        }
        Command::Properties(set) => {
            let edit = shared.turn(|it| it.store.commit(it.world.draft_properties(actor, set)?));
            Ok(json!(edit.await?))
        }
        Command::Action(trigger) => {
            let fire = |state: &mut State| {
                let id = trigger.id.clone();
                let event = json!(state.world.trigger(actor, trigger, now())?);
                Ok(noting_pause(state, &id, event))
            };
            shared.turn(fire).await
        }
        Command::Library(_) => library::list(shared).await,
        Command::Publish(Target { id }) => library::publish(shared, id).await,
        Command::Export(edition) => library::export(shared, actor, edition.package_id).await,
        Command::Import(import) => library::import(shared, actor, import).await,
        Command::Place(place) => library::place(shared, actor, place).await,
        Command::Source(Target { id }) => library::source(shared, id).await,
    }
}

async fn inspect(
    shared: &Arc<Shared>,
    Inspect { id, include_source }: Inspect,
) -> Result<Value, Failure> {
    shared.await_fresh_loads(LOAD_PATIENCE).await;
    let with_source = include_source == Some(true);
    let read = move |State { world, .. }: &mut State| match id {
        Some(id) => Ok(json!([world.figment(&id, with_source)?])),
        None => Ok(json!(world.figments(with_source))),
    };
    shared.turn(read).await
}

async fn attach(shared: &Arc<Shared>, actor: Actor, attach: Attach) -> Result<Value, Failure> {
    let (id, start) = (attach.id.clone(), attach.start == Some(true));
    let edit = move |State { world, store, .. }: &mut State| {
        store.commit(started(world.draft_attach(actor, &attach)?, &attach.id, start))
    };
    shared.turn(edit).await?;
    if start {
        await_start(shared, &id).await?;
    }
    view(shared, id).await
}

async fn behavior(shared: &Arc<Shared>, actor: Actor, set: SetBehavior) -> Result<Value, Failure> {
    let SetBehavior { id, behavior, start, action } = set;
    let start = start == Some(true) || action == Some(BehaviorAction::Resume);
    let target = id.clone();
    let edit = move |State { world, store, .. }: &mut State| {
        let draft = match action {
            None if behavior.source.is_some() => world.draft_behavior(actor, &target, behavior)?,
            Some(BehaviorAction::Pause) if start => {
                let rule = "start would undo the pause. Give only one. Nothing changed.";
                return Err(Failure::new(FailureCode::InvalidArgument, rule).at("payload.start"));
            }
            Some(action) if behavior == Behavior::default() => {
                world.draft_behavior_action(actor, &target, action)?
            }
            _ => {
                let rule = "Give either source, with hz and dataSource if you like, or action.";
                return Err(Failure::new(FailureCode::InvalidArgument, rule).at("payload.source"));
            }
        };
        store.commit(started(draft, &target, start))
    };
    shared.turn(edit).await?;
    if start {
        await_start(shared, &id).await?;
    }
    match action {
        None | Some(BehaviorAction::Reset) => view(shared, id).await,
        Some(_) => Ok(shared.turn(|state| json!(state.world.programs(None, false))).await),
    }
}

fn started<'w>(draft: Draft<'w>, id: &Id, start: bool) -> Draft<'w> {
    if start { draft.starting(id) } else { draft }
}

/// Fails if the behaviour does.
async fn await_start(shared: &Arc<Shared>, id: &Id) -> Result<(), Failure> {
    await_starts(shared).await;
    let id = id.clone();
    let error = shared.turn(move |state| Some(state.world.behavior(&id)?.error?.to_owned())).await;
    error.map_or(Ok(()), |error| {
        let message = format!(
            "The behaviour did not start: {error}. The Figment was kept as you gave it. Correct \
            the source with ar_figment_behavior."
        );
        Err(Failure::new(FailureCode::InvalidArgument, message))
    })
}

/// One Figment, once its models have had a moment to load, so that its anchors can be found.
async fn view(shared: &Arc<Shared>, id: Id) -> Result<Value, Failure> {
    shared.await_fresh_loads(LOAD_PATIENCE).await;
    shared
        .turn(move |state| Ok(noting_pause(state, &id, json!(state.world.figment(&id, false)?))))
        .await
}

fn noting_pause(State { world, .. }: &State, id: &Id, mut result: Value) -> Value {
    match world.behavior(id) {
        Some(behavior) if behavior.status == Status::Paused => result["note"] = PAUSED.into(),
        Some(behavior) if let Some(error) = behavior.error => {
            result["note"] = format!("Its behaviour has failed: {error}.").into();
        }
        _ if world.is_paused() => result["note"] = WORLD_PAUSED.into(),
        _ => {}
    }
    result
}

/// Adds a sentence to the note of a result.
fn remark(result: &mut Value, sentence: &str) {
    let earlier = result["note"].as_str().unwrap_or_default();
    result["note"] = format!("{earlier} {sentence}").trim_start().into();
}
