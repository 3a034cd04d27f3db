//! Remembers recent edits by their request id, so that a retry applies once.

use std::collections::{HashMap, VecDeque};

use ngram_protocol::value::Id;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{EditReceipt, limits};

/// The SHA-256 of an edit's JSON, in hex. Spelling and key order do not count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint(String);

impl Fingerprint {
    pub(crate) fn of(edit: &impl Serialize) -> Self {
        let mut hasher = Sha256::new();
        serde_json::to_writer(&mut hasher, edit)
            .expect("an edit is JSON, and a hasher never fails");
        Self(format!("{:x}", hasher.finalize()))
    }
}

/// An edit that was carried out, as it is remembered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub(crate) id: Id,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) receipt: EditReceipt,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Requests {
    by_id: HashMap<Id, Request>,
    oldest_first: VecDeque<Id>,
}

impl Requests {
    pub(crate) fn get(&self, id: &Id) -> Option<&Request> {
        self.by_id.get(id)
    }

    /// The revision of the request that one more would push out.
    pub(crate) fn next_to_forget(&self) -> Option<u64> {
        let oldest = self.oldest_first.front().filter(|_| self.is_full())?;
        Some(self.get(oldest)?.receipt.revision)
    }

    /// Forgets those up to the revision `forgets`, and then remembers `request`.
    pub(crate) fn update(&mut self, forgets: Option<u64>, request: Option<Request>) {
        let Self { by_id, oldest_first } = self;
        while let Some(oldest) =
            oldest_first.pop_front_if(|id| by_id.get(id).map(|it| it.receipt.revision) <= forgets)
        {
            by_id.remove(&oldest);
        }
        if let Some(request) = request {
            oldest_first.push_back(request.id.clone());
            by_id.insert(request.id.clone(), request);
        }
    }

    fn is_full(&self) -> bool {
        self.oldest_first.len() >= limits::REQUESTS
    }
}
