//! The page in Chromium, against a real server.

use std::{path::Path, process::Command};

use anyhow::Result;

use crate::{
    Options,
    process::{built, report},
    table::{Goal, Row},
};

const SCRIPT: &str = "../../crates/viewer/page/tests/bench.mjs";

/// In the order that the script prints them.
const FIGURES: [(&str, &str, Option<f64>); 9] = [
    ("Page, first load", "KB", Some(400.0)),
    ("Page, from opening it to its first frame", "ms", None),
    ("Page, one frame of that world", "ms", None),
    ("Page, from an edit's call to the page", "ms", None),
    ("Page, from an edit's call to its frame", "ms", None),
    ("Page, 500 moving bodies", "KB/s", None),
    ("Page, first frame with 20,000 entities", "ms", None),
    ("Page, from an edit's call to the page, with 20,000", "ms", None),
    ("Page, more draw calls for 20,000 like shapes than for 20", "calls", None),
];

pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let mut node = Command::new("node");
    node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(SCRIPT))
        .env("NGRAM_SPATIAL", built("ngram-spatial")?);
    let figures: [f64; FIGURES.len()] = options.medians(|| report(&mut node))?;
    let row = |((work, unit, most), ours): ((_, _, Option<_>), _)| Row {
        work,
        unit,
        baseline: None,
        ours,
        goal: most.map_or(Goal::None, Goal::AtMost),
    };
    Ok(FIGURES.into_iter().zip(figures).map(row).collect())
}
