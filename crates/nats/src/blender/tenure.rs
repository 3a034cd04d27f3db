//! A worker's hold on projects: taking one over, storing what is new, and letting go.

use std::{collections::HashMap, sync::Arc};

use futures::StreamExt;
use ngram_blender::{Error, ExecutionHost, LocalHost, Mark, NewProject};
use ngram_protocol::{
    blender::{State, Status, Stop},
    nearest,
    value::ProjectId,
};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    SCOPE, subject_of,
    vault::{Head, Vault, key},
};
use crate::{Broker, Error as Fault, channel::Channel};

/// The projects that one worker holds, and its copies of them.
pub(super) struct Estate {
    pub(super) worker: String,
    pub(super) host: LocalHost,
    broker: Broker,
    vault: Vault,
    slots: parking_lot::Mutex<HashMap<String, Arc<Slot>>>,
}

/// Locked while a project's head is read or changed.
type Slot = Mutex<Option<Held>>;

struct Held {
    head: Head,
    stored: Mark,
    over: CancellationToken,
}

/// One unbroken spell of owning a project.
pub(super) struct Tenure {
    pub(super) project: ProjectId,
    /// Cancelled when it ends. What was begun in it must not go on.
    pub(super) over: CancellationToken,
    slot: Arc<Slot>,
}

pub(super) enum Owner {
    This(Tenure),
    Other(String),
}

impl Estate {
    pub(super) async fn open(broker: &Broker, host: LocalHost) -> Result<Self, Fault> {
        let (worker, vault) = (ngram_session::fresh_id(), Vault::open(broker).await?);
        Ok(Self { worker, host, broker: broker.clone(), vault, slots: Default::default() })
    }

    fn slot(&self, project: &ProjectId) -> Arc<Slot> {
        let mut slots = self.slots.lock();
        slots.retain(|_, slot| {
            Arc::strong_count(slot) > 1 || slot.try_lock().is_ok_and(|held| held.is_some())
        });
        slots.entry(key(project)).or_default().clone()
    }

    /// Finds the project's owner. If that does not answer, this worker becomes it.
    pub(super) async fn owner(&self, project: &ProjectId) -> Result<Owner, Error> {
        let slot = self.slot(project);
        let held = &mut *slot.lock().await;
        loop {
            let head = self.vault.head(project).await?;
            if head.status.as_ref().is_none_or(|status| status.project_id != *project) {
                return Err(self.unknown(project).await?);
            }
            if let Some(held) = held.as_ref().filter(|held| held.head.version == head.version) {
                let (project, over) = (project.clone(), held.over.clone());
                return Ok(Owner::This(Tenure { project, over, slot: slot.clone() }));
            }
            self.give_up(project, held).await;
            if head.owner != self.worker && self.answers(&head.owner).await? {
                return Ok(Owner::Other(head.owner));
            }
            let status = head.status.clone().map(stopped);
            let claim = Head { owner: self.worker.clone(), status, ..head };
            let Some(head) = self.vault.swap(project, claim).await? else { continue };
            let names = futures::stream::iter(self.vault.chain(head.files.clone()).await?);
            let increments = names.then(|name| async { Ok(self.vault.get(name).await?) });
            let stored = self.host.import(project, increments).await?;
            *held = Some(Held { head, stored, over: CancellationToken::new() });
        }
    }

    async fn answers(&self, worker: &str) -> Result<bool, Fault> {
        match Channel::open(&self.broker, SCOPE, subject_of(worker)).await {
            Err(Fault::Nobody | Fault::Silent) => Ok(false),
            opened => opened.map(|_| true),
        }
    }

    async fn unknown(&self, id: &ProjectId) -> Result<Error, Fault> {
        let projects = self.vault.projects().await?;
        let ids = projects.iter().map(|(_, status)| status.project_id.as_str());
        Ok(Error::UnknownProject { id: id.clone(), nearest: nearest(id, ids).map(Into::into) })
    }

    /// Ends the tenure, if there is one, and removes this worker's copy.
    async fn give_up(&self, project: &ProjectId, held: &mut Option<Held>) {
        held.take().inspect(|held| held.over.cancel());
        // Both refuse if there is no copy.
        _ = self.host.stop(Stop { project_id: project.clone(), request_id: None }).await;
        _ = self.host.delete(project).await;
    }

    pub(super) async fn create(&self, mut new: NewProject) -> Result<Status, Error> {
        let project = new.project_id.get_or_insert_with(made_up_id).clone();
        let slot = self.slot(&project);
        let held = &mut *slot.lock().await;
        let head = self.vault.head(&project).await?;
        if let Some(existing) = head.status {
            return Err(Error::ProjectExists(existing.project_id));
        }
        self.give_up(&project, held).await;
        self.host.carry_on(&project, head.last_number)?;
        let status = self.host.create(new).await?;
        let head = Head { owner: self.worker.clone(), ..head };
        *held = Some(Held { head, stored: Mark::default(), over: CancellationToken::new() });
        self.store(&project, held).await.map(|()| status)
    }

    pub(super) async fn delete(&self, tenure: &Tenure) -> Result<(), Error> {
        let Tenure { project, over, slot } = tenure;
        let held = &mut *slot.lock().await;
        let head = held.as_ref().filter(|_| !over.is_cancelled()).ok_or_else(deposed)?.head.clone();
        self.host.delete(project).await?;
        self.give_up(project, held).await;
        let grave = Head { status: None, files: None, ..head.clone() };
        self.vault.swap(project, grave).await.map_err(unstored)?.ok_or_else(deposed)?;
        if let Err(error) = self.vault.remove(head.files).await {
            tracing::warn!(%project, %error, "files of a deleted project were left behind");
        }
        Ok(())
    }

    /// Stores all that is new. Only then may anyone hear of it.
    pub(super) async fn commit(&self, tenure: &Tenure) -> Result<(), Error> {
        let held = &mut *tenure.slot.lock().await;
        if tenure.over.is_cancelled() {
            return Err(deposed());
        }
        self.store(&tenure.project, held).await
    }

    /// A copy that is ahead of the store and cannot be stored is given up, so none is ever served.
    async fn store(&self, project: &ProjectId, held: &mut Option<Held>) -> Result<(), Error> {
        let outcome = self.advance(project, held.as_mut().ok_or_else(deposed)?).await;
        if outcome.is_err() {
            self.give_up(project, held).await;
        }
        outcome
    }

    async fn advance(&self, project: &ProjectId, held: &mut Held) -> Result<(), Error> {
        let status = Some(brief(self.host.status(project).await.map_err(unstored)?));
        let export = self.host.export(project, held.stored.clone());
        let (increment, mark) = export.await.map_err(unstored)?;
        let mut head = Head { status, last_number: mark.last_number(), ..held.head.clone() };
        if mark != held.stored {
            head.files = Some(self.vault.put(head.files, &increment).await.map_err(unstored)?);
        }
        if head != held.head {
            let stored = self.vault.swap(project, head).await.map_err(unstored)?;
            (held.head, held.stored) = (stored.ok_or_else(deposed)?, mark);
        }
        Ok(())
    }

    /// Every project as its owner last stored it. None is moved for this.
    pub(super) async fn projects(&self) -> Result<Vec<Status>, Error> {
        let (mut statuses, mut alive) = (Vec::new(), HashMap::new());
        for (owner, status) in self.vault.projects().await? {
            if !alive.contains_key(&owner) {
                alive.insert(owner.clone(), self.answers(&owner).await?);
            }
            statuses.push(if alive[&owner] { status } else { stopped(status) });
        }
        Ok(statuses)
    }
}

fn made_up_id() -> ProjectId {
    ngram_session::fresh_id()[..16].parse().expect("hex digits are a valid id")
}

fn brief(mut status: Status) -> Status {
    status.snapshot.iter_mut().for_each(|snapshot| snapshot.objects.clear());
    let (output, result, renders) = Default::default();
    Status { output, result, renders, ..status }
}

fn stopped(status: Status) -> Status {
    Status { state: State::Stopped, error: None, ..status }
}

pub(super) fn deposed() -> Error {
    unstored("this worker no longer has the project")
}

fn unstored(cause: impl std::fmt::Display) -> Error {
    Error::Lost(format!(
        "The work may not have been stored, because {cause}. Every revision that was reported is \
         safe. Check with `status` before you repeat it."
    ))
}
