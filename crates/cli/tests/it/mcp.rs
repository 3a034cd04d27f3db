//! `mcp`, where no Blender is needed.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Client, Home, assert_has, capture, create, ids, observe, texts};

#[test]
fn a_large_world_is_observed_a_page_at_a_time() {
    let home = Home::new();
    let mut client = Client::open(&home, &[]);
    let all: Vec<_> = (0..3_000).map(|i| format!("box{i}")).collect();
    client.call("ar_world", create(&all)).completed();

    let answer = client.call("ar_world", observe());
    let page = answer.completed();
    assert!(answer.text().len() < 21_000);
    assert_eq!(page["result"]["total"], 3_000);
    let rest = json!({"command": "observe", "payload": {"offset": page["result"]["nextOffset"]}});
    let seen = [ids(&page), ids(&client.call("ar_world", rest).completed())].concat();
    assert_eq!(seen, all[..32]);
}

#[test]
fn a_capture_is_useful_to_a_client_that_drops_its_pictures() {
    let home = Home::new();
    let mut client = Client::open(&home, &[]);
    client.call("ar_world", create(&["crate"])).completed();
    let answer = client.call("ar_request_capture", capture("crate"));
    assert_eq!(answer.pictures().len(), 2);
    assert_eq!(answer.0.get("structuredContent"), None);
    let result = &answer.completed()["result"];
    assert_eq!((&result["size"], &result["dimensions"]), (&json!(256), &json!([0.2, 0.2, 0.2])));
    assert_has(result["images"][1]["label"].as_str().unwrap(), "top view");
}

#[test]
fn only_the_chosen_groups_are_listed_and_callable() {
    let home = Home::new();
    let mut client = Client::open(&home, &["--tools", "blender,panels"]);
    let listed = texts(&client.ask("tools/list", json!({}))["tools"], "name");
    let printed = home.run(&["tools", "--tools", "blender,panels"]).succeeded().json();
    assert_eq!(listed, texts(&printed["tools"], "name"));
    assert!(listed.contains(&"ar_blender".into()) && !listed.contains(&"ar_world".into()));

    client.call("ar_world", create(&["crate"])).with_status("failed");
    assert_eq!(home.entities(), [""; 0]);
    home.run(&["mcp", "--tools", "blendr"]).refused(2, "blender");
}

#[test]
fn a_data_folder_that_cannot_be_opened_fails_each_call_until_it_can() {
    let home = Home::new();
    fs::write(home.path("data"), "in the way").unwrap();
    let mut client = Client::open(&home, &[]);
    let outcome = client.call("ar_world", observe()).with_status("failed");
    assert_has(outcome["error"]["message"].as_str().unwrap(), "data");

    fs::remove_file(home.path("data")).unwrap();
    client.call("ar_world", observe()).completed();
}

#[test]
fn it_gives_the_link_on_standard_error_and_sigterm_ends_it_though_its_input_is_open() {
    let home = Home::new();
    let mut client = Client::open(&home, &[]);
    client.call("ar_world", observe()).completed();
    let link = home.instance().link;
    let ended = client.process.end_by(Signal::SIGTERM).succeeded();
    assert_has(&ended.stderr, &link);
    assert!(ended.stdout.is_empty() && !home.path("data/instance.json").exists());
}
