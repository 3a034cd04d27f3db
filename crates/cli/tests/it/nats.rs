//! Workers, a stage and an agent in processes of their own, on a `nats-server`.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{broker::Server, support::*};

struct Network {
    server: Server,
    home: Home,
}

impl Network {
    fn new() -> Self {
        let home = Home::new();
        Self { server: Server::start(&home.path(""), None).unwrap(), home }
    }

    fn worker(&self) -> Process {
        let mut command = self.home.command(&["worker", "--nats", &self.server.url]);
        let mut worker = Process::start(command.env("NATS_TOKEN", "s3cret"));
        assert_has(&worker.line(), "Taking Blender jobs");
        worker
    }

    fn start(&self, node: &Home, flags: &[&str], tool: &str, arguments: &Value) -> Process {
        let call = ["call", tool, &arguments.to_string(), "--nats", &self.server.url];
        node.start(&[&call, flags].concat())
    }
}

#[test]
fn killing_a_worker_in_mid_script_loses_no_revision() {
    let (network, agent) = (Network::new(), Home::new());
    let start = |arguments: Value| network.start(&agent, &[], "ar_blender", &arguments);
    let refused = start(blender("create", json!({}))).finish().exited(1);
    assert_has(&refused.stdout.concat(), "no Blender worker");
    assert!(!agent.path("data/blender").exists(), "nothing fell back to this machine");

    let mut first = network.worker();
    start(blender("create", json!({}))).finish().succeeded();
    let _second = network.worker();
    start(execute("bpy.ops.mesh.primitive_monkey_add()")).finish().succeeded();
    let tether = Tether::new();
    let mut doomed = start(tether.held("bpy.ops.mesh.primitive_cone_add()"));
    let caught = tether.catch();
    first.end_by(Signal::SIGKILL);
    caught.assert_blender_ends();
    assert_eq!(doomed.finish().json()["status"], "unknown");

    let source = "import os; bpy.ops.mesh.primitive_cube_add()\n\
                  result = sorted(bpy.data.objects.keys()) + [it for it in os.environ if 'NATS' in it]";
    let next = &start(execute(source)).finish().succeeded().json()["result"];
    assert_eq!(next["result"], json!(["Cube", "Suzanne"]));
    assert_eq!(next["snapshot"]["revision"], 2);
}

#[test]
fn an_agent_builds_on_a_worker_and_sees_it_on_a_far_stage() {
    let (network, agent, stage) = (Network::new(), Home::new(), Home::new());
    let _worker = network.worker();
    let _serving = stage.serve(&["--nats", &network.server.url, "--share", "ada"]);
    let call = |entity, tool, arguments: Value| {
        network.start(&agent, &["--drive", entity], tool, &arguments).finish()
    };
    assert!((0..100).any(|_| call("ada", "ar_world", observe()).code == Some(0)));
    call("ada", "ar_blender", blender("create", json!({}))).succeeded();
    let made = call("ada", "ar_blender", execute("bpy.ops.mesh.primitive_monkey_add()"));
    let made = &made.succeeded().json()["result"];
    assert_eq!(made["findings"][0]["kind"], "below_floor", "the stage has loaded it");
    let model = made["entity_id"].as_str().unwrap();
    assert_eq!(stage.entities(), [model]);
    call("ada", "ar_request_capture", capture(model)).succeeded();
    let files = std::fs::read_dir(agent.path("")).unwrap().map(|file| file.unwrap().path());
    assert!(files.filter_map(|file| image::open(file).ok()).any(|picture| picture.width() >= 256));

    assert_has(&call("bob", "ar_world", observe()).exited(1).stdout.concat(), "No surface");
    let mut guest = network.start(&stage, &["--drive", "ada"], "ar_world", &observe());
    guest.finish().refused(1, "started without driving ada");
}
