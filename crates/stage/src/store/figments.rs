//! The library of published Figments: plain files beside the world, which never change.
//!
//! `files/<hash>` holds a model, a picture or a source, once for all the packages that have it.
//! `manifests/<id>` holds the rest of a package. `editions/<id>` lists it, and is written last, so a
//! package is in the library whole or not at all.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use bytes::Bytes;
use ngram_figment::{Edition, Package};
use ngram_protocol::{
    value::PackageId,
    wire::{Failure, FailureCode},
};
use parking_lot::Mutex;

use crate::{AssetSource, FetchError, Sources, shared::blocking};

/// How an address names a file in the library.
const SCHEME: &str = "figment:";
const FILES: &str = "files";
const MANIFESTS: &str = "manifests";
const EDITIONS: &str = "editions";

/// Its methods block.
pub(crate) struct Figments {
    folder: PathBuf,
    adding: Mutex<()>,
}

impl Figments {
    pub(super) fn within(folder: &Path) -> Arc<Self> {
        Arc::new(Self { folder: folder.join("figments"), adding: Mutex::default() })
    }

    /// `others`, and the files of the library.
    pub(crate) fn over(self: Arc<Self>, others: Arc<dyn AssetSource>) -> Arc<dyn AssetSource> {
        Arc::new(Sources::default().route(SCHEME, self).route("", others))
    }

    /// By title, and then by version.
    pub(crate) fn editions(&self) -> Result<Vec<Edition>, Failure> {
        let folder = self.folder.join(EDITIONS);
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(unusable(&folder))?,
        };
        let ids = entries.flatten().filter_map(|it| it.file_name().to_str()?.parse().ok());
        let mut editions: Vec<_> = ids.map(|id| self.edition(&id)).collect::<Result<_, _>>()?;
        editions.sort_by_cached_key(|it| {
            let numbers = it.version.split('.').map(|digits| (digits.len(), digits.to_owned()));
            (it.title.clone(), numbers.collect::<Vec<_>>())
        });
        Ok(editions)
    }

    /// An entry that is damaged is made again from its package.
    fn edition(&self, id: &PackageId) -> Result<Edition, Failure> {
        let path = self.path(EDITIONS, id);
        let read = || io::Result::Ok(serde_json::from_slice(&fs::read(&path)?)?);
        read().or_else(|error| {
            self.get(id).map(|it| it.edition().clone()).map_err(|_| unusable(&path)(error))
        })
    }

    /// Whether `address` names a file of a package, and the library does not have it.
    pub(crate) fn lacks(&self, address: &str) -> bool {
        self.file(address).is_some_and(|path| !path.exists())
    }

    /// Stores a package. Storing it again mends it. If its title and version name another, it is
    /// refused with `advice`.
    pub(crate) fn add(&self, package: &Package, advice: &str) -> Result<(), Failure> {
        let _alone = self.adding.lock();
        let edition @ Edition { id, title, version, .. } = package.edition();
        let clashes = |it: &Edition| it.id != *id && (&it.title, &it.version) == (title, version);
        if let Some(other) = self.editions()?.into_iter().find(clashes) {
            let message = format!(
                "The library has {title:?} {version} already, with other content, as {}. A version \
                never changes. {advice} Nothing was stored.",
                other.id
            );
            return Err(Failure::new(FailureCode::Conflict, message));
        }
        let write = || {
            package.files().try_for_each(|(hash, bytes)| self.write(FILES, hash, bytes))?;
            self.write(MANIFESTS, id, &package.manifest())?;
            self.write(EDITIONS, id, &serde_json::to_vec(edition)?)
        };
        write().map_err(unusable(&self.folder))
    }

    /// A package, checked against its hashes.
    pub(crate) fn get(&self, id: &PackageId) -> Result<Package, Failure> {
        if !self.path(EDITIONS, id).exists() {
            let message =
                format!("The library has no package {id}. The command library lists them.");
            return Err(Failure::new(FailureCode::NotFound, message).at("payload.packageId"));
        }
        let damaged = |reason: &dyn Display| {
            let message =
                format!("The library's copy of {id} is damaged: {reason}. Import it again.");
            Failure::new(FailureCode::Storage, message)
        };
        let manifest = fs::read(self.path(MANIFESTS, id)).map_err(|error| damaged(&error))?;
        Package::restore(&manifest, |hash| fs::read(self.path(FILES, hash)))
            .map_err(|it| damaged(&it))
    }

    fn file(&self, address: &str) -> Option<PathBuf> {
        Some(self.path(FILES, &address.strip_prefix(SCHEME)?.parse().ok()?))
    }

    fn path(&self, shelf: &str, name: &PackageId) -> PathBuf {
        self.folder.join(shelf).join(name.as_str())
    }

    fn write(&self, shelf: &str, name: &PackageId, bytes: &[u8]) -> io::Result<()> {
        let (path, unfinished) = (self.path(shelf, name), self.folder.join("unfinished"));
        fs::create_dir_all(self.folder.join(shelf))?;
        let mut file = File::create(&unfinished)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        super::put_in_place(&unfinished, &path)
    }
}

#[async_trait]
impl AssetSource for Figments {
    async fn fetch(&self, address: &str, limit: u64) -> Result<Bytes, FetchError> {
        let path = self.file(address).ok_or_else(|| FetchError::new("it is not a file's hash"))?;
        let read = move || match fs::metadata(&path).map(|file| file.len()) {
            Ok(bytes) if bytes > limit => {
                Err(format!("it has {bytes} bytes, and the limit is {limit}"))
            }
            Ok(_) => fs::read(path).map_err(|error| error.to_string()),
            Err(_) => Err(
                "it is not in the library; import its Figment's package with ar_figment_library"
                    .into(),
            ),
        };
        blocking(read).await.map(Bytes::from).map_err(FetchError::new)
    }
}

fn unusable(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| {
        let message = format!("The Figment library cannot use {}: {error}.", path.display());
        Failure::new(FailureCode::Storage, message)
    }
}
