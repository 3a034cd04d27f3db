//! Builds the benchmarks, which are a package of their own so that no other chore waits for them.

use std::ffi::OsString;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{
    packages::{PAGE, TOOLS, node_modules, python},
    shell::{cargo, command, read, run},
};

pub(crate) fn measure(arguments: &[OsString]) -> Result<()> {
    node_modules(TOOLS)?;
    node_modules(PAGE)?;
    let python = python()?;
    // One build, so that the programs share their compiled dependencies.
    let messages = read(&mut cargo(
        "build --locked --release -p ngram-bench -p ngram-cli -p ngram-physics -p ngram-render \
         --bins --example pile --example views --message-format json-render-diagnostics",
    ))?;
    let mut messages = messages.lines().flat_map(serde_json::from_str::<Value>);
    let bench = messages.find(|it| it["target"]["name"] == "bench").unwrap_or_default();
    let bench = bench["executable"].as_str().context("Cargo did not build the benchmarks")?;
    run(command(bench, "--python").arg(python).args(arguments))
}
