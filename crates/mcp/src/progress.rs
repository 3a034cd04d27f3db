//! Tells a client how its call is going.

use std::time::Duration;

use ngram_tools::{Caller, Progress, ToolResult};
use rmcp::{
    Peer, RoleServer,
    model::{ProgressNotificationParam, ProgressToken},
};
use tokio::{sync::watch, time::sleep};
use tokio_util::sync::CancellationToken;

/// The least time between two notifications. Of the reports made meanwhile, the last is sent.
const INTERVAL: Duration = Duration::from_millis(100);

/// Runs `call`, sending its reports to `peer`. None is sent after this returns.
pub(crate) async fn relay<F: Future<Output = ToolResult>>(
    peer: &Peer<RoleServer>,
    token: ProgressToken,
    caller: Caller,
    call: impl FnOnce(Caller) -> F,
) -> ToolResult {
    let (reports, mut latest) = watch::channel(String::new());
    let caller = caller.on_progress(move |report| drop(reports.send_replace(wording(report))));
    let finished = CancellationToken::new();

    let work = async {
        let _finish = finished.drop_guard_ref();
        call(caller).await
    };
    // A call has phases of unknown length, so only the count of reports is sure to increase.
    let notify = async {
        let mut count = 0.0;
        while let Some(Ok(())) = finished.run_until_cancelled(latest.changed()).await {
            count += 1.0;
            let message = latest.borrow_and_update().clone();
            let news = ProgressNotificationParam::new(token.clone(), count).with_message(message);
            if peer.notify_progress(news).await.is_err() {
                break;
            }
            finished.run_until_cancelled(sleep(INTERVAL)).await;
        }
    };
    tokio::join!(work, notify).0
}

fn wording(Progress { message, bytes }: Progress) -> String {
    match bytes {
        Some((done, all @ 1..)) => {
            format!("{message:.500} ({:.0}%)", 100.0 * done as f64 / all as f64)
        }
        _ => format!("{message:.500}"),
    }
}
