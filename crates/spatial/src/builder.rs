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
    #[cfg(feature = "server")]
    pub(crate) shell: Option<PathBuf>,
    #[cfg(feature = "server")]
    pub(crate) mind: Option<crate::Mind>,
    #[cfg(feature = "gateway")]
    pub(crate) motion: Option<Arc<dyn ngram_gateway::MotionProvider>>,
    #[cfg(feature = "nats")]
    pub(crate) nats: Option<(ngram_nats::Broker, crate::Surfaces)>,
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

    /// The `shell.yaml`, or its folder, that gives the served agent its name, body, voice, prompt
    /// and mind. By default, the one in the data folder, if there is one.
    #[cfg(feature = "server")]
    pub fn shell(mut self, path: impl AsRef<Path>) -> Self {
        self.shell = Some(path.as_ref().into());
        self
    }

    /// What answers the people who talk to the served agent. It outranks the shell's.
    #[cfg(feature = "server")]
    pub fn mind(mut self, mind: crate::Mind) -> Self {
        self.mind = Some(mind);
        self
    }

    /// Who makes the clips of `ar_generate_motion`. Without one, that tool fails at once.
    #[cfg(feature = "gateway")]
    pub fn motion(mut self, provider: Arc<dyn ngram_gateway::MotionProvider>) -> Self {
        self.motion = Some(provider);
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

    /// Runs `ar_blender` on the workers of `broker`, and shares or drives surfaces through it.
    /// [`build`](Self::build) then needs a Tokio runtime, but not the broker to be up.
    #[cfg(feature = "nats")]
    pub fn nats(mut self, broker: ngram_nats::Broker, surfaces: crate::Surfaces) -> Self {
        self.without_stage |= matches!(surfaces, crate::Surfaces::Drive(_));
        self.nats = Some((broker.clone(), surfaces));
        self.blender(Arc::new(ngram_nats::Pool::new(broker)))
    }

    /// Makes a Blender worker for other machines instead, on the same folders. Any number may
    /// share those, with each other and with their owner.
    #[cfg(feature = "nats")]
    pub async fn worker(self, broker: &ngram_nats::Broker) -> Result<ngram_nats::Worker, Error> {
        let folder = Folder::locate(self.data_dir.as_deref())?;
        let workspace = open_workspace(self.workspace, &folder)?;
        Ok(ngram_nats::Worker::join(broker, &folder, workspace.root(), Default::default()).await?)
    }

    /// Takes the data folder and reads the world in it, which blocks. Starts no Blender.
    ///
    /// Calls need a Tokio runtime with I/O and time enabled.
    pub fn build(self) -> Result<Spatial, Error> {
        let folder = Folder::own(Folder::locate(self.data_dir.as_deref())?)?;
        #[cfg(any(feature = "agent", feature = "gateway"))]
        let faculties = crate::faculties::Faculties {
            #[cfg(feature = "agent")]
            history: ngram_agent::History::at(folder.path().join("history.json")),
            #[cfg(feature = "server")]
            persona: self.persona()?,
            #[cfg(feature = "gateway")]
            motion: self.motion,
            #[cfg(feature = "nats")]
            node: None,
        };
        let workspace = open_workspace(self.workspace, folder.path())?;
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
            #[cfg(feature = "stage")]
            stage: None,
            #[cfg(feature = "viewer")]
            journal: Default::default(),
            #[cfg(any(feature = "agent", feature = "gateway"))]
            faculties,
            folder,
        };
        #[cfg(feature = "stage")]
        let parts = if self.without_stage { parts } else { with_stage(parts, self.stage)? };
        // Last, so that other nodes never see this one without its stage.
        #[cfg(feature = "nats")]
        let parts = {
            let join = |(broker, it)| crate::far::Node::new(broker, it, parts.router.clone());
            let node = self.nats.map(join);
            Parts { faculties: crate::faculties::Faculties { node, ..parts.faculties }, ..parts }
        };
        Ok(Spatial(Arc::new(parts)))
    }
}

fn open_workspace(named: Option<PathBuf>, data_dir: &Path) -> Result<Workspace, Error> {
    let files = named.unwrap_or_else(|| data_dir.join("workspace"));
    Workspace::open(&files).map_err(Error::at(files))
}

#[cfg(feature = "stage")]
fn with_stage(parts: Parts, options: ngram_stage::Options) -> Result<Parts, Error> {
    let sources = ngram_stage::Sources::default().workspace(parts.workspace.clone());
    #[cfg(feature = "server")]
    let sources = parts.faculties.persona.with_far_files(sources);
    #[cfg(feature = "blender")]
    let sources = sources.route("/api/shells/", parts.studio.files());
    #[cfg(feature = "web")]
    let sources =
        sources.web(ngram_stage::Web::allowing(&parts.allowed_hosts).map_err(Error::Host)?);

    let options = options.workspace(parts.workspace.clone());
    let stage = Arc::new(options.open(&parts.folder.path().join("stage"), Arc::new(sources))?);
    let connection = parts.router.connect(crate::STAGE.into(), stage.clone());
    Ok(Parts { stage: Some((stage, connection)), ..parts })
}
