//! Where workers come from.

#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::{
    env,
    ffi::OsString,
    io,
    path::PathBuf,
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
};

use ngram_protocol::program::Start;

use crate::{Budgets, Instance, Pending, worker};

/// Set in the environment of a worker.
const WORKER: &str = "NGRAM_SCRIPT_WORKER";

static INITIALISED: AtomicBool = AtomicBool::new(false);

/// Lets this executable run programs. Call it on the first line of `main`.
///
/// Normally it returns at once. In a worker it runs a program and never returns, so whatever comes
/// before it also runs in every worker.
pub fn init() {
    serve_if_worker();
    INITIALISED.store(true, Ordering::Relaxed);
}

pub(crate) fn serve_if_worker() {
    if env::var_os(WORKER).is_some() {
        worker::serve();
    }
}

/// Why this executable cannot be its own worker.
#[derive(Debug, thiserror::Error)]
pub enum HostError {
    /// [`init`] was not called.
    #[error(
        "programs cannot run: add `ngram_spatial::init_programs();` or `ngram_script::init();` as \
        the first line of `main`"
    )]
    NotInitialised,
    /// The system does not say where this executable is.
    #[error("programs cannot run: this executable cannot be found ({0})")]
    NoExecutable(#[from] io::Error),
}

/// Starts programs. It owns no process, and costs nothing until it is used.
#[derive(Debug, Clone)]
pub struct Host {
    executable: PathBuf,
    arguments: Vec<OsString>,
    budgets: Budgets,
}

impl Host {
    /// A host whose workers are this executable, which must have called [`init`].
    pub fn new() -> Result<Self, HostError> {
        if !INITIALISED.load(Ordering::Relaxed) {
            return Err(HostError::NotInitialised);
        }
        Ok(Self::with_worker(this_executable()?, [""; 0]))
    }

    /// A host whose workers are another executable, which calls [`init`] when given `arguments`.
    pub fn with_worker(
        executable: impl Into<PathBuf>,
        arguments: impl IntoIterator<Item: Into<OsString>>,
    ) -> Self {
        Self {
            executable: executable.into(),
            arguments: arguments.into_iter().map(Into::into).collect(),
            budgets: Budgets::default(),
        }
    }

    /// The same host, with other budgets.
    #[must_use]
    pub fn with_budgets(self, budgets: Budgets) -> Self {
        Self { budgets, ..self }
    }

    /// Begins to check a program's syntax and evaluate it. The output has no operations.
    pub fn start(&self, start: Start) -> Pending {
        Instance::launch(self.command(), self.budgets, start)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.args(&self.arguments).env_clear().env(WORKER, "1").env("TZ", "UTC0");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Otherwise Ctrl-C would fail every program just before the parent saves them.
        #[cfg(unix)]
        command.process_group(0).arg0("ngram-script");
        command
    }
}

/// On Linux, a path that still works after an upgrade has replaced the file.
pub(crate) fn this_executable() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}
