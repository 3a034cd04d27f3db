//! Puts the parts together.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

#[cfg(feature = "blender")]
use ngram_blender::{ExecutionHost, LocalHost};
use ngram_session::Router;
use ngram_workspace::Workspace;

#[cfg(feature = "blender")]
use crate::studio::Studio;
use crate::{Error, Spatial, folder::Folder, toolbox::Parts};

/// The choices for a [`Spatial`]. Every one has a default.
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    pub(crate) data_dir: Option<PathBuf>,
    pub(crate) workspace: Option<PathBuf>,
    pub(crate) allowed_hosts: Vec<String>,
    without_stage: bool,
    #[cfg(feature = "stage")]
    stage: ngram_stage::Options,
    #[cfg(feature = "blender")]
    host: Option<Arc<dyn ExecutionHost>>,
}

impl Builder {
    /// Where the world and the Blender projects are kept. By default, `ngram-spatial` in the
    /// platform's data folder.
    pub fn data_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.data_dir = Some(folder.as_ref().into());
        self
    }

    /// The one folder of files that tools may name. By default, `workspace` in the data folder.
    pub fn workspace(mut self, folder: impl AsRef<Path>) -> Self {
        self.workspace = Some(folder.as_ref().into());
        self
    }

    /// Lets the stage load models from `host`, a name or an IP address, though it is not public.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.allowed_hosts.push(host.into());
        self
    }

    /// Leaves out the built-in surface, so that actions go only to surfaces that connect.
    pub fn without_stage(mut self) -> Self {
        self.without_stage = true;
        self
    }

    /// Runs programs on `host`, instead of on this executable. Tests need that, having no `main`.
    #[cfg(feature = "stage")]
    pub fn programs(mut self, host: ngram_stage::script::Host) -> Self {
        self.stage = self.stage.programs(host);
        self
    }

    /// Runs `ar_blender` on `host`, instead of on a Blender found or installed on this machine.
    #[cfg(feature = "blender")]
    pub fn blender(mut self, host: Arc<dyn ExecutionHost>) -> Self {
        self.host = Some(host);
        self
    }

    /// Takes the data folder and reads the world in it, which blocks. Starts no Blender.
    ///
    /// Calls need a Tokio runtime with I/O and time enabled.
    pub fn build(self) -> Result<Spatial, Error> {
        let folder = Folder::own(Folder::locate(self.data_dir.as_deref())?)?;
        let files = self.workspace.unwrap_or_else(|| folder.path().join("workspace"));
        let workspace = Workspace::open(&files).map_err(Error::at(files))?;
        let router = Router::default();
        #[cfg(feature = "blender")]
        let host = self.host.unwrap_or_else(|| {
            Arc::new(LocalHost::new(folder.path().join("blender")).with_workspace(workspace.root()))
        });

        let parts = Parts {
            #[cfg(feature = "blender")]
            studio: Studio::new(host, router.clone(), workspace.clone()),
            router,
            workspace,
            allowed_hosts: self.allowed_hosts,
            stage: None,
            folder,
        };
        #[cfg(feature = "stage")]
        let parts = if self.without_stage { parts } else { with_stage(parts, self.stage)? };
        Ok(Spatial(Arc::new(parts)))
    }
}

#[cfg(feature = "stage")]
fn with_stage(parts: Parts, options: ngram_stage::Options) -> Result<Parts, Error> {
    let sources = ngram_stage::Sources::default().workspace(parts.workspace.clone());
    #[cfg(feature = "blender")]
    let sources = sources.route("/api/shells/", parts.studio.files());
    #[cfg(feature = "web")]
    let sources =
        sources.web(ngram_stage::Web::allowing(&parts.allowed_hosts).map_err(Error::Host)?);

    let stage = options.open(&parts.folder.path().join("stage"), Arc::new(sources))?;
    Ok(Parts { stage: Some(parts.router.connect(crate::STAGE.into(), Arc::new(stage))), ..parts })
}
