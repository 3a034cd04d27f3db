//! `tools`, `doctor` and `setup`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Home, Process, assert_has};

const SCHEMAS: &str = include_str!("../../../../schemas/spatial-tools.json");

#[test]
fn tools_prints_the_published_schemas_in_each_format() {
    let home = Home::new();
    let published: Value = serde_json::from_str(SCHEMAS).unwrap();
    let printed = home.run(&["tools"]).succeeded().json();
    assert!(printed == published, "they differ; is `cargo xtask codegen` due?");

    let published = published["tools"].as_array().unwrap();
    let formats = [("mcp", "inputSchema"), ("openai", "parameters"), ("anthropic", "input_schema")];
    for (format, key) in formats {
        let printed = home.run(&["tools", "--format", format]).succeeded().json();
        assert_eq!(printed["tools"].as_array().unwrap().len(), published.len());
        for (tool, plain) in printed["tools"].as_array().unwrap().iter().zip(published) {
            assert_eq!((&tool["name"], &tool[key]), (&plain["name"], &plain["parameters"]));
            assert_eq!(tool["strict"] == false, format == "openai");
        }
    }
    assert!(!home.path("data").exists());
}

#[test]
fn the_mcp_format_is_what_the_server_lists() {
    let home = Home::new();
    let listed = Client::open(&home, &[]).ask("tools/list", json!({}));
    assert_eq!(home.run(&["tools", "--format", "mcp"]).json()["tools"], listed["tools"]);
}

#[test]
fn doctor_and_setup_find_blender_while_a_server_runs() {
    let home = Home::new();
    let _server = home.serve(&[]);
    let blender = home.run(&["setup"]).succeeded().stdout.concat();
    let report = home.run(&["doctor"]).succeeded().stdout.join("\n");
    assert!(blender.starts_with("Blender "));
    assert_has(&report, &blender);
    assert_has(&report, "open in another process");
}

#[test]
fn doctor_names_every_problem() {
    let home = Home::new();
    fs::write(home.path("data"), "in the way").unwrap();
    let mut doctor = home.command(&["doctor"]);
    doctor.env("NGRAM_BLENDER_EXECUTABLE", home.path("absent-blender"));
    let report = Process::start(&mut doctor).finish().exited(1).stdout;
    let problems: Vec<_> = report.iter().filter(|line| line.starts_with("PROBLEM")).collect();
    assert_eq!(problems.len(), 2, "{report:?}");
    assert_has(problems[0], "data folder");
    assert_has(problems[1], "absent-blender");
}
