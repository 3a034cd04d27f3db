//! How long a surface gets to answer.

use std::time::Duration;

use ngram_protocol::{Action, environment, figment::Command::*, wire::WorldRequest};

/// How long to wait for the first receipt of `action` before its fate counts as unknown.
pub fn deadline(action: &Action) -> Duration {
    Duration::from_secs(match action {
        Action::RequestCapture { .. } => 45,
        Action::World(
            WorldRequest::Figment(Publish(_) | Export(_) | Import(_) | Place(_))
            | WorldRequest::Environment(environment::Command::Configure(_)),
        ) => 120,
        _ => 8,
    })
}
