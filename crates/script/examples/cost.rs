//! Measures what programs cost: `cargo run --release -p ngram-script --example cost`.

use std::{
    error::Error,
    fs,
    io::{self, Write},
    time::{Duration, Instant},
};

use ngram_protocol::{
    limits::PROGRAMS,
    program::{Json, Start, Step},
};
use ngram_script::{Host, Instance, Pending};
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const EMPTY: &str = "return { tick() {} };";
const PATCH: &str = r#"
    const ids = Array.from({ length: 100 }, (_, i) => `box-${i}`);
    return { tick() {
        api.emit(ids.map((id, i) => {
            const position = [X, Math.sin(api.time + i), 0];
            return { op: "entity.patch", id, patch: { transform: { position } } };
        }));
    } };"#;

fn main() -> Result<()> {
    ngram_script::init();
    let host = Host::new()?;
    let start = |source: &str| host.start(Start { source: source.into(), ..Start::default() });
    let mut out = io::stdout();

    writeln!(out, "start: {:.2?}", median(50, || Ok(start(EMPTY).wait().map(drop)?))?)?;
    let reading = PATCH.replace('X', "api.get(id).transform.position[0]");
    for (name, source, step) in [
        ("empty step", EMPTY, Step::default()),
        ("100 patches", &PATCH.replace('X', "i"), Step::default()),
        ("100 snapshots sent, read and patched", &reading, with_snapshots()?),
    ] {
        let mut idle = vec![start(source).wait()?.0];
        writeln!(out, "{name}: {:.2?}", median(2000, || step_all(&mut idle, &step))?)?;
    }

    let began = Instant::now();
    let starting: Vec<_> = (0..PROGRAMS).map(|_| start(EMPTY)).collect();
    let blocked = began.elapsed();
    let mut idle = collect(starting)?;
    writeln!(out, "start {PROGRAMS}: {:.2?}, {blocked:.2?} in the caller", began.elapsed())?;
    let step = median(50, || step_all(&mut idle, &Step::default()))?;
    writeln!(out, "empty step of {PROGRAMS}: {step:.2?}")?;
    if cfg!(target_os = "linux") {
        writeln!(out, "memory of parent and workers: {} MiB PSS", family_kib()? >> 10)?;
    }
    Ok(())
}

fn with_snapshots() -> Result<Step> {
    let snapshot = Json::of(&json!({
        "id": "box", "kind": "shape", "name": "box", "parent": null, "tags": [],
        "transform": {"position": [0.5, 1.25, 2.5], "rotation": [0, 0, 0], "scale": [1, 1, 1]},
        "worldPosition": [0.5, 1.25, 2.5], "bounds": {"min": [0, 0.75, 2], "max": [1, 1.75, 3]},
        "material": {"color": "#ffffff", "roughness": 0.5, "metalness": 0, "opacity": 1},
        "geometry": {"shape": "box", "size": [1, 1, 1]}, "physics": null, "control": null,
        "asset": null, "grabbable": true, "visible": true, "ready": true, "status": "ready",
    }))?;
    let entities = (0..100).map(|i| Ok((format!("box-{i}").parse()?, snapshot.clone())));
    Ok(Step { entities: entities.collect::<Result<_>>()?, ..Step::default() })
}

fn step_all(idle: &mut Vec<Instance>, step: &Step) -> Result<()> {
    *idle = collect(idle.drain(..).map(|instance| instance.step(step.clone())).collect())?;
    Ok(())
}

fn collect(pending: Vec<Pending>) -> Result<Vec<Instance>> {
    pending.into_iter().map(|it| Ok(it.wait()?.0)).collect()
}

fn median(rounds: usize, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..rounds {
        let began = Instant::now();
        work()?;
        times.push(began.elapsed());
    }
    times.sort();
    Ok(times[rounds / 2])
}

fn family_kib() -> Result<u64> {
    let mut pids = String::from("self ");
    for thread in fs::read_dir("/proc/self/task")? {
        pids += &fs::read_to_string(thread?.path().join("children"))?;
    }
    let kib = |pid| -> Result<u64> {
        let report = fs::read_to_string(format!("/proc/{pid}/smaps_rollup"))?;
        let mut words = report.split_whitespace().skip_while(|word| *word != "Pss:");
        Ok(words.nth(1).ok_or("no PSS is reported")?.parse()?)
    };
    pids.split_whitespace().map(kib).sum()
}
