//! Asks the world what it made of a revision, and compares that with what Blender had.

use ngram_protocol::{
    Action,
    blender::{Loaded, Route, Snapshot},
    wire::WorldRequest,
    world::{Command, Findings, Measure},
};
use ngram_session::Session;
use ngram_tools::ToolResult;
use serde::Deserialize;

use crate::toolbox::send;

/// Waits for the project's model to load, and measures it.
pub(super) async fn findings(session: &Session, route: &Route) -> Option<Findings> {
    let ids = vec![route.entity_id().parse().ok()?].try_into().ok();
    let measure = Command::Measure(Measure { ids, tag: None });
    let measured = send(session, Action::World(WorldRequest::World(measure))).await;
    Some(match measured.error {
        None => Findings::deserialize(&measured.result).ok()?,
        Some(failure) => {
            let findings_note = Some(format!("Not checked: {}", failure.message));
            Findings { findings: Vec::new(), findings_note }
        }
    })
}

/// Adds a warning for each way in which the world's model is not the revision. `link` is the
/// receipt of a delivery. Returns whether the world shows that revision at all.
pub(super) fn compare(snapshot: &mut Snapshot, link: &ToolResult) -> bool {
    let Ok(Loaded { triangles, warnings }) = Loaded::deserialize(&link.result["loaded"]) else {
        let error = link.result["error"].as_str();
        snapshot
            .warnings
            .extend(error.map(|it| format!("The world cannot load this revision: {it}")));
        return false;
    };
    if triangles != snapshot.triangles {
        let expected = snapshot.triangles;
        snapshot
            .warnings
            .push(format!("Blender has {expected} triangles, and the world {triangles}."));
    }
    snapshot.warnings.extend(warnings.iter().map(|warning| format!("In the world, {warning}.")));
    true
}
