//! The stage as a surface.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use ngram_protocol::{
    Action, Envelope, Receipt,
    wire::{Failure, WorldRequest},
};
use ngram_session::{Description, LinkLost, Surface};
use serde_json::{Value, json};

use crate::{
    AssetSource, OpenError,
    capture::Photographer,
    commands::{self, TOOLS},
    context::spatial_context,
    shared::Shared,
    store::Store,
};

/// A stored world that an agent can edit and picture, with no browser and no GPU.
///
/// Actions need a Tokio runtime with its timer. Dropping the stage abandons its loads and frees
/// its folder.
pub struct Stage {
    shared: Arc<Shared>,
    photographer: Photographer,
}

impl Stage {
    /// The slug of its shell, which names its Blender previews: `blender.stage.<project>`.
    pub const SHELL: &str = "stage";

    /// Opens the world in `folder`, or an empty one if there is none. Blocks while it reads.
    /// Assets begin to load with the first action.
    pub fn open(folder: &Path, assets: Arc<dyn AssetSource>) -> Result<Self, OpenError> {
        let (store, world) = Store::open(folder)?;
        Ok(Self { shared: Shared::new(store, world, assets), photographer: Photographer::new() })
    }

    async fn carry_out(&self, action: Action) -> Result<Value, Failure> {
        let shared = &self.shared;
        match action {
            Action::World(WorldRequest::World(command)) => commands::world(shared, command).await,
            Action::World(WorldRequest::Blender(news)) => commands::preview(shared, news).await,
            Action::RemoveObject { object_id } => commands::remove(shared, object_id).await,
            Action::RequestCapture { options, .. } => {
                let capture = self.photographer.capture(shared, *options.unwrap_or_default());
                Ok(json!(capture.await?))
            }
            other => Err(commands::unsupported(&other)),
        }
    }
}

#[async_trait]
impl Surface for Stage {
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost> {
        let receipt =
            self.carry_out(action.message).await.map_or_else(Into::into, Receipt::completed);
        Ok(Receipt { completed_action_id: action.action_id, ..receipt })
    }

    fn describe(&self) -> Description {
        Description {
            shell: Self::SHELL.into(),
            tools: Some(TOOLS.map(Into::into).into()),
            context: spatial_context(self.shared.summary()),
        }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.shared.close();
    }
}

impl std::fmt::Debug for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Stage").field(&self.shared.summary()).finish()
    }
}
