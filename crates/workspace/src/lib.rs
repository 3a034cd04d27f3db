//! The workspace: the one folder of the user's files that tools may name.
//!
//! Invariant: every path that this crate hands out is inside that folder, after links are followed.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("oak chair.glb"), "…")?;
//! let workspace = ngram_workspace::Workspace::open(folder.path())?;
//!
//! assert!(workspace.find_url("/workspace/oak%20chair.glb").is_ok());
//! assert!(workspace.find("../secrets.txt").is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod lock;

use std::{
    fs,
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

pub use lock::FileLock;
use percent_encoding::percent_decode_str;

/// How an address names a file in the workspace.
pub const URL_PREFIX: &str = "/workspace/";
/// The most bytes in a name. A failed look-up takes time that grows with the square of this.
const LONGEST_NAME: usize = 4_096;
/// About the most characters in the name of a file that is added.
const NAME_CHARS: usize = 60;
/// The ways in which a system says that nothing has a name, or could have it.
const NO_SUCH_NAME: [ErrorKind; 4] = [
    ErrorKind::NotFound,
    ErrorKind::NotADirectory,
    ErrorKind::InvalidFilename,
    ErrorKind::InvalidInput,
];

/// A folder that names cannot lead out of.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
}

/// Why a file of the workspace cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name leads out of the workspace. Says nothing about what is there.
    #[error("{name:?} is outside the workspace; copy the file into {}", root.display())]
    Outside {
        /// The name that was asked for.
        name: String,
        /// The workspace.
        root: PathBuf,
    },
    /// Nothing has that name, or it is not an ordinary file.
    #[error("there is no file {name:?} in the workspace, {}", root.display())]
    Missing {
        /// The name that was asked for.
        name: String,
        /// The workspace.
        root: PathBuf,
    },
    /// The file is larger than the reader allows.
    #[error("{} has {bytes} bytes, and the limit is {limit}", path.display())]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// Its size.
        bytes: u64,
        /// The limit.
        limit: u64,
    },
    /// The system refused.
    #[error("cannot read {}: {error}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        error: io::Error,
    },
}

impl Workspace {
    /// Opens `folder`, creating it if need be.
    pub fn open(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        Ok(Self { root: folder.canonicalize()? })
    }

    /// The folder itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Finds a file by its path: relative to the workspace, absolute, or as `/workspace/<path>`.
    pub fn find(&self, name: &str) -> Result<File, Error> {
        if name.len() > LONGEST_NAME {
            return Err(Error::Missing { name: format!("{name:.80}…"), root: self.root.clone() });
        }
        let path = match name.strip_prefix(URL_PREFIX) {
            Some(relative) if !Path::new(name).starts_with(&self.root) => self.root.join(relative),
            _ => self.root.join(name),
        };
        let outside = || Error::Outside { name: name.into(), root: self.root.clone() };
        let missing = || Error::Missing { name: name.into(), root: self.root.clone() };
        match path.canonicalize() {
            Ok(real) if !real.starts_with(&self.root) => Err(outside()),
            Ok(real) if real.is_file() => Ok(File(real)),
            Err(_) if !self.holds_start_of(&path) => Err(outside()),
            Err(error) if !NO_SUCH_NAME.contains(&error.kind()) => Err(Error::Io { path, error }),
            Ok(_) | Err(_) => Err(missing()),
        }
    }

    /// Whether as much of `path` as exists is inside. This keeps a file that is absent outside from
    /// getting another answer than one that is present.
    fn holds_start_of(&self, path: &Path) -> bool {
        let start = path.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        start.is_some_and(|real| real.starts_with(&self.root))
    }

    /// Finds the file that a `/workspace/<path>` address names. The path may be percent-encoded.
    pub fn find_url(&self, url: &str) -> Result<File, Error> {
        let relative = url.strip_prefix(URL_PREFIX).unwrap_or(url);
        self.find(&percent_decode_str(relative).decode_utf8_lossy())
    }

    /// Writes a new file into `folder`, under a name like `name` that every system and every
    /// address takes and that no file has yet. Returns its `/workspace/<path>` address. Blocks.
    pub fn add(&self, folder: &'static str, name: &str, content: &[u8]) -> io::Result<String> {
        let path = self.root.join(folder);
        fs::create_dir_all(&path)?;
        if !self.holds_start_of(&path) {
            return Err(io::Error::other(format!("{folder} leads out of the workspace")));
        }
        let plain = |it: char| if it.is_alphanumeric() || "._".contains(it) { it } else { '-' };
        let name: String = name.chars().map(plain).collect();
        // The end of a name says what kind of file it is, so that is what stays.
        let start = name.char_indices().nth_back(NAME_CHARS).map_or(0, |(at, _)| at);
        let wanted = Some(name[start..].trim_start_matches('.')).filter(|it| !it.is_empty());
        let wanted = wanted.unwrap_or("file");
        let mut name = wanted.to_owned();
        for copy in 2.. {
            match fs::File::create_new(path.join(&name)) {
                Ok(mut file) => {
                    let written = file.write_all(content).and_then(|()| file.sync_all());
                    written.inspect_err(|_| _ = fs::remove_file(path.join(&name)))?;
                    break;
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    name = format!("{copy}-{wanted}");
                }
                Err(error) => return Err(error),
            }
        }
        Ok(format!("{URL_PREFIX}{folder}/{name}"))
    }
}

/// A file that was found inside the workspace.
#[derive(Debug, Clone)]
pub struct File(PathBuf);

impl File {
    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Reads all of it, unless it has more than `limit` bytes. Blocks.
    pub fn read(&self, limit: u64) -> Result<Vec<u8>, Error> {
        let io = |error| Error::Io { path: self.0.clone(), error };
        let within_limit = |bytes| {
            if bytes > limit {
                Err(Error::TooLarge { path: self.0.clone(), bytes, limit })
            } else {
                Ok(bytes)
            }
        };
        let file = fs::File::open(&self.0).map_err(io)?;
        let size = within_limit(file.metadata().map_err(io)?.len())?;
        // Someone may still be writing it, so its size is no bound.
        let mut content = Vec::with_capacity(size as usize);
        file.take(limit.saturating_add(1)).read_to_end(&mut content).map_err(io)?;
        within_limit(content.len() as u64).map(|_| content)
    }
}
