//! What `ngram-spatial mcp` costs a client that starts it and leaves it running.

use std::{
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::{
    Options,
    process::{Process, built},
    table::{Goal, Row},
};

const SETTLING: Duration = Duration::from_secs(1);
const IDLING: Duration = Duration::from_secs(3);

pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let [start, memory, processor] = options.medians(round)?;
    let row =
        |work, unit, ours, most| Row { work, unit, baseline: None, ours, goal: Goal::AtMost(most) };
    Ok(vec![
        row("`mcp`, from start to tool list", "ms", start, 50.0),
        row("`mcp` idle, memory", "MiB", memory, 30.0),
        row("`mcp` idle, processor", "ms/s", processor, 0.0),
    ])
}

fn round() -> Result<[f64; 3]> {
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(built("ngram-spatial")?);
    command.args(["mcp", "--port", "0", "--data-dir"]).arg(folder.path()).stderr(Stdio::null());
    let client = json!({"name": "bench", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});

    let start = Instant::now();
    let mut server = Process::start(&mut command)?;
    ask(&mut server, "initialize", hello)?;
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
    ask(&mut server, "tools/list", json!({}))?;
    let listed = start.elapsed();

    // Idle means with the world open.
    let observe = json!({"name": "ar_world", "arguments": {"command": "observe"}});
    ask(&mut server, "tools/call", observe)?;
    sleep(SETTLING);
    let before = server.processor_ms()?;
    sleep(IDLING);
    let spent = (server.processor_ms()? - before) / IDLING.as_secs_f64();
    Ok([listed.as_secs_f64() * 1e3, server.resident_mib()?, spent])
}

fn ask(server: &mut Process, method: &str, params: Value) -> Result<()> {
    server.send(&json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}))?;
    let answer: Value = serde_json::from_str(&server.line()?)?;
    let result = &answer["result"];
    ensure!(result.is_object() && result["isError"] != true, "{method} failed: {answer}");
    Ok(())
}
