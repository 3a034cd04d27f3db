//! How much time and memory a program may use.

use std::time::Duration;

use ngram_protocol::program::{Cause, Fault};
use serde::{Deserialize, Serialize};

/// How much time and memory a program may use.
///
/// Its time is processor time, so a busy machine or a runaway neighbour cannot make it fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budgets {
    /// For the first evaluation. Defaults to 3 s.
    pub start: Duration,
    /// For one step. Defaults to 500 ms.
    pub step: Duration,
    /// Real time past either budget, after which a silent worker is killed. Defaults to 30 s.
    pub patience: Duration,
    /// Bytes of JavaScript heap. Defaults to 64 MiB.
    pub memory: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            start: Duration::from_secs(3),
            step: Duration::from_millis(500),
            patience: Duration::from_secs(30),
            memory: 64 << 20,
        }
    }
}

pub(crate) fn out_of_time(budget: Duration) -> Fault {
    let message = format!(
        "ran for over {budget:?} and was stopped; end the loop, or spread the work over steps"
    );
    Fault::new(Cause::Time, message)
}
