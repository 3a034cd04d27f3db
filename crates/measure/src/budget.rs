//! A bound on work that does not depend on a clock.

use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

/// The [`Budget`] ran out, or was cancelled, before there was an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("it takes more work than was allowed")]
pub struct Spent;

/// Work that may still be done, in steps of about one test of two boxes.
#[derive(Debug)]
pub struct Budget {
    left: Cell<u64>,
    cancelled: Option<Arc<AtomicBool>>,
}

impl Budget {
    /// So many steps.
    pub fn new(steps: u64) -> Self {
        Self { left: Cell::new(steps), cancelled: None }
    }

    /// The same, but none once `flag` is set.
    #[must_use]
    pub fn until(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancelled: Some(flag), ..self }
    }

    /// How many steps are left.
    pub fn left(&self) -> u64 {
        self.left.get()
    }

    /// Takes `steps` before they are done. Once that has failed, it always does.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Spent> {
        let cancelled = self.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        self.left.set(if cancelled { 0 } else { self.left().saturating_sub(steps as u64) });
        self.vouch(())
    }

    /// `answer`, unless the search for it may have been cut short.
    #[inline]
    pub(crate) fn vouch<T>(&self, answer: T) -> Result<T, Spent> {
        if self.left() == 0 { Err(Spent) } else { Ok(answer) }
    }
}
