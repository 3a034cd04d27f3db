use ngram_blender::{Error, Event, ExecutionHost, NewProject};
use ngram_protocol::blender::State;
use ngram_protocol::wire::{Failure, FailureCode};
use serde_json::json;
use tokio::sync::mpsc;

use crate::support::{Events, Project, Tether, add, patiently, revision, script};

#[tokio::test]
async fn variables_last_from_job_to_job_but_result_and_output_do_not() {
    let project = Project::new().await;
    let first = project.execute("count = 41; print('héllo'); result = {'n': [count]}").await;
    assert_eq!((&*first.output, first.result), ("héllo\n", json!({"n": [41]})));

    let second = project.execute("count += 1").await;
    assert_eq!((&*second.output, revision(&second), second.result), ("", 2, json!(null)));
    assert_eq!(project.evaluate("count").await, 42);
}

#[tokio::test]
async fn a_revision_is_announced_and_can_be_fetched_while_its_script_still_runs() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    let source = add("First") + "result = publish()['revision']\n" + &tether.pause() + &add("Last");
    let (sender, mut events) = mpsc::unbounded_channel();
    let observer = Events(sender);
    let mut next_revision = async || loop {
        if let Event::Published { revision, .. } = patiently(events.recv()).await.unwrap() {
            break revision;
        }
    };

    let meanwhile = async {
        assert_eq!(next_revision().await, 1);
        let status = project.status().await;
        assert_eq!((status.state, revision(&status)), (State::Working, 1));
        assert_eq!(project.preview(1).await.names().collect::<Vec<_>>(), ["First"]);
        tether.reached().await.release().await;
        assert_eq!(next_revision().await, 2);
    };
    let (status, ()) =
        tokio::join!(project.host.run(project.job(script(&source)), &observer), meanwhile);
    assert_eq!(status.unwrap().result, 1);
}

#[tokio::test]
async fn a_busy_project_refuses_other_jobs_while_other_projects_work() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    let running = project.spawn(project.named_job("slow", &tether.pause()));
    let mut line = tether.reached().await;

    for host in [project.clone(), project.reopened()] {
        assert_eq!(
            Failure::from(host.run(host.job(script("pass"))).await.unwrap_err()).code,
            FailureCode::Conflict
        );
    }
    assert_eq!(project.status().await.job_id.as_deref(), Some("slow"));
    assert_eq!(project.sibling(NewProject::default()).await.evaluate("1 + 1").await, 2);

    line.release().await;
    assert_eq!(running.await.unwrap().state, State::Ready);
}

#[tokio::test]
async fn a_request_id_runs_once_even_after_later_jobs_and_a_restart() {
    let project = Project::new().await;
    let job = project.named_job("../crate 1", &(add("Crate") + "print('made'); result = 7"));
    let first = project.run(job.clone()).await.unwrap();
    assert_eq!(project.run(job.clone()).await.unwrap(), first);
    project.execute("pass").await;

    for host in [project.clone(), project.reopened()] {
        let again = host.run(job.clone()).await.unwrap();
        assert_eq!((again.state, &*again.output), (State::Ready, "made\n"));
        assert_eq!((revision(&again), again.result), (2, json!(7)));
        let other = host.run(host.named_job("../crate 1", "pass")).await;
        assert_eq!(other, Err(Error::RequestIdReused("../crate 1".into())));
    }
    assert_eq!(project.objects().await, json!(["Crate"]));
}

#[tokio::test]
async fn a_retry_joins_the_running_job_and_keeps_it_alive() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    let job = project.named_job("once", &(tether.pause() + &add("Crate")));
    let first = project.spawn(job.clone());
    let mut line = tether.reached().await;

    let mut retry = Box::pin(project.run(job));
    assert!(futures::FutureExt::now_or_never(&mut retry).is_none());
    first.abort();
    assert!(first.await.unwrap_err().is_cancelled());

    line.release().await;
    assert_eq!(retry.await.unwrap().state, State::Ready);
    assert_eq!(project.objects().await, json!(["Crate"]));
}

#[tokio::test]
async fn a_job_that_was_cut_off_is_not_run_again() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    let job = project.named_job("once", &(add("Crate") + "publish()\n" + &tether.pause()));
    let running = project.spawn(job.clone());
    let line = tether.reached().await;
    assert_eq!(
        Failure::from(project.reopened().run(job.clone()).await.unwrap_err()).code,
        FailureCode::Conflict
    );
    running.abort();
    line.assert_dies().await;

    let again = project.reopened().run(job).await.unwrap();
    assert_eq!((again.state, revision(&again)), (State::Stopped, 1));
}

#[tokio::test]
async fn stop_ends_only_the_job_that_it_names() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    project.execute(&add("Kept")).await;
    let running = project.spawn(project.named_job("mine", &(add("Lost") + &tether.pause())));
    let line = tether.reached().await;

    assert_eq!(project.stop(Some("another")).await.state, State::Working);
    assert_eq!(project.stop(Some("mine")).await.state, State::Stopped);
    line.assert_dies().await;
    let status = running.await.unwrap();
    assert_eq!((status.state, status.error), (State::Stopped, None));
    assert_eq!(project.objects().await, json!(["Kept"]));
}

#[tokio::test]
async fn publishing_keeps_edit_mode_and_the_next_script_starts_in_object_mode() {
    let project = Project::new().await;
    let edit = "bpy.ops.object.mode_set(mode='EDIT')
bpy.ops.transform.resize(value=(2, 1, 1))
publish()
bpy.ops.mesh.select_all(action='SELECT')
bpy.ops.transform.resize(value=(2, 1, 1))";
    project.execute(&(add("Beam") + edit)).await;
    assert_eq!(project.preview(1).await.bounds().unwrap().size().x, 4.0);
    assert_eq!(project.preview(2).await.bounds().unwrap().size().x, 8.0);
    assert_eq!(project.evaluate("bpy.context.mode").await, "OBJECT");
}
