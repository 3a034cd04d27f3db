//! Why a job failed, in words that let its author fix it.

use std::{fmt, path::PathBuf, time::Duration};

use ngram_protocol::did_you_mean;

use crate::{
    Error,
    setup::{SetupError, Version},
    store::Project,
    worker::message::{Call, Exception, Lookup},
};

const LISTED_CALLERS: usize = 4;
const LISTED_NAME_BYTES: usize = 1_600;

/// The end of a job that had been accepted.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{exception}\nThis is Blender {version}.")]
    Raised { exception: Box<Exception>, version: Version },
    #[error("Blender {version} cannot open {}: {reason}", file.display())]
    Unopenable { file: PathBuf, reason: String, version: Version },
    #[error(
        "The script's `result` cannot be returned: {0}. It takes None, booleans, finite numbers, \
         text, lists and dicts: write list(vector) or object.name, and put bulky data in a file."
    )]
    Result(String),
    #[error("The job did not end within its timeout of {} s, and was killed.", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("Blender crashed ({exit}).\n{last_lines}")]
    Crashed { exit: String, last_lines: String },
    #[error("Blender sent over {} MiB at once. Put bulky data in a file.", limit >> 20)]
    ReplyTooLarge { limit: u64 },
    #[error("A message to or from Blender could not be understood: {0}")]
    Garbled(serde_json::Error),
    #[error("Blender finished something that it had not begun.")]
    OutOfTurn,
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Storage(#[from] Error),
}

impl Failure {
    /// The cause, and then what has become of the project.
    pub(crate) fn explain(&self, project: &Project, worker_survives: bool) -> String {
        let mut place = match project.latest() {
            0 => "as it was created, with no revision yet".into(),
            latest => format!("at revision {latest}"),
        };
        if project.unpublished().exists() {
            place.push_str(", plus the unpublished edits of earlier jobs");
        }
        let aftermath = match self {
            Self::Setup(_) | Self::Unopenable { .. } => {
                format!("Nothing ran. The project is {place}.")
            }
            _ if worker_survives => "The project is unchanged.".into(),
            _ => format!(
                "The project is {place}. What this job had not published, the script's earlier \
                 lines included, was not kept, and variables are cleared."
            ),
        };
        format!("{}\n{aftermath}", self.to_string().trim_end())
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1500}", self.summary)?;
        for (depth, Call { line, source }) in self.calls.iter().rev().enumerate() {
            match depth {
                0 => write!(f, "\n  at line {line}: {source:.200}")?,
                1..=LISTED_CALLERS => write!(f, "\n  called from line {line}: {source:.200}")?,
                _ => break,
            }
        }
        self.lookup.as_ref().map_or(Ok(()), |lookup| write!(f, "\n{lookup}"))
    }
}

impl fmt::Display for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wanted, owner, names } = self;
        let choices = alternatives(wanted, names.iter().map(String::as_str));
        write!(f, "{owner:.200} has no \"{wanted:.200}\".{choices}")
    }
}

/// The likeliest of `names` and then as many as fit, to follow a sentence about `wanted`.
pub(crate) fn alternatives<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.collect();
    if names.is_empty() {
        return " There are none at all.".into();
    }
    let suggestion = did_you_mean(wanted, names.iter().copied());
    // If the list must be cut, it should keep the names that share a word with the one wanted.
    let wanted = wanted.to_lowercase();
    let words: Vec<_> = wanted.split([' ', '_', '.']).filter(|word| word.len() > 2).collect();
    names.sort_by_cached_key(|name| !words.iter().any(|word| name.to_lowercase().contains(word)));

    let mut bytes = 0;
    let fits = |name: &&&str| {
        bytes += name.len() + 4;
        bytes <= LISTED_NAME_BYTES
    };
    let listed: Vec<_> = names.iter().take_while(fits).map(|name| format!("{name:?}")).collect();
    let rest = match names.len() - listed.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!("{suggestion} These exist: {}{rest}.", listed.join(", "))
}
