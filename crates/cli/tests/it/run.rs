//! `run`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Ended, Home, assert_has, capture, create};

fn make(id: &str) -> Value {
    json!({"name": "ar_world", "arguments": create(&[id])})
}

fn run(home: &Home, file: impl AsRef<[u8]>) -> Ended {
    fs::write(home.path("calls.json"), file).unwrap();
    home.run(&["run", "calls.json"])
}

#[test]
fn lines_arrays_and_windows_files_mean_the_same() {
    let (a, b) = (make("a"), make("b"));
    let windows = format!("\u{feff}{a}\r\n\r\n{b}\r\n");
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in
        [format!("{a}\n{b}").into(), format!("{:#}", json!([a, b])).into(), windows.into(), utf16]
    {
        let (home, file): (_, Vec<u8>) = (Home::new(), file);
        assert_eq!(run(&home, file).succeeded().stdout.len(), 2);
        assert_eq!(home.entities(), ["a", "b"]);
    }
}

#[test]
fn a_dash_reads_standard_input() {
    let home = Home::new();
    let mut piped = home.start(&["run", "-"]);
    piped.write(make("a").to_string());
    piped.finish().succeeded();
    assert_eq!(home.entities(), ["a"]);
}

#[test]
fn a_mistake_anywhere_is_found_before_the_first_call() {
    let (home, a) = (Home::new(), make("a"));
    run(&home, format!("{a}\n{{\"name\": \"ar_world\",")).refused(1, "line 2");
    run(&home, format!("{a}\n{}", json!({"name": "ar_wrold"}))).refused(1, "call 2");
    run(&home, format!("{a}\n{}", json!({"name": "ar_go_idle", "args": {}}))).refused(1, "args");
    run(&home, b"{\"name\": \"caf\xe9\"}").refused(1, "UTF-8");
    run(&home, format!("```json\n{a}\n```")).refused(1, "near \"```json\"");
    run(&home, "\n").refused(1, "no calls");
    home.run(&["run", "absent.json"]).refused(1, "absent.json");
    assert_eq!(home.entities(), [""; 0]);
}

#[test]
fn it_stops_at_the_first_failure_and_says_where() {
    let home = Home::new();
    let look = json!({"name": "ar_request_capture", "arguments": capture("nothing")});
    let ended = run(&home, json!([make("a"), look, make("b")]).to_string()).exited(1);
    assert_eq!(ended.stdout.len(), 2);
    assert_has(&ended.stderr, "call 2 of 3");
    assert_eq!(home.entities(), ["a"]);
}
