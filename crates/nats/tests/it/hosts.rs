//! What every `ExecutionHost` does.

use ngram_blender::{Artifact, Error, ExecutionHost, Job, LocalHost, NewProject, Task};
use ngram_protocol::blender::{Discover, State, Stop};
use serde_json::json;
use tokio::io::AsyncReadExt;

use crate::support::*;

macro_rules! on_both {
    ($($test:ident),*) => {
        mod local {
            use super::*;
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                let folder = tempfile::tempdir().unwrap();
                super::$test(&LocalHost::new(folder.path()).with_limits(LIMITS)).await;
            })*
        }
        mod nats {
            use super::*;
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                let site = Site::new();
                let _workers = [site.worker().await, site.worker().await];
                super::$test(&site.pool()).await;
            })*
        }
    };
}

on_both!(edits_are_kept_and_reported, jobs_can_be_ended, bad_requests_are_refused);

async fn edits_are_kept_and_reported(host: &dyn ExecutionHost) {
    assert!(host.capabilities(Discover::default()).await.unwrap().setup.blender.is_some());
    host.create(chair()).await.unwrap();
    let (observer, mut heard) = revisions();
    // As JSON, this script is over the broker's 1 MiB.
    let source =
        format!("#{}\nlegs = 4\n{}publish()\nprint('hi')\n", "\x01".repeat(400_000), add("a"));
    let first = host.run(job("1", &source), &observer).await.unwrap();
    assert_eq!((first.state, &first.result), (State::Ready, &json!(["a"])));
    assert_has(&first.output, "hi\n");
    assert_eq!(heard.try_recv(), Ok(1));
    assert_eq!(std::iter::from_fn(|| heard.try_recv().ok()).last().unwrap_or(1), revision(&first));
    assert_eq!(execute(host, "1", &source).await.snapshot, first.snapshot, "it ran once");

    let source = "bpy.ops.mesh.primitive_grid_add(x_subdivisions=400, y_subdivisions=400)\n\
                  result = legs";
    let second = execute(host, "2", source).await;
    assert_eq!(second.result, 4, "Blender stayed warm");
    let (project, latest) = (id(), revision(&second));
    let glb = host.fetch(&project, Artifact::Preview(latest)).await.unwrap();
    assert_eq!(glb.len() as u32, u32::from_le_bytes(glb[8..12].try_into().unwrap()));
    assert!(glb.starts_with(b"glTF") && glb.len() > 2 << 20);

    assert_eq!(host.history(&project, None, 1).await.unwrap()[0].scripts, [source]);
    assert_eq!(host.outcome(&project, Some("1")).await.unwrap().result, json!(["a"]));
    let listed = host.projects().await.unwrap();
    let listed: Vec<_> = listed.iter().map(|it| (it.state, revision(it))).collect();
    assert_eq!(listed, [(State::Ready, latest)]);

    let blend = Some(host.fetch(&project, Artifact::Blend(1)).await.unwrap());
    host.delete(&project).await.unwrap();
    assert_eq!(host.projects().await.unwrap(), []);
    host.create(NewProject { blend, ..chair() }).await.unwrap();
    let again = execute(host, "1", "render_view(size=256, samples=1)").await;
    assert_eq!((revision(&again), again.snapshot.unwrap().object_count), (latest + 1, 1));
    let picture = Artifact::Render(again.renders[0].render_id.clone());
    assert!(host.fetch(&project, picture).await.unwrap().starts_with(b"\xff\xd8"));
}

async fn jobs_can_be_ended(host: &dyn ExecutionHost) {
    let project = host.create(chair()).await.unwrap().project_id;
    let (wait, reached) = pause().await;
    let stop = async {
        let _line = reached.await;
        assert_eq!(host.status(&project).await.unwrap().state, State::Working);
        assert!(matches!(host.run(job("2", "pass"), &()).await, Err(Error::Busy { .. })));
        host.stop(Stop { project_id: id(), request_id: None }).await.unwrap();
    };
    let source = format!("{}publish()\n{wait}", add("a"));
    let (stopped, ()) = tokio::join!(host.run(job("1", &source), &()), stop);
    let stopped = stopped.unwrap();
    assert_eq!((stopped.state, revision(&stopped)), (State::Stopped, 1));

    let (wait, reached) = pause().await;
    let mut line = tokio::select! {
        ended = host.run(job("3", &wait), &()) => panic!("{ended:?}"),
        line = reached => line,
    };
    assert!(!matches!(patiently(line.read(&mut [0])).await, Ok(1..)), "Blender was killed");
    let is_stopped = async || host.status(&project).await.unwrap().state == State::Stopped;
    eventually(async || is_stopped().await.then_some(())).await;
}

async fn bad_requests_are_refused(host: &dyn ExecutionHost) {
    host.create(chair()).await.unwrap();
    let twin = NewProject { project_id: "CHAIR".parse().ok(), ..chair() };
    assert_eq!(host.create(twin).await, Err(Error::ProjectExists(id())));
    let text = NewProject { blend: Some(vec![b'x'; 3 << 20].into()), ..NewProject::default() };
    assert_eq!(host.create(text).await, Err(Error::NotBlend));
    assert_has(host.status(&"chiar".parse().unwrap()).await.unwrap_err(), "mean \"chair\"");
    let revert = Job { task: Task::Revert(7), ..job("1", "pass") };
    assert!(matches!(host.run(revert, &()).await, Err(Error::UnknownRevision { .. })));
    assert!(matches!(host.outcome(&id(), Some("1")).await, Err(Error::UnknownJob(_))));
    let missing = host.fetch(&id(), Artifact::Preview(1)).await;
    assert!(matches!(missing, Err(Error::UnknownArtifact(_))));
    assert_eq!(host.projects().await.unwrap().len(), 1);
}
