//! Edits with their findings, measurements and rays. What may be slow is done between turns.

use std::{sync::Arc, time::Duration};

use ngram_protocol::{
    value::Id,
    wire::Failure,
    world::{Apply, Measure, Raycast},
};
use ngram_world::{EditReceipt, survey::Groundwork};
use serde_json::{Value, json};

use super::LOAD_PATIENCE;
use crate::{
    capture::until_dropped,
    shared::{Shared, State},
};

/// How long a call waits for the files of the entities that it names.
const TARGET_PATIENCE: Duration = Duration::from_secs(20);

pub(super) async fn apply(shared: &Arc<Shared>, apply: Apply) -> Result<EditReceipt, Failure> {
    let subjects = Groundwork::subjects(&apply.operations);
    if !subjects.is_empty() {
        await_files(shared, |id| subjects.contains(id)).await;
        let groundwork = shared.peek(move |state| state.world.groundwork(&subjects)).await;
        until_dropped(|cancelled| groundwork.run(cancelled)).await;
    }
    shared.turn(move |state| state.store.commit(state.world.draft(&apply)?.inspected())).await
}

pub(super) async fn measure(shared: &Arc<Shared>, query: Measure) -> Result<Value, Failure> {
    match &query.ids {
        Some(ids) => await_files(shared, |id| ids.contains(id)).await,
        None => shared.await_fresh_loads(LOAD_PATIENCE).await,
    }
    let survey = shared.peek(move |state| state.world.survey(&query)).await?;
    Ok(until_dropped(|cancelled| json!(survey.finish(cancelled))).await)
}

pub(super) async fn raycast(shared: &Arc<Shared>, ray: Raycast) -> Result<Value, Failure> {
    shared.await_fresh_loads(LOAD_PATIENCE).await;
    let probe = shared.peek(move |state| state.world.probe(&ray)).await?;
    Ok(json!(until_dropped(|cancelled| probe.finish(cancelled)).await?))
}

/// Waits for the files of the entities that are named, and of their descendants.
pub(crate) async fn await_files(shared: &Arc<Shared>, is_named: impl Fn(&Id) -> bool) {
    let is_loading = |State { world, .. }: &State| {
        let parent = |id: &&Id| world.entity(id).ok()?.parent.as_ref();
        world.awaited_files().any(|(id, _)| std::iter::successors(Some(id), parent).any(&is_named))
    };
    shared.wait_while(TARGET_PATIENCE, is_loading).await;
}
