//! The files that are generated from Rust types.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use ngram_protocol::{
    Action, Envelope, Event,
    wire::{Greeting, bridge},
};
use ngram_tools::{Dialect, TOOLS, Tool};
use schemars::JsonSchema;
use serde_json::{Value, json};

const REFERENCE_INTRODUCTION: &str = "\
<!-- Generated from the Rust types by `cargo xtask codegen`. -->

# Tool reference

Every tool, command and field. A tool with commands takes `{\"command\": …, \"payload\": {…}}`, and \
its tables describe the payload. [Calling tools](calls.md) covers results and refusals. Not every \
surface carries out every tool: `ar_inspect_surface` lists those that work.
";

/// Any one message of the ngram spatial contract.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum WireMessage {
    Action(Box<Envelope<Action>>),
    Event(Box<Envelope<Event>>),
    Greeting(Greeting),
    ToEntity(bridge::ToEntity),
    FromEntity(bridge::FromEntity),
}

/// Writes every generated file under `root`.
pub(crate) fn write(root: &Path) -> Result<()> {
    files().into_iter().try_for_each(|(path, content)| {
        fs::write(root.join(path), content).with_context(|| format!("cannot write {path}"))
    })
}

fn files() -> [(&'static str, String); 3] {
    let tools: Value = TOOLS.iter().map(|tool| tool.declaration(Dialect::Plain)).collect();
    let wire = schemars::schema_for!(WireMessage).to_value();
    [
        ("schemas/spatial-tools.json", format!("{:#}\n", json!({"tools": tools}))),
        ("schemas/wire.json", format!("{wire:#}\n")),
        ("docs/tools.md", reference()),
    ]
}

fn reference() -> String {
    let link = |tool: &Tool| format!("[`{0}`](#{0})", tool.name);
    let groups = TOOLS.chunk_by(|a, b| a.group == b.group).map(|tools| {
        let links: Vec<_> = tools.iter().map(link).collect();
        format!("| {:?} | {} |\n", tools[0].group, links.join(", "))
    });
    let index: String = groups.collect();
    let sections: Vec<_> = TOOLS.iter().map(Tool::reference).collect();
    format!(
        "{REFERENCE_INTRODUCTION}\n| Group | Tools |\n|---|---|\n{index}\n{}",
        sections.join("\n")
    )
}

#[test]
fn generated_files_are_fresh() {
    for (path, content) in files() {
        let committed = fs::read_to_string(crate::root().join(path)).unwrap_or_default();
        assert!(
            committed.lines().eq(content.lines()),
            "{path} is stale; run `cargo xtask codegen`"
        );
    }
}
