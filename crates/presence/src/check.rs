//! Checks on the fields of an action, which the wire leaves loosely typed. A refusal names the
//! field, and says that nothing changed.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use ngram_protocol::wire::{Failure, FailureCode, Open};
use serde::Serialize;

pub(crate) fn refusal(code: FailureCode, reason: impl Display) -> Failure {
    Failure::new(code, format!("{reason} Nothing changed."))
}

/// Blames a field for a value that cannot be used.
pub fn invalid(field: &str, reason: impl Display) -> Failure {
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

/// The number, if it is in the range.
pub fn within(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, Failure> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(invalid(field, format!("Expected a number from {least} to {most}, not {value}.")))
}

/// The word, if it is one of ours.
pub fn known<T: Copy>(field: &str, word: &Open<T>) -> Result<T, Failure> {
    match word {
        Open::Known(known) => Ok(*known),
        Open::Other(word) => Err(invalid(field, format!("{word:?} is not a known {field}."))),
    }
}

/// What the text spells.
pub fn parsed<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<T, Failure> {
    text.parse().map_err(|expected| invalid(field, format!("{expected}.")))
}

/// Senders write an absent title as an empty one.
pub(crate) fn stated(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.is_empty())
}
