//! Times a stored edit, a tick and opening, in a small world of fixed bodies and in a full one.
#![allow(clippy::print_stdout)]

use std::{
    error::Error,
    sync::Arc,
    time::{Duration, Instant},
};

use ngram_protocol::limits;
use ngram_session::Surface;
use ngram_stage::{Options, Sources, Stage};
use serde_json::{Value, json};

const SIZES: [usize; 2] = [20, limits::ENTITIES];
const EDITS: usize = 1_500;
const TICKS: usize = 1_500;
const OPENINGS: usize = 3;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
    let open = |world: usize| {
        Options::default().manual_clock().open(folders[world].path(), Arc::new(Sources::default()))
    };
    let mut openings = [Vec::new(), Vec::new()];
    for (world, size) in SIZES.into_iter().enumerate() {
        let create = |n| {
            let (id, transform) = (format!("e{n}"), json!({"position": [n % 150, 1, n / 150]}));
            let entity = json!({"id": id, "transform": transform, "physics": {"mode": "fixed"}});
            json!({"op": "entity.create", "entity": entity})
        };
        let stage = open(world)?;
        let creates: Vec<_> = (1..size).map(create).collect();
        for (batch, operations) in creates.chunks(limits::OPERATIONS).enumerate() {
            apply(&stage, format!("fill-{batch}"), operations).await?;
        }
        drop(stage);
        for _ in 0..OPENINGS {
            let start = Instant::now();
            let _stage = open(world)?;
            openings[world].push(start.elapsed());
        }
    }

    // The two worlds take turns, so that a busy machine slows both alike.
    let (stages, mut edits) = ([open(0)?, open(1)?], [Vec::new(), Vec::new()]);
    for edit in 0..EDITS {
        for (world, size) in SIZES.into_iter().enumerate() {
            let id = format!("e{}", 1 + edit * 7_919 % (size - 1));
            let patch = json!({"transform": {"position": [edit, 3, 0]}});
            let operation = json!({"op": "entity.patch", "id": id, "patch": patch});
            edits[world].push(apply(&stages[world], format!("move-{edit}"), &[operation]).await?);
        }
    }

    // One body falls among them.
    let falling = json!({"id": "falling", "transform": {"position": [0, 9000, 0]}, "physics": {}});
    let (create, mut ticks) =
        ([json!({"op": "entity.create", "entity": falling})], [Vec::new(), Vec::new()]);
    for stage in &stages {
        apply(stage, "drop".into(), &create).await?;
    }
    for _ in 0..TICKS {
        for (stage, ticks) in stages.iter().zip(&mut ticks) {
            let start = Instant::now();
            stage.advance(1).await;
            ticks.push(start.elapsed());
        }
    }
    for (world, size) in SIZES.into_iter().enumerate() {
        let tick = median(&mut ticks[world]);
        let (edit, opening) = (median(&mut edits[world]), median(&mut openings[world]));
        println!(
            "{size:>6} entities: one edit {edit:.2?}, one tick {tick:.2?}, opening {opening:.2?}"
        );
    }
    Ok(())
}

/// Returns the time from action to receipt.
async fn apply(
    stage: &Stage,
    request_id: String,
    operations: &[Value],
) -> Result<Duration, Box<dyn Error>> {
    let payload = json!({"requestId": request_id, "operations": operations});
    let action = json!({"type": "action:world", "command": "apply", "payload": payload});
    let action = serde_json::from_value(action)?;
    let start = Instant::now();
    match stage.perform(action).await?.error {
        Some(error) => Err(error.into()),
        None => Ok(start.elapsed()),
    }
}

fn median(times: &mut [Duration]) -> Duration {
    times.sort();
    times[times.len() / 2]
}
