//! The caller's side of the pool.

use std::collections::HashMap;

use async_trait::async_trait;
use bytes::Bytes;
use ngram_blender::{Artifact, Capabilities, Error, ExecutionHost, Job, NewProject, Observer};
use ngram_protocol::{
    blender::{Discover, Revision, Status, Stop},
    value::ProjectId,
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::{ANY_WORKER, Ask, Reply, Request, SCOPE, subject_of};
use crate::{Broker, Error as Fault, channel::Channel};

/// How many workers are tried, as long as none has taken the request.
const TRIES: usize = 5;
/// Projects whose owners are remembered. Finding one again costs a call.
const KNOWN_OWNERS: usize = 1024;

/// An [`ExecutionHost`] whose work is done by the [`Worker`](super::Worker)s on a broker.
pub struct Pool {
    broker: Broker,
    owners: Mutex<HashMap<ProjectId, String>>,
}

impl Pool {
    /// Connects to nothing until the first call.
    pub fn new(broker: Broker) -> Self {
        Self { broker, owners: Mutex::default() }
    }

    async fn call(
        &self,
        request: &Request,
        blend: Option<&[u8]>,
        observer: &dyn Observer,
    ) -> Result<Vec<u8>, Error> {
        let project = if let Request::About(project, _) = request { Some(project) } else { None };
        let mut owner = project.and_then(|it| self.owners.lock().get(it).cloned());
        for _ in 0..TRIES {
            let subject = owner.as_deref().map_or(ANY_WORKER.into(), subject_of);
            let channel = match (Channel::open(&self.broker, SCOPE, subject).await, owner.take()) {
                (Ok(channel), _) => channel,
                (Err(Fault::Silent), _) | (Err(Fault::Nobody), Some(_)) => continue,
                (Err(fault), _) => return Err(self.unreachable(&fault)),
            };
            let lost = |fault| lost(request, &fault);
            channel.send(request).await.map_err(lost)?;
            if let Some(blend) = blend {
                channel.send_bytes(blend).await.map_err(lost)?;
            }
            while owner.is_none() {
                match channel.receive().await.map_err(lost)? {
                    Reply::Event(event) => observer.notify(event).await,
                    Reply::Elsewhere(worker) => owner = Some(worker),
                    Reply::Refused(error) => return Err(error),
                    Reply::Done { worker } => {
                        project.into_iter().for_each(|project| self.remember(project, &worker));
                        return channel.receive_bytes().await.map_err(lost);
                    }
                }
            }
        }
        Err(self.unreachable(&Fault::Silent))
    }

    fn remember(&self, project: &ProjectId, worker: &str) {
        let mut owners = self.owners.lock();
        if owners.len() >= KNOWN_OWNERS {
            owners.clear();
        }
        owners.insert(project.clone(), worker.into());
    }

    fn unreachable(&self, fault: &Fault) -> Error {
        let cause = match fault {
            Fault::Nobody | Fault::Silent => format!(
                "no Blender worker answers on the NATS broker at {}. \
                 Start one with `ngram-spatial worker --nats URL`",
                self.broker
            ),
            fault => fault.to_string(),
        };
        Error::Unreachable(format!("Nothing was done, because {cause}."))
    }

    async fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T, Error> {
        Ok(serde_json::from_slice(&self.call(&request, None, &()).await?)?)
    }
}

fn lost(request: &Request, fault: &Fault) -> Error {
    let cause = format!("The Blender worker was lost before it answered ({fault})");
    match request {
        Request::Create { .. } | Request::About(_, Ask::Run(_) | Ask::Stop(_) | Ask::Delete) => {
            Error::Lost(format!(
                "{cause}, so this may or may not have happened. Every revision that was reported \
                 is safe. Check with `status` before you repeat it."
            ))
        }
        _ => Error::Unreachable(format!("{cause}. Nothing changed; ask again.")),
    }
}

#[async_trait]
impl ExecutionHost for Pool {
    async fn capabilities(&self, request: Discover) -> Result<Capabilities, Error> {
        self.ask(Request::Capabilities(request)).await
    }

    async fn create(&self, mut project: NewProject) -> Result<Status, Error> {
        let blend = project.blend.take();
        let request = Request::Create { project, has_blend: blend.is_some() };
        Ok(serde_json::from_slice(&self.call(&request, blend.as_deref(), &()).await?)?)
    }

    async fn run(&self, job: Job, observer: &dyn Observer) -> Result<Status, Error> {
        let request = Request::About(job.options.project_id.clone(), Ask::Run(job.into()));
        Ok(serde_json::from_slice(&self.call(&request, None, observer).await?)?)
    }

    async fn status(&self, project: &ProjectId) -> Result<Status, Error> {
        self.ask(Request::About(project.clone(), Ask::Status)).await
    }

    async fn outcome(&self, project: &ProjectId, job: Option<&str>) -> Result<Status, Error> {
        self.ask(Request::About(project.clone(), Ask::Outcome(job.map(Into::into)))).await
    }

    async fn projects(&self) -> Result<Vec<Status>, Error> {
        self.ask(Request::Projects).await
    }

    async fn stop(&self, request: Stop) -> Result<Status, Error> {
        self.ask(Request::About(request.project_id.clone(), Ask::Stop(request))).await
    }

    async fn history(
        &self,
        project: &ProjectId,
        newest: Option<u64>,
        count: u16,
    ) -> Result<Vec<Revision>, Error> {
        self.ask(Request::About(project.clone(), Ask::History { newest, count })).await
    }

    async fn delete(&self, project: &ProjectId) -> Result<(), Error> {
        self.ask(Request::About(project.clone(), Ask::Delete)).await
    }

    async fn fetch(&self, project: &ProjectId, artifact: Artifact) -> Result<Bytes, Error> {
        let request = Request::About(project.clone(), Ask::Fetch(artifact));
        self.call(&request, None, &()).await.map(Into::into)
    }
}
