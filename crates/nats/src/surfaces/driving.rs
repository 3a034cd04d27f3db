//! The node that has the agent.

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use futures::StreamExt;
use ngram_protocol::{Action, Envelope, Receipt, SessionId};
use ngram_session::{Connection, Description, LinkLost, Router, Surface};
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{EntityName, Listed, Performed, Request, sharing::RETRY};
use crate::{Broker, Error, broker::PATIENCE, channel::Channel};

/// Nodes of one Entity that are followed at once.
const NODES: usize = 64;

/// Keeps the surfaces that other nodes share connected to a router, until it is dropped.
pub struct Driving {
    driver: Arc<Driver>,
    _following: AbortOnDropHandle<()>,
}

struct Driver {
    broker: Broker,
    entity: EntityName,
    router: Router,
    /// How many nodes have listed their surfaces and are still there.
    nodes: watch::Sender<usize>,
}

impl Driving {
    /// Connects the surfaces of `entity` to `router` as they come and go, under their own session
    /// ids. Waits for a broker that is down. Needs a Tokio runtime.
    pub fn new(broker: Broker, entity: EntityName, router: Router) -> Self {
        let driver = Arc::new(Driver { broker, entity, router, nodes: watch::Sender::new(0) });
        let follower = driver.clone();
        let following = tokio::spawn(async move {
            while follower.follow_all().await.is_err() {
                sleep(RETRY).await;
            }
        });
        Self { driver, _following: AbortOnDropHandle::new(following) }
    }

    /// Waits until the router has the surfaces of a node, if any node shares some. Returns at once
    /// if it has already. Fails if the broker is down.
    pub async fn reach(&self) -> Result<(), Error> {
        let Driver { broker, entity, nodes, .. } = &*self.driver;
        let mut nodes = nodes.subscribe();
        if *nodes.borrow() == 0 && broker.is_heard(&entity.scope(), entity.roll_call()).await? {
            let listed = timeout(PATIENCE, nodes.wait_for(|&count| count > 0)).await;
            listed.or(Err(Error::Silent))?.or(Err(Error::Gone))?;
        }
        Ok(())
    }
}

impl Driver {
    async fn follow_all(self: &Arc<Self>) -> Result<(), Error> {
        let Self { broker, entity, .. } = &**self;
        let client = broker.client().await?;
        let announcements = client.subscribe(entity.announcements()).await;
        let mut announcements = announcements.map_err(|error| broker.failure(error))?;
        _ = client.publish(entity.roll_call(), Default::default()).await;

        let mut followed = HashMap::<String, AbortOnDropHandle<_>>::new();
        while let Some(announcement) = announcements.next().await {
            followed.retain(|_, task| !task.is_finished());
            let node = entity.node(&String::from_utf8_lossy(&announcement.payload));
            if followed.len() < NODES {
                followed.entry(node.clone()).or_insert_with(|| {
                    AbortOnDropHandle::new(tokio::spawn(self.clone().follow(node)))
                });
            }
        }
        Ok(())
    }

    async fn follow(self: Arc<Self>, node: String) -> Result<(), Error> {
        let call = self.call(&node, &Request::Watch).await?;
        let mut connected = HashMap::<u64, (Arc<Far>, Connection)>::new();
        let mut is_counted = false;
        while let Ok(listed) = call.receive::<Vec<Listed>>().await {
            connected.retain(|arrival, _| listed.iter().any(|it| it.arrival == *arrival));
            for Listed { arrival, id, state } in listed {
                if let Some((surface, _)) = connected.get(&arrival) {
                    *surface.description.lock() = state.into();
                    continue;
                }
                let (driver, node, description) = (self.clone(), node.clone(), state.into());
                let description = Mutex::new(description);
                let surface = Arc::new(Far { driver, node, id: id.clone(), description });
                connected.insert(arrival, (surface.clone(), self.router.connect(id, surface)));
            }
            if !std::mem::replace(&mut is_counted, true) {
                self.nodes.send_modify(|count| *count += 1);
            }
        }
        self.nodes.send_modify(|count| *count -= usize::from(is_counted));
        Ok(())
    }

    async fn call(&self, node: &str, request: &Request) -> Result<Channel, Error> {
        let call = Channel::open(&self.broker, &self.entity.scope(), node.into()).await?;
        call.send(request).await.map(|()| call)
    }
}

/// A surface on another node.
struct Far {
    driver: Arc<Driver>,
    node: String,
    id: SessionId,
    description: Mutex<Description>,
}

#[async_trait]
impl Surface for Far {
    async fn perform(&self, action: Envelope<Action>) -> Result<Receipt, LinkLost> {
        let request = Request::Perform(self.id.clone(), action.into());
        let call = self.driver.call(&self.node, &request).await.or(Err(LinkLost))?;
        let Performed { receipt, state } = call.receive().await.or(Err(LinkLost))?;
        *self.description.lock() = state.into();
        Ok(receipt)
    }

    fn describe(&self) -> Description {
        self.description.lock().clone()
    }
}
