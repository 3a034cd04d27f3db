//! The stage, through the wire's actions, on real folders and sockets.
#![allow(clippy::unwrap_used)]

mod assets;
mod captures;
mod commands;
mod figments;
mod glb;
mod library;
mod living;
mod measuring;
mod programs;
mod storage;
mod trials;
#[cfg(feature = "web")]
mod web;

use std::{collections::HashMap, env, path::Path, process::Command, sync::Arc, time::Duration};

use async_trait::async_trait;
use bytes::Bytes;
use ngram_protocol::{Receipt, wire::Failure};
use ngram_session::Surface;
use ngram_stage::{
    AssetSource, FetchError, Options, Stage,
    script::{Budgets, Host},
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::watch;

ngram_script::test_worker!();

/// Files in memory. A fetch waits until its file has been put there.
#[derive(Default)]
struct Shelf(watch::Sender<HashMap<String, Bytes>>);

impl Shelf {
    fn put(&self, address: &str, bytes: impl Into<Bytes>) {
        self.0.send_modify(|files| _ = files.insert(address.into(), bytes.into()));
    }
}

#[async_trait]
impl AssetSource for Shelf {
    async fn fetch(&self, address: &str, _: u64) -> Result<Bytes, FetchError> {
        let mut files = self.0.subscribe();
        Ok(files.wait_for(|files| files.contains_key(address)).await.unwrap()[address].clone())
    }
}

fn open(folder: &Path) -> Stage {
    Stage::open(folder, Arc::new(Shelf::default())).unwrap()
}

fn fresh() -> (Stage, Arc<Shelf>, TempDir) {
    let (folder, shelf) = (tempfile::tempdir().unwrap(), Arc::new(Shelf::default()));
    (Stage::open(folder.path(), shelf.clone()).unwrap(), shelf, folder)
}

/// A stage that runs programs, and in which time passes only when it is told to.
fn manual() -> (Stage, Arc<Shelf>, TempDir) {
    let (folder, shelf) = (tempfile::tempdir().unwrap(), Arc::new(Shelf::default()));
    (reopen(&folder, &shelf), shelf, folder)
}

fn reopen(folder: &TempDir, shelf: &Arc<Shelf>) -> Stage {
    let options = Options::default().programs(Host::for_tests()).manual_clock();
    options.open(folder.path(), shelf.clone()).unwrap()
}

/// Waits for the first event of a type.
async fn next_event(stage: &Stage, kind: &str) -> Value {
    world(stage, "events", json!({"types": [kind], "wait": 45})).await.unwrap()["events"][0].take()
}

fn ball(id: &str, height: f64) -> Value {
    let transform = json!({"position": [0, height, 0]});
    json!({"id": id, "geometry": {"shape": "sphere"}, "transform": transform, "physics": {}})
}

async fn perform(stage: &Stage, action: Value) -> Result<Value, Failure> {
    match stage.perform(serde_json::from_value(action).unwrap()).await.unwrap() {
        Receipt { result: Some(result), .. } => Ok(result),
        Receipt { error, error_code, error_path: path, .. } => {
            Err(Failure { code: error_code.unwrap(), path, message: error.unwrap() })
        }
    }
}

async fn world(stage: &Stage, command: &str, payload: Value) -> Result<Value, Failure> {
    perform(stage, json!({"type": "action:world", "command": command, "payload": payload})).await
}

fn revision(stage: &Stage) -> u64 {
    stage.describe().context.scene.unwrap().creations.unwrap().revision
}

async fn apply(stage: &Stage, operations: impl Into<Value>) -> Result<Value, Failure> {
    let request_id = format!("r{}", revision(stage));
    world(stage, "apply", json!({"requestId": request_id, "operations": operations.into()})).await
}

async fn create(stage: &Stage, entities: impl IntoIterator<Item = Value>) {
    let create = |entity| json!({"op": "entity.create", "entity": entity});
    apply(stage, entities.into_iter().map(create).collect::<Value>()).await.unwrap();
}

async fn patch(stage: &Stage, id: &str, patch: Value) {
    apply(stage, [json!({"op": "entity.patch", "id": id, "patch": patch})]).await.unwrap();
}

fn asset(id: &str, url: &str) -> Value {
    json!({"id": id, "kind": "asset", "asset": {"url": url, "normalize": false}})
}

/// One entity as the agent sees it.
async fn seen(stage: &Stage, id: &str) -> Value {
    world(stage, "observe", json!({"ids": [id]})).await.unwrap()["entities"][0].clone()
}

/// The same once it is no longer loading, however slow the machine.
async fn settled(stage: &Stage, id: &str) -> Value {
    loop {
        match seen(stage, id).await {
            entity if entity["status"] == "loading" => tokio::task::yield_now().await,
            entity => return entity,
        }
    }
}

/// Holds the argument of a test that is running as its own child.
const CHILD: &str = "NGRAM_STAGE_TEST_CHILD";

/// Runs the test called `name` in another process, with `argument` in [`CHILD`].
fn child(name: &str, argument: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([name, "--exact", "--nocapture"]).env(CHILD, argument);
    command
}
