//! Lints and tests.

use anyhow::Result;

use crate::shell::{cargo, command, python, run};

pub(crate) fn lint() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;

    let python = python()?;
    for check in ["ruff format --check", "ruff check", "mypy"] {
        run(&mut command(&python, &format!("-m {check}")))?;
    }

    run(&mut cargo("clippy --locked --workspace --all-targets -- --deny warnings"))
}

pub(crate) fn test() -> Result<()> {
    // Once, with progress, rather than in whichever test needs Blender first.
    run(&mut cargo("run --locked --bin ngram-spatial -- setup"))?;
    run(&mut cargo("test --locked --workspace --no-fail-fast"))
}
