//! What the search for Blender found, and how to fix what it did not.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{EXECUTABLE_VARIABLE, OLDEST, PINNED};

/// The outcome of a search. Exactly one of `blender`, `installer` and `problem` is set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// The Blender that a job would use.
    pub blender: Option<Blender>,
    /// There is no Blender yet, and this Python would install it.
    pub installer: Option<PathBuf>,
    /// Why no job can run.
    pub problem: Option<SetupError>,
    /// Why each Blender that was found first is not used.
    pub passed_over: Vec<SetupError>,
}

/// A Blender that works.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blender {
    /// The program to run.
    pub path: PathBuf,
    /// What that program is.
    pub kind: Kind,
    /// Blender's version.
    pub version: Version,
}

impl fmt::Display for Blender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, kind, version } = self;
        match kind {
            Kind::Application => write!(f, "Blender {version} at {}", path.display()),
            Kind::Module => write!(f, "Blender {version} as the bpy module of {}", path.display()),
        }
    }
}

/// The two forms that Blender comes in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The Blender executable.
    Application,
    /// A Python that can import `bpy`.
    Module,
}

/// Major, minor and patch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Version(pub [u32; 3]);

impl Version {
    /// Reads the start of a text such as `4.5.18 LTS` or `2.79 (sub 0)`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split_whitespace().next()?.split('.').map(|part| part.parse().ok());
        Some(Self([parts.next()??, parts.next()??, parts.next().flatten().unwrap_or(0)]))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("{text:?} is not a version"))
    }
}

/// How far the installation of the wheel has come.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// Another process is installing it.
    Waiting,
    /// A Python environment is being made for it.
    Preparing,
    /// A package is being downloaded: Blender, or one of the few that it needs.
    Downloading {
        /// The package's name.
        package: String,
        /// Bytes so far.
        bytes: u64,
        /// Bytes in all; 0 if the server does not say.
        total: u64,
    },
    /// The packages are being unpacked.
    Unpacking,
    /// Blender is being started for the first time.
    Verifying,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting => f.write_str("waiting for another process to install Blender"),
            Self::Preparing => write!(f, "preparing to install Blender {PINNED}"),
            Self::Downloading { package, bytes, total } => {
                let [bytes, total] = [bytes, total].map(|count| count.div_ceil(1_000_000));
                write!(f, "downloading {package}: {bytes} of {total} MB")
            }
            Self::Unpacking => f.write_str("unpacking Blender"),
            Self::Verifying => f.write_str("checking that Blender starts"),
        }
    }
}

/// Why a Blender cannot be had. The message ends with what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SetupError {
    /// A program is neither Blender nor a Python that has `bpy`.
    #[error(
        "{} cannot be used as Blender: {reason}. `executable` and {EXECUTABLE_VARIABLE} take a \
         Blender, or a Python that has bpy; with neither set, one is found or installed.",
        path.display()
    )]
    Unusable {
        /// The program.
        path: PathBuf,
        /// What happened when it was tried.
        reason: String,
    },
    /// A Blender is older than [`OLDEST`].
    #[error("{0} is too old: {OLDEST} or newer is needed.")]
    TooOld(Blender),
    /// There is no Blender, and no Python that could install the wheel.
    #[error(
        "{}No usable Blender was found, and installing one needs Python 3.11, which is missing \
         too. Install Blender {OLDEST} or newer from blender.org, or run: {command}",
        passed_over.iter().map(|reason| format!("{reason} ")).collect::<String>()
    )]
    MissingPython {
        /// Why each Blender that was found is not used.
        passed_over: Vec<SetupError>,
        /// Installs it.
        command: String,
    },
    /// Python 3.11 is there, without the parts that install packages.
    #[error(
        "Installing Blender needs the venv and pip modules, which {} lacks. Run: {command}",
        python.display()
    )]
    MissingVenv {
        /// The Python.
        python: PathBuf,
        /// Installs them.
        command: String,
    },
    /// Blender cannot load a library of the system.
    #[error("Blender needs the system library {library}, which is missing. Run: {command}")]
    MissingLibrary {
        /// Its file name.
        library: String,
        /// Installs it, and the others that Blender needs.
        command: String,
    },
    /// The installation failed, for the reason given.
    #[error(
        "Blender {PINNED} could not be installed: {0}\nTry again, or install Blender {OLDEST} or \
         newer from blender.org."
    )]
    Install(String),
}

impl SetupError {
    /// The shell command that fixes this, if there is one.
    pub fn command(&self) -> Option<&str> {
        match self {
            Self::MissingPython { command, .. }
            | Self::MissingVenv { command, .. }
            | Self::MissingLibrary { command, .. } => Some(command),
            Self::Unusable { .. } | Self::TooOld(_) | Self::Install(_) => None,
        }
    }
}
