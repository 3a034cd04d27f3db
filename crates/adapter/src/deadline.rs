//! How long a surface gets to answer.

use std::time::Duration;

use ngram_protocol::{Action, environment, figment::Command::*, wire::WorldRequest, world};

/// How long to wait for the first receipt of `action` before its fate counts as unknown.
pub fn deadline(action: &Action) -> Duration {
    Duration::from_secs(match action {
        Action::RequestCapture { .. } => 45,
        Action::World(
            WorldRequest::Figment(Publish(_) | Export(_) | Import(_) | Place(_) | Source(_))
            | WorldRequest::Environment(environment::Command::Configure(_)),
        ) => 120,
        Action::World(WorldRequest::World(command)) => match command {
            world::Command::Events(query) => 8 + query.wait.map_or(0, |it| it.get().ceil() as u64),
            world::Command::Measure(_)
            | world::Command::Raycast(_)
            | world::Command::Simulate(_) => 60,
            // Placing one thing against another waits for their files.
            world::Command::Apply(apply) if apply.operations.iter().any(is_placement) => 45,
            world::Command::Program(_)
            | world::Command::Import(_)
            | world::Command::Load { .. } => 45,
            _ => 8,
        },
        _ => 8,
    })
}

fn is_placement(operation: &world::Operation) -> bool {
    matches!(operation, world::Operation::PlaceEntity(_))
}
