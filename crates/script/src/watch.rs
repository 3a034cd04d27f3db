//! A deadline that one thread sets and another waits on.

use std::{fmt, time::Duration};

use parking_lot::{Condvar, Mutex};

/// A deadline on any clock that runs no faster than real time.
///
/// Setting it is cheap enough for every step: the waiter is woken only if it would oversleep.
pub(crate) struct Watch {
    clock: Box<dyn Fn() -> Duration + Send + Sync>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    deadline: Option<Duration>,
    /// The deadline that the waiter is sleeping towards.
    awaited: Option<Duration>,
    overdue: bool,
    closed: bool,
}

/// Why a wait ended.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Alarm {
    Overdue,
    Closed,
}

impl Watch {
    pub(crate) fn new(clock: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self { clock: Box::new(clock), state: Mutex::default(), changed: Condvar::new() }
    }

    pub(crate) fn arm(&self, allowance: Duration) {
        let deadline = (self.clock)().saturating_add(allowance);
        let mut state = self.state.lock();
        state.deadline = Some(deadline);
        if state.awaited.is_none_or(|awaited| awaited > deadline) {
            self.changed.notify_one();
        }
    }

    /// Lifts the deadline, and says whether that came too late.
    pub(crate) fn disarm(&self) -> bool {
        let mut state = self.state.lock();
        state.deadline = None;
        state.overdue
    }

    /// Whether a deadline has ever been missed.
    pub(crate) fn is_overdue(&self) -> bool {
        self.state.lock().overdue
    }

    pub(crate) fn close(&self) {
        self.state.lock().closed = true;
        self.changed.notify_one();
    }

    /// Blocks until a deadline is missed or the watch is closed.
    pub(crate) fn wait(&self) -> Alarm {
        let mut state = self.state.lock();
        while !state.closed {
            state.awaited = state.deadline;
            match state.deadline.map(|deadline| deadline.saturating_sub((self.clock)())) {
                None => self.changed.wait(&mut state),
                Some(Duration::ZERO) => {
                    state.overdue = true;
                    return Alarm::Overdue;
                }
                Some(left) => _ = self.changed.wait_for(&mut state, left),
            }
        }
        Alarm::Closed
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Watch").field(&self.state).finish()
    }
}
