//! The commands that manage programs, and the scenes that come with one.

use std::sync::Arc;

use ngram_protocol::{
    program::{Command, Program, Selection, Status},
    wire::{Failure, FailureCode},
};
use ngram_scenery::scenes::Scene;
use serde_json::{Value, json};

pub(super) use crate::runner::await_starts;
use crate::{
    runner::split,
    shared::{Shared, State, now},
};

const NAMED_FAILURES: usize = 8;

/// Names the programs that resuming the world leaves as they are.
pub(super) fn note_failures(State { world, .. }: &State) -> Option<String> {
    let failed = world.programs(None, false).into_iter().filter(|it| it.status == Status::Failed);
    let ids: Vec<_> = failed.map(|it| it.id.as_str()).take(NAMED_FAILURES).collect();
    (!ids.is_empty()).then(|| {
        format!("Programs that failed, such as {ids:?}, run again only after program resume with their id.")
    })
}

pub(super) async fn command(shared: &Arc<Shared>, command: Command) -> Result<Value, Failure> {
    let (mut only, mut with_source) = (None, false);
    match command {
        Command::Install { program } => return install(shared, *program).await,
        Command::Inspect { id, include_source } => {
            (only, with_source) = (id, include_source == Some(true));
        }
        Command::Pause(Selection { id }) => {
            shared
                .turn(move |it| it.store.commit(it.world.draft_program_pause(id.as_ref(), true)?))
                .await?;
        }
        Command::Resume(Selection { id }) => {
            shared
                .turn(move |it| it.store.commit(it.world.draft_program_pause(id.as_ref(), false)?))
                .await?;
        }
        Command::Remove(Selection { id }) => {
            shared
                .turn(move |it| it.store.commit(it.world.draft_program_removal(id.as_ref())?))
                .await?;
        }
        Command::Parameters { id, params } => {
            shared.turn(move |it| it.store.commit(it.world.draft_parameters(&id, params)?)).await?;
        }
    }
    await_starts(shared).await;
    Ok(shared.turn(move |state| json!(state.world.programs(only.as_ref(), with_source))).await)
}

/// The source is evaluated between two turns, so the world runs on meanwhile.
async fn install(shared: &Arc<Shared>, program: Program) -> Result<Value, Failure> {
    let host = shared.options.host()?;
    let (install, start) = shared.turn(|state| state.world.begin_install(program, now())).await?;
    let (instance, output) = split(host.start(start).await);
    let finish = |State { world, store, runner, .. }: &mut State| {
        let run = world.finish_install(install, output, now(), |edit| store.write(edit))?;
        let mut info = json!(world.programs(Some(&run.program), false).first());
        if world.is_paused() {
            info["note"] = "The world is paused: it takes no steps until ar_world resume.".into();
        }
        runner.adopt(run, instance);
        Ok(info)
    };
    shared.turn(finish).await
}

pub(super) async fn scene(shared: &Arc<Shared>, scene: Scene) -> Result<Value, Failure> {
    let Scene { tag, operations, program } = scene;
    shared.options.host()?;
    let build = move |State { world, store, .. }: &mut State| {
        if world.entities().any(|entity| entity.tags.iter().any(|own| **own == *tag)) {
            let message =
                format!("That scene is in the world already, tagged \"{tag}\". Nothing changed.");
            return Err(Failure::new(FailureCode::Conflict, message));
        }
        let draft = world.draft_scene(&operations, vec![program]);
        store.commit(draft.map_err(|failure| Failure { path: None, ..failure })?)
    };
    let receipt = shared.turn(build).await?;
    await_starts(shared).await;
    Ok(json!(receipt))
}
