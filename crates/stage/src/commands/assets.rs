//! The loading of files, and news of Blender projects.

use std::sync::Arc;

use ngram_protocol::{blender::Preview, wire::Failure, world::AssetCommand};
use ngram_world::{LoadStatus, PreviewReceipt};
use serde_json::{Value, json};

use super::LOAD_PATIENCE;
use crate::shared::{Shared, State, now};

pub(super) async fn command(shared: &Arc<Shared>, command: AssetCommand) -> Result<Value, Failure> {
    if let AssetCommand::Inspect { .. } = command {
        shared.await_fresh_loads(LOAD_PATIENCE).await;
    }
    let carry_out = |State { world, loader, .. }: &mut State| {
        let (status, id) = match command {
            AssetCommand::Inspect { id } => return Ok(json!(world.assets(id.as_ref())?)),
            AssetCommand::Cancel { id } => (world.cancel_load(&id, now())?, id),
            AssetCommand::Retry { id } => {
                loader.renew(world.retry_load(&id)?);
                (LoadStatus::Loading, id)
            }
        };
        Ok(json!({"id": id, "status": status}))
    };
    shared.turn(carry_out).await
}

/// Answers at once, without waiting for the model to load.
pub(crate) fn preview(
    State { world, store, .. }: &mut State,
    news: &Preview,
) -> Result<Value, Failure> {
    store.commit(world.draft_preview(news)?)?;
    // Asking to see a model again is also asking to load it again, if that went wrong.
    if let PreviewReceipt::Linked { link, .. } = world.preview_receipt(news)
        && matches!(link.status, Some(LoadStatus::Failed | LoadStatus::Cancelled))
        && news.restore
    {
        world.retry_load(&link.id.clone())?;
    }
    Ok(json!(world.preview_receipt(news)))
}
