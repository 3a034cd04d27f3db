//! The time by which models play their animations. It passes with no tick, so they cost nothing.

use std::time::Duration;

use tokio::time::Instant;

/// How long a stage's animations have played. It stands still while the world is paused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Playhead {
    before: Duration,
    running_since: Option<Instant>,
}

impl Playhead {
    /// The time now.
    pub fn seconds(&self) -> f64 {
        self.elapsed().as_secs_f64()
    }

    /// Whether it follows the clock.
    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub(crate) fn set_running(&mut self, running: bool) {
        if running != self.is_running() {
            *self = Self { before: self.elapsed(), running_since: running.then(Instant::now) };
        }
    }

    pub(crate) fn skip(&mut self, time: Duration) {
        self.before += time;
    }

    fn elapsed(&self) -> Duration {
        self.before + self.running_since.map_or(Duration::ZERO, |start| start.elapsed())
    }
}
