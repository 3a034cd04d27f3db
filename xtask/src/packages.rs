//! The pinned Python and npm packages that lints, tests and benchmarks use.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{
    root,
    shell::{command, run},
};

/// The two npm projects.
pub(crate) const TOOLS: &str = "xtask";
pub(crate) const PAGE: &str = "crates/viewer/page";

/// A Python that has the packages of `xtask/requirements.txt`.
pub(crate) fn python() -> Result<PathBuf> {
    let folder = root().join("target/python");
    let (system, inside) =
        if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let python = folder.join(inside);
    if_stale(&folder, "xtask/requirements.txt", || {
        run(command(system, "-m venv").arg(&folder))?;
        let pip = "-m pip install --quiet --disable-pip-version-check -r xtask/requirements.txt";
        run(&mut command(&python, pip))
    })?;
    Ok(python)
}

/// Installs the packages of an npm `project`, and gives the folder that has them.
pub(crate) fn node_modules(project: &str) -> Result<PathBuf> {
    let folder = root().join(project).join("node_modules");
    if_stale(&folder, &format!("{project}/package-lock.json"), || {
        npm(project, "ci --no-audit --no-fund")
    })?;
    Ok(folder)
}

pub(crate) fn npm(project: &str, arguments: &str) -> Result<()> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    run(command(npm, arguments).current_dir(root().join(project)))
}

/// Node, running this `script` of a package.
pub(crate) fn node_tool(script: &str) -> Result<Command> {
    let mut node = command("node", "");
    node.arg(node_modules(TOOLS)?.join(script));
    Ok(node)
}

/// Runs `install`, unless it has already filled `folder` from the same `list`.
fn if_stale(folder: &Path, list: &str, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let (wanted, record) = (fs::read(root().join(list))?, folder.join(".installed"));
    if !fs::read(&record).is_ok_and(|installed| installed == wanted) {
        install()?;
        fs::write(record, wanted)?;
    }
    Ok(())
}
