//! The world's commands, given by a person.

use ngram_protocol::{
    Action, Receipt,
    wire::{Failure, FailureCode, WorldRequest},
    world::Command,
};
use ngram_world::{Actor, Direction};
use serde_json::{Value, json};

use crate::{Stage, commands::travel, figments, shared::State};

impl Stage {
    /// Carries out an action for a person. It is the agent's own, but events say who did it.
    pub async fn obey(&self, action: Action) -> Result<Value, Failure> {
        match action {
            Action::World(WorldRequest::Figment(command)) => {
                figments::command(&self.shared, Actor::Human, command).await
            }
            Action::World(WorldRequest::World(command)) if is_a_deed(&command) => {
                self.shared.turn(|state| carry_out(state, command)).await
            }
            other => match self.carry_out(other).await? {
                Receipt { error: Some(message), error_code, .. } => {
                    Err(Failure::new(error_code.unwrap_or(FailureCode::SurfaceError), message))
                }
                Receipt { result, .. } => Ok(result.unwrap_or_default()),
            },
        }
    }
}

fn is_a_deed(command: &Command) -> bool {
    use Command::*;

    matches!(command, Apply(_) | Undo(_) | Redo(_) | Pause(_) | Resume(_))
}

fn carry_out(state: &mut State, command: Command) -> Result<Value, Failure> {
    match command {
        Command::Apply(apply) => {
            let draft = state.world.draft_as(Actor::Human, &apply.operations)?;
            Ok(json!(state.store.commit(draft)?))
        }
        Command::Undo(_) => travel(state, Actor::Human, Direction::Undo),
        Command::Redo(_) => travel(state, Actor::Human, Direction::Redo),
        _ => {
            let paused = matches!(command, Command::Pause(_));
            state.set_paused(Actor::Human, paused).map(|()| json!({"paused": paused}))
        }
    }
}
