//! The stage as a surface.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use ngram_protocol::{
    Action, Envelope, Receipt,
    environment::Preset,
    wire::{Failure, WorldRequest},
};
use ngram_session::{Description, LinkLost, Surface};
use ngram_world::{Actor, World};
use serde_json::json;

use crate::{
    AssetSource, OpenError, Options, audience, capture::Photographer, clock, commands, figments,
    shared::Shared, sky,
};

/// A stored, living world that an agent can edit and picture, with no browser and no GPU.
///
/// Actions need a Tokio runtime with its timer. Dropping the stage stores what has moved, ends its
/// programs and loads, and frees its folder.
pub struct Stage {
    pub(crate) shared: Arc<Shared>,
    photographer: Photographer,
}

impl Stage {
    /// The slug of its shell, which names its Blender previews: `blender.stage.<project>`.
    pub const SHELL: &str = "stage";

    /// Opens the world in `folder` with the default [`Options`]. Its files begin to load, and what
    /// was running resumes, with the first call.
    pub fn open(folder: &Path, assets: Arc<dyn AssetSource>) -> Result<Self, OpenError> {
        Options::default().open(folder, assets)
    }

    pub(crate) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, photographer: Photographer::new() }
    }

    /// Lets `ticks` sixtieths of a second pass, as fast as they can. Each waits for the colliders and
    /// programs that it needs.
    pub async fn advance(&self, ticks: u32) {
        clock::advance(&self.shared, ticks).await;
    }

    /// Looks at the world between two ticks. It stands still meanwhile, so be quick.
    pub async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&World) -> T + Send + 'static,
    ) -> T {
        self.shared.turn(|state| look(&state.world)).await
    }

    /// The agent's body, speech, panels and media as they are now: all that a viewer who joins late
    /// needs besides the world.
    pub async fn presence(&self) -> ngram_presence::State {
        self.shared.turn(|state| state.presence.state().clone()).await
    }

    pub(crate) async fn carry_out(&self, action: Action) -> Result<Receipt, Failure> {
        let shared = &self.shared;
        let result = match action {
            Action::World(WorldRequest::World(command)) => {
                return commands::world(shared, command).await;
            }
            Action::World(WorldRequest::Blender(news)) => {
                shared.turn(move |state| commands::preview(state, &news)).await
            }
            Action::World(WorldRequest::Environment(command)) => {
                sky::command(shared, command).await
            }
            Action::World(WorldRequest::Figment(command)) => {
                figments::command(shared, Actor::Agent, command).await
            }
            Action::SetEnvironment { preset } => sky::set_preset(shared, preset).await,
            Action::ClearEnvironment => sky::set_preset(shared, Preset::Default.into()).await,
            Action::RequestCapture { options, .. } => {
                let options = *options.unwrap_or_default();
                Ok(json!(audience::capture(shared, &self.photographer, options).await?))
            }
            other => return shared.turn(move |state| commands::act(state, &other)).await,
        };
        result.map(Receipt::completed)
    }
}

#[async_trait]
impl Surface for Stage {
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost> {
        let receipt = self.carry_out(action.message).await.unwrap_or_else(Into::into);
        Ok(Receipt { completed_action_id: action.action_id, ..receipt })
    }

    fn describe(&self) -> Description {
        Description {
            shell: Self::SHELL.into(),
            tools: Some(commands::TOOLS.iter().map(|&name| name.into()).collect()),
            context: self.shared.summary().context(),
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
