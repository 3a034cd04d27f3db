//! What is known of one job, while it runs and afterwards.

use std::path::PathBuf;

use ngram_protocol::{
    blender::{RenderRecord, State, Status},
    value::ProjectId,
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{
    Error,
    log::Log,
    store::{Project, now},
};

/// A job of this process.
#[derive(Debug)]
pub(super) struct Record {
    pub(super) id: String,
    /// A digest of its task, which tells a retry from a different job with the same id.
    pub(super) fingerprint: String,
    pub(super) log: Mutex<Log>,
    /// Its `output` is in `log`.
    pub(super) account: Mutex<Account>,
    pub(super) stop: CancellationToken,
}

/// The part of a [`Status`] that is about a job.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Account {
    pub(super) job_id: Option<String>,
    pub(super) state: State,
    pub(super) executable: Option<PathBuf>,
    pub(super) error: Option<String>,
    pub(super) output: String,
    pub(super) result: Value,
    pub(super) renders: Vec<RenderRecord>,
    pub(super) updated: f64,
}

/// A job on disk. It is written before the job does anything, and again when the job ends, so one
/// that is left `working` was cut off.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub(super) fingerprint: String,
    pub(super) account: Account,
}

impl Record {
    pub(super) fn new(id: String, fingerprint: String) -> Self {
        let account = Account { job_id: Some(id.clone()), ..Account::new(State::Working, now()) };
        let (log, stop) = Default::default();
        Self { id, fingerprint, log, account: Mutex::new(account), stop }
    }

    pub(super) fn read(&self) -> Account {
        let account = self.account.lock().clone();
        Account { output: self.log.lock().text(), ..account }
    }

    pub(super) fn keep(&self, project: &Project, state: State) -> Result<(), Error> {
        let account = Account { state, updated: now(), ..self.read() };
        let receipt = Receipt { fingerprint: self.fingerprint.clone(), account };
        project.keep_receipt(&self.id, &receipt)
    }
}

impl Account {
    pub(super) fn new(state: State, updated: f64) -> Self {
        let (job_id, executable, error, output, result, renders) = Default::default();
        Self { job_id, state, executable, error, output, result, renders, updated }
    }

    /// This, with the project's latest revision.
    pub(super) fn status(self, project: &Project) -> Result<Status, Error> {
        let snapshot = project.snapshot()?;
        Ok(Status {
            updated: snapshot.as_ref().map_or(self.updated, |it| it.published_at.max(self.updated)),
            project_file: snapshot.as_ref().map(|latest| project.blend(latest.revision)),
            snapshot,
            ..self.bare_status(project.id.clone(), project.name.clone())
        })
    }

    /// This, with no revision.
    pub(super) fn bare_status(self, project_id: ProjectId, name: String) -> Status {
        let Self { job_id, state, executable, error, output, result, renders, updated } = self;
        Status {
            project_id,
            name,
            executable,
            state,
            job_id,
            error,
            output,
            result,
            renders,
            snapshot: None,
            updated,
            project_file: None,
        }
    }
}
