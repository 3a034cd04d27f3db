//! Work in the background of a stage.

use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

/// A future that runs until it is done or this is dropped.
pub(crate) struct Task {
    pub(crate) started: Instant,
    handle: AbortOnDropHandle<()>,
}

impl Task {
    pub(crate) fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self { started: Instant::now(), handle: AbortOnDropHandle::new(tokio::spawn(work)) }
    }

    /// False once it is done, or its runtime has ended.
    pub(crate) fn is_running(&self) -> bool {
        !self.handle.is_finished()
    }
}
