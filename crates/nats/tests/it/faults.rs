//! The pool when its workers or its broker fail.

use ngram_blender::{Artifact, Error, ExecutionHost, Job, Task};
use ngram_protocol::blender::State;
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_call_says_whether_the_broker_or_the_workers_are_down() {
    let mut site = Site::new();
    let pool = site.pool();
    let refusal = pool.create(chair()).await.unwrap_err();
    assert!(matches!(refusal, Error::Unreachable(_)));
    assert_has(refusal, "Nothing was done, because no Blender worker answers");

    site.server = None;
    let down = format!("the NATS broker at {} cannot be reached", site.url);
    for pool in [pool, site.pool()] {
        assert_has(pool.create(chair()).await.unwrap_err(), &down);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_a_restart_cuts_off_is_unknown_and_all_reconnect() {
    let mut site = Site::new();
    let (_worker, pool) = (site.worker().await, site.pool());
    pool.create(chair()).await.unwrap();
    let ((wait, reached), (observer, mut heard)) = (pause().await, revisions());
    let source = format!("{}publish()\n{}{wait}", add("kept"), add("lost"));
    let restart = async {
        let line = reached.await;
        heard.recv().await;
        site.restart();
        line
    };
    let (cut_off, _line) = tokio::join!(pool.run(job("1", &source), &observer), restart);
    assert!(matches!(cut_off, Err(Error::Lost(_))), "{cut_off:?}");

    let ended = async || pool.status(&id()).await.ok().filter(|it| it.state == State::Stopped);
    assert_eq!(revision(&eventually(ended).await), 1);
    assert_eq!(pool.run(job("1", &source), &()).await.unwrap().state, State::Stopped);
    assert_eq!(execute(&pool, "2", &add("next")).await.result, json!(["kept", "next"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn another_worker_has_all_that_was_reported() {
    let site = Site::new();
    let (first, pool) = (site.worker().await, site.pool());
    pool.create(chair()).await.unwrap();
    execute(&pool, "1", &add("a")).await;
    execute(&pool, "2", "bpy.ops.mesh.primitive_monkey_add()").await;
    let task = Task::Script { source: add("draft").try_into().unwrap(), publish: false };
    pool.run(Job { task, ..job("3", "pass") }, &()).await.unwrap();
    let record = async || {
        let preview = pool.fetch(&id(), Artifact::Preview(2)).await.unwrap();
        (pool.history(&id(), None, 9).await.unwrap(), preview)
    };
    let before = record().await;

    let _second = site.worker().await;
    drop(first);
    eventually(async || (pool.projects().await.ok()?[0].state == State::Stopped).then_some(()))
        .await;
    assert!(record().await == before);
    assert_eq!(pool.outcome(&id(), None).await.unwrap().job_id.unwrap(), "3");
    assert_eq!(execute(&pool, "1", &add("a")).await.result, json!(["a"]), "it is not run again");
    let next = execute(&pool, "4", &add("b")).await;
    assert_eq!((revision(&next), next.result), (3, json!(["Suzanne", "a", "b", "draft"])));

    let missed = pool.run(job("5", "open(workspace / 'logo.png')"), &()).await.unwrap();
    assert_has(missed.error.unwrap(), "whose `workspace` is its own");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_that_lost_its_lease_cannot_publish() {
    let site = Site::new();
    let (_worker, pool) = (site.worker().await, site.pool());
    pool.create(chair()).await.unwrap();
    let ((wait, reached), (observer, mut heard)) = (pause().await, revisions());
    let source = format!("{}publish()\n{wait}{}", add("kept"), add("late"));
    // As a worker does that cannot reach the owner.
    let take_over = async {
        let _line = reached.await;
        assert_eq!(heard.recv().await, Some(1));
        let jetstream = async_nats::jetstream::new(async_nats::connect(&site.url).await.unwrap());
        let heads = jetstream.get_key_value("ngram-projects").await.unwrap();
        let mut head: Value =
            serde_json::from_slice(&heads.get("chair").await.unwrap().unwrap()).unwrap();
        head["owner"] = "another".into();
        heads.put("chair", head.to_string().into()).await.unwrap();
    };
    let (late, ()) = tokio::join!(pool.run(job("1", &source), &observer), take_over);

    assert_has(late.unwrap_err(), "no longer has the project");
    assert!(heard.is_empty());
    let next = execute(&pool, "2", &add("next")).await;
    assert_eq!((revision(&next), next.result), (2, json!(["kept", "next"])));
}
