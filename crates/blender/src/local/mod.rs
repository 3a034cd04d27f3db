//! The execution host that runs Blender on this machine.

mod dialogue;
mod job;
mod ledger;
mod pool;
mod record;

use std::{
    collections::HashMap,
    fmt,
    path::{self, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use bytes::Bytes;
use futures::FutureExt;
use ngram_protocol::{
    blender::{Discover, Revision, State, Status, Stop},
    value::{NonBlank, ProjectId},
};
use parking_lot::Mutex;
use tokio::sync::broadcast::{self, error::RecvError};

use crate::{
    Artifact, Capabilities, Error, Event, ExecutionHost, Job, NewProject, Observer, Task,
    draft::blocking,
    setup::{Blender, Setup, Source},
    store::{Store, now, random_id},
};
use job::Run;
use ledger::{Ledger, Ticket};
use pool::Pool;
pub use pool::WorkerLimits;
use record::Account;

/// Keeps projects in a folder, and runs a Blender process for each that is in use.
///
/// Dropping it kills those processes. It needs a Tokio runtime with I/O and time enabled.
pub struct LocalHost {
    store: Store,
    workspace: PathBuf,
    setup: Setup,
    pool: Arc<Pool>,
    ledgers: Mutex<HashMap<ProjectId, Arc<Ledger>>>,
    /// What each executable, or none, has led to. Finding out again would mean starting it.
    located: Mutex<HashMap<Option<PathBuf>, Blender>>,
}

impl LocalHost {
    /// A host for the projects in `folder`. Touches no file and starts nothing.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        let root = path::absolute(&folder).unwrap_or(folder);
        let store = Store { root: root.clone() };
        Self {
            workspace: root,
            setup: Setup::from_env(),
            pool: Arc::new(Pool::new(WorkerLimits::default(), store.lobby())),
            store,
            ledgers: Mutex::default(),
            located: Mutex::default(),
        }
    }

    /// Looks for Blender as `setup` says, instead of as the environment does.
    #[must_use]
    pub fn with_setup(self, setup: Setup) -> Self {
        Self { setup, ..self }
    }

    /// Gives scripts this absolute path as `workspace`, instead of the projects' own folder.
    #[must_use]
    pub fn with_workspace(self, workspace: impl Into<PathBuf>) -> Self {
        Self { workspace: workspace.into(), ..self }
    }

    /// Keeps more or fewer workers than the default.
    #[must_use]
    pub fn with_limits(self, limits: WorkerLimits) -> Self {
        Self { pool: Arc::new(Pool::new(limits, self.store.lobby())), ..self }
    }

    /// What a copy of `project` lacks if it stands at `since`, and where it then stands. A job may
    /// be running. Nothing is new if the two marks are equal.
    pub async fn export(
        &self,
        project: &ProjectId,
        since: crate::Mark,
    ) -> Result<(Vec<u8>, crate::Mark), Error> {
        let project = self.ledger(project)?.project.clone();
        blocking(move || project.export(&since)).await
    }

    /// Rebuilds a project that this host lacks from its exports, oldest first. Nothing else may be
    /// asked of the project meanwhile. Returns the mark from which to export next.
    pub async fn import(
        &self,
        project: &ProjectId,
        exports: impl futures::Stream<Item = Result<Vec<u8>, Error>>,
    ) -> Result<crate::Mark, Error> {
        let apply = |increment: Vec<u8>| {
            let (store, id) = (self.store.clone(), project.clone());
            blocking(move || store.import(&id, &increment))
        };
        futures::TryStreamExt::try_for_each(exports, apply).await?;
        let project = self.ledger(project)?.project.clone();
        blocking(move || project.mark()).await
    }

    /// Has the next project with this id number its revisions after `last`, which a deleted one
    /// reached on another host.
    pub fn carry_on(&self, project: &ProjectId, last: u64) -> Result<(), Error> {
        self.store.carry_on(project, last)
    }

    fn ledger(&self, id: &ProjectId) -> Result<Arc<Ledger>, Error> {
        let mut ledgers = self.ledgers.lock();
        if let Some(ledger) = ledgers.get(id).filter(|ledger| ledger.project.exists()) {
            return Ok(ledger.clone());
        }
        // If the project was known, its folder has been deleted since.
        ledgers.remove(id);
        self.pool.take(id);
        let ledger = Arc::new(Ledger::new(self.store.open(id)?));
        ledgers.insert(id.clone(), ledger.clone());
        Ok(ledger)
    }

    fn setup_for(&self, executable: Option<&NonBlank<4096>>) -> Setup {
        let named = executable.map(|name| PathBuf::from(&**name));
        Setup { executable: named.or_else(|| self.setup.executable.clone()), ..self.setup.clone() }
    }

    async fn locate(&self, executable: Option<&NonBlank<4096>>) -> Result<Source, Error> {
        let setup = self.setup_for(executable);
        let known = self.located.lock().get(&setup.executable).cloned();
        if let Some(blender) = known.filter(|blender| blender.path.exists()) {
            return Ok(Source::Ready(blender));
        }
        let refusal = if executable.is_some() { Error::Executable } else { Error::Unavailable };
        let source = setup.locate(&mut Vec::new()).await.map_err(refusal)?;
        if let Source::Ready(blender) = &source {
            self.located.lock().insert(setup.executable, blender.clone());
        }
        Ok(source)
    }
}

#[async_trait]
impl ExecutionHost for LocalHost {
    async fn capabilities(&self, request: Discover) -> Result<Capabilities, Error> {
        let setup = self.setup_for(request.executable.as_ref()).survey().await;
        Ok(Capabilities { setup, workspace: self.workspace.clone() })
    }

    async fn create(&self, project: NewProject) -> Result<Status, Error> {
        let NewProject { project_id, name, blend, blend_folder } = project;
        let made_up = || random_id()[..16].parse().expect("hex digits are a valid id");
        let id = project_id.unwrap_or_else(made_up);
        // This also forgets a project of the same id whose folder has been deleted.
        if self.ledger(&id).is_ok() {
            return Err(Error::ProjectExists(id));
        }
        self.store.create(&id, name.as_deref().unwrap_or("Untitled"), blend, blend_folder).await?;
        self.status(&id).await
    }

    async fn run(&self, job: Job, observer: &dyn Observer) -> Result<Status, Error> {
        let Job { options, task } = job;
        let ledger = self.ledger(&options.project_id)?;
        match &task {
            Task::Render(render) => render.check()?,
            Task::Revert(revision) => ledger.project.check_revision(*revision)?,
            _ => {}
        }
        let early_stops = ledger.early_stops();
        let source = self.locate(options.executable.as_ref()).await?;

        let timeout = options.timeout();
        let id = options.request_id.map_or_else(random_id, String::from);
        let ticket = ledger.admit(id, task, |task, claim| {
            let (pool, project) = (self.pool.clone(), ledger.project.clone());
            let workspace = self.workspace.clone();
            Run { pool, project, workspace, claim, task, timeout }.finish(source).boxed()
        })?;
        let account = match ticket {
            Ticket::Live { record, work, events } => {
                early_stops.apply_to(&record);
                tokio::join!(work, relay(events, observer));
                record.read()
            }
            Ticket::Ended(account) => account,
        };
        account.status(&ledger.project)
    }

    async fn status(&self, project: &ProjectId) -> Result<Status, Error> {
        self.ledger(project)?.status()
    }

    async fn outcome(&self, project: &ProjectId, job: Option<&str>) -> Result<Status, Error> {
        self.ledger(project)?.outcome(job)
    }

    async fn projects(&self) -> Result<Vec<Status>, Error> {
        let status = |id| {
            let status = self.ledger(&id).and_then(|ledger| ledger.status());
            status.unwrap_or_else(|error| unreadable(id, &error))
        };
        Ok(self.store.ids()?.into_iter().map(status).collect())
    }

    async fn stop(&self, Stop { project_id, request_id }: Stop) -> Result<Status, Error> {
        let ledger = self.ledger(&project_id)?;
        ledger.stop(request_id.as_deref(), || drop(self.pool.take(&project_id))).await;
        ledger.status()
    }

    async fn history(
        &self,
        project: &ProjectId,
        newest: Option<u64>,
        count: u16,
    ) -> Result<Vec<Revision>, Error> {
        let project = self.ledger(project)?.project.clone();
        blocking(move || project.history(newest, count.into())).await
    }

    async fn delete(&self, project: &ProjectId) -> Result<(), Error> {
        let ledger = self.ledger(project)?;
        let _held = ledger.hold()?;
        self.pool.take(project);
        self.ledgers.lock().remove(project);
        self.store.delete(&ledger.project).await
    }

    async fn fetch(&self, project: &ProjectId, artifact: Artifact) -> Result<Bytes, Error> {
        let project = self.ledger(project)?.project.clone();
        blocking(move || project.fetch(&artifact)).await
    }
}

impl fmt::Debug for LocalHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LocalHost").field("folder", &self.store.root).finish_non_exhaustive()
    }
}

/// Ends when the job has ended and its last event has been heard.
async fn relay(mut events: broadcast::Receiver<Event>, observer: &dyn Observer) {
    loop {
        match events.recv().await {
            Ok(event) => observer.notify(event).await,
            Err(RecvError::Lagged(_)) => {}
            Err(RecvError::Closed) => return,
        }
    }
}

/// Stands in a listing for a project that cannot be read, so that it does not hide the others.
fn unreadable(id: ProjectId, error: &Error) -> Status {
    let account = Account { error: Some(error.to_string()), ..Account::new(State::Failed, now()) };
    account.bare_status(id.clone(), id.to_string())
}
