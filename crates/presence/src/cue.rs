//! Things that play for a while and then end.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One playing of something.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cue<T> {
    /// What plays.
    #[serde(flatten)]
    pub what: T,
    /// Differs for each playing, so that a repeat can be told from the same one going on.
    pub serial: u64,
    /// How long it has played, in seconds.
    pub elapsed: f64,
    /// How long it plays. Without this, it plays until something replaces it.
    pub seconds: Option<f64>,
}

impl<T> Cue<T> {
    pub(crate) fn new(what: T, serial: u64, seconds: Option<f64>) -> Self {
        Self { what, serial, elapsed: 0.0, seconds }
    }
}

/// A place for a cue.
pub(crate) trait Slot {
    /// Whether it holds a cue that will end by itself.
    fn is_counting(&self) -> bool;

    /// Lets time pass, and says whether that ended the cue.
    fn advance(&mut self, seconds: f64) -> bool;
}

impl<T> Slot for Option<Cue<T>> {
    fn is_counting(&self) -> bool {
        self.as_ref().is_some_and(|cue| cue.seconds.is_some())
    }

    fn advance(&mut self, seconds: f64) -> bool {
        let ends = |cue: &mut Cue<T>| {
            cue.elapsed += seconds;
            cue.seconds.is_some_and(|length| cue.elapsed >= length)
        };
        self.take_if(ends).is_some()
    }
}
