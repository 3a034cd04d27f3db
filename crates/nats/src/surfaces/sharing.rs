//! The node that has the surfaces.

use std::time::Duration;

use futures::StreamExt;
use ngram_session::{Router, Session, fresh_id};
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{EntityName, Listed, Performed, Request};
use crate::{Broker, Error, channel::Channel};

/// How soon a node is found again after an outage.
pub(super) const RETRY: Duration = Duration::from_secs(1);
/// How stale what a surface says about itself may be. A receipt brings it up to date too.
const REFRESH: Duration = Duration::from_millis(250);

/// Lets other nodes drive the surfaces of a router, until it is dropped.
pub struct Sharing {
    _serving: AbortOnDropHandle<()>,
}

impl Sharing {
    /// Offers the present and future surfaces of `router` as those of `entity`. Waits for a broker
    /// that is down. Needs a Tokio runtime.
    pub fn new(broker: Broker, entity: EntityName, router: Router) -> Self {
        let serving = tokio::spawn(async move {
            let mut reported = None;
            while let Err(error) = share(&broker, &entity, &router).await {
                if reported.replace(error.clone()).as_ref() != Some(&error) {
                    tracing::warn!(%error, "the surfaces are not shared yet");
                }
                sleep(RETRY).await;
            }
        });
        Self { _serving: AbortOnDropHandle::new(serving) }
    }
}

async fn share(broker: &Broker, entity: &EntityName, router: &Router) -> Result<(), Error> {
    let (client, id, scope) = (broker.client().await?, fresh_id(), entity.scope());
    let greetings = client.subscribe(entity.node(&id)).await.map_err(|it| broker.failure(it))?;
    let mut roll_calls =
        client.subscribe(entity.roll_call()).await.map_err(|it| broker.failure(it))?;
    let announce = async {
        let mut asker = None;
        loop {
            if let Ok(client) = broker.client().await {
                for subject in [entity.announcements().into()].into_iter().chain(asker) {
                    _ = client.publish(subject, id.clone().into()).await;
                }
            }
            asker = match timeout(RETRY, roll_calls.next()).await {
                Ok(None) => return,
                asked => asked.ok().flatten().and_then(|it| it.reply),
            };
        }
    };
    let serve = Channel::serve(broker, &scope, greetings, |call| answer(router.clone(), call));
    tokio::join!(announce, serve);
    Ok(())
}

async fn answer(router: Router, call: Channel) -> Result<(), Error> {
    let request = call.receive().await?;
    let work = async {
        let Request::Perform(id, action) = request else { return list(&router, &call).await };
        // The choice was the caller's, so no other surface stands in.
        let session = router.choose(Some(&id)).ok().filter(|session| *session.id() == id);
        let session = session.ok_or(Error::Gone)?;
        let receipt = session.forward(*action).await.or(Err(Error::Gone))?;
        call.send(&Performed { receipt, state: (&session).into() }).await
    };
    tokio::select! {
        // An action whose sender has given up must not happen late.
        biased;
        reason = call.ended() => Err(reason),
        done = work => done,
    }
}

async fn list(router: &Router, call: &Channel) -> Result<(), Error> {
    let mut changes = router.changes();
    let (mut known, mut arrivals, mut sent) = (Vec::<(u64, Session)>::new(), 0, None);
    loop {
        let number = |session: Session| {
            arrivals += 1;
            let earlier = known.iter().find(|(_, known)| *known == session);
            (earlier.map_or(arrivals, |(arrival, _)| *arrival), session)
        };
        known = router.sessions().into_iter().map(number).collect();
        let list = |(arrival, session): &(u64, Session)| Listed {
            arrival: *arrival,
            id: session.id().clone(),
            state: session.into(),
        };
        let listed: Vec<_> = known.iter().map(list).collect();
        if sent.as_ref() != Some(&listed) {
            call.send(sent.insert(listed)).await?;
        }
        _ = timeout(REFRESH, changes.changed()).await;
    }
}
