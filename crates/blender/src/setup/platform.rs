//! Where each platform keeps programs, and the commands that install them there.

use std::{env, fs, path::PathBuf};

use super::SetupError;

/// How one package manager installs what Blender needs.
struct Packages {
    manager: &'static str,
    python: &'static str,
    venv: &'static str,
    libraries: &'static str,
}

const PYTHON_FROM_UV: &str = "uv python install 3.11";

const APT: Packages = Packages {
    manager: "apt-get",
    // Few releases of Debian and Ubuntu carry this version of Python.
    python: "sudo apt-get install python3.11 python3.11-venv || uv python install 3.11",
    venv: "sudo apt-get install python3.11-venv",
    libraries: "sudo apt-get install libgl1 libice6 libsm6 libx11-6 libxext6 libxfixes3 libxi6 \
                libxkbcommon0 libxrender1 libxxf86vm1",
};

const DNF: Packages = Packages {
    manager: "dnf",
    python: "sudo dnf install python3.11",
    venv: "sudo dnf install python3.11-pip",
    libraries: "sudo dnf install libICE libSM libX11 libXext libXfixes libXi libXrender \
                libXxf86vm libglvnd-glx libxkbcommon",
};

const PACMAN: Packages = Packages {
    manager: "pacman",
    python: PYTHON_FROM_UV,
    venv: PYTHON_FROM_UV,
    libraries: "sudo pacman -S libglvnd libice libsm libx11 libxext libxfixes libxi libxkbcommon \
                libxrender libxxf86vm",
};

/// Debian's names serve as the example where the package manager is not one of these.
fn linux_packages() -> Packages {
    [APT, DNF, PACMAN].into_iter().find(|it| which::which(it.manager).is_ok()).unwrap_or(APT)
}

fn python_command(on_linux: fn(Packages) -> &'static str) -> String {
    match env::consts::OS {
        "macos" => "brew install python@3.11".into(),
        "windows" => "winget install Python.Python.3.11".into(),
        _ => on_linux(linux_packages()).into(),
    }
}

pub(super) fn missing_python(passed_over: Vec<SetupError>) -> SetupError {
    SetupError::MissingPython { passed_over, command: python_command(|it| it.python) }
}

pub(super) fn missing_venv(python: PathBuf) -> SetupError {
    SetupError::MissingVenv { python, command: python_command(|it| it.venv) }
}

/// Recognises the dynamic loader's complaint in what a program printed.
pub(crate) fn missing_library(output: &str) -> Option<SetupError> {
    let (before, _) = output.split_once(": cannot open shared object file")?;
    let library = before.split_whitespace().last()?.into();
    Some(SetupError::MissingLibrary { library, command: linux_packages().libraries.into() })
}

/// Where Blender may be, when it is not on the search path.
pub(super) fn blenders() -> Vec<PathBuf> {
    let home = etcetera::home_dir().unwrap_or_default();
    match env::consts::OS {
        "macos" => ["/Applications".into(), home.join("Applications")]
            .into_iter()
            .flat_map(|folder| installs(folder, "Blender", "Contents/MacOS/Blender"))
            .collect(),
        "windows" => {
            let programs = variable("ProgramFiles");
            let mut found = installs(programs.join("Blender Foundation"), "Blender", "blender.exe");
            found
                .push(variable("ProgramFiles(x86)").join("Steam/steamapps/common/Blender/blender"));
            found
        }
        _ => ["/opt".into(), home]
            .into_iter()
            .flat_map(|folder| installs(folder, "blender", "blender"))
            .chain(["/snap/bin/blender".into()])
            .collect(),
    }
}

/// Where Python 3.11 may be, when it is not on the search path.
pub(super) fn pythons() -> Vec<PathBuf> {
    let home = etcetera::home_dir().unwrap_or_default();
    if cfg!(windows) {
        let folders = [variable("LOCALAPPDATA").join("Programs/Python"), variable("ProgramFiles")];
        return folders.map(|folder| folder.join("Python311/python.exe")).into();
    }
    let folders = [home.join(".local/bin"), "/opt/homebrew/bin".into(), "/usr/local/bin".into()];
    let mut found = Vec::from(folders.map(|folder| folder.join("python3.11")));
    found.extend(installs(home.join(".pyenv/versions"), "3.11", "bin/python"));
    found
}

fn variable(name: &str) -> PathBuf {
    env::var_os(name).unwrap_or_default().into()
}

/// `folder/prefix*/program`, the last name first, since that is usually the newest version.
fn installs(folder: PathBuf, prefix: &str, program: &str) -> Vec<PathBuf> {
    let mut found: Vec<_> = (fs::read_dir(folder).into_iter().flatten().flatten())
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path().join(program))
        .collect();
    found.sort_by(|a, b| b.cmp(a));
    found
}
