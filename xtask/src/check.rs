//! Lints and tests.

use anyhow::Result;

use crate::{
    packages::{PAGE, TOOLS, node_modules, node_tool, python},
    page,
    shell::{cargo, command, run},
};

/// The folders that have a `tsconfig.json`.
const TYPED_JAVASCRIPT: [&str; 5] =
    ["crates/figment/js", "crates/scenery/js", "crates/script/js", PAGE, "xtask/bench/baselines"];

/// The examples that end by themselves. A browser test runs the quickstart.
const EXAMPLES: [&str; 4] = ["adapter", "surface", "machine", "lantern"];

pub(crate) fn lint() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;

    let python = python()?;
    run(&mut command(&python, "-m ruff format --check"))?;
    run(&mut command(&python, "-m ruff check"))?;
    run(&mut command(&python, "-m mypy"))?;

    run(node_tool("@biomejs/biome/bin/biome")?.args(["ci", "--error-on-warnings"]))?;
    page::write_types()?;
    for project in TYPED_JAVASCRIPT {
        run(node_tool("typescript/bin/tsc")?.args(["--project", project]))?;
    }

    run(&mut cargo("clippy --locked --workspace --all-targets -- --deny warnings"))
}

pub(crate) fn test() -> Result<()> {
    node_modules(TOOLS)?;
    // Once, with progress, rather than in whichever test needs Blender first.
    run(&mut cargo("run --locked --bin ngram-spatial -- setup"))?;
    run(&mut cargo("test --locked --workspace --no-fail-fast"))?;
    for example in EXAMPLES {
        run(cargo("run --locked --example").arg(example))?;
    }
    page::test()
}
