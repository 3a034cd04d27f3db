//! Which surface gets an action, and what becomes of the wait.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::join_all};
use ngram_protocol::{Action, Envelope, Receipt, wire::ReceiptStatus};
use ngram_session::{Connection, Description, FarEnd, Link, NoSurface, Router, Unanswered};
use serde_json::json;
use tokio::{task::JoinHandle, time::Instant};

const DEADLINE: Duration = Duration::from_secs(8);

fn connect(router: &Router, id: &str) -> (Connection, FarEnd) {
    let (link, far_end) = Link::new(Description::new("test"));
    (router.connect(id.into(), Arc::new(link)), far_end)
}

fn chosen(router: &Router, origin: Option<&str>) -> String {
    router.choose(origin.map(Into::into).as_ref()).unwrap().id().to_string()
}

fn call(router: &Router) -> JoinHandle<Result<Receipt, Unanswered>> {
    let session = router.choose(None).unwrap();
    tokio::spawn(async move { session.send(Action::GoIdle, DEADLINE).await })
}

fn receipt(action: &Envelope<Action>, status: ReceiptStatus) -> Receipt {
    Receipt { completed_action_id: action.action_id.clone(), status, ..Receipt::default() }
}

async fn is_quiet(far_end: &mut FarEnd) -> bool {
    !matches!(tokio::time::timeout(DEADLINE * 10, far_end.next_action()).await, Ok(Some(_)))
}

#[test]
fn the_origin_is_chosen_and_otherwise_the_newest() {
    let router = Router::default();
    assert_eq!(router.choose(None).err(), Some(NoSurface));
    let _first = connect(&router, "first");
    let second = connect(&router, "second");

    assert_eq!(chosen(&router, Some("first")), "first");
    assert_eq!(chosen(&router, None), "second");
    assert_eq!(chosen(&router, Some("a chat")), "second");
    drop(second);
    assert_eq!(chosen(&router, Some("second")), "first");
    assert_eq!(Router::default().choose(Some(&"first".into())).err(), Some(NoSurface));
}

#[tokio::test(start_paused = true)]
async fn a_taken_id_disconnects_the_older_surface_and_only_that() {
    let router = Router::default();
    let (older, mut far_end) = connect(&router, "same");
    let waiting = call(&router);
    far_end.next_action().await.unwrap();

    let (_newer, mut successor) = connect(&router, "same");
    assert_eq!(waiting.await.unwrap(), Err(Unanswered::LinkLost));
    drop(older);
    assert_eq!(router.sessions().len(), 1);
    assert!(is_quiet(&mut successor).await);
}

#[tokio::test(start_paused = true)]
async fn receipts_find_their_calls_in_any_order() {
    let router = Router::default();
    let (_connection, mut far_end) = connect(&router, "headset");
    let session = router.choose(None).unwrap();
    let hide = |n: usize| Action::HidePanel { panel_id: Some(n.to_string()) };
    let calls = join_all((0..200).map(|n| session.send(hide(n), DEADLINE)));
    let surface = async {
        let mut actions = Vec::new();
        for _ in 0..200 {
            actions.push(far_end.next_action().await.unwrap());
        }
        for action in actions.iter().rev() {
            assert_eq!(action.session_id, Some("headset".into()));
            assert!(action.timestamp.is_some());
            let result = Some(json!(action.message));
            far_end.settle(Receipt { result, ..receipt(action, ReceiptStatus::Completed) });
        }
    };
    for (n, receipt) in tokio::join!(calls, surface).0.into_iter().enumerate() {
        assert_eq!(receipt.unwrap().result, Some(json!(hide(n))));
    }
}

#[tokio::test(start_paused = true)]
async fn only_the_first_known_receipt_from_the_chosen_surface_counts() {
    let router = Router::default();
    let (_other, bystander) = connect(&router, "bystander");
    let (_connection, mut far_end) = connect(&router, "chosen");
    let waiting = call(&router);
    let action = far_end.next_action().await.unwrap();

    bystander.settle(receipt(&action, ReceiptStatus::Failed));
    far_end.settle(Receipt::default());
    for status in [ReceiptStatus::Unknown, ReceiptStatus::Accepted, ReceiptStatus::Completed] {
        far_end.settle(receipt(&action, status));
    }
    assert_eq!(waiting.await.unwrap().unwrap().status, ReceiptStatus::Accepted);
}

#[tokio::test(start_paused = true)]
async fn a_missed_deadline_is_unknown_and_nothing_is_sent_again() {
    let router = Router::default();
    let (_connection, mut far_end) = connect(&router, "mute");
    let (start, waiting) = (Instant::now(), call(&router));
    far_end.next_action().await.unwrap();

    assert_eq!(waiting.await.unwrap(), Err(Unanswered::Timeout(DEADLINE)));
    assert_eq!(start.elapsed(), DEADLINE);
    assert!(is_quiet(&mut far_end).await);
}

#[tokio::test(start_paused = true)]
async fn actions_that_a_stalled_surface_never_took_do_not_happen_late() {
    let router = Router::default();
    let (_connection, mut far_end) = connect(&router, "stalled");
    for outcome in join_all((0..200).map(|_| call(&router))).await {
        assert_eq!(outcome.unwrap(), Err(Unanswered::Timeout(DEADLINE)));
    }
    let session = router.choose(None).unwrap();
    assert!(session.send(Action::FaceUser, DEADLINE).now_or_never().is_none());
    assert!(is_quiet(&mut far_end).await);
}

#[tokio::test(start_paused = true)]
async fn a_lost_link_ends_the_wait_and_no_other_surface_gets_the_action() {
    let router = Router::default();
    let (_other, mut bystander) = connect(&router, "bystander");
    let (_connection, mut far_end) = connect(&router, "lost");
    let waiting = call(&router);
    far_end.next_action().await.unwrap();

    drop(far_end);
    assert_eq!(waiting.await.unwrap(), Err(Unanswered::LinkLost));
    assert_eq!(call(&router).await.unwrap(), Err(Unanswered::LinkLost));
    assert!(is_quiet(&mut bystander).await);
}

#[tokio::test(start_paused = true)]
async fn a_session_that_outlives_its_connection_sends_nothing() {
    let router = Router::default();
    let (connection, mut far_end) = connect(&router, "gone");
    let session = router.choose(None).unwrap();
    drop(connection);
    assert_eq!(session.send(Action::GoIdle, DEADLINE).await, Err(Unanswered::LinkLost));
    assert!(is_quiet(&mut far_end).await);
}

#[tokio::test(start_paused = true)]
async fn cancelling_ends_present_waits_and_spares_answered_and_later_ones() {
    let router = Router::default();
    let (_connection, mut far_end) = connect(&router, "headset");
    let (answered, unanswered) = (call(&router), call(&router));
    let first = far_end.next_action().await.unwrap();
    far_end.next_action().await.unwrap();

    far_end.settle(receipt(&first, ReceiptStatus::Completed));
    router.cancel_pending();
    assert!(answered.await.unwrap().is_ok());
    assert_eq!(unanswered.await.unwrap(), Err(Unanswered::Cancelled));

    let later = call(&router);
    let action = far_end.next_action().await.unwrap();
    far_end.settle(receipt(&action, ReceiptStatus::Completed));
    assert!(later.await.unwrap().is_ok());
}
