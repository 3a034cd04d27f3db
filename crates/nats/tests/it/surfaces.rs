//! What every `Surface` does, and how those of another node are routed to.

use std::{any::Any, sync::Arc, time::Duration};

use ngram_nats::{Broker, Driving, EntityName, Sharing};
use ngram_protocol::{Action, Receipt, wire::SpatialContext};
use ngram_session::{Connection, Description, FarEnd, Link, Router, Unanswered};
use serde_json::json;

use crate::support::*;

const DEADLINE: Duration = Duration::from_secs(120);

/// The router that surfaces connect to, and the one that an agent uses.
pub(crate) struct Routers {
    surfaces: Router,
    agent: Router,
    _between: Box<dyn Any>,
}

impl Routers {
    fn local() -> Self {
        let router = Router::default();
        Self { surfaces: router.clone(), agent: router, _between: Box::new(()) }
    }

    pub(crate) fn across(entity: &str, sharer: Broker, driver: Broker) -> Self {
        let (surfaces, agent) = (Router::default(), Router::default());
        let entity: EntityName = entity.parse().unwrap();
        let sharing = Sharing::new(sharer, entity.clone(), surfaces.clone());
        let _between = Box::new((sharing, Driving::new(driver, entity, agent.clone())));
        Self { surfaces, agent, _between }
    }

    pub(crate) async fn connect(&self, id: &str, shell: &str) -> (FarEnd, Connection) {
        let (link, far_end) = Link::new(Description::new(shell));
        let connection = self.surfaces.connect(id.into(), Arc::new(link));
        self.until_newest_is(Some(shell)).await;
        (far_end, connection)
    }

    async fn until_newest_is(&self, shell: Option<&str>) {
        let newest = || self.agent.choose(None).ok().map(|session| session.describe().shell);
        eventually(async || (newest().as_deref() == shell).then_some(())).await;
    }

    /// Sends `text` from `origin`, and has `far_end` return it.
    pub(crate) async fn echo(&self, origin: Option<&str>, far_end: &mut FarEnd, text: &str) {
        let session = self.agent.choose(origin.map(Into::into).as_ref()).unwrap();
        let answer = async {
            let action = patiently(far_end.next_action()).await.unwrap();
            assert_eq!(action.session_id.as_ref(), Some(session.id()));
            let (completed_action_id, result) = (action.action_id, Some(json!(action.message)));
            far_end.settle(Receipt { completed_action_id, result, ..Receipt::accepted() });
        };
        let action = Action::RemoveObject { object_id: text.into() };
        let (receipt, ()) = tokio::join!(session.send(action.clone(), DEADLINE), answer);
        assert!(receipt.unwrap().result == Some(json!(action)));
    }
}

macro_rules! on_both {
    ($($test:ident),*) => {
        mod local {
            $(#[tokio::test]
            async fn $test() {
                super::$test(super::Routers::local()).await;
            })*
        }
        mod nats {
            $(#[tokio::test]
            async fn $test() {
                let site = super::Site::new();
                super::$test(super::Routers::across("ada", site.node(), site.node())).await;
            })*
        }
    };
}

on_both!(
    actions_and_receipts_of_any_size_arrive,
    the_origin_is_chosen_and_else_the_newest,
    an_unanswered_action_is_unknown_and_not_repeated,
    descriptions_follow_the_surface
);

async fn actions_and_receipts_of_any_size_arrive(routers: Routers) {
    let (mut far_end, _connected) = routers.connect("headset", "a").await;
    let around_a_part = (0..12).map(|step| (512 << 10) - 330 + step * 30);
    for length in [0, 5 << 20].into_iter().chain(around_a_part) {
        routers.echo(None, &mut far_end, &"é".repeat(length / 2)).await;
    }
}

async fn the_origin_is_chosen_and_else_the_newest(routers: Routers) {
    let (mut desk, _desk) = routers.connect("desk", "a").await;
    let (mut headset, connected) = routers.connect("headset", "b").await;
    routers.echo(None, &mut headset, "newest").await;
    routers.echo(Some("desk"), &mut desk, "origin").await;

    let (mut desk, _again) = routers.connect("desk", "c").await;
    routers.echo(None, &mut desk, "reconnected").await;
    drop(connected);
    eventually(async || (routers.agent.sessions().len() == 1).then_some(())).await;
    routers.echo(Some("headset"), &mut desk, "origin gone").await;
}

async fn an_unanswered_action_is_unknown_and_not_repeated(routers: Routers) {
    let (mut other, _other) = routers.connect("desk", "a").await;
    let (mut far_end, connected) = routers.connect("headset", "b").await;
    let session = routers.agent.choose(None).unwrap();
    let cancel = async { (far_end.next_action().await, routers.agent.cancel_pending()) };
    let (cancelled, _) = tokio::join!(session.send(Action::GoIdle, DEADLINE), cancel);
    assert_eq!(cancelled, Err(Unanswered::Cancelled));

    let leave = async { (far_end.next_action().await, drop(connected)) };
    let (lost, _) = tokio::join!(session.send(Action::GoIdle, DEADLINE), leave);
    assert_eq!(lost, Err(Unanswered::LinkLost));
    routers.until_newest_is(Some("a")).await;
    routers.echo(None, &mut other, "the first action that it gets").await;
}

async fn descriptions_follow_the_surface(routers: Routers) {
    let (far_end, _connected) = routers.connect("headset", "a").await;
    let context = SpatialContext { version: Some("new".into()), ..SpatialContext::default() };
    far_end.set_context(context.clone());
    let session = routers.agent.choose(None).unwrap();
    eventually(async || (session.describe().context == context).then_some(())).await;
}

#[tokio::test]
async fn entities_never_meet() {
    let site = Site::new();
    let [ada, bob] = ["ada", "bob"].map(|name| Routers::across(name, site.node(), site.node()));
    let (mut hers, _hers) = ada.connect("headset", "a").await;
    let (mut his, _his) = bob.connect("headset", "b").await;
    ada.echo(Some("headset"), &mut hers, "hers").await;
    bob.echo(Some("headset"), &mut his, "his").await;
    assert_eq!([ada.agent.sessions().len(), bob.agent.sessions().len()], [1, 1]);
    for name in ["", "ada.>", "*", "Ada", "a b"] {
        assert!(name.parse::<EntityName>().is_err(), "{name}");
    }
}

#[tokio::test]
async fn surfaces_come_back_after_the_broker() {
    let mut site = Site::new();
    let routers = Routers::across("ada", site.node(), site.node());
    let (mut far_end, _connected) = routers.connect("headset", "a").await;
    let session = routers.agent.choose(None).unwrap();
    let crash = async { (far_end.next_action().await, site.server = None) };
    let (lost, _) = tokio::join!(session.send(Action::GoIdle, DEADLINE), crash);
    assert_eq!(lost, Err(Unanswered::LinkLost));
    routers.until_newest_is(None).await;

    let late = Router::default();
    let driving = Driving::new(site.node(), "ada".parse().unwrap(), late.clone());
    assert_has(driving.reach().await.unwrap_err(), "the NATS broker at");
    site.restart();
    routers.until_newest_is(Some("a")).await;
    routers.echo(None, &mut far_end, "and not the lost one again").await;
    driving.reach().await.unwrap();
    assert_eq!(late.sessions().len(), 1);
}
