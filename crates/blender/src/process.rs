//! Child processes that cannot outlive this one. All that differs between platforms is here.

use std::{
    env,
    ffi::OsStr,
    fs::File,
    io,
    path::Path,
    process::{ExitStatus, Stdio},
};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// What Blender and Python need in order to run. Every other variable, secrets included, stays here.
const INHERITED: &[&str] = &[
    "APPDATA",
    "DYLD_LIBRARY_PATH",
    "HOME",
    "LANG",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "LOCALAPPDATA",
    "OCIO",
    "PATH",
    "PYENV_VERSION",
    "PYTHONPATH",
    "SYSTEMROOT",
    "TZ",
    "USER",
    "USERPROFILE",
    "XDG_RUNTIME_DIR",
];

/// A command that inherits only [`INHERITED`], and whose Python does not import from its folder.
pub(crate) fn clean_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let inherited = INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?)));
    command.env_clear().envs(inherited).env("PYTHONSAFEPATH", "1").env("PYTHONUTF8", "1");
    command
}

/// A process and its descendants. They are killed when this is dropped, or when this process dies.
#[derive(Debug)]
pub(crate) struct ProcessTree {
    root: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    _warden: tokio::process::Child,
}

/// The standard streams of a [`ProcessTree`].
pub(crate) struct Pipes {
    pub(crate) stdin: ChildStdin,
    pub(crate) stdout: ChildStdout,
    pub(crate) stderr: ChildStderr,
}

impl ProcessTree {
    pub(crate) fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut tree = Self::contain(command.into())?;
        let root = &mut tree.root;
        match (root.stdin().take(), root.stdout().take(), root.stderr().take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => {
                Ok((tree, Pipes { stdin, stdout, stderr }))
            }
            _ => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    /// The group is led by a shell that waits on a pipe from this process, and kills the group when
    /// the pipe closes. Unlike a thread in the child, that works whatever the child is doing.
    #[cfg(unix)]
    fn contain(mut command: CommandWrap) -> io::Result<Self> {
        let warden = Command::new("/bin/sh")
            .args(["-c", "read _; kill -s KILL 0"])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let group = warden.id().ok_or(io::ErrorKind::NotFound)?;
        command.command_mut().process_group(group.cast_signed()).kill_on_drop(true);
        Ok(Self { root: command.spawn()?, _warden: warden })
    }

    /// Windows ends the processes of a job object when the last handle to it closes.
    #[cfg(windows)]
    fn contain(mut command: CommandWrap) -> io::Result<Self> {
        use process_wrap::tokio::{JobObject, KillOnDrop};
        Ok(Self { root: command.wrap(KillOnDrop).wrap(JobObject).spawn()? })
    }

    /// Waits for the first process to end. Its descendants may still be running.
    pub(crate) async fn exited(&mut self) -> io::Result<ExitStatus> {
        self.root.inner_mut().wait().await
    }

    pub(crate) fn is_running(&mut self) -> bool {
        matches!(self.root.inner_mut().try_wait(), Ok(None))
    }
}

/// Makes the entries of a folder durable. Windows journals them, and cannot open a folder to sync.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
