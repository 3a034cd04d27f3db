use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use ngram_protocol::wire::FailureCode;
use ngram_stage::OpenError;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn try_open(folder: &Path) -> Result<Stage, OpenError> {
    Stage::open(folder, Arc::new(Shelf::default()))
}

async fn contents(stage: &Stage) -> Value {
    let page = world(stage, "observe", json!({"includeGeometry": true})).await.unwrap();
    json!([page["revision"], page["entities"], page["joints"]])
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

/// A closed store with one entity, and its bytes.
fn stored() -> (TempDir, Vec<u8>) {
    let (stage, _, folder) = fresh();
    block_on(create(&stage, [json!({"id": "keepsake"})]));
    drop(stage);
    let bytes = fs::read(folder.path().join("world.redb")).unwrap();
    (folder, bytes)
}

#[tokio::test]
async fn every_kind_of_change_survives_a_restart() {
    let (mut stage, shelf, folder) = manual();
    let mesh =
        json!({"shape": "mesh", "vertices": [0, 0, 0, 0.1, 0, 0, 0, 1, 0], "indices": [0, 1, 2]});
    let create = |entity| json!({"op": "entity.create", "entity": entity});
    let patch = |patch| json!({"op": "entity.patch", "id": "z", "patch": patch});
    let delete = |id| json!({"op": "entity.delete", "id": id});
    for operations in [
        json!([
            create(json!({"id": "z", "geometry": mesh})),
            create(json!({"id": "y", "physics": {}}))
        ]),
        json!([patch(json!({"name": "Säbel \"⚔\"", "transform": {"position": [0.1, 0.2, 0.3]}}))]),
        json!([patch(json!({"geometry": {"indices": [2, 1, 0]}}))]),
        json!([patch(
            json!({"geometry": {"shape": "cone"}, "physics": {"colliders": [{"id": "c"}]}})
        )]),
        json!([{"op": "joint.create", "joint": {"id": "j", "a": "y", "b": "z", "limits": [0, 1]}}]),
        json!([delete("z"), create(json!({"id": "z", "geometry": {"instances": [[1, 2, 3]]}}))]),
        json!([delete("z")]),
        json!([
            create(json!({"id": "knob", "kind": "control"})),
            create(json!({"id": "x"})),
            delete("x")
        ]),
    ] {
        apply(&stage, operations).await.unwrap();
        let before = contents(&stage).await;
        drop(stage);
        stage = reopen(&folder, &shelf);
        assert_eq!(contents(&stage).await, before);
    }
}

#[tokio::test]
async fn a_retry_after_a_restart_applies_once() {
    let (stage, _, folder) = fresh();
    let operations = [json!({"op": "entity.create", "entity": {"id": "crate"}})];
    let edit = json!({"requestId": "once", "operations": operations});
    let first = world(&stage, "apply", edit.clone()).await.unwrap();
    drop(stage);

    let stage = open(folder.path());
    assert_eq!((world(&stage, "apply", edit).await.unwrap(), revision(&stage)), (first, 1));
}

#[test]
fn an_acknowledged_edit_survives_a_kill() {
    const PAIRS: &str = "acknowledged ";
    if let Some(folder) = env::var_os(CHILD) {
        let stage = open(folder.as_ref());
        // Ends with a failed write if the parent dies first.
        return block_on(async {
            loop {
                let n = revision(&stage);
                let falling = ball(&format!("a{n}"), (n % 1000) as f64);
                create(&stage, [falling, json!({"id": format!("b{n}")})]).await;
                println!("{PAIRS}{}", n + 1);
            }
        });
    }

    let folder = tempfile::tempdir().unwrap();
    for round in 0..50_u64 {
        let mut command = child("storage::an_acknowledged_edit_survives_a_kill", folder.path());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut acknowledged = lines.filter_map(|it| it.split_once(PAIRS)?.1.parse::<u64>().ok());
        let so_far = acknowledged.next().unwrap();
        assert!(matches!(try_open(folder.path()), Err(OpenError::InUse(_))));
        std::thread::sleep(Duration::from_micros(round.wrapping_mul(0x9e37_79b9) % 20_000));
        child.kill().unwrap();
        child.wait().unwrap();

        let world = open(folder.path()).describe().context.scene.unwrap().creations.unwrap();
        assert!(world.revision >= acknowledged.last().unwrap_or(so_far));
        assert_eq!(world.count, 2 * world.revision);
    }
}

#[test]
fn a_kill_in_an_undo_a_fork_or_a_load_leaves_every_world_whole() {
    const READY: &str = "switching";
    let entities = async |stage: &Stage| {
        stage.read(|it| it.entities().map(|it| it.id.to_string()).collect::<Vec<_>>()).await
    };
    let open_id = async |stage: &Stage| stage.read(|it| it.header().id.to_string()).await;
    let named = async |stage: &Stage, command: &str, id: &str| {
        world(stage, command, json!({"id": id})).await
    };
    if let Some(folder) = env::var_os(CHILD) {
        let stage = open(folder.as_ref());
        return block_on(async {
            loop {
                named(&stage, "load", "left").await.unwrap();
                println!("{READY}");
                _ = named(&stage, "delete", "twin").await;
                named(&stage, "fork", "twin").await.unwrap();
                named(&stage, "load", "right").await.unwrap();
                for command in ["undo", "redo"] {
                    world(&stage, command, json!({})).await.unwrap();
                }
            }
        });
    }

    let (stage, _, folder) = fresh();
    block_on(async {
        for id in ["left", "right"] {
            named(&stage, "load", "workspace").await.unwrap();
            named(&stage, "fork", id).await.unwrap();
            create(&stage, [json!({"id": id})]).await;
        }
    });
    drop(stage);
    for round in 0..20_u64 {
        let name = "storage::a_kill_in_an_undo_a_fork_or_a_load_leaves_every_world_whole";
        let mut child = child(name, folder.path()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.ends_with(READY)));
        std::thread::sleep(Duration::from_micros(round.wrapping_mul(0x9e37_79b9) % 80_000));
        child.kill().unwrap();
        child.wait().unwrap();

        let stage = open(folder.path());
        block_on(async {
            let is_whole =
                async || entities(&stage).await == [open_id(&stage).await.replace("twin", "left")];
            assert!(is_whole().await);
            if world(&stage, "undo", json!({})).await.is_ok() {
                world(&stage, "redo", json!({})).await.unwrap();
                assert!(is_whole().await);
            }
            for id in ["twin", "left", "right"] {
                assert!(named(&stage, "load", id).await.is_ok() || id == "twin");
                assert!(is_whole().await);
            }
        });
    }
}

#[tokio::test]
async fn the_folder_is_held_until_the_stage_is_dropped_even_in_mid_load() {
    let (stage, _, folder) = fresh();
    create(&stage, [asset("slow", "/slow.glb")]).await;
    assert!(matches!(try_open(folder.path()), Err(OpenError::InUse(_))));
    drop(stage);
    assert_eq!(revision(&open(folder.path())), 1);
}

#[tokio::test]
async fn an_edit_that_cannot_be_stored_is_taken_back() {
    let (stage, _, folder) = fresh();
    let obstacle = folder.path().join("world.redb");
    fs::create_dir(&obstacle).unwrap();
    let operations = [json!({"op": "entity.create", "entity": {"id": "crate"}})];

    let failure = apply(&stage, operations.clone()).await.unwrap_err();
    assert_eq!(failure.code, FailureCode::Storage);
    assert!(failure.message.ends_with("still at revision 0."));
    assert_eq!(seen(&stage, "crate").await, json!(null));
    fs::remove_dir(&obstacle).unwrap();
    assert_eq!(apply(&stage, operations).await.unwrap()["revision"], 1);
}

#[test]
fn a_store_that_cannot_be_read_is_reported_and_left_as_it_is() {
    let (folder, sound) = stored();
    let path = folder.path().join("world.redb");
    let mut altered = sound.clone();
    altered[sound.windows(8).position(|bytes| bytes == b"keepsake").unwrap()] = b'K';

    for bytes in [&b""[..], b"not a store", &sound[..sound.len() / 2], &altered] {
        fs::write(&path, bytes).unwrap();
        let error = try_open(folder.path()).unwrap_err();
        assert!(matches!(error, OpenError::Unreadable { .. }), "{error}");
        assert!(fs::read(&path).unwrap() == bytes);
    }
}

#[test]
fn a_store_of_a_later_format_is_reported_and_left_as_it_is() {
    let (folder, _) = stored();
    let path = folder.path().join("world.redb");
    let database = redb::Database::open(&path).unwrap();
    let transaction = database.begin_write().unwrap();
    let head = redb::TableDefinition::<&str, u64>::new("head");
    transaction.open_table(head).unwrap().insert("format", 99).unwrap();
    transaction.commit().unwrap();
    drop(database);
    let bytes = fs::read(&path).unwrap();

    assert!(matches!(try_open(folder.path()), Err(OpenError::Version { found: 99, .. })));
    assert!(fs::read(&path).unwrap() == bytes);
}

#[test]
fn a_flipped_byte_is_reported_or_harmless() {
    let (folder, sound) = stored();
    let path = folder.path().join("world.redb");
    let used: Vec<_> = (0..sound.len()).filter(|index| sound[*index] != 0).collect();
    let config = ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(index in prop_oneof![0..320_usize, prop::sample::select(used)], flip in 1_u8..)| {
        let mut bytes = sound.clone();
        bytes[index] ^= flip;
        fs::write(&path, &bytes).unwrap();
        if let Ok(stage) = try_open(folder.path()) {
            prop_assert_eq!(&block_on(seen(&stage, "keepsake"))["name"], "keepsake");
        }
        prop_assert!(fs::read(&path).unwrap() == bytes);
    });
}
