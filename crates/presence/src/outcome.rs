//! What an action came to.

use ngram_protocol::{
    Receipt,
    wire::{Failure, ReceiptStatus},
};
use serde_json::{Value, json};

/// An action that was carried out.
pub(crate) enum Outcome {
    /// State has changed, and that is all that was asked.
    Done(Option<Value>),
    /// Something is under way that takes ticks to finish.
    Begun(Value),
    /// Something is on show until it is taken down.
    Shown,
    /// Something has begun to play, and will be missed if nobody is there.
    Played,
}

pub(crate) const DONE: Outcome = Outcome::Done(None);

/// `None` if the action is for some other part.
pub(crate) type Handled = Result<Option<Outcome>, Failure>;

impl Outcome {
    pub(crate) fn receipt(self, watched: bool) -> Receipt {
        use ReceiptStatus::{Accepted, Completed};

        let unseen =
            |note| (Accepted, Some(json!({"note": format!("No viewer is open, so {note}.")})));
        let (status, result) = match self {
            Self::Done(result) => (Completed, result),
            Self::Begun(result) => (Accepted, Some(result)),
            Self::Shown if watched => (Completed, None),
            Self::Played if watched => (Accepted, None),
            Self::Shown => unseen(
                "nobody has seen this yet. It is kept for one that opens before this process ends",
            ),
            Self::Played => unseen("nobody sees or hears this"),
        };
        Receipt { status, result, ..Receipt::default() }
    }
}
