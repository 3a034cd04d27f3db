//! Takes news of a Blender project to the caller and to the caller's surface.

use async_trait::async_trait;
use ngram_adapter::Delivery;
use ngram_blender::{Event, Observer, setup};
use ngram_protocol::{
    Action,
    blender::{Route, State, Status},
    value::ProjectId,
};
use ngram_session::{NoSurface, Router, Session};
use ngram_tools::{Caller, Failure, FailureCode, Progress, ToolResult};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::{audit, reply::Reply};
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

    fn stage_besides(&self, session: &Session) -> Option<Session> {
        let stage = self.router.choose(Some(&STAGE.into())).ok()?;
        (*stage.id() == STAGE.into() && stage.id() != session.id()).then_some(stage)
    }

    /// Tells the surface how the project stands, and adds what came of that to `status`.
    pub(super) async fn report(&self, status: Status) -> Reply {
        let Ok(session) = self.session() else { return Reply::new(status) };
        let mut delivered = None;
        if let (Some(delivery), Some(snapshot)) = (self.delivery, &status.snapshot) {
            let parcel = Parcel::of(&status, snapshot.revision);
            delivered = Some(parcel.deliver(&session, delivery, status.state).await);
            // The stage outlasts other surfaces, and a model that it shows must not go stale.
            if let Some(stage) = self.stage_besides(&session) {
                let _ = parcel.deliver(&stage, Delivery::StateOnly, status.state).await;
            }
        }
        let route = route(&session, &status.project_id).ok();
        Reply { route, delivered, ..Reply::new(status) }
    }

    /// Waits for a delivered model to load, and adds what the world finds wrong with it. Only a
    /// stage can tell.
    pub(super) async fn audit(&self, mut reply: Reply) -> Reply {
        let Reply { status, route: Some(route), delivered: Some(delivered), findings, state } =
            &mut reply
        else {
            return reply;
        };
        let is_shown = delivered.result["detached"] == false && route.shell == STAGE;
        let revision = status.snapshot.as_ref().filter(|_| is_shown).map(|it| it.revision);
        let (Some(revision), Ok(session)) = (revision, self.session()) else { return reply };

        let found = audit::findings(&session, route).await;
        let parcel = Parcel::of(status, revision);
        let mut link = parcel.deliver(&session, Delivery::StateOnly, *state).await;
        if status.snapshot.as_mut().is_some_and(|snapshot| audit::compare(snapshot, &link)) {
            *findings = found;
        }
        if let Some(fields) = link.result.as_object_mut() {
            fields.extend(delivered.result.get("note").map(|note| ("note".into(), note.clone())));
            *delivered = link;
        }
        reply
    }

    /// Takes a project's model out of the world. Returns whether it was there.
    pub(super) async fn withdraw(&self, project: &ProjectId) -> bool {
        let Ok(session) = self.session() else { return false };
        let mut removed = false;
        for session in self.stage_besides(&session).into_iter().chain([session]) {
            let Ok(route) = route(&session, project) else { continue };
            let remove = Action::RemoveObject { object_id: route.entity_id() };
            removed |= send(&session, remove).await.error.is_none();
        }
        removed
    }

    /// An observer for one job on `project`.
    pub(super) fn escort(&self, project: ProjectId) -> Escort<'_> {
        Escort { courier: self, project, trail: Mutex::default() }
    }
}

impl Parcel {
    fn of(status: &Status, revision: u64) -> Self {
        Self { project: status.project_id.clone(), name: status.name.clone(), revision }
    }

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
        let rule = "1 to 64 lower-case letters, digits and \"-\"";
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
            Event::Published { name, revision, is_last } => {
                // The last goes with the news of how the job ended.
                if !is_last {
                    self.published(Parcel { project: self.project.clone(), name, revision }).await;
                }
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
