//! Whether the agent may take pictures. Only a person changes that, and it is remembered.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use ngram_protocol::{
    capture::Capture,
    wire::{Failure, FailureCode},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::Audience;
use crate::{Stage, shared::Shared};

const FILE: &str = "sharing.json";
const FORMAT: u32 = 1;

/// How view sharing stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Sharing {
    /// Whether a person has turned it on.
    pub on: bool,
    /// Whether the agent has been refused a picture, and nobody has answered that yet.
    pub requested: bool,
    /// How many captures it has begun while someone watched.
    pub captures: u64,
}

#[derive(Default)]
pub(crate) struct Consent {
    file: PathBuf,
    /// What a person last chose, if one ever has.
    choice: Option<bool>,
    pub(super) requested: bool,
    captures: u64,
    /// A view that a person has shared, for an agent that has to come and ask for it.
    pub(super) offered: Option<Capture>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    on: bool,
}

impl Consent {
    /// A choice that was stored and cannot be read counts as off.
    pub(crate) fn stored_in(folder: &Path) -> Self {
        let file = folder.join(FILE);
        let choice = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            bytes => {
                let stored = serde_json::from_slice(&bytes.unwrap_or_default());
                Some(matches!(stored, Ok(Stored { format: FORMAT, on: true })))
            }
        };
        Self { file, choice, requested: false, captures: 0, offered: None }
    }

    fn store(&self, on: bool) -> std::io::Result<()> {
        let mut file = fs::File::create(&self.file)?;
        file.write_all(&serde_json::to_vec(&Stored { format: FORMAT, on })?)?;
        file.sync_all()
    }
}

impl Audience {
    pub(super) fn sharing(&self) -> Sharing {
        let Consent { choice, requested, captures, .. } = self.consent;
        Sharing { on: choice == Some(true), requested, captures }
    }

    /// With nobody watching, only a person's own "off" stands in the way.
    pub(crate) fn permits_captures(&self) -> bool {
        self.consent.choice.unwrap_or(!self.is_present())
    }

    /// Lets a capture begin, and gives what will end it early.
    fn admit(&mut self) -> Result<CancellationToken, Failure> {
        if self.permits_captures() {
            self.consent.captures += u64::from(self.is_present());
            return Ok(self.captures.clone());
        }
        self.consent.requested = self.is_present();
        let way_out = if self.is_present() {
            "The viewer now offers them a button to turn it on: ask, then call again."
        } else {
            "Ask them to open the viewer and press its camera button."
        };
        let message = format!(
            "No picture was taken: view sharing is off, and only a person can turn it on. \
             {way_out} ar_world measure and ar_blender render need no permission."
        );
        Err(Failure::new(FailureCode::Unavailable, message))
    }
}

/// Takes pictures if view sharing allows it, and for as long as it does.
pub(crate) async fn if_permitted<T>(
    shared: &Arc<Shared>,
    capture: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let ended = shared.turn(|state| state.audience.admit()).await?;
    let outcome = ended.run_until_cancelled(capture).await.filter(|_| !ended.is_cancelled());
    outcome.unwrap_or_else(|| {
        let why = "The capture was cancelled, by Stop, a pause or the end of view sharing. \
                   There is no picture.";
        Err(Failure::new(FailureCode::Cancelled, why))
    })
}

impl Stage {
    /// Turns view sharing on or off, for a person. Off takes effect even if it cannot be stored.
    pub async fn share(&self, on: bool) -> Result<(), Failure> {
        let stored = self.shared.turn(move |state| {
            let audience = &mut state.audience;
            if !on {
                audience.cancel_captures();
            }
            let consent = &mut audience.consent;
            (consent.choice, consent.requested, consent.offered) = (Some(on), false, None);
            consent.store(on)
        });
        stored.await.map_err(|error| {
            let message = format!("That holds until the next start, but was not stored: {error}.");
            Failure::new(FailureCode::Storage, message)
        })
    }

    /// Answers the agent's request for a picture with neither yes nor no.
    pub async fn dismiss_request(&self) {
        self.shared.turn(|state| state.audience.consent.requested = false).await;
    }
}
