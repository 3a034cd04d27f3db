//! Blender jobs under `mcp`: long ones, loud ones and abandoned ones.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Client, Home, Process, Tether, assert_has, blender, execute, listens};

#[test]
fn a_job_that_outlasts_its_call_is_collected_with_its_pictures() {
    let (home, tether) = (Home::with_project(), Tether::new());
    let mut client = Client::open(&home, &[]);
    let cone = "bpy.ops.mesh.primitive_cone_add()\nrender_view(size=256, samples=1)\nresult = 7";
    let accepted = client.call("ar_blender", tether.held(cone)).with_status("accepted");
    let (job, next) = (&accepted["result"]["job_id"], &accepted["result"]["next"]);
    let mut script = tether.catch();

    let status = client.call("ar_blender", blender("status", json!({}))).completed();
    assert_eq!((&status["result"]["state"], &status["result"]["job_id"]), (&json!("working"), job));
    client.call("ar_blender", blender("status", json!({"wait": 0.1}))).with_status("accepted");

    let collect = client.begin(next["name"].as_str().unwrap(), next["arguments"].clone());
    script.release();
    let answer = client.answer(collect);
    let result = &answer.completed()["result"];
    assert_eq!((&result["job_id"], &result["result"]), (job, &json!(7)));
    assert_eq!(answer.pictures().len(), 1);
    assert_eq!(home.entities(), ["blender.stage.p"]);
}

#[test]
fn what_a_script_prints_never_reaches_the_pipe() {
    let home = Home::with_project();
    let mut client = Client::open(&home, &[]);
    let loud = r#"
import os
print("x" * 5_000_000, flush=True)
os.write(1, b'{"jsonrpc": "2.0", "id": 2, "result": {}}\n')
os.system("echo from a child")
raise ValueError("the last straw")
"#;
    let answer = client.call("ar_blender", execute(loud));
    let outcome = answer.with_status("failed");
    assert_has(outcome["error"]["message"].as_str().unwrap(), "the last straw");
    for part in ["log cut", "jsonrpc", "from a child"] {
        assert_has(outcome["result"]["output"].as_str().unwrap(), part);
    }
    assert!(answer.text().len() < 21_000);
    assert_eq!(client.process.finish().succeeded().stdout, [""; 0]);
}

#[test]
fn a_job_reports_progress_and_cancelling_it_keeps_what_it_published() {
    let (home, tether) = (Home::with_project(), Tether::new());
    let mut client = Client::open(&home, &[]);
    let cube = "bpy.ops.mesh.primitive_cube_add()\npublish()\nimport time\ntime.sleep(600)";
    let id = client.begin("ar_blender", tether.held(cube));
    let mut script = tether.catch();
    script.release();
    while !client.news.last().is_some_and(|it| it.to_string().contains("published revision 1")) {
        assert_eq!(client.receive(), None);
    }
    for (count, news) in (1..).zip(&client.news) {
        assert_eq!(news["method"], "notifications/progress");
        assert_eq!(news["params"]["progressToken"], id);
        assert_eq!(news["params"]["progress"], f64::from(count));
    }

    client.cancel(id);
    script.assert_blender_ends();
    let count = client.call("ar_blender", execute("result = len(bpy.data.objects)")).completed();
    assert_eq!(count["result"]["result"], 1);
}

fn check_leaving_during_a_render(leave: impl FnOnce(&mut Process)) {
    let (home, tether) = (Home::with_project(), Tether::new());
    let mut client = Client::open(&home, &[]);
    client.call("ar_blender", execute("bpy.ops.mesh.primitive_cube_add()")).completed();
    client.begin("ar_blender", tether.rendering());
    let (script, instance) = (tether.catch(), home.instance());

    leave(&mut client.process);
    assert!(!listens(&instance));
    script.assert_blender_ends();
    let names = home.call("ar_blender", &execute("result = bpy.data.objects.keys()"));
    assert_eq!(names.succeeded().json()["result"]["result"], json!(["Cube"]));
}

#[test]
fn closing_the_pipe_during_a_render_leaves_nothing_behind() {
    check_leaving_during_a_render(|server| drop(server.finish().succeeded()));
}

#[test]
fn a_kill_during_a_render_leaves_nothing_behind() {
    check_leaving_during_a_render(|server| drop(server.end_by(Signal::SIGKILL)));
}
