//! The `ngram-spatial` command.
//!
//! Invariants:
//! - Arguments and printing only. What it does, a Rust program can do with `ngram-spatial`.
//! - Standard output carries results, or MCP, and nothing else.

#![expect(clippy::print_stderr, reason = "it reports to a terminal")]

mod args;
mod ask;
mod call;
mod doctor;
mod pictures;
mod progress;
mod serve;
mod signal;
mod worker;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::Parser;
use ngram_spatial::{
    Listen, Mind,
    tools::{Dialect, TOOLS},
};
use serde_json::{Value, json};
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};

use args::{Command, Offer};

fn main() -> ExitCode {
    ngram_spatial::init_programs();
    let command = Command::parse();
    // rig logs a provider's errors word for word, and some of those repeat the key.
    let shown = Targets::new().with_default(LevelFilter::WARN).with_target("rig", LevelFilter::OFF);
    let log = tracing_subscriber::fmt::layer().with_writer(io::stderr);
    tracing_subscriber::registry().with(shown).with(log).init();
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
        Command::Serve { lan, bridge, model, offer: Offer { groups }, common } => {
            let bridge = bridge.map(|url| Mind::Bridge { url: Some(url), token: None });
            let builder = common.builder_with(bridge.or(model.mind()))?;
            serve::http(builder, Listen { lan, groups, ..common.listen() }).await
        }
        Command::Ask { text, model, offer: Offer { groups }, common } => {
            let builder = common.builder_with(model.mind())?;
            ask::turn(text, builder, Listen { groups, ..common.listen() }).await
        }
        Command::Mcp { offer, common } => serve::stdio(&common, offer).await,
        Command::Call { tool, json, output, common } => {
            call::all(vec![call::from_arguments(tool, json)?], &output.out, &common).await
        }
        Command::Run { file, output, common } => {
            call::all(call::from_file(&file)?, &output.out, &common).await
        }
        Command::Worker(common) => {
            worker::work(common.folders(), &common.broker()?.context("give --nats")?).await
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
