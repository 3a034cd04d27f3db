//! What a model is told before it sees any tool.

use crate::Tool;

const OPENING: &str = "\
These tools act on a persistent 3D world that the user can watch. The world is in metres, with Y \
up and the floor at y=0. Work in small steps: build, see, measure, fix.";

/// Each piece of advice, after the tool that it is of no use without.
const ADVICE: [(&str, &str); 4] = [
    (
        "ar_world",
        "Build scenes with ar_world apply; read its capabilities once first. Leave arithmetic \
         to it: entity.place rests one thing on or against another, measure gives sizes and gaps, \
         and simulate tries physics and programs on a copy. Fix the findings that an edit returns, \
         or tag the entity intended.",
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
    ("ar_inspect_surface", "ar_inspect_surface says which tools work here and where the user is."),
];

const CLOSING: &str = "\
Every result has a status: completed; accepted (started, or nobody is there to see it); failed \
(the error says what to change); or unknown (it may have happened, so check before repeating it).";

/// The instructions for a model that is offered `tools`.
pub fn instructions(tools: &[&Tool]) -> String {
    let advice = ADVICE.iter().filter(|(name, _)| tools.iter().any(|tool| tool.name == *name));
    let advice: String = advice.map(|(_, advice)| format!("- {advice}\n")).collect();
    format!("{OPENING}\n{advice}{CLOSING}")
}
