use std::{
    env, fs,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use ngram_protocol::program::Cause;
use ngram_script::{Budgets, Host, HostError};

use crate::{at, guards::STUCK, program, ticking};

fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let mut looks = (0..3000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    looks.find_map(|_| look()).unwrap_or_else(|| panic!("never saw {what}"))
}

/// A host with no time limit, whose workers can be told from those of other tests by `mark`.
fn marked(mark: &str) -> Host {
    let arguments = ["--exact", "ngram_script_worker", mark];
    let budgets = Budgets { step: Duration::MAX, ..Budgets::default() };
    Host::with_worker("/proc/self/exe", arguments).with_budgets(budgets)
}

fn read(pid: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

fn worker_of(parent: u32, mark: &str) -> u32 {
    eventually("the worker", || {
        let threads = fs::read_dir(format!("/proc/{parent}/task")).ok()?.flatten();
        let children = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
        let children: String = children.collect();
        let mut pids = children.split_whitespace().filter_map(|pid| pid.parse().ok());
        pids.find(|pid| read(*pid, "cmdline").contains(mark))
    })
}

/// Waits until the worker has used more time than starting takes.
fn wait_until_stuck(pid: u32) {
    let user_ticks = || read(pid, "stat").rsplit(')').next()?.split(' ').nth(12)?.parse().ok();
    eventually("the worker spin", || user_ticks().filter(|ticks: &u64| *ticks > 10));
}

fn signal(name: &str, pid: u32) {
    let status = Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status();
    assert!(status.expect("there is a shell").success());
}

#[test]
fn a_worker_inherits_no_environment() {
    let _instance = marked("clean").start(program("")).wait().unwrap();
    let environment = read(worker_of(std::process::id(), "clean"), "environ");
    assert_eq!(environment, "NGRAM_SCRIPT_WORKER=1\0TZ=UTC0\0");
}

#[test]
fn dropping_a_stuck_step_kills_and_reaps_its_worker() {
    let pending = marked("dropped").start(ticking(STUCK)).wait().unwrap().0.step(at(1.0));
    let worker = worker_of(std::process::id(), "dropped");
    wait_until_stuck(worker);
    drop(pending);
    eventually("the worker go", || read(worker, "stat").is_empty().then_some(()));
}

#[test]
fn a_stuck_worker_dies_with_a_parent_that_is_killed() {
    const PARENT: &str = "BE_THE_PARENT";
    if env::var_os(PARENT).is_some() {
        let _pending = marked("orphan").start(ticking(STUCK)).wait().unwrap().0.step(at(1.0));
        return drop(std::io::stdin().lines().next());
    }
    let mut parent = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env(PARENT, "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let worker = worker_of(parent.id(), "orphan");
    wait_until_stuck(worker);
    parent.kill().unwrap();
    parent.wait().unwrap();
    eventually("the worker end", || read(worker, "cmdline").is_empty().then_some(()));
}

#[test]
fn a_worker_that_is_killed_fails_its_program() {
    let (instance, _) = marked("victim").start(program("")).wait().unwrap();
    signal("KILL", worker_of(std::process::id(), "victim"));
    let fault = instance.step(at(1.0)).wait().unwrap_err();
    assert!(fault.cause == Cause::Engine && fault.message.contains("SIGKILL"), "{fault}");
}

#[test]
fn a_worker_that_goes_silent_is_given_up_on() {
    let script = format!("echo ngram-script {}; exec sleep 600", env!("CARGO_PKG_VERSION"));
    let second = Duration::from_secs(1);
    let budgets = Budgets { start: second, patience: second, ..Budgets::default() };
    let host = Host::with_worker("/bin/sh", ["-c", &script]).with_budgets(budgets);
    let fault = host.start(program("")).wait().unwrap_err();
    assert!(fault.message.contains("no answer for 2s"), "{fault}");
}

#[test]
fn a_command_that_is_no_worker_is_a_clear_error() {
    for (executable, expected) in [
        ("/no/such/file", "/no/such/file: No such file"),
        ("/bin/true", "must call `ngram_script::init()`"),
        ("/usr/bin/yes", "must call `ngram_script::init()`"),
    ] {
        let fault = Host::with_worker(executable, [""; 0]).start(program("")).wait().unwrap_err();
        assert!(fault.cause == Cause::Engine && fault.message.contains(expected), "{fault}");
    }
}

#[test]
fn a_main_without_the_line_is_never_run_again() {
    assert!(matches!(Host::new(), Err(HostError::NotInitialised)));
}
