//! The benchmarks. `cargo xtask bench` builds and runs this.
//!
//! Invariant: a machine's speed drifts, so the sides of a comparison take turns within one run,
//! and each figure is the median of its rounds.

#![expect(clippy::print_stderr, clippy::print_stdout, reason = "it reports to a terminal")]

mod blender;
mod capture;
mod edit;
mod nats;
mod physics;
mod process;
mod relay;
mod startup;
mod table;
mod viewer;

use std::{array, path::PathBuf};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

/// Measures ngram-spatial against its baselines and goals.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Options {
    /// The benchmarks to run [default: all].
    names: Vec<Name>,
    /// How many times each side is measured.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Only the parts of `blender` whose name has this text, such as `heavy` or `many move`.
    #[arg(long)]
    only: Option<String>,
    /// A Python that has the baselines' packages.
    #[arg(long, hide = true, default_value = "python3")]
    python: PathBuf,
    /// Be our side of one round of `relay`, and print its times as JSON.
    #[arg(long, hide = true)]
    relay_calls: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Name {
    /// A call to its receipt through a socket, and the memory of idle surfaces.
    Relay,
    /// From starting `mcp` to its tool list, and what it costs while idle.
    Startup,
    /// A step of 512 awake boxes.
    Physics,
    /// One edit in a large world and in a small one.
    Edit,
    /// A capture of four views, and its memory.
    Capture,
    /// The page: its first frame, an edit, and what 500 moving bodies send.
    Viewer,
    /// Blender edits and renders, against the stock exporter and Cycles.
    Blender,
    /// What NATS adds to a Blender edit and to a receipt.
    Nats,
}

impl Options {
    /// Repeats `round`, which measures every side once, and returns the median of each figure.
    fn medians<const N: usize>(
        &self,
        mut round: impl FnMut() -> Result<[f64; N]>,
    ) -> Result<[f64; N]> {
        let rounds = (0..self.rounds)
            .map(|_| round().inspect(|figures| eprintln!("  {figures:.3?}")))
            .collect::<Result<Vec<_>>>()?;
        Ok(array::from_fn(|i| median(rounds.iter().map(|figures| figures[i]).collect())))
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn main() -> Result<()> {
    let options = Options::parse();
    ensure!(cfg!(target_os = "linux"), "the benchmarks read /proc, so they need Linux");
    if options.relay_calls {
        println!("{}", serde_json::json!(relay::calls()?));
        return Ok(());
    }
    let names = if options.names.is_empty() { Name::value_variants() } else { &options.names };
    let mut rows = Vec::new();
    for name in names {
        eprintln!("{name:?}");
        rows.extend(match name {
            Name::Relay => relay::measure(&options)?,
            Name::Startup => startup::measure(&options)?,
            Name::Physics => physics::measure(&options)?,
            Name::Edit => edit::measure(&options)?,
            Name::Capture => capture::measure(&options)?,
            Name::Viewer => viewer::measure(&options)?,
            Name::Blender => blender::measure(&options)?,
            Name::Nats => nats::measure(&options)?,
        });
    }
    println!("{}", table::HEADER);
    for row in rows {
        println!("{row}");
    }
    Ok(())
}
