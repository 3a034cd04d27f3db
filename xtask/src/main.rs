//! The project's chores: `cargo xtask --help`.

#![expect(clippy::print_stderr, reason = "it reports to a terminal")]

mod check;
mod codegen;
#[cfg(test)]
mod layers;
mod shell;

use std::path::Path;

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the schemas and the tool reference.
    Codegen,
    /// Check the format, lints and types of all code.
    Lint,
    /// Fetch what the tests need, then lint and run them all.
    Test,
}

fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Codegen => codegen::write(root()),
        Task::Lint => check::lint(),
        Task::Test => check::lint().and_then(|()| check::test()),
    }
}
