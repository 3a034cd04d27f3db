use std::{
    io::{self, BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::{self, JoinHandle},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;

use super::{PATIENCE, assert_has};

/// A running program. It is killed on drop, and no wait on it is endless.
pub(crate) struct Process {
    child: Child,
    lines: Receiver<String>,
    errors: Option<JoinHandle<String>>,
}

#[derive(Debug)]
pub(crate) struct Ended {
    pub(crate) code: Option<i32>,
    /// The lines that had not been read.
    pub(crate) stdout: Vec<String>,
    pub(crate) stderr: String,
}

impl Process {
    pub(crate) fn start(command: &mut Command) -> Self {
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|l| sender.send(l.unwrap()))
        });
        let errors =
            child.stderr.take().map(|it| thread::spawn(|| io::read_to_string(it).unwrap()));
        Self { child, lines, errors }
    }

    pub(crate) fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub(crate) fn line(&mut self) -> String {
        self.next_line().unwrap_or_else(|| panic!("it ended early: {:?}", self.finish()))
    }

    pub(crate) fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Closes its input and waits for its end.
    pub(crate) fn finish(&mut self) -> Ended {
        self.close_input();
        self.wait()
    }

    /// Sends `signal` and waits for its end.
    pub(crate) fn end_by(&mut self, signal: Signal) -> Ended {
        kill(Pid::from_raw(self.child.id().try_into().unwrap()), signal).unwrap();
        self.wait()
    }

    fn wait(&mut self) -> Ended {
        let stdout = std::iter::from_fn(|| self.next_line()).collect();
        let stderr = self.errors.take().map(|it| it.join().unwrap()).unwrap_or_default();
        Ended { code: self.child.wait().unwrap().code(), stdout, stderr }
    }

    fn next_line(&self) -> Option<String> {
        let line = self.lines.recv_timeout(PATIENCE);
        assert_ne!(line, Err(RecvTimeoutError::Timeout));
        line.ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Ended {
    #[track_caller]
    pub(crate) fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:?}");
        self
    }

    #[track_caller]
    pub(crate) fn succeeded(self) -> Self {
        self.exited(0)
    }

    /// Asserts that it printed no result, and gave this reason.
    #[track_caller]
    pub(crate) fn refused(self, code: i32, reason: &str) {
        let ended = self.exited(code);
        assert_eq!(ended.stdout, [""; 0]);
        assert_has(&ended.stderr, reason);
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout.concat()).unwrap()
    }
}
