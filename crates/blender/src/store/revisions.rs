//! Adds revisions to a project, and reads them back.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use bytes::Bytes;
use ngram_protocol::blender::{Artifact, Revision, Snapshot};
use serde::{Deserialize, Serialize};

use super::{
    BLEND, PICTURE, Project, RENDERS, REVISIONS, UNPUBLISHED, archive, names_in, random_id,
    read_json,
};
use crate::{
    Error,
    draft::{Draft, in_background},
    error::At,
    preview::{Document, Fresh},
};

const DOCUMENT: &str = "preview.gltf";
const RECORD: &str = "revision.json";
/// The largest file that is read into memory.
const FETCH_BYTES: u64 = 512 << 20;
/// How long after a revision the ones before it are compressed, so as not to delay its load.
const ARCHIVE_DELAY: Duration = Duration::from_secs(2);

/// How a revision came about.
#[derive(Debug, Clone, Default)]
pub(crate) struct Origin<'a> {
    pub(crate) job_id: &'a str,
    pub(crate) script: Option<&'a str>,
    pub(crate) reverts_to: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) snapshot: Snapshot,
    job_id: String,
    /// The digest of each script since the revision before, as a blob.
    scripts: Vec<String>,
    reverts_to: Option<u64>,
    /// The length of the project's pack.
    pub(super) pack_bytes: u64,
}

impl Project {
    /// `draft` holds the `.blend` file.
    pub(crate) async fn add_revision(
        &self,
        draft: Draft,
        snapshot: Snapshot,
        document: &[u8],
        mut blobs: Fresh,
        Origin { job_id, script, reverts_to }: Origin<'_>,
    ) -> Result<(), Error> {
        let mut sources = Vec::new();
        for file in self.unpublished_scripts()? {
            sources.push(fs::read(&file).at(&file)?);
        }
        sources.extend(script.map(Into::into));
        let scripts = sources.into_iter().map(|it| blobs.add(it).digest.to_string()).collect();
        // Not in the background, where it could happen after the job had been cancelled.
        let stored = self.pack_bytes()?;
        let pack_bytes = self.pack.append(&blobs, stored).at(&self.pack.path)?;

        let number = snapshot.revision;
        let record = Record { snapshot, job_id: job_id.into(), scripts, reverts_to, pack_bytes };
        draft.write(DOCUMENT, document)?;
        draft.write_json(RECORD, &record)?;
        self.claim_number(number).at(&self.last_revision_file)?;
        let pack = (pack_bytes > stored).then(|| self.pack.path.clone());
        let needed = self.receipt_paths(job_id).into_iter().chain(pack);
        draft.relying_on(needed).commit(&self.revision(number)).await?;
        *self.newest.lock() = Some(record.into());
        // The revision supersedes them, so they do no harm if they stay.
        let _ = fs::remove_dir_all(self.folder.join(UNPUBLISHED));
        Ok(())
    }

    /// `draft` holds the `.blend` file that `script` left.
    pub(crate) async fn keep_unpublished(
        &self,
        draft: Draft,
        job_id: &str,
        script: &str,
    ) -> Result<(), Error> {
        let name = self.unpublished_scripts()?.len().to_string();
        draft.write(&name, script.as_bytes())?;
        let folder = self.unpublished().with_file_name("");
        draft.relying_on(self.receipt_paths(job_id)).commit_files(&[BLEND, &name], &folder).await
    }

    /// The scripts whose edits await the next revision, oldest first.
    fn unpublished_scripts(&self) -> Result<Vec<PathBuf>, Error> {
        let blend = self.unpublished();
        let mut numbers: Vec<usize> = names_in(&blend.with_file_name(""))?;
        numbers.sort_unstable();
        Ok(numbers.iter().map(|number| blend.with_file_name(number.to_string())).collect())
    }

    /// Numbers only grow, so the new one covers the old. Truncating would force a write to disk.
    fn claim_number(&self, number: u64) -> io::Result<()> {
        let path = &self.last_revision_file;
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = fs::File::options().write(true).create(true).truncate(false).open(path)?;
        io::Write::write_all(&mut file, number.to_string().as_bytes())
    }

    pub(super) fn newest(&self) -> Result<Option<Arc<Record>>, Error> {
        let (latest, mut newest) = (self.latest(), self.newest.lock());
        if latest > 0 && newest.as_ref().is_none_or(|it| it.snapshot.revision != latest) {
            *newest = Some(self.record(latest)?.into());
        }
        Ok(newest.clone())
    }

    fn record(&self, number: u64) -> Result<Record, Error> {
        read_json(&self.revision(number).join(RECORD))
    }

    fn pack_bytes(&self) -> Result<u64, Error> {
        Ok(self.newest()?.map_or(0, |record| record.pack_bytes))
    }

    /// Refuses a number that is not one of this project's revisions.
    pub(crate) fn check_revision(&self, revision: u64) -> Result<(), Error> {
        let (first, last) = (self.follows + 1, self.latest());
        let known = (first..=last).contains(&revision);
        known.then_some(()).ok_or(Error::UnknownRevision { revision, first, last })
    }

    /// Up to `count` revisions, from `newest` or else the latest backwards. Blocks.
    pub(crate) fn history(
        &self,
        newest: Option<u64>,
        count: usize,
    ) -> Result<Vec<Revision>, Error> {
        newest.map_or(Ok(()), |newest| self.check_revision(newest))?;
        let describe = |number| {
            let Record { snapshot, job_id, scripts, reverts_to, .. } = self.record(number)?;
            let Snapshot { revision, published_at, object_count, triangles, .. } = snapshot;
            let text = |digest: &String| Ok(String::from_utf8_lossy(&self.blob(digest)?).into());
            let scripts = scripts.iter().map(text).collect::<Result<_, Error>>()?;
            Ok(Revision {
                revision,
                published_at,
                object_count,
                triangles,
                job_id,
                scripts,
                reverts_to,
            })
        };
        (self.follows + 1..=newest.unwrap_or(self.latest()))
            .rev()
            .take(count)
            .map(describe)
            .collect()
    }

    /// Blocks.
    pub(crate) fn fetch(&self, artifact: &Artifact) -> Result<Bytes, Error> {
        let unknown = || Error::UnknownArtifact(artifact.to_string());
        let read = |path: &Path| {
            if path.exists() { archive::read(path, FETCH_BYTES).at(path) } else { Err(unknown()) }
        };
        let document = |number| read(&self.revision(number).join(DOCUMENT));
        let bytes = match artifact {
            Artifact::Preview(number) => Document::pack(&document(*number)?, |it| self.blob(it)),
            Artifact::Document(number) => document(*number),
            Artifact::Blob(digest) => self.blob(digest),
            Artifact::Blend(number) => read(&self.blend(*number)),
            Artifact::Feed(_) => read(&self.folder.join(artifact.to_string())),
            Artifact::Render(id) => {
                let id = uuid::Uuid::try_parse(id).map_err(|_| unknown())?.simple().to_string();
                read(&self.folder.join(RENDERS).join(id).join(PICTURE))
            }
        };
        bytes.map(Bytes::from)
    }

    fn blob(&self, digest: &str) -> Result<Vec<u8>, Error> {
        let unknown = || Error::UnknownArtifact(format!("blob {digest:.64}"));
        let found = self.pack.read(digest.parse().map_err(|_| unknown())?, self.pack_bytes()?);
        found.at(&self.pack.path)?.ok_or_else(unknown)
    }

    /// Has all revisions but the latest compressed shortly, unless that is under way already.
    pub(crate) fn archive_soon(self: &Arc<Self>) {
        if self.archiving.swap(true, Ordering::AcqRel) {
            return;
        }
        let project = Arc::downgrade(self);
        tokio::spawn(async move {
            tokio::time::sleep(ARCHIVE_DELAY).await;
            let Some(project) = project.upgrade() else { return };
            project.archiving.store(false, Ordering::Release);
            let work = in_background(project.folder.clone(), move |_| project.archive());
            if let Err(error) = work.await {
                tracing::debug!(%error, "old revisions were not compressed");
            }
        });
    }

    fn archive(&self) -> io::Result<()> {
        let _alone = self.archived.try_lock().ok_or(io::ErrorKind::ResourceBusy)?;
        let draft = self.folder.join(super::SCRATCH).join(random_id());
        // Oldest first, so that those below one that is done are done too.
        let is_plain = |number: &u64| !archive::is_compressed(&self.blend(*number)).unwrap_or(true);
        let plain: Vec<_> = (self.follows + 1..self.latest()).rev().take_while(is_plain).collect();
        for number in plain.into_iter().rev() {
            for name in [DOCUMENT, BLEND] {
                archive::compress(&self.revision(number).join(name), &draft)?;
            }
        }
        Ok(())
    }

    pub(super) fn revision(&self, number: u64) -> PathBuf {
        self.folder.join(REVISIONS).join(number.to_string())
    }
}
