//! The user's request to end the process.

use std::io;

/// Listens from this call on. The future ends on Ctrl-C, or when the system asks the process to end.
pub(crate) fn interrupted() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut by_user, mut by_system) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut by_user, mut by_system) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);

    Ok(async move {
        tokio::select! {
            _ = by_user.recv() => {}
            _ = by_system.recv() => {}
        }
    })
}
