//! The actions that read and edit the world.

mod assets;
mod library;
mod measuring;
mod programs;
mod reading;
mod things;
mod trials;

use std::sync::Arc;

use ngram_protocol::{Receipt, wire::Failure, world::Command};
use ngram_scenery::scenes;
use ngram_world::{Actor, Direction};
use serde_json::json;

pub(crate) use self::{
    assets::preview, library::travel, measuring::await_files, reading::LOAD_PATIENCE, things::act,
};
use crate::shared::{Shared, State};

/// The tools that work on the stage.
pub(crate) const TOOLS: &[&str] = &[
    "ar_world",
    "ar_request_capture",
    "ar_environment",
    "ar_set_environment",
    "ar_inspect_surface",
    "ar_blender",
    "ar_figment",
    "ar_figment_physics",
    "ar_figment_behavior",
    "ar_figment_interact",
    "ar_figment_library",
    "ar_spawn_object",
    "ar_spawn_toy",
    "ar_spawn_text",
    "ar_remove_object",
    "ar_clear_objects",
    "ar_draw_annotation",
    "ar_move_to",
    "ar_gesture",
    "ar_emote",
    "ar_look_at",
    "ar_go_idle",
    "ar_speak",
    "ar_show_panel",
    "ar_hide_panel",
    "ar_terminal",
    "ar_open_browser",
    "ar_play_youtube",
];

pub(crate) async fn world(shared: &Arc<Shared>, command: Command) -> Result<Receipt, Failure> {
    let result = match command {
        Command::Capabilities(_) => Ok(shared.turn(|state| reading::capabilities(state)).await),
        Command::Observe(query) => reading::observe(shared, query).await,
        Command::Events(query) => reading::events(shared, query).await,
        Command::Apply(apply) => Ok(json!(measuring::apply(shared, apply).await?)),
        Command::Measure(query) => measuring::measure(shared, query).await,
        Command::Raycast(ray) => measuring::raycast(shared, ray).await,
        Command::Simulate(query) => trials::simulate(shared, query).await,
        Command::Assets(command) => assets::command(shared, command).await,
        Command::Program(command) => programs::command(shared, command).await,
        Command::Workshop(it) => programs::scene(shared, scenes::workshop(it.origin)?).await,
        Command::Garden(it) => programs::scene(shared, scenes::garden(it.origin)?).await,
        Command::Pause(_) | Command::Resume(_) => {
            let paused = matches!(command, Command::Pause(_));
            shared.turn(move |state| state.set_paused(Actor::Agent, paused)).await?;
            programs::await_starts(shared).await;
            let mut receipt = json!({"paused": paused});
            if !paused && let Some(note) = shared.turn(|state| programs::note_failures(state)).await
            {
                receipt["note"] = note.into();
            }
            Ok(receipt)
        }
        Command::Clear(_) => shared.turn(library::clear).await,
        Command::Undo(_) => {
            shared.turn(|state| library::travel(state, Actor::Agent, Direction::Undo)).await
        }
        Command::Redo(_) => {
            shared.turn(|state| library::travel(state, Actor::Agent, Direction::Redo)).await
        }
        Command::Export(_) => library::export(shared).await,
        Command::Import(import) => library::import(shared, *import).await,
        Command::Save { name } => shared.turn(|state| library::save(state, name)).await,
        Command::Load { id } => shared.turn(move |state| library::load(state, &id)).await,
        Command::Fork { id, name } => shared.turn(|state| library::fork(state, id, name)).await,
        Command::Delete { id } => shared.turn(move |state| library::delete(state, &id)).await,
        Command::Perform { action, target } => {
            return shared.turn(move |state| things::perform(state, action, &target)).await;
        }
    };
    result.map(Receipt::completed)
}

impl State {
    pub(crate) fn set_paused(&mut self, actor: Actor, paused: bool) -> Result<(), Failure> {
        self.store.commit(self.world.draft_pause(actor, paused))?;
        if paused {
            self.presence.cancel_approach();
        }
        Ok(())
    }
}
