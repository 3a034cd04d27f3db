//! Finding a Blender, or getting one.
//!
//! The first of these is used:
//! 1. [`Setup::executable`]. If it is set and does not work, that is an error.
//! 2. A Blender of version 4.2 or newer, on the search path or where the platform installs it.
//! 3. The `bpy` wheel in [`Setup::cache`], which [`Setup::ensure`] installs if it must.
//!
//! ```no_run
//! # async fn example() -> Result<(), ngram_blender::setup::SetupError> {
//! let setup = ngram_blender::setup::Setup::from_env();
//! let blender = setup.ensure(&|progress| eprintln!("{progress}")).await?;
//! println!("using {blender}");
//! # Ok(()) }
//! ```

mod platform;
mod probe;
mod report;
mod wheel;

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;

pub(crate) use platform::missing_library;
pub use report::{Blender, Kind, Progress, Report, SetupError, Version};
use wheel::Wheel;

/// The variable that names a Blender, or a Python that has `bpy`.
pub const EXECUTABLE_VARIABLE: &str = "NGRAM_BLENDER_EXECUTABLE";

/// The oldest Blender that is used.
pub const OLDEST: Version = Version([4, 2, 0]);

/// The version of `bpy` that is installed when there is no Blender.
pub const PINNED: Version = Version([4, 5, 18]);

/// Where to look for Blender, and where to install it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setup {
    /// A Blender, or a Python that has `bpy`, to use and no other. A bare name is searched for.
    pub executable: Option<PathBuf>,
    /// The folders to search for Blender and Python, in the form of `PATH`.
    pub search_path: OsString,
    /// Whether to search also where installers put them, such as `/Applications`.
    pub usual_places: bool,
    /// The folder for the wheel. `None` if the user has no home folder.
    pub cache: Option<PathBuf>,
}

/// How a job will come by its Blender.
pub(crate) enum Source {
    Ready(Blender),
    Install { wheel: Wheel, python: PathBuf },
}

impl Setup {
    /// Takes [`EXECUTABLE_VARIABLE`], `PATH` and the user's cache folder. Touches no file.
    pub fn from_env() -> Self {
        let folders = etcetera::base_strategy::choose_native_strategy().ok();
        Self {
            executable: env::var_os(EXECUTABLE_VARIABLE)
                .filter(|it| !it.is_empty())
                .map(Into::into),
            search_path: env::var_os("PATH").unwrap_or_default(),
            usual_places: true,
            cache: folders.map(|folders| folders.cache_dir().join("ngram-spatial")),
        }
    }

    /// Reports what was found and what is missing. Runs what it finds, and installs nothing.
    pub async fn survey(&self) -> Report {
        let mut report = Report::default();
        match self.locate(&mut report.passed_over).await {
            // Unlike the others, the cached wheel was taken on trust.
            Ok(Source::Ready(found)) if self.wheel().is_ok_and(|it| it.python() == found.path) => {
                match probe::module(&found.path).await {
                    Ok(blender) => report.blender = Some(blender),
                    Err(problem) => report.problem = Some(problem),
                }
            }
            Ok(Source::Ready(blender)) => report.blender = Some(blender),
            Ok(Source::Install { python, .. }) => report.installer = Some(python),
            Err(problem) => report.problem = Some(problem),
        }
        report
    }

    /// Returns a Blender, first installing the wheel if there is none.
    ///
    /// Any number of processes may call this at once, and the future may be dropped at any point.
    pub async fn ensure(
        &self,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Blender, SetupError> {
        self.locate(&mut Vec::new()).await?.obtain(progress).await
    }

    pub(crate) async fn locate(
        &self,
        passed_over: &mut Vec<SetupError>,
    ) -> Result<Source, SetupError> {
        if let Some(named) = &self.executable {
            let path = self.search(named).into_iter().next().ok_or_else(|| {
                SetupError::Unusable { path: named.clone(), reason: "no such program".into() }
            })?;
            return probe::identify(&path).await.map(Source::Ready);
        }
        for path in self.candidates(&["blender"], platform::blenders) {
            match probe::identify(&path).await {
                Ok(blender) => return Ok(Source::Ready(blender)),
                Err(reason) => passed_over.push(reason),
            }
        }
        let wheel = self.wheel()?;
        if let Some(blender) = wheel.verified() {
            return Ok(Source::Ready(blender));
        }
        let pythons = self.candidates(&["python3.11", "python3", "python"], platform::pythons);
        match probe::installer(pythons).await {
            Ok(python) => Ok(Source::Install { wheel, python }),
            Err(probe::NoInstaller::WithoutVenv(python)) => Err(platform::missing_venv(python)),
            Err(probe::NoInstaller::NoPython) => Err(platform::missing_python(passed_over.clone())),
        }
    }

    fn wheel(&self) -> Result<Wheel, SetupError> {
        let homeless = || SetupError::Install("this user has no home folder to keep it in".into());
        self.cache.as_deref().map(Wheel::in_cache).ok_or_else(homeless)
    }

    /// The programs with one of these names on the search path, then those in the usual places.
    fn candidates(&self, names: &[&str], usual: fn() -> Vec<PathBuf>) -> Vec<PathBuf> {
        let usual = if self.usual_places { usual() } else { Vec::new() };
        let wanted = names.iter().map(PathBuf::from).chain(usual);
        let mut found: Vec<_> = wanted.flat_map(|name| self.search(&name)).collect();
        let mut seen = std::collections::HashSet::new();
        found.retain(|path| seen.insert(path.canonicalize().ok()));
        found
    }

    fn search(&self, name: &Path) -> Vec<PathBuf> {
        let here = env::current_dir().unwrap_or_default();
        let found = which::which_in_all(name, Some(&self.search_path), &here);
        found.into_iter().flatten().map(|path| here.join(path)).collect()
    }
}

impl Source {
    pub(crate) async fn obtain(
        self,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Blender, SetupError> {
        match self {
            Self::Ready(blender) => Ok(blender),
            Self::Install { wheel, python } => wheel.install(&python, progress).await,
        }
    }
}
