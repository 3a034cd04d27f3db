//! What `ar_blender` answers.

use ngram_blender::{Artifact, Capabilities, ExecutionHost};
use ngram_protocol::{
    blender::{PROTOCOL, RenderProjection, RenderRecord, Route, State, Status},
    value::ProjectId,
    world::Findings,
};
use ngram_session::NoSurface;
use ngram_tools::{Failure, FailureCode, Image, ImageFormat, ToolResult};
use serde::Serialize;
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

const COMMANDS: [&str; 13] = [
    "capabilities",
    "create",
    "execute",
    "publish",
    "status",
    "stop",
    "show",
    "render",
    "inspect",
    "api",
    "history",
    "revert",
    "delete",
];

const HELP: &str = "\
create a project, then execute Python in it. Metres, Z up; the world's front view looks from -Y. \
A script has bpy; workspace, the pathlib.Path of the user's files; publish(), which saves a revision and shows it in the world at once; and \
render_view(**options), which takes the options of render and attaches the picture. Set `result` \
to return JSON. Globals last from one script to the next while Blender stays up. A script that \
succeeds is published when it ends; one that fails loses the edits that it had not published. \
The world shows what a render would, with procedural materials baked, but no lights, cameras, hair \
or volumes; `snapshot.warnings` lists every difference, and `findings` what looks wrong. inspect \
reads the scene; api looks up bpy names in this Blender; history and revert go back. \
Name your objects: ar_request_capture frames one by name as `node`.";

/// How many projects `capabilities` names.
const NAMED_PROJECTS: usize = 128;
/// How many objects a reply lists, so that they leave room for what the script has to say.
const LISTED_OBJECTS: usize = 48;

/// A project's status, and what a surface made of it.
pub(super) struct Reply {
    pub(super) status: Status,
    /// Where the chosen surface finds the project's files.
    pub(super) route: Option<Route>,
    /// The answer to the preview, if one was sent.
    pub(super) delivered: Option<ToolResult>,
    /// What the project is doing now, whichever job `status` is about.
    pub(super) state: State,
    /// What the world finds wrong with the latest revision, if it has looked.
    pub(super) findings: Option<Findings>,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Body<'a> {
    ok: bool,
    protocol: &'static str,
    entity_id: Option<String>,
    /// What the surface said that the model should not miss.
    world_note: Option<&'a str>,
    #[serde(flatten)]
    findings: Option<&'a Findings>,
    #[serde(flatten)]
    status: &'a Status,
    spatial_delivery: Option<String>,
    skybox: Option<Value>,
    images: Option<Value>,
}

impl Reply {
    pub(super) fn new(status: Status) -> Self {
        let state = status.state;
        Self { status: abridged(status), route: None, delivered: None, state, findings: None }
    }

    /// The same delivery, beside the outcome of one job.
    pub(super) fn about(self, job: Status) -> Self {
        Self { status: abridged(job), ..self }
    }

    /// The answer to a question about the project, which succeeds whatever its job did.
    pub(super) fn completed(self) -> ToolResult {
        self.with_images(Vec::new())
    }

    /// An answer that stands or falls with the delivery.
    pub(super) fn into_delivery(self) -> ToolResult {
        let result = self.body(&[]);
        ToolResult { result, ..self.delivered.unwrap_or_else(|| Failure::from(NoSurface).into()) }
    }

    /// An answer that stands or falls with the job, and carries its pictures.
    pub(super) async fn verdict(self, host: &dyn ExecutionHost) -> Result<ToolResult, Failure> {
        let Status { project_id, state, job_id, error, renders, snapshot, .. } = &self.status;
        let failure = match state {
            State::Ready => {
                let mut images = Vec::new();
                for render in renders {
                    let jpeg = host.fetch(project_id, Artifact::Render(render.render_id.clone()));
                    let (label, bytes) = (label(render), jpeg.await?.into());
                    images.push(Image { label, format: ImageFormat::Jpeg, bytes });
                }
                return Ok(self.with_images(images));
            }
            State::Working => {
                let status = ngram_tools::Status::Accepted;
                return Ok(ToolResult { status, ..self.completed() });
            }
            State::Failed => {
                Failure::new(FailureCode::JobFailed, error.as_deref().unwrap_or("The job failed."))
            }
            State::Stopped if job_id.is_none() => return Ok(self.completed()),
            State::Stopped => {
                let latest = snapshot.as_ref().map_or("has no revision".into(), |snapshot| {
                    format!("is at revision {}", snapshot.revision)
                });
                Failure::new(
                    FailureCode::Cancelled,
                    format!("The job was stopped. The project {latest}."),
                )
            }
        };
        let mut failed = self.completed();
        failed.result["ok"] = false.into();
        Ok(ToolResult { status: ngram_tools::Status::Failed, error: Some(failure), ..failed })
    }

    fn with_images(self, images: Vec<Image>) -> ToolResult {
        let result = self.body(&images);
        let session_id = self.delivered.and_then(|delivered| delivered.session_id);
        ToolResult { session_id, images, ..ToolResult::completed(result) }
    }

    fn body(&self, images: &[Image]) -> Value {
        let Self { status, route, delivered, findings, .. } = self;
        let is_panorama = |it: &&RenderRecord| it.projection == RenderProjection::Equirectangular;
        let skybox = route.as_ref().zip(status.renders.iter().rfind(is_panorama));
        let attached = |image: &Image| json!({"label": image.label, "attached": true});
        json!(Body {
            ok: status.state != State::Failed,
            protocol: PROTOCOL,
            entity_id: route.as_ref().filter(|_| delivered.is_some()).map(Route::entity_id),
            world_note: delivered.as_ref().and_then(remark),
            findings: findings.as_ref(),
            status,
            spatial_delivery: delivered.as_ref().map(ToString::to_string),
            skybox: skybox.map(|(route, panorama)| {
                let url = route.render(&panorama.render_id);
                // A sky's middle faces +X, and the render's faces Blender's +Y, the world's -Z.
                let rotation = std::f64::consts::FRAC_PI_2;
                json!({"sky": {"type": "panorama", "format": "image", "url": url, "rotation": rotation}})
            }),
            images: (!images.is_empty()).then(|| images.iter().map(attached).collect()),
        })
    }
}

fn abridged(mut status: Status) -> Status {
    status.snapshot.iter_mut().for_each(|snapshot| snapshot.objects.truncate(LISTED_OBJECTS));
    status.renders.iter_mut().for_each(|render| render.objects.truncate(LISTED_OBJECTS));
    status
}

fn remark(delivered: &ToolResult) -> Option<&str> {
    let said = |key| delivered.result[key].as_str();
    let failure = delivered.error.as_ref().map(|failure| &*failure.message);
    failure.or_else(|| said("error")).or_else(|| said("note"))
}

fn label(render: &RenderRecord) -> String {
    let style = format!("{:?}", render.style).to_lowercase();
    format!("Cycles {style} render {} (Z up)", render.render_id)
}

/// What a job that changes nothing has found out, without the rest of the project's status.
pub(super) fn answer(Status { project_id, snapshot, result, .. }: Status) -> ToolResult {
    let revision = snapshot.map(|snapshot| snapshot.revision);
    let body =
        json!({"ok": true, "project_id": project_id, "revision": revision, "result": result});
    ToolResult::completed(body)
}

pub(super) fn deleted(project: &ProjectId, was_shown: bool) -> ToolResult {
    let body =
        json!({"ok": true, "project_id": project, "deleted": true, "entity_removed": was_shown});
    ToolResult::completed(body)
}

/// Every project, without the long parts that `status` gives for one.
pub(super) fn projects(projects: Vec<Status>) -> ToolResult {
    let brief = |mut status: Status| {
        status.snapshot.iter_mut().for_each(|snapshot| snapshot.objects.clear());
        let (output, result, renders) = Default::default();
        Reply::new(Status { output, result, renders, ..status }).body(&[])
    };
    let projects: Value = projects.into_iter().map(brief).collect();
    ToolResult::completed(json!({"ok": true, "projects": projects}))
}

pub(super) fn capabilities(capabilities: Capabilities, projects: &[Status]) -> ToolResult {
    let Capabilities { setup, workspace } = capabilities;
    let named = |it: &Status| json!({"project_id": it.project_id, "name": it.name});
    ToolResult::completed(json!({
        "ok": true,
        "protocol": PROTOCOL,
        "installed": setup.blender.is_some(),
        "executable": setup.blender.as_ref().map(|blender| blender.path.to_string_lossy()),
        "version": setup.blender.as_ref().map(|blender| blender.version),
        "installs_on_first_job": setup.installer.is_some(),
        "problem": setup.problem.map(|problem| problem.to_string()),
        "workspace": workspace.to_string_lossy(),
        "projects": projects.iter().take(NAMED_PROJECTS).map(named).collect::<Value>(),
        "project_count": projects.len(),
        "commands": COMMANDS,
        "help": HELP,
    }))
}
