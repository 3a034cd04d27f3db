//! The project's chores: `cargo xtask --help`.

#![expect(clippy::print_stderr, reason = "it reports to a terminal")]

mod bench;
mod check;
mod codegen;
#[cfg(test)]
mod layers;
mod packages;
mod shell;

use std::{ffi::OsString, path::Path};

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure a release build against its baselines and goals.
    Bench {
        /// Any of relay, startup, physics and edit [default: all], and --rounds N.
        #[arg(allow_hyphen_values = true, value_name = "NAME")]
        arguments: Vec<OsString>,
    },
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
        Task::Bench { arguments } => bench::measure(&arguments),
        Task::Codegen => codegen::write(root()),
        Task::Lint => check::lint(),
        Task::Test => check::lint().and_then(|()| check::test()),
    }
}
