//! A worker process, as its parent sees it.

use std::{
    fmt::Display,
    io::{self, BufReader},
    process::{ChildStdin, ChildStdout, Command, ExitStatus},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use ngram_protocol::program::{Cause, Fault, Output};
use parking_lot::Mutex;
use serde::Serialize;

use crate::{Budgets, budgets::out_of_time, watch::Watch, wire};

/// Workers launch in turn, because hundreds at once would starve the caller of processor time.
/// One that has waited for as long as its start may take goes ahead anyway.
static LAUNCHING: Mutex<()> = Mutex::new(());

/// The pipes to a worker. A guard thread owns the process itself, and kills and reaps it as soon as
/// the watch is overdue or closed, which also ends any read or write that is blocked here.
pub(crate) struct Process {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    watch: Arc<Watch>,
    patience: Duration,
    exit: mpsc::Receiver<io::Result<ExitStatus>>,
}

impl Process {
    pub(crate) fn spawn(
        mut command: Command,
        watch: Arc<Watch>,
        Budgets { start, patience, .. }: Budgets,
    ) -> Result<Self, Fault> {
        let name = command.get_program().display().to_string();
        let turn = LAUNCHING.try_lock_for(start);
        let mut child =
            command.spawn().map_err(|error| cannot_start(format!("{name}: {error}")))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");

        let (exited, exit) = mpsc::sync_channel(1);
        let guarded = watch.clone();
        let guard = move || {
            guarded.wait();
            _ = exited.send(child.kill().and_then(|()| child.wait()));
        };
        thread::Builder::new().name("script-guard".into()).spawn(guard).map_err(cannot_start)?;

        let mut process = Self { input, output: BufReader::new(output), watch, patience, exit };
        process.watch.arm(start.saturating_add(patience));
        wire::read_greeting(&mut process.output).map_err(|_| {
            cannot_start(format!(
                "{name} did not answer as one. It must call `ngram_script::init()` of this \
                version; a test binary needs `ngram_script::test_worker!()`"
            ))
        })?;
        drop(turn);
        Ok(process)
    }

    pub(crate) fn ask(
        &mut self,
        request: &impl Serialize,
        budget: Duration,
    ) -> Result<Output, Fault> {
        self.watch.arm(budget.saturating_add(self.patience));
        let reply =
            wire::write(&mut self.input, request).and_then(|()| wire::read_reply(&mut self.output));
        if self.watch.disarm() {
            let waited = budget.saturating_add(self.patience);
            let message = format!("the worker gave no answer for {waited:?} and was stopped");
            return Err(Fault::new(Cause::Time, message));
        }
        reply.unwrap_or_else(|error| Err(self.lost(&error, budget)))
    }

    fn lost(&self, error: &io::Error, budget: Duration) -> Fault {
        self.watch.close();
        let reason = match self.exit.recv() {
            Ok(Ok(status)) if status.code() == Some(wire::OUT_OF_TIME) => {
                return out_of_time(budget);
            }
            Ok(Ok(status)) if error.kind() != io::ErrorKind::InvalidData => status.to_string(),
            _ => error.to_string(),
        };
        let message = format!("the worker was lost ({reason}); resume the program to restart it");
        Fault::new(Cause::Engine, message)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.watch.close();
    }
}

pub(crate) fn cannot_start(reason: impl Display) -> Fault {
    Fault::new(Cause::Engine, format!("no worker could be started: {reason}"))
}
