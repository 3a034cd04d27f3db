//! Takes news of a Blender project to the caller and to the caller's surface.

use async_trait::async_trait;
use ngram_adapter::Delivery;
use ngram_blender::{Event, Observer, setup};
use ngram_protocol::{
    blender::{Route, State, Status},
    value::ProjectId,
};
use ngram_session::{NoSurface, Router, Session};
use ngram_tools::{Caller, Failure, FailureCode, Progress, ToolResult};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::reply::Reply;
use crate::{STAGE, toolbox::send};

pub(super) struct Courier {
    router: Router,
    caller: Caller,
    delivery: Option<Delivery>,
}

/// A revision that a surface can be told about.
#[derive(Clone)]
struct Parcel {
    project: ProjectId,
    name: String,
    revision: u64,
}

impl Courier {
    pub(super) fn new(router: Router, caller: Caller, delivery: Option<Delivery>) -> Self {
        Self { router, caller, delivery }
    }

    pub(super) fn delivering(self, delivery: Delivery) -> Self {
        Self { delivery: Some(delivery), ..self }
    }

    /// Chosen afresh each time, because a surface may connect or leave during a job.
    fn session(&self) -> Result<Session, NoSurface> {
        self.router.choose(self.caller.origin())
    }

    /// Tells the surface how the project stands, and adds what came of that to `status`.
    pub(super) async fn report(&self, status: Status) -> Reply {
        let Ok(session) = self.session() else { return Reply::new(status) };
        let mut delivered = None;
        if let (Some(delivery), Some(snapshot)) = (self.delivery, &status.snapshot) {
            let (project, name) = (status.project_id.clone(), status.name.clone());
            let parcel = Parcel { project, name, revision: snapshot.revision };
            delivered = Some(parcel.deliver(&session, delivery, status.state).await);
            // The stage outlasts other surfaces, and a model that it shows must not go stale.
            let is_stage = |session: &Session| *session.id() == STAGE.into();
            if !is_stage(&session)
                && let Some(stage) = self.router.choose(Some(&STAGE.into())).ok().filter(is_stage)
            {
                let _ = parcel.deliver(&stage, Delivery::StateOnly, status.state).await;
            }
        }
        let route = route(&session, &status.project_id).ok();
        Reply { route, delivered, ..Reply::new(status) }
    }

    /// An observer for one job on `project`.
    pub(super) fn escort(&self, project: ProjectId) -> Escort<'_> {
        Escort { courier: self, project, trail: Mutex::default() }
    }
}

impl Parcel {
    async fn deliver(&self, session: &Session, delivery: Delivery, state: State) -> ToolResult {
        let Self { project, name, revision } = self;
        match route(session, project) {
            Ok(route) => {
                send(session, ngram_adapter::preview(delivery, &route, name, *revision, state))
                    .await
            }
            Err(failure) => failure.into(),
        }
    }
}

fn route(session: &Session, project: &ProjectId) -> Result<Route, Failure> {
    let shell = session.describe().shell;
    Route::new(&shell, project.clone()).ok_or_else(|| {
        let rule = "lower-case letters, digits and \"-\"";
        Failure::new(FailureCode::SurfaceError, format!("The shell {shell:?} is not {rule}."))
    })
}

/// Delivers each revision of a running job as it is published.
pub(super) struct Escort<'a> {
    courier: &'a Courier,
    project: ProjectId,
    trail: Mutex<Trail>,
}

#[derive(Default)]
struct Trail {
    /// The latest revision that was sent as `working`, and where it went.
    latest: Option<(Session, Parcel)>,
    /// A surface that did not answer once is not made to time out for every revision.
    unanswered: bool,
}

impl Escort<'_> {
    /// The job has ended, and its caller will report how.
    pub(super) fn dismiss(self) {
        self.trail.lock().latest = None;
    }

    async fn published(&self, parcel: Parcel) {
        let (Some(delivery), Ok(session)) = (self.courier.delivery, self.courier.session()) else {
            return;
        };
        if self.trail.lock().unanswered {
            return;
        }
        self.trail.lock().latest = Some((session.clone(), parcel.clone()));
        let delivered = parcel.deliver(&session, delivery, State::Working).await;
        self.trail.lock().unanswered = delivered.status == ngram_tools::Status::Unknown;
    }
}

#[async_trait]
impl Observer for Escort<'_> {
    async fn notify(&self, event: Event) {
        let report = |message| self.courier.caller.report(Progress { message, bytes: None });
        match event {
            Event::Started { .. } => report(format!("working on {}", self.project)),
            Event::Installing(step) => self.courier.caller.report(installing(&step)),
            Event::Published { name, snapshot } => {
                let (project, revision) = (self.project.clone(), snapshot.revision);
                self.published(Parcel { project, name, revision }).await;
                report(format!("published revision {revision} of {}", self.project));
            }
        }
    }
}

/// A cancelled call must not leave the surface showing a job that runs for ever.
impl Drop for Escort<'_> {
    fn drop(&mut self) {
        let latest = self.trail.get_mut().latest.take();
        if let (Some((session, parcel)), Ok(runtime)) = (latest, Handle::try_current()) {
            runtime.spawn(async move {
                parcel.deliver(&session, Delivery::StateOnly, State::Stopped).await
            });
        }
    }
}

/// A step of Blender's installation, as a caller hears of it.
pub fn installing(step: &setup::Progress) -> Progress {
    let bytes = match *step {
        setup::Progress::Downloading { bytes, total, .. } => Some((bytes, total)),
        _ => None,
    };
    Progress { message: step.to_string(), bytes }
}
