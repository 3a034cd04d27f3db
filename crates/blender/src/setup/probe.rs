//! Runs a program to learn what it is.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use tokio::{io::AsyncReadExt, time::timeout};

use super::{Blender, Kind, OLDEST, SetupError, Version, missing_library};
use crate::process::{ProcessTree, clean_command};

/// Long enough for a first start from a slow disk, under a virus scanner.
const PATIENCE: Duration = Duration::from_secs(120);
const OUTPUT_BYTES: u64 = 64 * 1024;

/// Accepts a recent enough Blender, or a Python that has one as a module.
pub(super) async fn identify(path: &Path) -> Result<Blender, SetupError> {
    let banner = output(path, &["--version"]).await?;
    if banner.starts_with("Python ") {
        return module(path).await;
    }
    recognise(path, Kind::Application, &banner)
}

/// Accepts a Python that can import a recent enough `bpy`.
pub(super) async fn module(python: &Path) -> Result<Blender, SetupError> {
    let ask = "import bpy, os; print('Blender', bpy.app.version_string, flush=True); os._exit(0)";
    recognise(python, Kind::Module, &output(python, &["-c", ask]).await?)
}

fn recognise(path: &Path, kind: Kind, output: &str) -> Result<Blender, SetupError> {
    match output.lines().find_map(|line| Version::parse(line.strip_prefix("Blender ")?)) {
        Some(version) => {
            let blender = Blender { path: path.into(), kind, version };
            if version < OLDEST { Err(SetupError::TooOld(blender)) } else { Ok(blender) }
        }
        None => Err(missing_library(output).unwrap_or_else(|| {
            let last_words = output.trim_end().lines().last().unwrap_or_default();
            unusable(path, format!("asked for its version, it said \"{last_words:.200}\""))
        })),
    }
}

/// Why none of the Pythons can install the wheel.
pub(super) enum NoInstaller {
    NoPython,
    WithoutVenv(PathBuf),
}

/// The first of `pythons` that can install the wheel.
pub(super) async fn installer(pythons: Vec<PathBuf>) -> Result<PathBuf, NoInstaller> {
    let ask =
        "import sys; print(sys.implementation.cache_tag); import ensurepip, venv; print('ok')";
    let mut best = NoInstaller::NoPython;
    for python in pythons {
        let answer = output(&python, &["-c", ask]).await.unwrap_or_default();
        let mut lines = answer.lines();
        match (lines.next(), lines.next()) {
            (Some("cpython-311"), Some("ok")) => return Ok(python),
            (Some("cpython-311"), _) => best = NoInstaller::WithoutVenv(python),
            _ => {}
        }
    }
    Err(best)
}

/// What a program prints: first its stdout, then its stderr.
async fn output(program: &Path, arguments: &[&str]) -> Result<String, SetupError> {
    let mut command = clean_command(program);
    command.args(arguments);
    let read = async {
        let (_tree, pipes) = ProcessTree::spawn(command)?;
        drop(pipes.stdin);
        let (mut stdout, mut stderr) =
            (pipes.stdout.take(OUTPUT_BYTES), pipes.stderr.take(OUTPUT_BYTES));
        let (mut said, mut complained) = (Vec::new(), Vec::new());
        tokio::try_join!(stdout.read_to_end(&mut said), stderr.read_to_end(&mut complained))?;
        std::io::Result::Ok([said, complained].concat())
    };
    match timeout(PATIENCE, read).await {
        Ok(Ok(bytes)) => Ok(String::from_utf8_lossy(&bytes).into()),
        Ok(Err(error)) => Err(unusable(program, error.to_string())),
        Err(_) => Err(unusable(program, "it did not answer when asked for its version".into())),
    }
}

fn unusable(path: &Path, reason: String) -> SetupError {
    SetupError::Unusable { path: path.into(), reason }
}
