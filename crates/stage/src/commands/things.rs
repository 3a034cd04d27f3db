//! The actions of the agent's body and panels, and those that make ready-made things.

use ngram_protocol::{
    Action, Receipt,
    value::Id,
    wire::{CancelReason, Failure, FailureCode, Open},
    world::Performance,
};
use ngram_scenery::objects::{self, Plan, Site};
use ngram_world::Actor;
use serde_json::{Value, json};

use crate::shared::State;

pub(crate) fn act(state: &mut State, action: &Action) -> Result<Receipt, Failure> {
    let State { world, presence, .. } = &mut *state;
    if let Some(receipt) = presence.act(action) {
        if matches!(
            action,
            Action::TurnCancelled { reason: Some(Open::Known(CancelReason::Stopped)) }
        ) {
            state.set_paused(Actor::Human, true)?;
        }
        return Ok(receipt);
    }
    let site = Site {
        bearings: presence.bearings(),
        entities: world.entities().collect(),
        bounds: &|id| world.bounds(id),
    };
    let plan = objects::plan(action, &site).ok_or_else(|| unsupported(action))??;
    carry_out(state, plan, matches!(action, Action::ClearObjects)).map(Receipt::completed)
}

fn carry_out(
    state: &mut State,
    Plan { operations, result }: Plan,
    clears: bool,
) -> Result<Value, Failure> {
    if operations.is_empty() {
        return Ok(result.into());
    }
    let draft = state.world.draft_as(Actor::Agent, &operations);
    let draft = draft.map_err(|failure| Failure { path: None, ..failure })?;
    let mut receipt =
        json!(state.store.commit(if clears { draft.without_idle_programs() } else { draft })?);
    result.into_iter().for_each(|(name, value)| receipt[name] = value);
    Ok(receipt)
}

pub(super) fn perform(
    state: &mut State,
    action: Performance,
    target: &Id,
) -> Result<Receipt, Failure> {
    let State { world, presence, .. } = state;
    world.entity(target).map_err(|missing| missing.at("payload.target"))?;
    let origin =
        world.figures_under(target).next().map(|it| it.world_from_entity.w_axis.truncate());
    let centre = world.bounds(target).map(|bounds| bounds.center().as_dvec3());
    Ok(presence.perform(action, target, centre.or(origin).unwrap_or_default()))
}

/// Refuses an action, and says what would work.
fn unsupported(action: &Action) -> Failure {
    let wire = json!(action);
    let name = if let Action::World(_) = action { &wire["command"] } else { &wire["type"] };
    let name = name.as_str().unwrap_or_default().trim_start_matches("action:");
    let message = format!(
        "The stage does not support {name:?}. Nothing changed. The tools that work here are {}.",
        super::TOOLS.join(", ")
    );
    Failure::new(FailureCode::Unsupported, message)
}
