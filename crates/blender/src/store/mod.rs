//! Projects on disk.
//!
//! ```text
//! <project>/project.json          its name and the format's version
//!           source.blend          the file that it was made from, if any
//!           revisions/<n>/        preview.gltf, project.blend, revision.json
//!           blobs                 the meshes, images and scripts of all revisions, each once
//!           renders/<id>/         view.jpg, render.json
//!           unpublished/<n>/      project.blend: revision n with later edits; and their scripts
//!           jobs/<digest>.jsonl   how the job with a request id began and ended
//!           .bakes/               textures that were made from procedural materials
//!           working.blend         what Blender takes to be the current file
//!           .scratch/             drafts and Blender's temporary files
//! .last-revisions/<project>       the last number used, which outlives the project's folder
//! ```
//!
//! A revision is written under another name, synced and renamed. So whatever exists is complete,
//! and revisions are numbered without gaps. A project that takes the id of a deleted one carries on
//! its numbers, because surfaces and caches know a revision by id and number alone.

mod archive;
mod pack;
mod receipts;
mod replica;
mod revisions;

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::SystemTime,
};

use bytes::Bytes;
use ngram_protocol::{
    blender::{PROTOCOL, RenderRecord, Snapshot},
    nearest,
    value::ProjectId,
};
use ngram_workspace::FileLock;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::{
    Error,
    draft::{Draft, in_background},
    error::At,
};
use pack::Pack;
pub use replica::Mark;
pub(crate) use revisions::Origin;

pub(crate) const BLEND: &str = "project.blend";
pub(crate) const PICTURE: &str = "view.jpg";
const MANIFEST: &str = "project.json";
const SOURCE: &str = "source.blend";
const PACK: &str = "blobs";
const REVISIONS: &str = "revisions";
const RENDERS: &str = "renders";
const UNPUBLISHED: &str = "unpublished";
const JOBS: &str = "jobs";
const LAST_REVISIONS: &str = ".last-revisions";
const SCRATCH: &str = ".scratch";

/// How a `.blend` file starts: plain, or compressed with Zstandard or gzip.
const BLEND_MAGIC: [&[u8]; 3] = [b"BLENDER", archive::ZSTD_MAGIC, b"\x1f\x8b"];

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
#[derive(Debug, Clone)]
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
        let draft = Draft::new(self.root.join(format!(".new-{}", random_id())))?;
        if let Some(blend) = blend {
            in_background(draft.file(SOURCE), move |path| fs::write(path, blend)).await?;
        }
        draft.write(PACK, &[])?;
        fs::create_dir(draft.file(JOBS)).at(&folder)?;
        let follows = read_json(&self.last_revision_file(id)).unwrap_or(0);
        let manifest = Manifest {
            protocol: PROTOCOL.into(),
            name: name.into(),
            created_at: now(),
            follows,
            source_folder,
        };
        draft.write_json(MANIFEST, &manifest)?;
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
            pack: Pack::new(folder.join(PACK)),
            newest: Mutex::default(),
            archiving: AtomicBool::default(),
            archived: Mutex::default(),
            folder,
            source_folder,
            follows,
            last_revision_file: self.last_revision_file(id),
            seen: AtomicU64::new(seen),
        })
    }

    /// The project is gone in one step, and its files go afterwards.
    pub(crate) async fn delete(&self, project: &Project) -> Result<(), Error> {
        let grave = self.root.join(format!(".deleted-{}", random_id()));
        fs::rename(&project.folder, &grave).at(&project.folder)?;
        in_background(grave, |grave| fs::remove_dir_all(grave)).await
    }

    /// Where a worker is until it has a project.
    pub(crate) fn lobby(&self) -> PathBuf {
        self.root.join(".lobby")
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
    pack: Pack,
    /// The record of the revision that was latest when last asked.
    newest: Mutex<Option<Arc<revisions::Record>>>,
    /// Whether old revisions are due to be compressed, and a lock for doing so.
    archiving: AtomicBool,
    archived: Mutex<()>,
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
        Ok(self.newest()?.map(|record| record.snapshot.clone()))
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

    pub(crate) fn bakes(&self) -> PathBuf {
        self.folder.join(".bakes")
    }

    /// The folder of its worker's temporary files.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.folder.join(SCRATCH)
    }

    /// Removes what killed workers left behind.
    pub(crate) async fn clear_scratch(&self) -> Result<(), Error> {
        in_background(self.scratch(), |scratch| {
            let _ = fs::remove_dir_all(scratch);
            fs::create_dir_all(scratch)
        })
        .await
    }

    /// As deep as a revision's folder, so that relative paths in a `.blend` survive the rename.
    pub(crate) fn draft(&self) -> Result<Draft, Error> {
        Draft::new(self.scratch().join(random_id()))
    }

    pub(crate) async fn add_render(&self, draft: Draft, it: &RenderRecord) -> Result<(), Error> {
        draft.write_json("render.json", it)?;
        draft.commit(&self.folder.join(RENDERS).join(&it.render_id)).await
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
