//! What an action came to, and the checks that make one fail.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use ngram_protocol::{
    Receipt,
    wire::{Failure, FailureCode, Open, ReceiptStatus},
};
use serde::Serialize;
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
            Self::Shown => unseen("nobody has seen this yet. It will be there when one opens"),
            Self::Played => unseen("nobody sees or hears this"),
        };
        Receipt { status, result, ..Receipt::default() }
    }
}

pub(crate) fn refusal(code: FailureCode, reason: impl Display) -> Failure {
    Failure::new(code, format!("{reason} Nothing changed."))
}

pub(crate) fn invalid(field: &str, reason: impl Display) -> Failure {
    refusal(FailureCode::InvalidArgument, reason).at(field)
}

/// Refuses what takes more than `limit` bytes of JSON.
pub(crate) fn fits(what: &str, value: &impl Serialize, limit: usize) -> Result<(), Failure> {
    at_most(what, serde_json::to_vec(value).map_or(usize::MAX, |json| json.len()), limit)
}

pub(crate) fn at_most(what: &str, bytes: usize, limit: usize) -> Result<(), Failure> {
    if bytes <= limit {
        return Ok(());
    }
    let reason = format!("{what} has {bytes} bytes, and the limit is {limit}. Send less.");
    Err(refusal(FailureCode::LimitExceeded, reason))
}

pub(crate) fn within(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, Failure> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(invalid(field, format!("Expected a number from {least} to {most}, not {value}.")))
}

pub(crate) fn known<T: Copy>(field: &str, word: &Open<T>) -> Result<T, Failure> {
    match word {
        Open::Known(known) => Ok(*known),
        Open::Other(word) => Err(invalid(field, format!("{word:?} is not a known {field}."))),
    }
}

pub(crate) fn parsed<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<T, Failure> {
    text.parse().map_err(|expected| invalid(field, format!("{expected}.")))
}

/// Senders write an absent title as an empty one.
pub(crate) fn stated(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.is_empty())
}
