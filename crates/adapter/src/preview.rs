//! What a surface is told about a Blender project.

use ngram_protocol::{
    Action,
    blender::{Command, Preview, Route, State},
    value::Point,
    wire::WorldRequest,
};

/// What a Blender command does to the project's model in the world.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Delivery {
    /// Show the latest revision. If the model is new to the world, it goes to this position.
    Show(Option<Point>),
    /// The same, for a model that was deleted from the world, or undone. Only the stage knows this
    /// addition to the contract, so it follows a `show` whose receipt lacked the latest revision.
    Restore(Option<Point>),
    /// Update the project's state where it is shown, and add nothing.
    StateOnly,
}

impl Delivery {
    /// What `command` delivers, if anything.
    pub fn of(command: &Command) -> Option<Self> {
        match command {
            Command::Execute(execute) => Some(Self::Show(execute.position)),
            Command::Publish(publish) => Some(Self::Show(publish.position)),
            Command::Show(show) => Some(Self::Show(show.position)),
            Command::Revert(_) => Some(Self::Show(None)),
            Command::Status(query) => query.project_id.as_ref().map(|_| Self::StateOnly),
            Command::Stop(_) => Some(Self::StateOnly),
            Command::Capabilities(_)
            | Command::Create(_)
            | Command::Render(_)
            | Command::Inspect(_)
            | Command::Api(_)
            | Command::History(_)
            | Command::Delete(_) => None,
        }
    }
}

/// The action that tells a surface about `revision` of the project at `route`.
pub fn preview(
    delivery: Delivery,
    route: &Route,
    name: &str,
    revision: u64,
    state: State,
) -> Action {
    Action::World(WorldRequest::Blender(Preview {
        project_id: route.project.clone(),
        name: name.into(),
        revision,
        base: route.to_string(),
        position: match delivery {
            Delivery::Show(position) | Delivery::Restore(position) => position,
            Delivery::StateOnly => None,
        },
        state,
        state_only: delivery == Delivery::StateOnly,
        restore: matches!(delivery, Delivery::Restore(_)),
    }))
}
