//! Projects on disk.
//!
//! ```text
//! <project>/project.json          its name and the format's version
//!           source.blend          the file that it was made from, if any
//!           revisions/<n>/        preview.glb, project.blend, snapshot.json
//!           renders/<id>/         view.jpg, render.json
//!           unpublished/<n>/      project.blend: revision n and later edits that were not published
//!           jobs/<digest>.json    how the job with a request id ended
//!           working.blend         what Blender takes to be the current file
//!           .scratch/             drafts and Blender's temporary files
//! .last-revisions/<project>       the last number used, which outlives the project's folder
//! ```
//!
//! Everything is written under another name, synced and renamed. So whatever exists is complete,
//! and revisions are numbered without gaps. A project that takes the id of a deleted one carries on
//! its numbers, because surfaces and caches know a revision by id and number alone.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::SystemTime,
};

use bytes::Bytes;
use ngram_protocol::{
    blender::{PROTOCOL, RenderRecord, Snapshot},
    nearest,
    value::ProjectId,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::{
    Artifact, Error,
    draft::{Draft, in_background},
    error::At,
    lock::FileLock,
};

pub(crate) const PREVIEW: &str = "preview.glb";
pub(crate) const BLEND: &str = "project.blend";
pub(crate) const PICTURE: &str = "view.jpg";
const MANIFEST: &str = "project.json";
const SOURCE: &str = "source.blend";
const SNAPSHOT: &str = "snapshot.json";
const REVISIONS: &str = "revisions";
const RENDERS: &str = "renders";
const UNPUBLISHED: &str = "unpublished";
const JOBS: &str = "jobs";
const LAST_REVISIONS: &str = ".last-revisions";
const RECEIPT: &str = "receipt.json";
const SCRATCH: &str = ".scratch";

/// How a `.blend` file starts: plain, or compressed with Zstandard or gzip.
const BLEND_MAGIC: [&[u8]; 3] = [b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b"];
/// The largest file that is read into memory.
const FETCH_BYTES: u64 = 512 << 20;

#[derive(Debug, Serialize, Deserialize)]
struct Manifest {
    protocol: String,
    name: String,
    created_at: f64,
    /// The last revision of an earlier project with this id.
    #[serde(default)]
    follows: u64,
    #[serde(default)]
    source_folder: Option<PathBuf>,
}

/// The folder of all projects.
#[derive(Debug)]
pub(crate) struct Store {
    pub(crate) root: PathBuf,
}

impl Store {
    pub(crate) async fn create(
        &self,
        id: &ProjectId,
        name: &str,
        blend: Option<Bytes>,
        source_folder: Option<PathBuf>,
    ) -> Result<(), Error> {
        // Most desktop file systems would take the two for one folder.
        if let Some(twin) = self.ids()?.into_iter().find(|other| other.eq_ignore_ascii_case(id)) {
            return Err(Error::ProjectExists(twin));
        }
        if blend.as_ref().is_some_and(|file| !BLEND_MAGIC.iter().any(|it| file.starts_with(it))) {
            return Err(Error::NotBlend);
        }
        let folder = self.root.join(id.as_str());
        let draft = Draft::new(self.root.join(format!(".new-{}", random_id()))).await?;
        if let Some(blend) = blend {
            draft.write(SOURCE, blend).await?;
        }
        let follows = read_json(&self.last_revision_file(id)).unwrap_or(0);
        let manifest = Manifest {
            protocol: PROTOCOL.into(),
            name: name.into(),
            created_at: now(),
            follows,
            source_folder,
        };
        draft.write_json(MANIFEST, &manifest).await?;
        draft
            .commit(&folder)
            .await
            .map_err(|error| if folder.exists() { Error::ProjectExists(id.clone()) } else { error })
    }

    pub(crate) fn ids(&self) -> Result<Vec<ProjectId>, Error> {
        let mut ids: Vec<ProjectId> = names_in(&self.root)?;
        ids.retain(|id| self.root.join(id.as_str()).join(MANIFEST).exists());
        ids.sort();
        Ok(ids)
    }

    pub(crate) fn open(&self, id: &ProjectId) -> Result<Project, Error> {
        let folder = self.root.join(id.as_str());
        let path = folder.join(MANIFEST);
        if !path.try_exists().at(&path)? {
            let ids = self.ids()?;
            let nearest = nearest(id, ids.iter().map(ProjectId::as_str)).map(Into::into);
            return Err(Error::UnknownProject { id: id.clone(), nearest });
        }
        let Manifest { protocol, name, created_at, follows, source_folder } = read_json(&path)?;
        if protocol != PROTOCOL {
            return Err(Error::Storage(format!(
                "{} has the format {protocol}, and this version reads {PROTOCOL}. It is untouched.",
                path.display()
            )));
        }
        let seen = names_in(&folder.join(REVISIONS))?.into_iter().max().unwrap_or(follows);
        Ok(Project {
            id: id.clone(),
            name,
            created_at,
            folder,
            source_folder,
            follows,
            last_revision_file: self.last_revision_file(id),
            seen: AtomicU64::new(seen),
        })
    }

    fn last_revision_file(&self, id: &ProjectId) -> PathBuf {
        self.root.join(LAST_REVISIONS).join(id.as_str())
    }
}

/// A saved scene, as it was at one time.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Checkpoint {
    pub(crate) file: PathBuf,
    modified: Option<SystemTime>,
}

/// One project's folder.
#[derive(Debug)]
pub(crate) struct Project {
    pub(crate) id: ProjectId,
    pub(crate) name: String,
    pub(crate) created_at: f64,
    pub(crate) folder: PathBuf,
    source_folder: Option<PathBuf>,
    follows: u64,
    last_revision_file: PathBuf,
    /// A revision known to have been made, from which to look for later ones.
    seen: AtomicU64,
}

impl Project {
    pub(crate) fn exists(&self) -> bool {
        self.folder.join(MANIFEST).exists()
    }

    /// Keeps other processes from running a job. `None` if one of them is.
    pub(crate) fn try_lock(&self) -> Result<Option<FileLock>, Error> {
        let path = self.folder.join(".lock");
        FileLock::try_acquire(&path).at(&path)
    }

    /// The number of the latest revision, whichever process made it, or 0.
    pub(crate) fn latest(&self) -> u64 {
        Some(self.last_number()).filter(|&number| number > self.follows).unwrap_or(0)
    }

    /// The last revision number that this id has used, or 0.
    pub(crate) fn last_number(&self) -> u64 {
        let seen = self.seen.load(Ordering::Relaxed);
        let later = (seen..u64::MAX).take_while(|n| self.revision(n + 1).exists());
        let latest = seen + later.count() as u64;
        self.seen.fetch_max(latest, Ordering::Relaxed);
        latest
    }

    pub(crate) fn snapshot(&self) -> Result<Option<Snapshot>, Error> {
        match self.latest() {
            0 => Ok(None),
            latest => read_json(&self.revision(latest).join(SNAPSHOT)).map(Some),
        }
    }

    /// The file that a new worker opens.
    pub(crate) fn checkpoint(&self) -> Option<Checkpoint> {
        let file = match self.latest() {
            _ if self.unpublished().exists() => self.unpublished(),
            0 => Some(self.folder.join(SOURCE)).filter(|source| source.exists())?,
            latest => self.blend(latest),
        };
        Some(Checkpoint { modified: file.metadata().and_then(|it| it.modified()).ok(), file })
    }

    /// The folder that the relative paths in `blend` start from, if that is not its own.
    pub(crate) fn origin_of(&self, blend: &Path) -> Option<PathBuf> {
        self.source_folder.clone().filter(|_| blend.ends_with(SOURCE))
    }

    /// Where edits since the latest revision are kept, if there are any.
    pub(crate) fn unpublished(&self) -> PathBuf {
        self.folder.join(UNPUBLISHED).join(self.latest().to_string()).join(BLEND)
    }

    pub(crate) fn blend(&self, revision: u64) -> PathBuf {
        self.revision(revision).join(BLEND)
    }

    pub(crate) fn working_copy(&self) -> PathBuf {
        self.folder.join("working.blend")
    }

    /// A folder for a new worker's temporary files, cleared of what killed workers left behind.
    pub(crate) async fn fresh_scratch(&self) -> Result<PathBuf, Error> {
        let scratch = self.folder.join(SCRATCH);
        in_background(scratch.clone(), |scratch| {
            let _ = fs::remove_dir_all(scratch);
            fs::create_dir_all(scratch)
        })
        .await?;
        Ok(scratch)
    }

    /// As deep as a revision's folder, so that relative paths in a `.blend` survive the rename.
    pub(crate) async fn draft(&self) -> Result<Draft, Error> {
        Draft::new(self.folder.join(SCRATCH).join(random_id())).await
    }

    pub(crate) async fn add_revision(&self, draft: Draft, it: &Snapshot) -> Result<(), Error> {
        draft.write_json(SNAPSHOT, it).await?;
        let number = it.revision.to_string();
        in_background(self.last_revision_file.clone(), move |file| {
            fs::create_dir_all(file.parent().unwrap_or(file))?;
            fs::write(file, number)
        })
        .await?;
        draft.commit(&self.revision(it.revision)).await?;
        // The revision supersedes them, so they do no harm if they stay.
        let _ = fs::remove_dir_all(self.folder.join(UNPUBLISHED));
        Ok(())
    }

    pub(crate) async fn keep_unpublished(&self, draft: Draft) -> Result<(), Error> {
        draft.commit_file(BLEND, &self.unpublished()).await
    }

    pub(crate) async fn keep_receipt(&self, job: &str, it: &impl Serialize) -> Result<(), Error> {
        let draft = self.draft().await?;
        draft.write_json(RECEIPT, it).await?;
        draft.commit_file(RECEIPT, &self.receipt_file(job)).await
    }

    pub(crate) fn receipt<T: DeserializeOwned>(&self, job: &str) -> Result<Option<T>, Error> {
        let path = self.receipt_file(job);
        path.try_exists().at(&path)?.then(|| read_json(&path)).transpose()
    }

    pub(crate) fn newest_receipt<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let folder = self.folder.join(JOBS);
        let files = names_in::<String>(&folder)?.into_iter().map(|name| folder.join(name));
        let newest = files.max_by_key(|file| file.metadata().and_then(|it| it.modified()).ok());
        newest.map(|file| read_json(&file)).transpose()
    }

    pub(crate) async fn add_render(&self, draft: Draft, it: &RenderRecord) -> Result<(), Error> {
        draft.write_json("render.json", it).await?;
        draft.commit(&self.folder.join(RENDERS).join(&it.render_id)).await
    }

    pub(crate) async fn fetch(&self, artifact: Artifact) -> Result<Bytes, Error> {
        let (path, what) = match artifact {
            Artifact::Preview(n) => (Some(self.revision(n).join(PREVIEW)), format!("revision {n}")),
            Artifact::Blend(n) => (Some(self.blend(n)), format!("revision {n}")),
            other @ (Artifact::Document(_) | Artifact::Blob(_)) => (None, other.to_string()),
            feed @ Artifact::Feed(_) => {
                (Some(self.folder.join(feed.to_string())), feed.to_string())
            }
            Artifact::Render(id) => {
                let folder = Uuid::try_parse(&id).ok().map(|id| id.simple().to_string());
                let path = folder.map(|name| self.folder.join(RENDERS).join(name).join(PICTURE));
                (path, format!("render {id:?}"))
            }
        };
        let path = path.filter(|path| path.exists()).ok_or(Error::UnknownArtifact(what))?;
        if path.metadata().at(&path)?.len() > FETCH_BYTES {
            let (path, limit) = (path.display(), FETCH_BYTES >> 20);
            return Err(Error::Storage(format!("{path} is over {limit} MiB; copy it from there")));
        }
        tokio::fs::read(&path).await.at(&path).map(Bytes::from)
    }

    /// A request id is any text, so it cannot be a file's name.
    fn receipt_file(&self, job: &str) -> PathBuf {
        self.folder.join(JOBS).join(digest(job)).with_extension("json")
    }

    fn revision(&self, number: u64) -> PathBuf {
        self.folder.join(REVISIONS).join(number.to_string())
    }
}

/// 32 hex digits.
pub(crate) fn random_id() -> String {
    Uuid::new_v4().simple().to_string()
}

/// SHA-256, in hex.
pub(crate) fn digest(content: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(content))
}

/// Unix seconds.
pub(crate) fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// The names in a folder that parse as a `T`. A folder that does not exist has none.
fn names_in<T: std::str::FromStr>(folder: &Path) -> Result<Vec<T>, Error> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => {
            let names = entries.at(folder)?.flatten().map(|entry| entry.file_name());
            Ok(names.filter_map(|name| name.to_str()?.parse().ok()).collect())
        }
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    serde_json::from_slice(&fs::read(path).at(path)?).map_err(io::Error::from).at(path)
}
