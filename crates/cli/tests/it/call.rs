//! `call`.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Home, Tether, assert_has, blender, capture, create, execute};

#[test]
fn arguments_come_from_the_command_line_or_standard_input_or_nowhere() {
    let home = Home::new();
    assert_eq!(home.call("ar_world", &create(&["a"])).succeeded().json()["status"], "completed");
    let mut piped = home.start(&["call", "ar_world", "-"]);
    piped.write(format!("{:#}", create(&["b"])));
    piped.finish().succeeded();
    home.run(&["call", "ar_inspect_surface"]).succeeded();
    assert_eq!(home.entities(), ["a", "b"]);
}

#[test]
fn a_failed_call_prints_its_result_and_exits_with_1() {
    let home = Home::new();
    let error = |tool, arguments| home.call(tool, &arguments).exited(1).json()["error"].take();
    assert_eq!(error("ar_world", json!({"command": "obsreve"}))["path"], "command");
    assert_eq!(error("ar_request_capture", capture("nothing"))["code"], "not_found");
    assert_has(error("ar_wrold", json!({}))["message"].as_str().unwrap(), "ar_world");
}

#[test]
fn what_is_not_a_call_is_refused_on_standard_error() {
    let home = Home::new();
    home.run(&["call", "ar_world", "{command: observe}"]).refused(1, "line 1 column 2");
    home.run(&["call"]).refused(2, "<TOOL>");
    assert!(!home.path("data").exists());

    fs::write(home.path("taken"), "").unwrap();
    let edit = create(&["a"]).to_string();
    home.run(&["call", "ar_world", &edit, "--out", "taken"]).refused(1, "taken");
    assert_eq!(home.entities(), [""; 0]);
}

#[test]
fn pictures_never_overwrite_a_file() {
    let home = Home::new();
    home.call("ar_world", &create(&["a"])).succeeded();
    let files = || -> Vec<String> {
        let look = ["call", "ar_request_capture", &capture("a").to_string(), "--out", "new/folder"];
        serde_json::from_value(home.run(&look).succeeded().json()["files"].take()).unwrap()
    };
    let first = files();
    for file in &first {
        fs::write(home.path(file), "mine").unwrap();
    }
    let second = files();
    assert_eq!((first.len(), second.len()), (2, 2));
    for (old, new) in first.iter().zip(&second) {
        assert_eq!(fs::read(home.path(old)).unwrap(), b"mine");
        assert!(new.starts_with("new/folder/"));
        assert_eq!(image::image_dimensions(home.path(new)).unwrap(), (256, 256));
    }
}

#[test]
fn ctrl_c_ends_the_job_and_the_next_one_runs() {
    let (home, tether) = (Home::with_project(), Tether::new());
    let mut call = home.start(&["call", "ar_blender", &tether.held("").to_string()]);
    let script = tether.catch();
    call.end_by(Signal::SIGINT).exited(130);
    script.assert_blender_ends();

    let status = home.call("ar_blender", &blender("status", json!({}))).succeeded().json();
    assert_eq!(status["result"]["state"], "stopped");
    home.call("ar_blender", &execute("pass")).succeeded();
}
