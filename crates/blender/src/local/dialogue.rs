//! Carries one request through a worker, answering its questions on the way.

use ngram_protocol::blender::{RenderRecord, Snapshot};
use serde::Serialize;
use serde_json::Value;

use super::ledger::Claim;
use crate::{
    Event,
    draft::Draft,
    error::At,
    failure::Failure,
    shot::Shot,
    store::{BLEND, PICTURE, PREVIEW, Project, now},
    worker::{
        Worker,
        message::{DraftFiles, Loss, Outcome, Question, Reply, Request, Summary, Surveyed},
    },
};

const PREVIEW_BYTES: u64 = 256 << 20;
const LISTED_OBJECTS: usize = 256;
const LISTED_WARNINGS: usize = 16;
const KEPT_RENDERS: usize = 4;

pub(super) struct Dialogue<'a> {
    project: &'a Project,
    claim: &'a Claim,
    pub(super) worker: Worker,
    /// The latest pictures, oldest first.
    pub(super) renders: Vec<RenderRecord>,
    revision_draft: Option<Draft>,
    render_draft: Option<(Draft, Shot)>,
}

impl<'a> Dialogue<'a> {
    pub(super) fn new(project: &'a Project, claim: &'a Claim, worker: Worker) -> Self {
        Self { project, claim, worker, renders: vec![], revision_draft: None, render_draft: None }
    }

    /// Returns the request's result as JSON text.
    pub(super) async fn request(&mut self, request: Request<'_>) -> Result<String, Failure> {
        self.worker.send(&request).await?;
        loop {
            match self.worker.receive(&self.claim.record.log).await? {
                Reply::Question(question) => self.answer(question).await?,
                Reply::Outcome(Outcome::Done { json }) => return Ok(json),
                Reply::Outcome(Outcome::Unencodable { reason }) => {
                    return Err(Failure::Result(reason));
                }
                Reply::Outcome(Outcome::Raised(exception)) => {
                    return Err(Failure::Raised {
                        exception,
                        version: self.worker.blender.version,
                    });
                }
            }
        }
    }

    /// A refusal is raised in the script, at the line that asked.
    async fn answer(&mut self, question: Question) -> Result<(), Failure> {
        match question {
            Question::Draft {} => {
                let draft = self.project.draft().await?;
                let (preview, blend) = (draft.file(PREVIEW), draft.file(BLEND));
                self.revision_draft = Some(draft);
                self.reply(Ok(DraftFiles { preview, blend, listed_objects: LISTED_OBJECTS })).await
            }
            Question::Commit(summary) => {
                let snapshot = self.commit(summary).await?;
                self.reply(snapshot).await
            }
            Question::Plan { options, objects } => self.plan(options, &objects).await,
            Question::Rendered {} => {
                let record = self.keep_render().await?;
                self.reply(Ok(record)).await
            }
        }
    }

    async fn reply(&mut self, answer: Result<impl Serialize, String>) -> Result<(), Failure> {
        self.worker.send(&answer).await
    }

    async fn commit(&mut self, summary: Summary) -> Result<Result<Snapshot, String>, Failure> {
        let draft = self.revision_draft.take().ok_or(Failure::OutOfTurn)?;
        let preview = draft.file(PREVIEW);
        let bytes = preview.metadata().at(&preview)?.len();
        if bytes > PREVIEW_BYTES {
            return Ok(Err(format!(
                "the preview takes {} MiB, and the limit is {}. Use fewer subdivisions, smaller \
                 textures or shared meshes.",
                bytes.div_ceil(1 << 20),
                PREVIEW_BYTES >> 20,
            )));
        }
        let snapshot = Snapshot {
            revision: self.project.last_number().saturating_add(1),
            published_at: now(),
            bytes,
            empty: summary.empty,
            object_count: summary.object_count,
            coordinates: "Blender's: metres, Z up, relative to the parent. The preview is Y up."
                .into(),
            warnings: warnings(&summary),
            objects: summary.objects,
        };
        self.project.add_revision(draft, &snapshot).await?;
        let name = self.project.name.clone();
        self.claim.announce(Event::Published { name, snapshot: snapshot.clone() });
        Ok(Ok(snapshot))
    }

    async fn plan(&mut self, options: Value, scene: &[Surveyed]) -> Result<(), Failure> {
        let draft = self.project.draft().await?;
        let shot = Shot::plan(options, scene, draft.file(PICTURE));
        self.worker.send(&shot).await?;
        self.render_draft = shot.ok().map(|shot| (draft, shot));
        Ok(())
    }

    async fn keep_render(&mut self) -> Result<RenderRecord, Failure> {
        let (draft, shot) = self.render_draft.take().ok_or(Failure::OutOfTurn)?;
        let path = draft.file(PICTURE);
        let jpeg = tokio::fs::read(&path).await.at(&path)?;
        let record = shot.record(&jpeg, self.project.latest(), LISTED_OBJECTS);
        self.project.add_render(draft, &record).await?;
        if self.renders.len() == KEPT_RENDERS {
            self.renders.remove(0);
        }
        self.renders.push(record.clone());
        Ok(record)
    }
}

/// Where the preview is not what the author would expect.
fn warnings(summary: &Summary) -> Vec<String> {
    let empty =
        summary.empty.then(|| "No visible object has geometry: the preview is empty.".into());
    let missing = summary.missing_files.iter().map(|path| {
        format!("The image {path:?} cannot be found. Load it from its full path, or pack it first.")
    });
    let lost = summary.losses.iter().map(|Loss { material, input, node }| {
        format!(
            "Material {material:?}: {input:?} comes from a {node} node, which the preview cannot \
             hold, so it looks different from a render. Use plain values or image textures on a \
             Principled BSDF."
        )
    });
    let unsupported = summary.unsupported.iter().map(|name| {
        format!("{name:?} has hair, points or a volume, which the preview cannot hold. Use a mesh.")
    });
    let hidden = summary.half_hidden.iter().map(|name| {
        format!("{name:?} is hidden in the preview, but renders show it. Set its hide_render too.")
    });
    let mut warnings: Vec<_> =
        empty.into_iter().chain(missing).chain(lost).chain(unsupported).chain(hidden).collect();
    if warnings.len() > LISTED_WARNINGS {
        let more = warnings.drain(LISTED_WARNINGS..).len();
        warnings.push(format!("{more} more warnings are left out."));
    }
    warnings
}
