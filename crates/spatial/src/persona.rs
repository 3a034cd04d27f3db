//! Who the served Entity is: its shell, and what thinks for it.

use std::{env, sync::Arc, time::Duration};

use async_trait::async_trait;
use ngram_gateway::{Entity, Gateway, Remote};
use ngram_protocol::wire::AgentError;
use ngram_session::{Binding, Router, Turn, TurnError};
use ngram_tools::Group;

use crate::{
    Builder, Error, STAGE, ShellFile, Spatial,
    folder::Folder,
    shell::{DEFAULT_NAME, SHELL_FILE},
};

/// The slug that a far Entity names its Blender projects by, to keep them apart from ours.
const REMOTE: &str = "remote";
const URL_VARIABLE: &str = "NGRAM_AR_ENTITY_BRIDGE_URL";
const TOKEN_VARIABLE: &str = "NGRAM_AR_ENTITY_BRIDGE_TOKEN";
/// A turn that models in Blender and renders takes many minutes.
const TURN_DEADLINE: Duration = Duration::from_secs(30 * 60);

/// What thinks for the served Entity.
#[derive(Clone)]
#[non_exhaustive]
pub enum Mind {
    /// A model, with these tools. What is unset comes from the shell, then from the environment.
    #[cfg(feature = "agent")]
    Model(ngram_agent::Settings),
    /// An Entity elsewhere, with tools of its own. The stage is its surface.
    Bridge {
        /// By default, `NGRAM_AR_ENTITY_BRIDGE_URL`.
        url: Option<String>,
        /// By default, `NGRAM_AR_ENTITY_BRIDGE_TOKEN`.
        token: Option<String>,
    },
}

/// The shell and the mind that a [`Builder`]'s choices come to.
#[derive(Default)]
#[non_exhaustive]
pub struct Persona {
    /// The shell, if there is one.
    pub shell: Option<ShellFile>,
    /// The mind, if there is one, with all that the shell and the environment add to it.
    pub mind: Option<Mind>,
    /// The way to a mind that is across a bridge.
    pub(crate) remote: Option<Remote>,
}

impl Builder {
    /// Reads the shell, and settles the mind. Contacts nothing. [`build`](Self::build) does this too.
    pub fn persona(&self) -> Result<Persona, Error> {
        let usual = Folder::locate(self.data_dir.as_deref())?.join(SHELL_FILE);
        let path = self.shell.clone().or(usual.is_file().then_some(usual));
        let shell = path.map(|path| ShellFile::read(&path)).transpose()?;
        let written = shell.as_ref().and_then(|shell| shell.mind.clone());
        let read = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let mind = self.mind.clone().or(written.clone()).map(|mind| match (mind, written) {
            #[cfg(feature = "agent")]
            (Mind::Model(ours), Some(Mind::Model(theirs))) => {
                Mind::Model(ours.or(theirs).with_env())
            }
            #[cfg(feature = "agent")]
            (Mind::Model(ours), _) => Mind::Model(ours.with_env()),
            (Mind::Bridge { url, token }, _) => Mind::Bridge {
                url: url.or_else(|| read(URL_VARIABLE)),
                token: token.or_else(|| read(TOKEN_VARIABLE)),
            },
        });

        let mut persona = Persona { shell, mind, remote: None };
        if let Some(Mind::Bridge { url: Some(url), token }) = &persona.mind {
            let remote = Remote::new(url, token.as_deref().unwrap_or_default())?;
            let remote = remote.slug(REMOTE).reply_deadline(persona.turn_deadline());
            persona.remote = Some(self.motion.iter().cloned().fold(remote, Remote::motion));
        }
        Ok(persona)
    }
}

impl Persona {
    /// The mind in words, or why it cannot think. The tools work without it all the same.
    pub fn describe_mind(&self) -> Result<Option<String>, Error> {
        let describe = |mind: &Mind| match mind {
            #[cfg(feature = "agent")]
            Mind::Model(settings) => Ok(ngram_agent::Provider::new(settings.clone())?.to_string()),
            Mind::Bridge { url: Some(url), .. } => Ok(format!("the Entity at {url}")),
            Mind::Bridge { url: None, .. } => {
                let why = format!("give its address (--bridge, or {URL_VARIABLE})");
                Err(ngram_gateway::Error::Remote(why).into())
            }
        };
        self.mind.as_ref().map(describe).transpose()
    }

    #[cfg(feature = "stage")]
    pub(crate) fn with_far_files(&self, sources: ngram_stage::Sources) -> ngram_stage::Sources {
        let Some(remote) = self.remote.clone() else { return sources };
        sources.route(format!("/api/shells/{REMOTE}/"), Arc::new(FarFiles(remote)))
    }

    fn turn_deadline(&self) -> Duration {
        self.shell.as_ref().and_then(|shell| shell.turn_deadline).unwrap_or(TURN_DEADLINE)
    }
}

impl Spatial {
    /// The shell and the mind that [`serve`](Self::serve) gives its Entity.
    pub fn persona(&self) -> &Persona {
        &self.0.faculties.persona
    }

    /// The Entity to serve. If it has a model, that is offered `groups`.
    pub(crate) fn served_entity(&self, groups: &[Group]) -> Result<Entity, Error> {
        let persona = self.persona();
        let mut entity = self.entity(STAGE, DEFAULT_NAME)?.turn_deadline(persona.turn_deadline());
        if let Some(ShellFile { shell, folder, prompt, .. }) = &persona.shell {
            entity = entity.with_shell(shell.clone(), folder.clone()).briefing(prompt);
        }
        let binding: Arc<dyn Binding> =
            match (persona.describe_mind(), &persona.mind, &persona.remote) {
                (Err(error), ..) => Arc::new(Absent(error)),
                (.., Some(remote)) => Arc::new(remote.clone()),
                #[cfg(feature = "agent")]
                (_, Some(Mind::Model(settings)), _) => self.agent_for(settings.clone(), groups)?,
                _ => return Ok(entity),
            };
        #[cfg(not(feature = "agent"))]
        let _ = groups;
        Ok(entity.binding(binding))
    }

    /// Serves `entity`, and the Blender files of a far one.
    pub(crate) fn gateway(&self, entity: Entity) -> Result<Gateway, Error> {
        let gateway = Gateway::new(entity).workspace(self.workspace().clone());
        let Some(remote) = self.persona().remote.clone() else { return Ok(gateway) };
        Ok(gateway.entity(Entity::new(REMOTE, REMOTE, Router::default())?.remote(remote))?)
    }

    #[cfg(feature = "agent")]
    pub(crate) fn agent_for(
        &self,
        settings: ngram_agent::Settings,
        groups: &[Group],
    ) -> Result<Arc<dyn Binding>, Error> {
        let model = Arc::new(ngram_agent::Provider::new(settings)?);
        let tools = ngram_tools::Selection::new(Arc::new(self.clone()), groups.iter().copied());
        Ok(Arc::new(ngram_agent::Agent::new(model, Arc::new(tools)).history(self.history())))
    }
}

/// Stands in for a mind that cannot be had, and says why.
struct Absent(Error);

#[async_trait]
impl Binding for Absent {
    async fn turn(&self, _: Turn) -> Result<String, TurnError> {
        let why = format!("The agent is not set up: {}. Then start it again.", self.0);
        Err(TurnError::new(AgentError::AgentOffline, why))
    }
}

/// The previews of a far Entity, for the stage.
#[cfg(feature = "stage")]
struct FarFiles(Remote);

#[cfg(feature = "stage")]
#[async_trait]
impl ngram_stage::AssetSource for FarFiles {
    async fn fetch(
        &self,
        address: &str,
        limit: u64,
    ) -> Result<bytes::Bytes, ngram_stage::FetchError> {
        use ngram_protocol::blender::{Artifact, Route};

        let found = Route::split(address).and_then(|(route, it)| Some((route, Artifact::at(it)?)));
        let fetched = match found {
            Some((route, file)) => self.0.file(&route.project, &file, limit as usize).await,
            None => Err("that is no file of a Blender project".into()),
        };
        fetched.map_err(ngram_stage::FetchError::new)
    }
}
