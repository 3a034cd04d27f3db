//! The `ngram-spatial` command.
//!
//! Invariants:
//! - Arguments and printing only. What it does, a Rust program can do with `ngram-spatial`.
//! - Standard output carries results, or MCP, and nothing else.

#![expect(clippy::print_stderr, reason = "it reports to a terminal")]

mod args;
mod call;
mod doctor;
mod pictures;
mod progress;
mod serve;
mod signal;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::Parser;
use ngram_spatial::tools::{Dialect, TOOLS};
use serde_json::{Value, json};
use tracing_subscriber::filter::LevelFilter;

use args::{Command, Offer};

fn main() -> ExitCode {
    ngram_spatial::init_programs();
    let command = Command::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(LevelFilter::WARN).init();
    let outcome = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(command));
        // A read of standard input cannot be interrupted, and must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        let cause = error.downcast_ref::<io::Error>().map(io::Error::kind);
        if cause != Some(io::ErrorKind::BrokenPipe) {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Serve { lan, offer, common } => serve::http(&common, offer, lan).await,
        Command::Mcp { offer, common } => serve::stdio(&common, offer).await,
        Command::Call { tool, json, output, common } => {
            call::all(vec![call::from_arguments(tool, json)?], &output.out, &common).await
        }
        Command::Run { file, output, common } => {
            call::all(call::from_file(&file)?, &output.out, &common).await
        }
        Command::Tools { format, offer, .. } => tools(format.map(Into::into), &offer),
        Command::Doctor(common) => doctor::report(&common).await,
        Command::Setup(_) => doctor::install().await,
    }
}

fn tools(dialect: Option<Dialect>, Offer { groups }: &Offer) -> Result<ExitCode> {
    let offered = TOOLS.iter().filter(|it| groups.as_ref().is_none_or(|g| g.contains(&it.group)));
    let tools: Value =
        offered.map(|it| it.declaration(dialect.unwrap_or(Dialect::Plain))).collect();
    writeln!(io::stdout(), "{:#}", json!({"tools": tools}))?;
    Ok(ExitCode::SUCCESS)
}
