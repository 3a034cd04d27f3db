//! The two secret files of a data folder: its token, and where its owner listens.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use ngram_gateway::Access;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{Error, Spatial};

/// How to reach the process that owns a data folder: the content of its `instance.json`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Instance {
    /// Where programs on this machine find it, without a trailing `/`.
    pub url: String,
    /// The secret that every request needs.
    pub token: String,
    /// The page for people, token included.
    pub link: String,
    /// Its process id.
    pub pid: u32,
    /// Where other processes on this data folder send their calls.
    pub(super) guests: String,
    pub(super) workspace: PathBuf,
    pub(super) allowed_hosts: Vec<String>,
    pub(super) shell: Option<PathBuf>,
    #[cfg(feature = "nats")]
    pub(super) nats: Option<crate::far::Membership>,
}

impl Instance {
    pub(super) fn new(
        spatial: &Spatial,
        port: &ngram_gateway::Server,
        guests: &ngram_gateway::Server,
    ) -> Self {
        Self {
            url: port.url(),
            token: port.access().token().into(),
            link: port.link(),
            pid: std::process::id(),
            guests: guests.url().replacen("http", "ws", 1),
            workspace: spatial.workspace().root().to_string_lossy().into_owned().into(),
            allowed_hosts: spatial.allowed_hosts().into(),
            #[cfg(feature = "nats")]
            nats: spatial.0.faculties.node.as_ref().map(|node| node.membership.clone()),
            shell: (spatial.persona().shell.as_ref())
                .map(|it| it.path.to_string_lossy().into_owned().into()),
        }
    }

    /// `None` while the owner is starting or leaving, or if it serves nothing.
    pub(super) fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    pub(super) fn write(&self, file: &Path) -> Result<(), Error> {
        write_secret(file, &format!("{:#}\n", serde_json::json!(self)))
    }
}

/// The access rules of `folder`. Its token is made once, so links and client settings last.
pub(super) fn access(folder: &Path) -> Result<Access, Error> {
    let file = folder.join("token");
    match fs::read_to_string(&file) {
        Ok(token) if !token.trim().is_empty() => {
            Access::with_token(token.trim()).map_err(io::Error::other).map_err(Error::at(file))
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::at(file)(error)),
        _ => {
            let access = Access::random();
            write_secret(&file, access.token()).map(|()| access)
        }
    }
}

/// A temporary file is born readable by its owner alone, and then appears whole.
fn write_secret(file: &Path, content: &str) -> Result<(), Error> {
    let write = || {
        let mut draft = NamedTempFile::new_in(file.parent().unwrap_or(file))?;
        draft.write_all(content.as_bytes())?;
        draft.persist(file).map(drop).map_err(io::Error::from)
    };
    write().map_err(Error::at(file))
}
