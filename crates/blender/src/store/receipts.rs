//! What is known of each request id: a file of JSON lines, of which the last whole one counts.
//!
//! A line outlasts this process as soon as it is written. It is synced along with any edit that its
//! job makes, so not even a power cut lets an edit be made twice.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use super::{JOBS, Project, digest, names_in};
use crate::{Error, error::At};

impl Project {
    pub(crate) fn keep_receipt(&self, job: &str, receipt: &impl Serialize) -> Result<(), Error> {
        let [path, _] = self.receipt_paths(job);
        let line = format!("\n{}", serde_json::to_string(receipt)?);
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(line.as_bytes())).at(&path)
    }

    pub(crate) fn receipt<T: DeserializeOwned>(&self, job: &str) -> Result<Option<T>, Error> {
        let [path, _] = self.receipt_paths(job);
        last_line(&path)
    }

    pub(crate) fn newest_receipt<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let folder = self.folder.join(JOBS);
        let files = names_in::<String>(&folder)?.into_iter().map(|name| folder.join(name));
        let newest = files.max_by_key(|file| file.metadata().and_then(|it| it.modified()).ok());
        newest.map_or(Ok(None), |file| last_line(&file))
    }

    /// The file and its folder. A request id is any text, so it cannot be the file's name.
    pub(super) fn receipt_paths(&self, job: &str) -> [PathBuf; 2] {
        let folder = self.folder.join(JOBS);
        [folder.join(digest(job)).with_extension("jsonl"), folder]
    }
}

fn last_line<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => bytes.at(path)?,
    };
    Ok(bytes.rsplit(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice(line).ok()))
}
