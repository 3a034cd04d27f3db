//! A step of a pile of boxes, against Rapier compiled to WebAssembly.

use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::{
    Options,
    process::{baseline, built, report},
    table::{Goal, Row},
};

const BOXES: &str = "512";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pile {
    p50_ms: f64,
    mean_height: f64,
}

pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let [plain, simd, ours] = options.medians(|| {
        let wasm = |build| {
            report::<Pile>(Command::new("node").arg(baseline("physics.mjs")).args([build, BOXES]))
        };
        let (plain, simd) = (wasm("plain")?, wasm("simd")?);
        let ours: Pile = report(Command::new(built("examples/pile")?).arg(BOXES))?;
        let difference = ours.mean_height / plain.mean_height - 1.0;
        ensure!(difference.abs() < 0.05, "the piles' heights differ, so their work does too");
        Ok([plain.p50_ms, simd.p50_ms, ours.p50_ms])
    })?;
    let row = |work, baseline, goal| Row { work, unit: "ms", baseline: Some(baseline), ours, goal };
    Ok(vec![
        row("Step of 512 boxes, against plain WASM", plain, Goal::Faster(3.0)),
        row("Step of 512 boxes, against SIMD WASM", simd, Goal::Faster(1.5)),
    ])
}
