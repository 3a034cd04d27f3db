//! Copies a project to another store, an increment at a time.
//!
//! An increment is a Zstandard stream of pieces of files: a line of JSON, and then the bytes.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Component, Path, PathBuf},
    time::SystemTime,
};

use ngram_protocol::value::ProjectId;
use serde::{Deserialize, Serialize};

use super::{PACK, Project, REVISIONS, Store, archive};
use crate::{Error, error::At};

/// How much of a project has been [exported](crate::LocalHost::export). The default is nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Mark {
    number: u64,
    pack_bytes: u64,
    /// The length and age of each file that can change.
    files: HashMap<PathBuf, (u64, SystemTime)>,
}

impl Mark {
    /// The last revision number that the project's id has used, or 0.
    pub fn last_number(&self) -> u64 {
        self.number
    }
}

/// What follows replaces the file from `offset` on.
#[derive(Serialize, Deserialize)]
struct Piece {
    path: Vec<String>,
    offset: u64,
    length: u64,
    /// It tells which job was the latest.
    modified: SystemTime,
}

impl Project {
    /// What is new since `since`, and the mark after that. Blocks.
    pub(crate) fn export(&self, since: &Mark) -> Result<(Vec<u8>, Mark), Error> {
        let mut out = zstd::Encoder::new(Vec::new(), archive::LEVEL).at(&self.folder)?;
        // First, so that no job is on record as done without the revisions that it made.
        let files = self.changeable_files()?;
        for (path, _) in files.iter().filter(|&(path, it)| since.files.get(path) != Some(it)) {
            match self.write_piece(&mut out, path, 0, u64::MAX) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                written => written.at(path)?,
            }
        }
        let mark = self.mark_with(files)?;
        for number in since.number.max(self.follows) + 1..=mark.number {
            for path in files_in(&self.revision(number), &[])?.keys() {
                self.write_piece(&mut out, path, 0, u64::MAX).at(path)?;
            }
        }
        let pack = &self.pack.path;
        self.write_piece(&mut out, pack, since.pack_bytes, mark.pack_bytes).at(pack)?;
        Ok((out.finish().at(&self.folder)?, mark))
    }

    /// The mark of a copy that has everything. Blocks.
    pub(crate) fn mark(&self) -> Result<Mark, Error> {
        self.mark_with(self.changeable_files()?)
    }

    fn mark_with(&self, files: HashMap<PathBuf, (u64, SystemTime)>) -> Result<Mark, Error> {
        let newest = self.newest()?.map(|it| (it.snapshot.revision, it.pack_bytes));
        let (number, pack_bytes) = newest.unwrap_or((self.follows, 0));
        Ok(Mark { number, pack_bytes, files })
    }

    fn changeable_files(&self) -> Result<HashMap<PathBuf, (u64, SystemTime)>, Error> {
        let others = [self.folder.join(REVISIONS), self.folder.join(PACK), self.working_copy()];
        files_in(&self.folder, &others)
    }

    fn write_piece(
        &self,
        out: &mut impl Write,
        path: &Path,
        offset: u64,
        end: u64,
    ) -> io::Result<()> {
        let mut file = File::open(path)?;
        let about = file.metadata()?;
        let (length, modified) = (about.len().min(end).saturating_sub(offset), about.modified()?);
        let names = path.strip_prefix(&self.folder).map_err(io::Error::other)?.iter();
        let path = names.map(|name| name.to_string_lossy().into()).collect();
        writeln!(out, "{}", serde_json::to_string(&Piece { path, offset, length, modified })?)?;
        file.seek(SeekFrom::Start(offset))?;
        // If a script is rewriting the file, the next increment has it whole.
        io::copy(&mut file.chain(io::repeat(0)).take(length), out).map(drop)
    }
}

impl Store {
    /// Blocks.
    pub(crate) fn import(&self, id: &ProjectId, increment: &[u8]) -> Result<(), Error> {
        let folder = self.root.join(id.as_str());
        fs::create_dir_all(folder.join(super::JOBS)).at(&folder)?;
        unpack(&folder, increment).at(&folder)
    }

    /// Has the next project with this id number its revisions after `last`.
    pub(crate) fn carry_on(&self, id: &ProjectId, last: u64) -> Result<(), Error> {
        let path = self.last_revision_file(id);
        fs::create_dir_all(self.root.join(super::LAST_REVISIONS)).at(&path)?;
        fs::write(&path, last.to_string()).at(&path)
    }
}

fn unpack(folder: &Path, increment: &[u8]) -> io::Result<()> {
    let mut input = BufReader::new(zstd::Decoder::with_buffer(increment)?);
    while let Some(line) = input.by_ref().lines().next() {
        let Piece { path, offset, length, modified } = serde_json::from_str(&line?)?;
        let path: PathBuf = path.iter().collect();
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::other("its copy names a file outside it"));
        }
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
        file.set_len(offset)?;
        file.seek(SeekFrom::End(0))?;
        io::copy(&mut input.by_ref().take(length), &mut file)?;
        file.set_modified(modified)?;
    }
    Ok(())
}

/// The plain files under `folder`, except hidden ones and those at or under `others`.
fn files_in(
    folder: &Path,
    others: &[PathBuf],
) -> Result<HashMap<PathBuf, (u64, SystemTime)>, Error> {
    let (mut files, mut folders) = (HashMap::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for name in super::names_in::<String>(&folder)? {
            let path = folder.join(&name);
            match path.symlink_metadata() {
                _ if name.starts_with('.') || others.contains(&path) => {}
                Ok(it) if it.is_dir() => folders.push(path),
                Ok(it) if it.is_file() => {
                    let stamp = (it.len(), it.modified().at(&path)?);
                    files.insert(path, stamp);
                }
                _ => {}
            }
        }
    }
    Ok(files)
}
