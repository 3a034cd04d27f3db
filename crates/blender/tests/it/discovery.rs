use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use ngram_blender::{
    ExecutionHost,
    setup::{Kind, Progress, Setup, SetupError, Version},
};
use ngram_protocol::blender::Discover;
use ngram_protocol::wire::{Failure, FailureCode};
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::support::{Project, assert_mentions, script};

/// A machine whose only programs are shell scripts.
struct Machine {
    folder: TempDir,
    setup: Setup,
}

impl Machine {
    /// Each program is in a folder of its own, in the order of the search path.
    fn with(programs: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let folders = programs.iter().enumerate().map(|(index, (name, body))| {
            let bin = folder.path().join(index.to_string());
            install(&bin.join(name), body);
            bin
        });
        let search_path = env::join_paths(folders).unwrap();
        let cache = Some(folder.path().join("cache"));
        Self { folder, setup: Setup { executable: None, search_path, usual_places: false, cache } }
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    async fn problem(&self) -> SetupError {
        self.setup.survey().await.problem.unwrap()
    }
}

/// Another process writes the file, since one that this process had open could be "busy" to run.
fn install(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    assert!(Command::new("sh").args(["-c", write]).arg(path).arg(body).status().unwrap().success());
}

#[tokio::test]
async fn an_old_blender_is_passed_over_for_a_newer_one() {
    let machine =
        Machine::with(&[("blender", "echo Blender 3.4.1"), ("blender", "echo Blender 4.2.3 LTS")]);
    let report = machine.setup.survey().await;
    let blender = report.blender.unwrap();
    assert_eq!(blender.path, machine.path("1/blender"));
    assert_eq!((blender.kind, blender.version), (Kind::Application, Version([4, 2, 3])));
    assert_mentions(&report.passed_over[0].to_string(), &["3.4.1", "too old"]);
}

#[tokio::test]
async fn a_named_executable_has_no_fallback() {
    let mut machine = Machine::with(&[("blender", "echo Blender 4.5.0"), ("vim", "echo VIM 9")]);
    for (name, reason) in [("vim", "VIM 9"), ("absent", "no such program")] {
        machine.setup.executable = Some(name.into());
        assert_mentions(&machine.problem().await.to_string(), &[name, reason]);
    }
}

#[tokio::test]
async fn what_is_missing_is_named_with_the_command_that_installs_it() {
    let problem = Machine::with(&[("python3", "echo cpython-313; echo ok")]).problem().await;
    assert_mentions(&problem.to_string(), &["Python 3.11", problem.command().unwrap()]);

    let problem = Machine::with(&[("python3", "echo cpython-311")]).problem().await;
    assert_mentions(&problem.to_string(), &["venv", problem.command().unwrap()]);

    let loader = "echo 'blender: error while loading shared libraries: libXi.so.6: cannot open \
                  shared object file: No such file or directory' >&2";
    let problem = Machine::with(&[("blender", loader)]).problem().await;
    assert_mentions(&problem.to_string().to_lowercase(), &["library libxi.so.6", "run: sudo"]);
}

#[tokio::test]
async fn a_failed_installation_gives_the_cause_and_can_be_tried_again() {
    let python = "[ $1 = -c ] && printf 'cpython-311\\nok\\n' || { echo disk full >&2; exit 1; }";
    let machine = Machine::with(&[("python3.11", python)]);
    assert_eq!(machine.setup.survey().await.installer, Some(machine.path("0/python3.11")));
    assert!(!machine.path("cache").exists());

    for _ in 0..2 {
        let heard = Mutex::new(Vec::new());
        let error = machine.setup.ensure(&|step| heard.lock().push(step)).await.unwrap_err();
        assert_mentions(&error.to_string(), &["disk full"]);
        assert_eq!(heard.into_inner(), [Progress::Preparing]);
    }
}

#[tokio::test]
async fn a_job_may_name_its_blender_and_a_bad_name_is_refused() {
    let blender = Setup::from_env().ensure(&drop).await.unwrap();
    let project = Project::on(|host| host.with_setup(Machine::with(&[]).setup)).await;
    let mut job = project.job(script("pass"));
    assert_eq!(
        Failure::from(project.run(job.clone()).await.unwrap_err()).code,
        FailureCode::Unavailable
    );

    job.options.executable = Some(String::from("/nowhere/blender").try_into().unwrap());
    assert_eq!(
        Failure::from(project.run(job.clone()).await.unwrap_err()).path.unwrap(),
        "payload.executable"
    );

    let executable = Some(blender.path.display().to_string().try_into().unwrap());
    job.options.executable.clone_from(&executable);
    let status = project.run(job).await.unwrap();
    assert_eq!((status.error, status.executable.as_ref()), (None, Some(&blender.path)));
    let capabilities = project.host.capabilities(Discover { executable }).await.unwrap();
    assert_eq!(capabilities.setup.blender, Some(blender));
}
