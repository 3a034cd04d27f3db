//! Projects in JetStream: a head for each in a key-value bucket, and their files in an object store.
//!
//! The files are a chain of increments, each of which names the one before in its description.

use std::fmt::Display;

use async_nats::jetstream::{
    self,
    kv::{self, UpdateErrorKind},
    object_store::{self, ObjectMetadata, ObjectStore},
    stream,
};
use futures::TryStreamExt;
use ngram_protocol::{blender::Status, value::ProjectId};
use ngram_session::fresh_id;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;

use crate::{Broker, Error};

const HEADS: &str = "ngram-projects";
const FILES: &str = "ngram-files";

/// Who has a project, and how far it has come.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    /// The worker that holds the lease.
    pub(super) owner: String,
    /// Without its bulk. `None` if there is no such project, or no longer.
    pub(super) status: Option<Status>,
    /// The name of the latest increment.
    pub(super) files: Option<String>,
    /// The last revision number, which outlives the project.
    pub(super) last_number: u64,
    /// What the next change must quote.
    #[serde(skip)]
    pub(super) version: u64,
}

pub(super) struct Vault {
    broker: Broker,
    heads: kv::Store,
    files: ObjectStore,
}

impl Vault {
    /// Makes the buckets unless they exist, so an operator can make them with more replicas.
    pub(super) async fn open(broker: &Broker) -> Result<Self, Error> {
        let jetstream = jetstream::new(broker.client().await?.clone());
        // `create_key_value` needs a server of 2.10, and would let stale replicas answer reads.
        let heads = stream::Config {
            name: format!("KV_{HEADS}"),
            subjects: vec![format!("$KV.{HEADS}.>")],
            max_messages_per_subject: 1,
            discard: stream::DiscardPolicy::New,
            ..Default::default()
        };
        jetstream.get_or_create_stream(heads).await.map_err(failed)?;
        let files = object_store::Config { bucket: FILES.into(), ..Default::default() };
        let files = match jetstream.get_object_store(FILES).await {
            Ok(files) => files,
            Err(_) => jetstream.create_object_store(files).await.map_err(failed)?,
        };
        let heads = jetstream.get_key_value(HEADS).await.map_err(failed)?;
        Ok(Self { broker: broker.clone(), heads, files })
    }

    pub(super) async fn head(&self, project: &str) -> Result<Head, Error> {
        let Some(entry) = self.attempt(self.heads.entry(key(project))).await? else {
            return Ok(Head::default());
        };
        Ok(Head { version: entry.revision, ..serde_json::from_slice(&entry.value)? })
    }

    /// The owner and the status of every project, in order of id.
    pub(super) async fn projects(&self) -> Result<Vec<(String, Status)>, Error> {
        let keys = self.attempt(self.heads.keys()).await?;
        let mut projects = Vec::new();
        for key in self.attempt(keys.try_collect::<Vec<_>>()).await? {
            let Head { owner, status, .. } = self.head(&key).await?;
            projects.extend(status.map(|status| (owner, status)));
        }
        projects.sort_by(|(_, a), (_, b)| a.project_id.cmp(&b.project_id));
        Ok(projects)
    }

    /// Stores `head`, unless another was stored since its version was read.
    pub(super) async fn swap(
        &self,
        project: &ProjectId,
        head: Head,
    ) -> Result<Option<Head>, Error> {
        let json = serde_json::to_vec(&head)?.into();
        self.attempt(async {
            match self.heads.update(key(project), json, head.version).await {
                Err(error) if error.kind() == UpdateErrorKind::WrongLastRevision => Ok(None),
                stored => stored.map(|version| Some(Head { version, ..head })),
            }
        })
        .await
    }

    /// Stores an increment that follows `previous`, and returns its name.
    pub(super) async fn put(
        &self,
        previous: Option<String>,
        mut increment: &[u8],
    ) -> Result<String, Error> {
        let about =
            ObjectMetadata { name: fresh_id(), description: previous, ..Default::default() };
        Ok(self.attempt(self.files.put(about, &mut increment)).await?.name)
    }

    /// The names of the increments up to `latest`, oldest first.
    pub(super) async fn chain(&self, mut latest: Option<String>) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        while let Some(name) = latest {
            latest = self.attempt(self.files.info(&name)).await?.description;
            names.push(name);
        }
        names.reverse();
        Ok(names)
    }

    pub(super) async fn get(&self, name: String) -> Result<Vec<u8>, Error> {
        let (mut object, mut increment) = (self.attempt(self.files.get(name)).await?, Vec::new());
        self.attempt(object.read_to_end(&mut increment)).await?;
        Ok(increment)
    }

    pub(super) async fn remove(&self, latest: Option<String>) -> Result<(), Error> {
        for name in self.chain(latest).await? {
            self.attempt(self.files.delete(name)).await?;
        }
        Ok(())
    }

    async fn attempt<T, E: Display>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Error> {
        self.broker.while_up(async { work.await.map_err(failed) }).await
    }
}

/// Ids that differ only in case are one project, as they are on one machine.
pub(super) fn key(project: &str) -> String {
    project.to_ascii_lowercase()
}

fn failed(error: impl Display) -> Error {
    Error::Storage(format!("the broker's JetStream cannot be used ({error})"))
}
