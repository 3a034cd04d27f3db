mod client;
mod process;
mod tether;

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::Command,
    time::Duration,
};

use ngram_spatial::Instance;
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) use client::{Answer, Client};
pub(crate) use process::{Ended, Process};
pub(crate) use tether::Tether;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_ngram-spatial");
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A scratch folder to run commands in, with the data folder inside it.
pub(crate) struct Home(TempDir);

impl Home {
    pub(crate) fn new() -> Self {
        Self(tempfile::Builder::new().prefix("ngram cli é ").tempdir().unwrap())
    }

    /// One with the Blender project `p`.
    pub(crate) fn with_project() -> Self {
        let home = Self::new();
        home.call("ar_blender", &blender("create", json!({}))).succeeded();
        home
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).args(["--data-dir", "data", "--port", "0"]).current_dir(&self.0);
        // No test may spend the keys, or reach the services, of whoever runs it.
        for (name, _) in std::env::vars_os() {
            if ["OPENAI_", "ANTHROPIC_", "NGRAM_AR_", "NATS_"]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
            {
                command.env_remove(name);
            }
        }
        command
    }

    pub(crate) fn start(&self, arguments: &[&str]) -> Process {
        Process::start(&mut self.command(arguments))
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Ended {
        self.start(arguments).finish()
    }

    pub(crate) fn call(&self, tool: &str, arguments: &Value) -> Ended {
        self.run(&["call", tool, &arguments.to_string()])
    }

    /// Returns once it listens.
    pub(crate) fn serve(&self, flags: &[&str]) -> (Process, Instance) {
        let mut server = self.start(&[&["serve"], flags].concat());
        server.line();
        (server, self.instance())
    }

    pub(crate) fn instance(&self) -> Instance {
        serde_json::from_slice(&fs::read(self.path("data/instance.json")).unwrap()).unwrap()
    }

    /// The ids in the world, as a new process finds them.
    pub(crate) fn entities(&self) -> Vec<String> {
        ids(&self.call("ar_world", &observe()).succeeded().json())
    }
}

pub(crate) fn address(instance: &Instance) -> &str {
    instance.url.strip_prefix("http://").unwrap()
}

/// The status and the whole response to `request`, which is a method and a path.
pub(crate) fn http(at: &Instance, request: &str, body: &str) -> (u16, String) {
    let (host, token, length) = (address(at), &at.token, body.len());
    let mut stream = TcpStream::connect(host).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let headers = format!("Host: {host}\r\nAuthorization: Bearer {token}\r\nConnection: close");
    let request =
        format!("{request} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    (response.split(' ').nth(1).unwrap().parse().unwrap(), response)
}

pub(crate) fn listens(instance: &Instance) -> bool {
    TcpStream::connect(address(instance)).is_ok()
}

/// The arguments of an `ar_blender` command on the project `p`.
pub(crate) fn blender(command: &str, mut payload: Value) -> Value {
    payload["project_id"] = "p".into();
    json!({"command": command, "payload": payload})
}

pub(crate) fn execute(source: &str) -> Value {
    blender("execute", json!({"source": source}))
}

/// The arguments of an `ar_world` command that makes a box of each id.
pub(crate) fn create(ids: &[impl AsRef<str>]) -> Value {
    let create = |id: &str| json!({"op": "entity.create", "entity": {"id": id}});
    let operations: Value = ids.iter().map(AsRef::as_ref).map(create).collect();
    json!({"command": "apply", "payload": {"requestId": ids[0].as_ref(), "operations": operations}})
}

pub(crate) fn observe() -> Value {
    json!({"command": "observe"})
}

pub(crate) fn capture(target: &str) -> Value {
    json!({"options": {"target": target, "views": ["front", "top"], "size": 256}})
}

/// The ids in the outcome of [`observe`].
pub(crate) fn ids(outcome: &Value) -> Vec<String> {
    texts(&outcome["result"]["entities"], "id")
}

/// One field of each object in a list.
pub(crate) fn texts(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap().into()).collect()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:.2000}");
}
