//! Several users of one data folder.

use std::sync::Arc;

use ngram_spatial::{
    Builder, Caller, Error, Listen, Role, Shared, Spatial, Toolbox,
    tools::{FailureCode, Status},
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::Notify;

use crate::support::*;

fn join(folder: &TempDir, builder: Builder) -> Shared {
    Shared::new(builder.data_dir(folder), Listen { port: Some(0), ..Listen::default() })
}

async fn owner_and_guest() -> (TempDir, Shared, Shared) {
    let folder = tempfile::tempdir().unwrap();
    let [owner, guest] = [(); 2].map(|()| join(&folder, Spatial::builder()));
    assert!(matches!(owner.open().await, Ok(Role::Owner(..))));
    assert!(matches!(guest.open().await, Ok(Role::Guest(_))));
    (folder, owner, guest)
}

/// A caller, and word of its first progress report.
fn listening() -> (Caller, Arc<Notify>) {
    let heard = Arc::new(Notify::new());
    let tell = heard.clone();
    (Caller::default().on_progress(move |_| tell.notify_one()), heard)
}

#[tokio::test]
async fn a_guest_shares_the_world_and_carries_on_when_the_owner_leaves() {
    let (folder, owner, guest) = owner_and_guest().await;
    done(create(&guest, json!({"id": "ball", "kind": "shape"})).await);
    let look = json!({"options": {"target": "ball", "views": ["top", "front"], "size": 256}});
    let by_guest = guest.call("ar_request_capture", look.clone()).await;
    assert_eq!(by_guest.images.len(), 2);
    assert_eq!(by_guest.images, owner.call("ar_request_capture", look).await.images);

    let file = folder.path().join("instance.json");
    let token =
        || serde_json::from_slice::<Value>(&std::fs::read(&file).unwrap()).unwrap()["token"].take();
    let first_token = token();
    #[cfg(unix)]
    for secret in [&file, &folder.path().join("token")] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(secret.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    owner.close().await;
    assert!(!file.exists());
    assert_eq!(entities(&guest).await[0]["id"], "ball");
    assert!(matches!(guest.open().await, Ok(Role::Owner(..))));
    assert_eq!(token(), first_token);
}

#[tokio::test]
async fn a_leaving_owner_finishes_a_guests_job_unless_it_is_closed() {
    let (_folder, owner, guest) = owner_and_guest().await;
    done(blender(&guest, "create", json!({})).await);
    let job = |source| on_project("execute", json!({"source": source}));

    let (caller, started) = listening();
    let leave = async {
        started.notified().await;
        owner.finish_for_others().await;
        owner.close().await;
    };
    done(tokio::join!(guest.call_as(&caller, "ar_blender", job(CUBE)), leave).0);

    let (guest, owner) = (owner, guest);
    owner.open().await.unwrap();
    let (caller, started) = listening();
    let close = async {
        started.notified().await;
        owner.close().await;
    };
    let endless = guest.call_as(&caller, "ar_blender", job("while True: pass"));
    assert_eq!(tokio::join!(endless, close).0.status, Status::Unknown);
    assert_eq!(done(blender(&guest, "status", json!({})).await)["snapshot"]["revision"], 1);
}

#[tokio::test]
async fn a_guest_that_drops_its_call_ends_the_job() {
    let (_folder, owner, guest) = owner_and_guest().await;
    done(blender(&guest, "create", json!({})).await);
    let (caller, started) = listening();
    let endless = on_project("execute", json!({"source": "while True: pass"}));
    tokio::select! {
        outcome = guest.call_as(&caller, "ar_blender", endless) => panic!("{outcome}"),
        () = started.notified() => {}
    }
    refused(blender(&owner, "status", json!({"wait": 600})).await, FailureCode::Cancelled);
}

#[tokio::test]
async fn settings_that_the_owner_lacks_are_refused_and_not_ignored() {
    let (folder, _owner, _) = owner_and_guest().await;
    for builder in [Spatial::builder().workspace(&folder), Spatial::builder().allow_host("nas")] {
        assert!(matches!(join(&folder, builder).open().await, Err(Error::Mismatch { .. })));
    }
    let same = Spatial::builder().workspace(folder.path().join("workspace"));
    assert!(join(&folder, same).open().await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn no_call_is_lost_or_repeated_while_owners_come_and_go() {
    let folder = Arc::new(tempfile::tempdir().unwrap());
    let visits = (0..6).map(|visitor| {
        let folder = folder.clone();
        tokio::spawn(async move {
            for visit in 0..4 {
                let shared = join(&folder, Spatial::builder());
                done(create(&shared, json!({"id": format!("e{visitor}-{visit}")})).await);
                shared.finish_for_others().await;
                shared.close().await;
            }
        })
    });
    for visit in visits.collect::<Vec<_>>() {
        visit.await.unwrap();
    }
    let last = join(&folder, Spatial::builder());
    assert_eq!(done(world(&last, "observe", json!({})).await)["total"], 24);
}

#[tokio::test]
async fn a_guest_takes_over_the_owners_settings_with_the_folder() {
    let [folder, files] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let owner = join(&folder, Spatial::builder().workspace(&files).allow_host("nas"));
    let guest = join(&folder, Spatial::builder());
    owner.open().await.unwrap();
    guest.open().await.unwrap();
    owner.close().await;

    let Ok(Role::Owner(spatial, _)) = guest.open().await else { panic!("the folder is free") };
    assert_eq!(spatial.workspace().root(), files.path().canonicalize().unwrap());
    assert_eq!(spatial.allowed_hosts(), ["nas"]);
}
