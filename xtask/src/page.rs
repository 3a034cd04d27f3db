//! The chores of the viewer's page.

use std::fs;

use anyhow::Result;

use crate::{
    packages::{PAGE, TOOLS, node_modules, npm},
    root,
    shell::{cargo, command, read, run},
};

/// Only `tsc` and editors need them, so they are not committed.
pub(crate) fn write_types() -> Result<()> {
    node_modules(TOOLS)?;
    let schema = node_modules(PAGE)?.join(".wire.json");
    fs::write(&schema, read(&mut cargo("run --locked --example schema"))?)?;
    let types = read(command("node", "xtask/page-types.mjs").stdin(fs::File::open(schema)?))?;
    Ok(fs::write(root().join(PAGE).join("src/wire.d.ts"), types)?)
}

/// The browser tests, on the binary and the examples that `cargo test` has built.
pub(crate) fn test() -> Result<()> {
    node_modules(PAGE)?;
    npm(PAGE, "test")
}

/// Packages every crate, so that building them needs no npm.
pub(crate) fn package() -> Result<()> {
    node_modules(PAGE)?;
    npm(PAGE, "run build -- src ../built")?;
    // Git ignores the built page, which Cargo counts as an uncommitted change.
    let packaged = run(&mut cargo("package --locked --workspace --allow-dirty --no-verify"));
    fs::remove_dir_all(root().join("crates/viewer/built"))?;
    packaged
}
