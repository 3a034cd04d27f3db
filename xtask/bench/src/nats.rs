//! What a broker on loopback adds to a Blender edit and to a receipt.

#[path = "../../../crates/nats/tests/it/server.rs"]
mod server;

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use ngram_spatial::{
    Builder, Spatial, Surfaces, Toolbox,
    nats::{Broker, EntityName},
    protocol::Receipt,
    session::{Connection, Description, Link},
};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::{
    Options, median,
    table::{Goal, Row},
};

const EDITS: usize = 20;
const RECEIPTS: usize = 500;

pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let (runtime, folder) = (Runtime::new()?, tempfile::tempdir()?);
    let (_entered, folder) = (runtime.enter(), folder.path());
    let server = server::Server::start(folder, None)?;
    let broker = || Broker::new(&server.url, |_| None);
    let entity: EntityName = "bench".parse()?;

    let _worker = runtime.block_on(node(folder, "worker").worker(&broker()?))?;
    let near = node(folder, "near").nats(broker()?, Surfaces::Share(entity.clone())).build()?;
    let far = node(folder, "far").nats(broker()?, Surfaces::Drive(entity)).build()?;
    let local = node(folder, "local").build()?;
    let pooled = node(folder, "pooled").nats(broker()?, Surfaces::Private).build()?;
    let _connected = connect_surface(&near);

    let blender = |command, source: Option<&str>| {
        let mut call = json!({"command": command, "payload": {"project_id": "p"}});
        source.into_iter().for_each(|source| call["payload"]["source"] = source.into());
        call
    };
    let monkey = blender("execute", Some("bpy.ops.mesh.primitive_monkey_add()"));
    let edit = blender("execute", Some("bpy.data.objects['Suzanne'].location.x += 0.1"));
    let idle = json!({});
    let time = |spatial, tool, call, times| runtime.block_on(median_ms(spatial, tool, call, times));
    let create = blender("create", None);
    for spatial in [&local, &pooled] {
        time(spatial, "ar_blender", &create, 1)?;
        time(spatial, "ar_blender", &monkey, 1)?;
    }
    std::thread::sleep(Duration::from_secs(3));
    ensure!(!far.router().sessions().is_empty(), "the shared surface did not appear");

    let [edit_here, edit_there, receipt_here, receipt_there] = options.medians(|| {
        Ok([
            time(&local, "ar_blender", &edit, EDITS)?,
            time(&pooled, "ar_blender", &edit, EDITS)?,
            time(&near, "ar_go_idle", &idle, RECEIPTS)?,
            time(&far, "ar_go_idle", &idle, RECEIPTS)?,
        ])
    })?;
    let row = |work, baseline, ours| Row { work, unit: "ms", baseline, ours, goal: Goal::None };
    Ok(vec![
        row("A Blender edit on a NATS worker, against this machine", Some(edit_here), edit_there),
        row("What NATS adds to an edit", None, edit_there - edit_here),
        row("What NATS adds to a receipt", None, receipt_there - receipt_here),
    ])
}

fn node(folder: &Path, name: &str) -> Builder {
    Spatial::builder().data_dir(folder.join(name)).without_stage()
}

/// One that answers at once.
fn connect_surface(spatial: &Spatial) -> Connection {
    let (link, mut far_end) = Link::new(Description::new("bench"));
    tokio::spawn(async move {
        while let Some(action) = far_end.next_action().await {
            let completed_action_id = action.action_id;
            far_end.settle(Receipt { completed_action_id, ..Receipt::accepted() });
        }
    });
    spatial.router().connect("bench".into(), Arc::new(link))
}

async fn median_ms(spatial: &Spatial, tool: &str, call: &Value, times: usize) -> Result<f64> {
    let mut samples = Vec::new();
    for _ in 0..times {
        let start = Instant::now();
        spatial.call(tool, call.clone()).await.ok()?;
        samples.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(median(samples))
}
