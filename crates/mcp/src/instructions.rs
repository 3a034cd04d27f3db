//! What a model is told before it sees any tool.

use ngram_tools::Tool;

const OPENING: &str = "\
These tools act on a persistent 3D world that the user can watch. The world is in metres, with Y \
up and the floor at y=0. Work in small steps: build, see, measure, fix.";

/// Each piece of advice, after the tool that it is of no use without.
const ADVICE: [(&str, &str); 5] = [
    (
        "ar_world",
        "Build scenes with ar_world apply; read its capabilities once first. Measure with \
         ar_world observe: trust its ids and bounds over your own arithmetic.",
    ),
    (
        "ar_blender",
        "Build detailed models with ar_blender: create a project, then execute short bpy scripts \
         in it (Z is up there), naming every part. Each script that succeeds is saved and shown \
         in the world. Fix a model by editing its project, not by starting again.",
    ),
    (
        "ar_request_capture",
        "After each edit, look: call ar_request_capture with options.target and several views. \
         Check proportions, gaps and floating parts, fix what is wrong and look again. Never say \
         that something looks right unless you have seen a picture of it.",
    ),
    (
        "ar_blender",
        "A Blender job that takes over 25 seconds answers accepted and runs on. Collect its \
         result with ar_blender status and wait; do not send it again.",
    ),
    ("ar_inspect_surface", "ar_inspect_surface says which tools work here and where the user is."),
];

const CLOSING: &str = "\
Every result has a status: completed; accepted (started, or nobody is there to see it); failed \
(the error says what to change); or unknown (it may have happened, so check before repeating it).";

/// The instructions for a model that is offered `tools`.
pub(crate) fn for_tools(tools: &[&Tool]) -> String {
    let advice = ADVICE.iter().filter(|(name, _)| tools.iter().any(|tool| tool.name == *name));
    let advice: String = advice.map(|(_, advice)| format!("- {advice}\n")).collect();
    format!("{OPENING}\n{advice}{CLOSING}")
}
