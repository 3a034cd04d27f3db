//! The answer to `ar_inspect_surface`.

use ngram_protocol::{SessionId, wire::SpatialContext};
use ngram_session::Session;
use ngram_tools::{Tool, ToolResult};
use serde::Serialize;
use serde_json::json;

/// These are carried out here, whatever the surface.
const WITHOUT_SURFACE: [&str; 2] = ["ar_blender", "ar_inspect_surface"];

const ROUTING: &str = "An action goes to the surface where the conversation began, or else to the \
    one that connected last. It is sent once and never queued.";
const CONTRACT: &str = "Metres and radians, Y up; ar_blender alone is Z up. `completed` is done, \
    `accepted` has only started, and after `unknown` look before you repeat anything.";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Inspection<'a> {
    surface: &'static str,
    session_id: Option<&'a SessionId>,
    connected: bool,
    shell: Option<&'a str>,
    routing: &'static str,
    contract: &'static str,
    spatial_tools: Vec<&'static str>,
    unsupported_tools: Vec<&'static str>,
    live_context: Option<&'a SpatialContext>,
}

/// Reports which of `tools` work on `session`, and how things stand there. Sends nothing.
pub(crate) fn surface(
    session: Option<Session>,
    tools: &[&Tool],
    makes_motions: bool,
) -> ToolResult {
    let description = session.as_ref().map(Session::describe);
    let supports = |name: &str| {
        let Some(description) = &description else { return false };
        if name == "ar_generate_motion" {
            return makes_motions;
        }
        description.tools.as_ref().is_none_or(|tools| tools.iter().any(|tool| tool == name))
    };
    let (spatial_tools, unsupported_tools) = tools
        .iter()
        .map(|tool| tool.name)
        .partition(|name| WITHOUT_SURFACE.contains(name) || supports(name));
    let session_id = session.as_ref().map(Session::id);
    let inspection = Inspection {
        surface: "ngram_ar",
        session_id,
        connected: session.is_some(),
        shell: description.as_ref().map(|description| &*description.shell),
        routing: ROUTING,
        contract: CONTRACT,
        spatial_tools,
        unsupported_tools,
        live_context: description.as_ref().map(|description| &description.context),
    };
    ToolResult { session_id: session_id.cloned(), ..ToolResult::completed(json!(inspection)) }
}
