//! Tool calls to a surface across a WebSocket, against a relay in Python and Node.
//!
//! Both sides talk to the same surface program. The counts match `baselines/relay/agent.py`.

use std::{
    env, fs, future,
    path::Path,
    process::Command,
    thread::{available_parallelism, sleep},
    time::{Duration, Instant},
};

use anyhow::Result;
use ngram_spatial::{
    Instance, Spatial, Toolbox,
    gateway::{Access, Gateway, Server},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::{runtime::Runtime, task::JoinSet};

use crate::{
    Options, median,
    process::{Process, baseline, built, report},
    table::{Goal, Row},
};

const WARM_UP: usize = 3_000;
const IN_TURN: usize = 5_000;
const LANES: usize = 64;
const CALLS_PER_LANE: usize = 500;
const IDLE_SURFACES: usize = 10_000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Calls {
    /// The median round trip of calls made one after another.
    in_turn_us: f64,
    /// The time for all the lanes, divided by their calls.
    at_once_us: f64,
}

pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let (agent, this) = (baseline("relay/agent.py"), env::current_exe()?);
    let on = |cores: &str| -> Result<[f64; 4]> {
        let taskset = |program: &Path| {
            let mut command = Command::new("taskset");
            command.args(["--cpu-list", cores]).arg(program);
            command
        };
        options.medians(|| {
            let theirs: Calls = report(taskset(&options.python).arg(&agent).arg("calls"))?;
            let ours: Calls = report(taskset(&this).arg("--relay-calls"))?;
            Ok([theirs.in_turn_us, ours.in_turn_us, theirs.at_once_us, ours.at_once_us])
        })
    };
    // Waking another core can take longer than a call does, so both cases are shown.
    let (all, one) = (on(&format!("0-{}", available_parallelism()?.get() - 1))?, on("0")?);
    let idle = ["idle", &IDLE_SURFACES.to_string()];
    let their_memory = report(Command::new(&options.python).arg(&agent).args(idle))?;

    let row =
        |work, unit, baseline, ours, goal| Row { work, unit, baseline: Some(baseline), ours, goal };
    Ok(vec![
        row("Call to receipt", "µs", all[0], all[1], Goal::Faster(3.0)),
        row("Call to receipt, on one core", "µs", one[0], one[1], Goal::Faster(3.0)),
        row("Time a call, 64 in flight", "µs", all[2], all[3], Goal::Faster(3.0)),
        row("Time a call, 64 in flight, on one core", "µs", one[2], one[3], Goal::Faster(3.0)),
        row("10,000 idle surfaces", "MiB", their_memory, idle_mib()?, Goal::AtMost(120.0)),
    ])
}

/// Our side. Like the baseline, it has a process of its own.
pub(crate) fn calls() -> Result<Calls> {
    let (folder, runtime) = (tempfile::tempdir()?, Runtime::new()?);
    let _inside = runtime.enter();
    let spatial = Spatial::builder().data_dir(&folder).without_stage().build()?;
    let server = Server::loopback(0, Access::random())?;
    let (url, token) = (server.url(), server.access().token().to_owned());
    runtime.spawn(Gateway::new(spatial.entity("bench", "Bench")?).serve(server, future::pending()));
    let _surface = surfaces(&url, &token, 1)?;

    runtime.block_on(runtime.spawn(async move {
        lane(spatial.clone(), WARM_UP).await?;
        let in_turn_us = lane(spatial.clone(), IN_TURN).await?;
        let start = Instant::now();
        let lanes: JoinSet<_> = (0..LANES).map(|_| lane(spatial.clone(), CALLS_PER_LANE)).collect();
        lanes.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
        let at_once_us = start.elapsed().as_secs_f64() * 1e6 / (LANES * CALLS_PER_LANE) as f64;
        Ok(Calls { in_turn_us, at_once_us })
    }))?
}

/// Makes `count` calls one after another, and returns their median time in microseconds.
async fn lane(spatial: Spatial, count: usize) -> Result<f64> {
    let mut times = Vec::with_capacity(count);
    for _ in 0..count {
        let start = Instant::now();
        let cube = json!({"object_id": "cube-1", "shape": "cube", "color": "#8899ff", "size": 0.3});
        spatial.call("ar_spawn_object", cube).await.ok()?;
        times.push(start.elapsed().as_secs_f64() * 1e6);
    }
    Ok(median(times))
}

/// The memory of a whole `serve` process, with the surfaces connected.
fn idle_mib() -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let serve = format!(r#"ulimit -n {} && exec "$@""#, IDLE_SURFACES + 100);
    let mut command = Command::new("sh");
    command.args(["-c", &serve, "sh"]).arg(built("ngram-spatial")?);
    command.args(["serve", "--port", "0", "--data-dir"]).arg(folder.path());
    let mut server = Process::start(&mut command)?;
    server.line()?;

    let at: Instance = serde_json::from_slice(&fs::read(folder.path().join("instance.json"))?)?;
    let _surfaces = surfaces(&at.url, &at.token, IDLE_SURFACES)?;
    sleep(Duration::from_secs(1));
    server.resident_mib()
}

/// Returns once each of `count` surfaces has a session.
fn surfaces(url: &str, token: &str, count: usize) -> Result<Process> {
    let address = format!("{}/ws?access={token}", url.replacen("http", "ws", 1));
    let mut command = Command::new("node");
    command.arg(baseline("relay/surface.mjs")).args([address, count.to_string()]);
    let mut surfaces = Process::start(&mut command)?;
    surfaces.line()?;
    Ok(surfaces)
}
