//! `serve`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
};

use ngram_spatial::Instance;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Home, Tether, address, assert_has, create, listens};

/// The status with which `/mcp` answers an `initialize` that has these headers.
fn status(at: &Instance, headers: &[&str]) -> u16 {
    let me = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello});
    let request = format!(
        "POST /mcp HTTP/1.1\r\n{}\r\nAccept: application/json, text/event-stream\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        headers.join("\r\n"),
        body.to_string().len(),
    );
    let mut stream = TcpStream::connect(address(at)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let first = BufReader::new(stream).lines().next().unwrap().unwrap();
    first.split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn mcp_needs_the_token_and_refuses_other_sites() {
    let home = Home::new();
    let (_server, at) = home.serve(&[]);
    let host = &format!("Host: {}", address(&at));
    let token = &format!("Authorization: Bearer {}", at.token);
    assert_eq!(status(&at, &[host]), 401);
    assert_eq!(status(&at, &[host, "Authorization: Bearer guess"]), 401);
    assert_eq!(status(&at, &[host, token, "Origin: https://other.example"]), 403);
    assert_eq!(status(&at, &["Host: other.example", token]), 403);
    assert_eq!(status(&at, &[host, token, &format!("Origin: {}", at.url)]), 200);
    assert_eq!(status(&at, &[host, token]), 200);
}

#[test]
fn it_prints_how_to_connect_and_keeps_its_token_private_and_lasting() {
    let home = Home::new();
    let (mut server, at) = home.serve(&[]);
    for secret in ["data/instance.json", "data/token"] {
        assert_eq!(fs::metadata(home.path(secret)).unwrap().permissions().mode() & 0o777, 0o600);
    }
    let printed = server.end_by(Signal::SIGINT).succeeded().stdout.join("\n");
    assert_has(&printed, &format!("{}/mcp", at.url));
    assert_has(&printed, &format!("Bearer {}", at.token));
    assert_eq!(home.serve(&[]).1.token, at.token);
}

#[test]
fn sigterm_ends_its_jobs_and_frees_the_folder() {
    let (home, tether) = (Home::with_project(), Tether::new());
    let (mut server, at) = home.serve(&[]);
    home.call("ar_world", &create(&["kept"])).succeeded();
    let mut call = home.start(&["call", "ar_blender", &tether.held("").to_string()]);
    let script = tether.catch();

    server.end_by(Signal::SIGTERM).succeeded();
    assert!(!listens(&at) && !home.path("data/instance.json").exists());
    script.assert_blender_ends();
    assert_eq!(call.finish().exited(1).json()["status"], "unknown");
    assert_eq!(home.entities(), ["kept"]);
}
