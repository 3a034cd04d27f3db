//! The project's chores: `cargo xtask --help`.

#![expect(clippy::print_stderr, reason = "it reports to a terminal")]

mod bench;
mod check;
mod codegen;
#[cfg(test)]
mod layers;
mod packages;
mod page;
mod shell;

use std::{ffi::OsString, path::Path};

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure a release build against its baselines and goals.
    Bench {
        /// Any of relay, startup, physics, edit, capture, viewer and blender [default: all], and --rounds N.
        #[arg(allow_hyphen_values = true, value_name = "NAME")]
        arguments: Vec<OsString>,
    },
    /// Regenerate the schemas, the tool reference and the page's types.
    Codegen,
    /// Check the format, lints and types of all code.
    Lint,
    /// Run `cargo package`, with the built page in the viewer's crate.
    Package,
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
        Task::Codegen => codegen::write(root()).and_then(|()| page::write_types()),
        Task::Package => page::package(),
        Task::Lint => check::lint(),
        Task::Test => check::lint().and_then(|()| check::test()),
    }
}
