//! Carries one request through a worker, answering its questions on the way.

use std::{fs::File, io::Read, mem, path::PathBuf, sync::Arc};

use ngram_protocol::blender::{RenderRecord, Snapshot};
use serde::Serialize;
use serde_json::Value;

use super::ledger::Claim;
use crate::{
    Event,
    blend::{Blend, Edit},
    draft::{Draft, blocking, in_background},
    failure::Failure,
    preview::{Files, Preview, Scene},
    shot::Shot,
    store::{BLEND, Origin, PICTURE, Project, now},
    worker::{
        Worker,
        message::{BakeLimits, Brief, Outcome, Question, Reply, Request, Surveyed},
    },
};

const LISTED_OBJECTS: usize = 256;
const KEPT_RENDERS: usize = 4;
const CLIP_FRAMES: usize = 10_000;
const BAKES: BakeLimits =
    BakeLimits { count: 256, sizes: [64, 512, 1024], large_metres: 4.0, pixels: 16 << 20 };

pub(super) struct Dialogue<'a> {
    project: &'a Arc<Project>,
    claim: &'a Claim,
    pub(super) worker: Worker,
    /// The latest pictures, oldest first.
    pub(super) renders: Vec<RenderRecord>,
    /// What the next revision records of how it came about.
    pub(super) origin: Origin<'a>,
    /// Whether the job ends with the next revision.
    pub(super) is_ending: bool,
    revision_draft: Option<Draft>,
    render_draft: Option<(Draft, Shot)>,
}

impl<'a> Dialogue<'a> {
    pub(super) fn new(project: &'a Arc<Project>, claim: &'a Claim, worker: Worker) -> Self {
        let origin = Origin { job_id: &claim.record.id, ..Origin::default() };
        let (renders, is_ending, revision_draft, render_draft) = Default::default();
        Self { project, claim, worker, renders, origin, is_ending, revision_draft, render_draft }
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
                let brief = Brief {
                    blend: self.revision_draft.insert(self.project.draft()?).file(BLEND),
                    files: self.files(),
                    bakes: self.project.bakes(),
                    bake_limits: BAKES,
                    listed_objects: LISTED_OBJECTS,
                    most_frames: CLIP_FRAMES,
                };
                self.reply(Ok(brief)).await
            }
            Question::SpareFile {} => self.reply(Ok(self.project.scratch().join(BLEND))).await,
            Question::Saved { blend } => {
                // It goes to disk while the worker describes the scene.
                let draft = self.revision_draft.iter().filter(|it| it.file(BLEND) == blend);
                draft.for_each(|draft| draft.sync(blend.clone()));
                let edits = self.compare(blend).await?;
                self.reply(Ok(edits)).await
            }
            Question::Commit(scene) => {
                let verdict = self.commit(*scene).await?;
                self.reply(verdict).await
            }
            Question::Snapshot {} => self.reply(Ok(self.project.snapshot()?)).await,
            Question::Plan { options, objects, spills } => {
                self.plan(options, &objects, spills).await
            }
            Question::Rendered {} => {
                let record = self.keep_render().await?;
                self.reply(Ok(record)).await
            }
        }
    }

    async fn reply(&mut self, answer: Result<impl Serialize, String>) -> Result<(), Failure> {
        self.worker.send(&answer).await
    }

    fn files(&self) -> Files {
        Files::within(&self.project.scratch())
    }

    /// What differs between a file that the worker has saved and the one that it saved before.
    pub(super) async fn compare(&mut self, blend: PathBuf) -> Result<Option<Vec<Edit>>, Failure> {
        let [earlier, spent] = mem::take(&mut self.worker.saved);
        let compare = in_background(blend, |blend| {
            let mut bytes = spent.into_buffer();
            bytes.clear();
            File::open(blend)?.read_to_end(&mut bytes)?;
            let latest = Blend::new(bytes);
            Ok((latest.edits_since(&earlier), [latest, earlier]))
        });
        let (edits, saved) = compare.await?;
        self.worker.saved = saved;
        Ok(edits)
    }

    async fn commit(&mut self, scene: Scene) -> Result<Result<(), String>, Failure> {
        let draft = self.revision_draft.take().ok_or(Failure::OutOfTurn)?;
        let (mut assembler, files) = (mem::take(&mut self.worker.assembler), self.files());
        let assembled =
            blocking(move || Ok(assembler.assemble(scene, &files).map(|it| (it, assembler))));
        let (preview, assembler) = match assembled.await? {
            Ok(assembled) => assembled,
            Err(refusal) => return Ok(Err(refusal.to_string())),
        };
        let Preview { json, fresh, bytes, triangles, object_count, objects, warnings } = preview;
        let snapshot = Snapshot {
            revision: self.project.last_number().saturating_add(1),
            published_at: now(),
            bytes: bytes as u64,
            empty: triangles == 0,
            triangles,
            object_count,
            coordinates: "Blender's: metres, Z up, relative to the parent. The preview is Y up."
                .into(),
            warnings,
            objects,
        };
        let revision = snapshot.revision;
        self.project.add_revision(draft, snapshot, &json, fresh, self.origin.clone()).await?;
        self.worker.assembler = assembler;
        self.project.archive_soon();
        let (name, is_last) = (self.project.name.clone(), self.is_ending);
        self.claim.announce(Event::Published { name, revision, is_last });
        Ok(Ok(()))
    }

    async fn plan(
        &mut self,
        options: Value,
        scene: &[Surveyed],
        spills: bool,
    ) -> Result<(), Failure> {
        let draft = self.project.draft()?;
        let shot = Shot::plan(options, scene, spills, self.project.scratch().join("render.png"));
        self.worker.send(&shot).await?;
        self.render_draft = shot.ok().map(|shot| (draft, shot));
        Ok(())
    }

    async fn keep_render(&mut self) -> Result<RenderRecord, Failure> {
        let (draft, shot) = self.render_draft.take().ok_or(Failure::OutOfTurn)?;
        let border = shot.border;
        let jpeg =
            in_background(shot.path.clone(), move |png| crate::shot::develop(png, border)).await?;
        draft.write(PICTURE, &jpeg)?;
        let record = shot.record(&jpeg, self.project.latest(), LISTED_OBJECTS);
        self.project.add_render(draft, &record).await?;
        if self.renders.len() == KEPT_RENDERS {
            self.renders.remove(0);
        }
        self.renders.push(record.clone());
        Ok(record)
    }
}
