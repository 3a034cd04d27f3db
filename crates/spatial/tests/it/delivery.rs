//! What a surface and a caller hear while a Blender job runs.

use ngram_spatial::{
    Spatial,
    blender::setup::Setup,
    protocol::Receipt,
    session::FarEnd,
    tools::{FailureCode, Status},
};
use serde_json::{Value, json};

use crate::support::*;

/// Publishes, then runs until the file `go` appears in the workspace.
fn publish_and_wait(spatial: &Spatial) -> String {
    let go = json!(spatial.workspace().root().join("go"));
    format!("{CUBE}publish()\nimport os, time\nwhile not os.path.exists({go}): time.sleep(0.01)\n")
}

/// Acknowledges the next preview, and returns its revision, state and `stateOnly`.
async fn preview(far_end: &mut FarEnd) -> Value {
    let action = far_end.next_action().await.unwrap();
    let payload = &json!(action)["payload"];
    assert_eq!(payload["base"], "/api/shells/demo/blender/p");
    far_end.settle(Receipt { completed_action_id: action.action_id, ..Receipt::default() });
    json!([payload["revision"], payload["state"], payload["stateOnly"]])
}

#[tokio::test]
async fn a_revision_reaches_the_surface_while_its_script_still_runs() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let (_connection, mut far_end) = spatial.connect("headset");
    let surface = async {
        assert_eq!(preview(&mut far_end).await, json!([1, "working", false]));
        std::fs::write(spatial.workspace().root().join("go"), "").unwrap();
        assert_eq!(preview(&mut far_end).await, json!([2, "ready", false]));
    };
    let source = publish_and_wait(&spatial) + CUBE;
    let (outcome, ()) = tokio::join!(execute(&*spatial, &source), surface);
    assert!(done(outcome)["spatial_delivery"].as_str().unwrap().contains("\"headset\""));
}

#[tokio::test]
async fn dropping_a_call_ends_its_job_and_tells_the_surface() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let (connection, mut far_end) = spatial.connect("headset");
    let source = publish_and_wait(&spatial);
    tokio::select! {
        outcome = execute(&*spatial, &source) => panic!("{outcome}"),
        _ = preview(&mut far_end) => {}
    }
    assert_eq!(preview(&mut far_end).await, json!([1, "stopped", true]));
    drop(connection);
    assert_eq!(done(execute(&*spatial, "result = len(bpy.data.objects)").await)["result"], 1);
}

#[tokio::test]
async fn a_job_can_be_waited_for_or_stopped_from_another_call() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let wait = |seconds: f64| blender(&*spatial, "status", json!({"wait": seconds}));
    let until_revision = async |revision: u64| {
        while wait(0.02).await.result["snapshot"]["revision"] != revision {
            tokio::task::yield_now().await;
        }
    };
    let source = publish_and_wait(&spatial) + "result = 5\nrender_view(size=256, samples=1)";

    let stop = async {
        until_revision(1).await;
        assert_eq!(wait(0.0).await.status, Status::Accepted);
        spatial.stop().await;
    };
    let (stopped, ()) = tokio::join!(execute(&*spatial, &source), stop);
    assert!(refused(stopped, FailureCode::Cancelled).contains("revision 1"));

    let collect = async {
        until_revision(2).await;
        std::fs::write(spatial.workspace().root().join("go"), "").unwrap();
        wait(600.0).await
    };
    let (own, collected) = tokio::join!(execute(&*spatial, &source), collect);
    assert_eq!((collected.images.len(), &collected.images), (1, &own.images));
    assert_eq!(done(collected)["result"], 5);
}

#[tokio::test]
async fn the_stage_follows_revisions_that_another_surface_is_shown() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    done(execute(&*spatial, CUBE).await);
    let (connection, mut far_end) = spatial.connect("headset");
    let surface = async { while preview(&mut far_end).await[1] != "ready" {} };
    done(tokio::join!(execute(&*spatial, CUBE), surface).0);

    drop(connection);
    let shown = &entities(&*spatial).await[0]["asset"]["url"];
    assert_eq!(shown, "/api/shells/stage/blender/p/2/preview.glb");
}

#[tokio::test]
async fn a_stop_counts_even_while_blender_is_still_being_looked_for() {
    let spatial = Fixture::with_project(Spatial::builder()).await;
    let found = Setup::from_env().ensure(&|_| {}).await.unwrap().path;
    let job = blender(&*spatial, "execute", json!({"source": CUBE, "executable": found}));
    let (stopped, ()) = tokio::join!(biased; job, spatial.stop());
    assert!(refused(stopped, FailureCode::Cancelled).contains("no revision"));
}
