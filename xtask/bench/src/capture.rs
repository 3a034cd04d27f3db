//! A capture of four views, against three.js in a browser without a GPU.

use std::process::Command;

use anyhow::Result;
use serde::Deserialize;

use crate::{
    Options,
    process::{baseline, built, report},
    table::{Goal, Row},
};

/// Timed in each round, after one to warm up.
const CAPTURES: &str = "3";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cost {
    capture_ms: f64,
    /// The browser's at the end, and ours at its peak.
    memory_mib: f64,
}

pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let scenes = [
        ("primitives", 2.0, "Capture of 100 primitives", "Memory to capture 100 primitives"),
        ("mesh", 4.0, "Capture of 500,000 triangles", "Memory to capture 500,000 triangles"),
    ];
    let mut rows = Vec::new();
    for (scene, times, timed, weighed) in scenes {
        let [their_ms, our_ms, their_mib, our_mib] = options.medians(|| {
            let cost = |command: &mut Command| report::<Cost>(command.args([scene, CAPTURES]));
            let theirs = cost(Command::new("node").arg(baseline("capture/main.mjs")))?;
            let ours = cost(&mut Command::new(built("examples/views")?))?;
            Ok([theirs.capture_ms, ours.capture_ms, theirs.memory_mib, ours.memory_mib])
        })?;
        let row = |work, unit, theirs, ours, times| Row {
            work,
            unit,
            baseline: Some(theirs),
            ours,
            goal: Goal::Faster(times),
        };
        rows.push(row(timed, "ms", their_ms, our_ms, times));
        rows.push(row(weighed, "MiB", their_mib, our_mib, 4.0));
    }
    Ok(rows)
}
