//! One Blender process, and the pipes to it.
//!
//! Requests go to its stdin and replies come from its stdout. Its first act is to move both out of
//! the reach of scripts and to send all printing to stderr, which is the log.

pub(crate) mod message;

use std::{future, io, path::Path, time::Duration};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStderr, ChildStdin, ChildStdout},
    time::timeout,
};

use crate::{
    blend::Blend,
    error::At,
    failure::Failure,
    log::Log,
    preview::Assembler,
    process::{ProcessTree, clean_command},
    setup::{Blender, Kind, SetupError, missing_library},
    store::{Checkpoint, random_id},
};
use message::Reply;

macro_rules! modules {
    ($($name:literal),*) => {
        &[("ngram_worker", include_str!("../../python/ngram_worker/__init__.py")), $((
            concat!("ngram_worker.", $name),
            include_str!(concat!("../../python/ngram_worker/", $name, ".py")),
        )),*]
    };
}

const BOOTSTRAP: &str = include_str!("../../python/bootstrap.py");
/// Each comes after those that it imports.
const MODULES: &[(&str, &str)] = modules![
    "channel",
    "scene",
    "files",
    "watch",
    "arrays",
    "materials",
    "baking",
    "motion",
    "roster",
    "stock",
    "shapes",
    "paints",
    "publishing",
    "rendering",
    "diagnosis",
    "inspection",
    "reference",
    "jobs"
];

const REPLY_BYTES: u64 = 64 << 20;
/// How long a dying worker has to finish its log. A process that it started may hold the pipe open.
const LAST_WORDS: Duration = Duration::from_secs(1);

#[derive(Serialize)]
struct Boot<'a> {
    marker: &'a str,
    modules: &'a [(&'a str, &'a str)],
}

/// A running Blender. Dropping it kills the process and all that it started.
#[derive(Debug)]
pub(crate) struct Worker {
    pub(crate) blender: Blender,
    /// The file that its scene agreed with when it was last idle.
    pub(crate) checkpoint: Option<Checkpoint>,
    /// The last file that it saved, and the one before, whose memory the next one reuses.
    pub(crate) saved: [Blend; 2],
    pub(crate) assembler: Assembler,
    process: ProcessTree,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    log: LogPipe,
}

impl Worker {
    /// It stays in `lobby`, and keeps its temporary files there, until it opens a project.
    pub(crate) async fn start(
        blender: Blender,
        lobby: &Path,
        log: &Mutex<Log>,
    ) -> Result<Self, Failure> {
        std::fs::create_dir_all(lobby).at(lobby)?;
        let mut command = clean_command(&blender.path);
        match blender.kind {
            Kind::Module => command.arg("-c"),
            Kind::Application => command
                .args(["--background", "--factory-startup", "--disable-autoexec"])
                .arg("--python-expr"),
        };
        command.arg(BOOTSTRAP).current_dir(lobby);
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, lobby)));
        let (process, pipes) = ProcessTree::spawn(command).map_err(|error| {
            SetupError::Unusable { path: blender.path.clone(), reason: error.to_string() }
        })?;

        let marker = random_id();
        let mut worker = Self {
            blender,
            checkpoint: None,
            saved: Default::default(),
            assembler: Assembler::default(),
            process,
            requests: pipes.stdin,
            replies: BufReader::new(pipes.stdout),
            log: LogPipe { pipe: pipes.stderr, marker: marker.clone(), at_marker: false },
        };
        worker.send(&Boot { marker: &marker, modules: MODULES }).await?;
        while worker.line(log).await?.trim_ascii() != marker.as_bytes() {}
        Ok(worker)
    }

    pub(crate) fn is_alive(&mut self) -> bool {
        self.process.is_running()
    }

    pub(crate) async fn send(&mut self, message: &impl Serialize) -> Result<(), Failure> {
        let mut line = serde_json::to_vec(message).map_err(Failure::Garbled)?;
        line.push(b'\n');
        // This fails only if the worker has died, and then `receive` finds out why.
        let _ = self.requests.write_all(&line).await;
        Ok(())
    }

    /// The next reply. When that is an outcome, `log` has all that was printed before it.
    pub(crate) async fn receive(&mut self, log: &Mutex<Log>) -> Result<Reply, Failure> {
        let reply = serde_json::from_slice(&self.line(log).await?).map_err(Failure::Garbled)?;
        if matches!(reply, Reply::Outcome(_)) {
            self.log.read_to_marker(log).await;
            self.log.at_marker = false;
        }
        Ok(reply)
    }

    async fn line(&mut self, log: &Mutex<Log>) -> Result<Vec<u8>, Failure> {
        let mut line = Vec::new();
        let mut replies = (&mut self.replies).take(REPLY_BYTES);
        let follow_log = async {
            self.log.read_to_marker(log).await;
            future::pending::<()>().await;
        };
        tokio::select! {
            biased;
            _ = replies.read_until(b'\n', &mut line) => {}
            _ = self.process.exited() => {}
            () = follow_log => {}
        }
        if line.ends_with(b"\n") {
            Ok(line)
        } else if replies.limit() == 0 {
            Err(Failure::ReplyTooLarge { limit: REPLY_BYTES })
        } else {
            Err(self.cause_of_death(log).await)
        }
    }

    async fn cause_of_death(&mut self, log: &Mutex<Log>) -> Failure {
        let (_, exit) = tokio::join!(
            timeout(LAST_WORDS, self.log.read_to_marker(log)),
            timeout(LAST_WORDS, self.process.exited()),
        );
        let exit = exit.map_err(io::Error::from).flatten();
        let last_lines = log.lock().last_lines();
        missing_library(&last_lines).map_or_else(
            || Failure::Crashed {
                exit: exit.map_or("it stopped answering".into(), |status| status.to_string()),
                last_lines,
            },
            Failure::Setup,
        )
    }
}

/// The worker's stdout and stderr, in which it writes a marker at the end of each request.
#[derive(Debug)]
struct LogPipe {
    pipe: ChildStderr,
    marker: String,
    at_marker: bool,
}

impl LogPipe {
    /// Also returns when the pipe closes. Cancel safe.
    async fn read_to_marker(&mut self, log: &Mutex<Log>) {
        let mut buffer = vec![0; 32 * 1024];
        while !self.at_marker {
            let Ok(count @ 1..) = self.pipe.read(&mut buffer).await else { return };
            let mut log = log.lock();
            log.push(&buffer[..count]);
            self.at_marker = log.take_marker(self.marker.as_bytes());
        }
    }
}
