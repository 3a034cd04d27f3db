//! The project's chores: `cargo xtask --help`.

mod codegen;

use std::path::Path;

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn main() -> anyhow::Result<()> {
    codegen::write(root())
}
