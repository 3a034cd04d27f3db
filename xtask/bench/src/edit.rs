//! Whether the cost of an edit, with its findings, depends on the size of the world.

use std::time::Instant;

use anyhow::{Result, ensure};
use ngram_spatial::{Spatial, Toolbox};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::{
    Options, median,
    table::{Goal, Row},
};

const EDITS: usize = 200;
const BATCH: usize = 4_096;

pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let runtime = Runtime::new()?;
    let mut small = runtime.block_on(World::with(20))?;
    let mut large = runtime.block_on(World::with(20_000))?;
    let [baseline, ours] = options.medians(|| {
        runtime.block_on(async { Ok([small.edit_ms().await?, large.edit_ms().await?]) })
    })?;
    let work = "One edit among 20,000 entities, against 20";
    Ok(vec![Row { work, unit: "ms", baseline: Some(baseline), ours, goal: Goal::Within(2.0) }])
}

struct World {
    spatial: Spatial,
    entities: usize,
    requests: usize,
    _folder: TempDir,
}

impl World {
    async fn with(entities: usize) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let spatial = Spatial::builder().data_dir(&folder).build()?;
        let mut world = Self { spatial, entities, requests: 0, _folder: folder };
        let create = |i: usize| {
            let transform = pose(i, 0.0);
            json!({"op": "entity.create", "entity": {"id": format!("e{i}"), "transform": transform}})
        };
        for batch in (0..entities).map(create).collect::<Vec<_>>().chunks(BATCH) {
            world.apply(batch).await?;
        }
        Ok(world)
    }

    /// The median time to lift one entity, until the edit is on disk and it is found to float.
    async fn edit_ms(&mut self) -> Result<f64> {
        let mut times = Vec::new();
        for _ in 0..EDITS {
            // A prime stride spreads the edits over the world.
            let i = self.requests * 7_919 % self.entities;
            let patch = json!({"transform": pose(i, 0.1 + self.requests as f64 / 1e4)});
            let edit = [json!({"op": "entity.patch", "id": format!("e{i}"), "patch": patch})];
            let start = Instant::now();
            let receipt = self.apply(&edit).await?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
            ensure!(receipt["findings"][0]["kind"] == "floating", "no finding in {receipt}");
        }
        Ok(median(times))
    }

    async fn apply(&mut self, operations: &[Value]) -> Result<Value> {
        self.requests += 1;
        let payload = json!({"requestId": format!("r{}", self.requests), "operations": operations});
        let call = json!({"command": "apply", "payload": payload});
        Ok(self.spatial.call("ar_world", call).await.ok()?.result)
    }
}

/// The place of a cube in a grid, so high above the floor.
fn pose(i: usize, lift: f64) -> Value {
    json!({"position": [i % 150, 0.1 + lift, i / 150]})
}
