//! Builds a working machine through the tools alone, and pictures it in motion.
//!
//! A motor turns a paddle wheel, which kicks a ball through a swinging gate. A sensor behind the gate
//! tells a program, which keeps the score and serves again. A slider sets the motor's speed.
//!
//! `cargo run --release --example machine`

use std::{fs, time::Duration};

use anyhow::{Context, Result};
use ngram_spatial::{Spatial, Toolbox};
use serde_json::{Value, json};

const REFEREE: &str = r#"
function serve() {
  const ball = api.get("ball");
  api.state.served = api.time;
  api.emit([
    { op: "entity.patch", id: "ball", patch: { transform: { position: api.params.tee } } },
    { op: "body.impulse", id: "ball", impulse: ball.velocity.map((speed) => -speed * ball.mass) },
  ]);
}
return {
  event({ type, target, data }) {
    if (type !== "sensor.enter" || target !== "net" || data.other !== "ball") return;
    const content = `Goals: ${++api.state.goals}`;
    api.emit([{ op: "entity.patch", id: "score", patch: { text: { content } } }]);
    serve();
  },
  tick() {
    api.emit([{ op: "joint.motor", id: "axle", velocity: api.get("speed").control.value }]);
    if (api.time - api.state.served > 4) serve();
  },
};"#;

const TEE: [f64; 3] = [-0.75, 0.09, 0.0];

fn main() -> Result<()> {
    ngram_spatial::init_programs();
    tokio::runtime::Runtime::new()?.block_on(run())
}

async fn run() -> Result<()> {
    let folder = tempfile::Builder::new().prefix("ngram-machine-").tempdir()?.keep();
    let spatial = Spatial::builder().data_dir(folder.join("data")).build()?;
    let world = async |command: &str, payload: Value| {
        let arguments = json!({"command": command, "payload": payload});
        anyhow::Ok(spatial.call("ar_world", arguments).await.ok()?.result)
    };

    println!("Building");
    world("apply", json!({"requestId": "build", "operations": parts()})).await?;
    let program = json!({
        "id": "referee", "source": REFEREE, "entityIds": ["ball", "net", "score", "speed", "mast", "wheel"],
        "params": {"tee": TEE}, "state": {"goals": 0, "served": 0},
    });
    world("program", json!({"command": "install", "program": program})).await?;

    println!("Turning the slider up");
    let faster = json!({"op": "entity.patch", "id": "speed", "patch": {"control": {"value": 4}}});
    world("apply", json!({"requestId": "start", "operations": [faster]})).await?;

    let mut cursor = json!(0);
    for goal in 1..=3 {
        let query =
            json!({"after": cursor, "types": ["sensor.enter"], "target": "net", "wait": 30});
        let heard = world("events", query).await?;
        heard["events"].get(0).context("the ball did not reach the net")?;
        cursor = heard["cursor"].clone();

        tokio::time::sleep(Duration::from_millis(200 * goal)).await;
        let options = json!({
            "position": [-1.0, 1.6, 4.5], "lookAt": [-0.05, 0.6, 0], "size": 1024, "includeColliders": goal == 3,
        });
        let seen = spatial.call("ar_request_capture", json!({"options": options})).await.ok()?;
        let path = folder.join(format!("goal-{goal}.jpg"));
        fs::write(&path, &seen.images.first().context("there is no picture")?.bytes)?;
        println!("  goal {goal}: {}", path.display());
    }
    Ok(())
}

/// No part but the sensor lists colliders: the groups collide as their children are drawn.
fn parts() -> Vec<Value> {
    const STEEL: &str = "#56607a";
    let solid = |id: &str, position: [f64; 3], size: [f64; 3], color: &str| {
        let (transform, material) = (json!({"position": position}), json!({"color": color}));
        json!({"id": id, "transform": transform, "geometry": {"size": size}, "material": material})
    };
    let with = |mut entity: Value, field: &str, value: Value| {
        entity[field] = value;
        entity
    };
    let group = |id: &str, position: [f64; 3], physics: Value| json!({"id": id, "kind": "group", "transform": {"position": position}, "physics": physics});
    let fixed = || json!({"mode": "fixed"});
    let net = json!({"id": "pocket", "size": [0.3, 2, 1.5], "sensor": true});

    let entities = [
        with(solid("mast", [-0.9, 0.3, -0.2], [0.1, 0.6, 0.1], STEEL), "physics", fixed()),
        group("wheel", [-0.9, 0.55, 0.0], json!({"mass": 5})),
        with(solid("paddle.1", [0.0; 3], [1.0, 0.05, 0.24], "#f2a541"), "parent", json!("wheel")),
        with(solid("paddle.2", [0.0; 3], [0.05, 1.0, 0.24], "#f2a541"), "parent", json!("wheel")),
        group("goal", [0.6, 0.0, 0.0], fixed()),
        with(solid("post.1", [0.0, 0.45, 0.4], [0.06, 0.9, 0.06], STEEL), "parent", json!("goal")),
        with(solid("post.2", [0.0, 0.45, -0.4], [0.06, 0.9, 0.06], STEEL), "parent", json!("goal")),
        with(solid("bar", [0.0, 0.9, 0.0], [0.06, 0.06, 0.86], STEEL), "parent", json!("goal")),
        with(
            solid("gate", [0.6, 0.46, 0.0], [0.02, 0.8, 0.68], "#3dc9b0"),
            "physics",
            json!({"mass": 0.1}),
        ),
        group("net", [1.65, 1.0, 0.0], json!({"mode": "fixed", "colliders": [net]})),
        json!({
            "id": "ball", "transform": {"position": TEE}, "material": {"color": "#ff5d73"},
            "geometry": {"shape": "sphere", "size": [0.18, 0.18, 0.18]}, "physics": {"mass": 0.6},
        }),
        json!({
            "id": "score", "kind": "text", "text": {"content": "Goals: 0"}, "material": {"color": "white"},
            "transform": {"position": [0.6, 1.2, 0]},
        }),
        json!({
            "id": "speed", "kind": "control", "control": {"type": "slider", "label": "Speed", "max": 8},
            "transform": {"position": [-0.9, 1.35, 0]}, "geometry": {"size": [0.6, 0.2, 0.02]},
        }),
    ];
    let joints = [
        json!({"id": "axle", "a": "mast", "b": "wheel", "anchorA": [0, 0.25, 0.2], "strength": 100}),
        json!({
            "id": "hinge", "a": "goal", "b": "gate", "anchorA": [0, 0.86, 0], "anchorB": [0, 0.4, 0], "strength": 0.5,
        }),
    ];
    let entities = entities.map(|entity| json!({"op": "entity.create", "entity": entity}));
    let joints = joints.map(|joint| json!({"op": "joint.create", "joint": joint}));
    entities.into_iter().chain(joints).collect()
}
