use std::{env, process::Stdio, time::Duration};

use ngram_blender::{ExecutionHost, Job, LocalHost, NewProject, WorkerLimits};
use ngram_protocol::blender::State;
use serde_json::json;
use tokio::process::Command;

use crate::support::{Project, Tether, add, revision, script, unpublished};

#[tokio::test]
async fn scripts_do_not_see_the_environment_of_the_host() {
    let names = Project::new().await.evaluate("list(__import__('os').environ)").await;
    assert!(env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert!(!names.to_string().contains("CARGO"), "{names}");
    assert!(names.as_array().unwrap().contains(&json!("PATH")));
}

#[cfg(unix)]
#[tokio::test]
async fn cancelling_a_job_kills_the_processes_that_its_script_started() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    let start = "import subprocess
child = subprocess.Popen(['sleep', '3600'], stdout=line)
";
    let running = project.spawn(project.job(script(&format!(
        "{}{start}shared = line\n{}",
        tether.connect(),
        tether.pause()
    ))));
    let (shared, _paused) = (tether.reached().await, tether.reached().await);

    running.abort();
    shared.assert_dies().await;
    assert_eq!(project.status().await.state, State::Stopped);
}

#[cfg(unix)]
#[tokio::test]
async fn a_script_that_forks_makes_one_revision_and_its_child_goes_with_the_worker() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    let fork = format!(
        "import os\n{}if os.fork() == 0:\n    {}    line.recv(1)\nelse: os.fork()",
        add("Once"),
        tether.connect()
    );
    assert_eq!(revision(&project.execute(&fork).await), 1);
    assert_eq!(project.objects().await, json!(["Once"]));
    let line = tether.reached().await;
    project.stop(None).await;
    line.assert_dies().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn after_a_failure_the_project_moves_to_a_worker_that_was_already_up() {
    let project = Project::on(|host| host.with_limits(WorkerLimits::default())).await;
    let born = "int(open('/proc/self/stat').read().rsplit(')')[-1].split()[19])";
    project.execute(&add("Kept")).await;
    let now = "int(float(open('/proc/uptime').read().split()[0]) * __import__('os').sysconf('SC_CLK_TCK'))";
    let wait = "import time; time.sleep(0.2)";
    let before_failing = project.execute(&format!("{wait}; result = {now}")).await.result;
    project.fail("1 / 0").await;
    assert!(project.evaluate(born).await.as_u64() < before_failing.as_u64());
    assert_eq!(project.objects().await, json!(["Kept"]));
}

#[tokio::test]
async fn an_idle_worker_ends_on_stop_and_with_its_host() {
    let (project, tether) = (Project::new().await, Tether::new().await);
    project.execute(&tether.connect()).await;
    assert_eq!(project.stop(None).await.state, State::Stopped);
    tether.reached().await.assert_dies().await;

    project.execute(&tether.connect()).await;
    drop(project);
    tether.reached().await.assert_dies().await;
}

/// Runs twice: as the test, and in a child process as the host that the test kills.
#[tokio::test]
async fn killing_the_host_during_a_render_ends_blender_and_frees_the_project() {
    if let Ok(order) = env::var("DOOMED_JOB") {
        let (root, job): (String, Job) = serde_json::from_str(&order).unwrap();
        panic!("not killed: {:?}", LocalHost::new(root).run(job, &()).await);
    }
    let (project, tether) = (Project::new().await, Tether::new().await);
    let source = format!(
        "{}publish()
def tell(*_):
    global line
    bpy.app.handlers.render_stats.clear()
    {}
bpy.app.handlers.render_stats.append(tell)
while True: render_view(size=1536, samples=256)",
        add("Kept"),
        tether.connect(),
    );
    let mut host = Command::new(env::current_exe().unwrap())
        .arg("killing_the_host_during_a_render")
        .env("DOOMED_JOB", json!([project.root(), project.job(script(&source))]).to_string())
        .stdout(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let line = tether.reached().await;

    host.kill().await.unwrap();
    line.assert_dies().await;
    assert_eq!(project.objects().await, json!(["Kept"]));
}

#[tokio::test]
async fn an_idle_worker_exits_and_loses_no_edit() {
    let limits = WorkerLimits { idle: Duration::from_millis(1), ..WorkerLimits::default() };
    let (project, tether) = (Project::on(|it| it.with_limits(limits)).await, Tether::new().await);
    project.perform(unpublished(&(add("Draft") + &tether.connect()))).await;
    tether.reached().await.assert_dies().await;
    assert_eq!(project.objects().await, json!(["Draft"]));
}

#[tokio::test]
async fn at_the_cap_a_job_waits_for_a_busy_worker_and_then_replaces_it() {
    let limits = WorkerLimits { count: 1, ..WorkerLimits::default() };
    let (first, tether) = (Project::on(|it| it.with_limits(limits)).await, Tether::new().await);
    let second = first.sibling(NewProject::default()).await;
    let running = first.spawn(first.job(script(&tether.pause())));
    let mut line = tether.reached().await;

    let mut impatient = second.job(script("pass"));
    impatient.options.timeout = Some(1.0.try_into().unwrap());
    assert_eq!(second.run(impatient).await.unwrap().state, State::Failed);

    let waiting = second.spawn(second.job(script("pass")));
    line.release().await;
    assert_eq!(running.await.unwrap().state, State::Ready);
    assert_eq!(waiting.await.unwrap().state, State::Ready);
    line.assert_dies().await;
}
