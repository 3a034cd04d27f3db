//! Keeps a copy of each remote file under the hash of its content, so that a restart needs no network.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use sha2::{Digest, Sha256};

/// Past this, the files that were read longest ago are dropped.
const MOST_BYTES: u64 = 4 << 30;
/// What even an empty file is taken to cost.
const LEAST_BYTES: u64 = 64 << 10;

/// `<hash>` holds a file. `<hash of an address>.ref` holds the hash of what that address gave.
pub(crate) struct Vault(PathBuf);

/// The place of one address in the vault.
#[derive(Clone)]
pub(crate) struct Entry {
    folder: PathBuf,
    reference: PathBuf,
}

impl Vault {
    pub(crate) fn within(folder: &Path) -> Self {
        Self(folder.join("assets"))
    }

    pub(crate) fn entry(&self, address: &str) -> Entry {
        Entry { reference: self.0.join(hash(address) + ".ref"), folder: self.0.clone() }
    }
}

impl Entry {
    /// The copy, unless there is none or it is damaged.
    pub(crate) fn read(&self) -> Option<Vec<u8>> {
        let name = fs::read_to_string(&self.reference).ok()?;
        let path = self.folder.join(Path::new(&name).file_name()?);
        let bytes = fs::read(&path).ok().filter(|bytes| hash(bytes) == name)?;
        for path in [&path, &self.reference] {
            _ = File::options()
                .write(true)
                .open(path)
                .and_then(|it| it.set_modified(SystemTime::now()));
        }
        Some(bytes)
    }

    pub(crate) fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let name = hash(bytes);
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join(&name), bytes)?;
        fs::write(&self.reference, name)?;
        self.prune()
    }

    fn prune(&self) -> io::Result<()> {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((Reverse(metadata.modified().ok()?), metadata.len(), entry.path()))
        };
        let mut files: Vec<_> =
            fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect();
        files.sort();
        let mut total = 0;
        for (_, bytes, path) in files {
            total += bytes.max(LEAST_BYTES);
            if total > MOST_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

fn hash(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
