//! Installs the pinned `bpy` wheel into a Python environment of its own.
//!
//! pip does the download, so the user's proxy, mirror and certificates apply. Each stage leaves a
//! marker when it is complete, and an environment without one is started afresh.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use ngram_workspace::FileLock;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::Command,
};

use super::{Blender, Kind, PINNED, Progress, SetupError, probe};
use crate::{log::Log, process::ProcessTree};

const UNPACKED: &str = "unpacked";
const VERIFIED: &str = "verified";
const LOCK_RETRY: Duration = Duration::from_millis(250);

pub(crate) struct Wheel {
    folder: PathBuf,
    lock: PathBuf,
}

impl Wheel {
    pub(super) fn in_cache(cache: &Path) -> Self {
        let cache = std::path::absolute(cache).unwrap_or_else(|_| cache.into());
        let name = format!("bpy-{PINNED}");
        Self { lock: cache.join(format!("{name}.lock")), folder: cache.join(name) }
    }

    pub(super) fn python(&self) -> PathBuf {
        self.folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
    }

    /// The wheel, if it is installed and has been seen to start.
    pub(super) fn verified(&self) -> Option<Blender> {
        self.reached(VERIFIED).then(|| Blender {
            path: self.python(),
            kind: Kind::Module,
            version: PINNED,
        })
    }

    /// The environment links to the Python that made it, and is lost if that is removed.
    fn reached(&self, stage: &str) -> bool {
        self.folder.join(stage).exists() && self.python().exists()
    }

    pub(super) async fn install(
        &self,
        python: &Path,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Blender, SetupError> {
        let failed = |error| SetupError::Install(format!("in {}: {error}", self.folder.display()));
        let _lock = self.lock(progress).await.map_err(failed)?;
        if !self.reached(UNPACKED) {
            self.unpack(python, progress).await.map_err(failed)?;
        }
        progress(Progress::Verifying);
        let blender = probe::module(&self.python()).await?;
        File::create(self.folder.join(VERIFIED)).map_err(failed)?;
        Ok(blender)
    }

    /// Retries, because a thread that blocked on the lock could not be cancelled.
    async fn lock(&self, progress: &(dyn Fn(Progress) + Sync)) -> io::Result<FileLock> {
        fs::create_dir_all(&self.folder)?;
        let mut waiting = Some(Progress::Waiting);
        loop {
            if let Some(lock) = FileLock::try_acquire(&self.lock)? {
                return Ok(lock);
            }
            waiting.take().map(progress);
            tokio::time::sleep(LOCK_RETRY).await;
        }
    }

    async fn unpack(&self, python: &Path, progress: &(dyn Fn(Progress) + Sync)) -> io::Result<()> {
        progress(Progress::Preparing);
        let mut create = Command::new(python);
        create.args(["-I", "-m", "venv", "--clear"]).arg(&self.folder);
        run(create, |_| {}).await?;
        // The pip that comes with Python 3.11 cannot report progress to a program.
        run(self.pip_install(&["pip>=24.1"]), |_| {}).await?;

        let mut package = String::new();
        let install = self.pip_install(&["--progress-bar=raw", &format!("bpy=={PINNED}")]);
        run(install, |line| read_progress(line, &mut package).into_iter().for_each(progress))
            .await?;
        File::create(self.folder.join(UNPACKED)).map(drop)
    }

    fn pip_install(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.python());
        command.args(["-I", "-u", "-m", "pip", "install", "--disable-pip-version-check"]);
        command.args(["--no-input", "--no-cache-dir", "--no-compile", "--only-binary=:all:"]);
        // A download that is interrupted then lies where the next attempt clears it away.
        command.args(arguments).env("TMPDIR", &self.folder);
        command
    }
}

/// Reads one line of pip's output. `package` carries the name from one line to the next.
fn read_progress(line: &str, package: &mut String) -> Option<Progress> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["Downloading", address, ..] => {
            *package = address.rsplit('/').next()?.split('-').next()?.into();
            None
        }
        ["Progress", bytes, "of", total] => Some(Progress::Downloading {
            package: package.clone(),
            bytes: bytes.parse().ok()?,
            total: total.parse().ok()?,
        }),
        ["Installing", "collected", ..] => Some(Progress::Unpacking),
        _ => None,
    }
}

/// Runs a command to its end. If it fails, the error is the end of its stderr.
async fn run(command: Command, mut on_line: impl FnMut(&str)) -> io::Result<()> {
    let (mut tree, mut pipes) = ProcessTree::spawn(command)?;
    let mut lines = BufReader::new(pipes.stdout).split(b'\n');
    let follow = async {
        while let Some(line) = lines.next_segment().await? {
            on_line(&String::from_utf8_lossy(&line));
        }
        Ok(())
    };
    let mut complaints = Vec::new();
    let ((), _, status) =
        tokio::try_join!(follow, pipes.stderr.read_to_end(&mut complaints), tree.exited())?;
    if status.success() {
        return Ok(());
    }
    let mut log = Log::default();
    log.push(&complaints);
    Err(io::Error::other(format!("{status}\n{}", log.last_lines())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_pip_from_one_package_to_the_next() {
        let said = "Collecting bpy==4.5.18
              Downloading https://example.org/a-b/bpy-4.5.18-cp311-cp311-linux.whl (373.0 MB)
            Progress 262144 of 372951040
              Downloading idna-3.10-py3-none-any.whl (70 kB)
            Progress 0 of 0
            Installing collected packages: idna, bpy";
        let mut package = String::new();
        let heard = said.lines().filter_map(|line| read_progress(line, &mut package));
        assert_eq!(
            heard.map(|step| step.to_string()).collect::<Vec<_>>(),
            ["downloading bpy: 1 of 373 MB", "downloading idna: 0 of 0 MB", "unpacking Blender"],
        );
    }
}
