//! One call between two nodes: messages of any size both ways, and an end that both sides notice.
//!
//! Each side has an inbox. The caller greets a subject and the callee greets back; after that they
//! exchange frames, whose first byte is their kind.

use std::{sync::Arc, time::Duration};

use async_nats::{Client, StatusCode, Subject, Subscriber};
use bytes::Bytes;
use futures::{Stream, StreamExt};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    sync::{Mutex, Semaphore, mpsc, watch},
    task::JoinSet,
    time::{Instant, MissedTickBehavior, interval_at, timeout},
};

use crate::{
    Broker, Error,
    broker::{PATIENCE, inbox},
};

const BEAT: u8 = b'.';
const PART: u8 = b'+';
const LAST_PART: u8 = b'=';
const TAKEN: u8 = b'>';
const GOODBYE: u8 = b'x';

const MESSAGE_BYTES: usize = 512 << 20;
/// Half of what a broker takes by default.
const PART_BYTES: usize = 512 << 10;
/// Parts that may be on their way, or unread.
const WINDOW: usize = 8;
/// The broker answers a beat that nobody hears, so a peer that has died is noticed within one.
const BEAT_PERIOD: Duration = Duration::from_secs(1);
/// Beats without a word from a peer that the broker still takes to be there.
const SILENT_BEATS: u32 = 10;
/// Calls that a node answers at once. Later callers find it silent.
const CALLS: usize = 256;

/// One side of a call. Dropping it tells the other side.
pub(crate) struct Channel {
    broker: Broker,
    client: Client,
    peer: Subject,
    parts: Mutex<mpsc::Receiver<Bytes>>,
    window: Arc<Semaphore>,
    end: watch::Receiver<Option<Error>>,
}

impl Channel {
    /// Calls whoever listens to `subject`. If this fails, nothing has been asked of anyone.
    pub(crate) async fn open(broker: &Broker, scope: &str, subject: String) -> Result<Self, Error> {
        let greet = async {
            let (own, mut frames) = Self::greet(broker, scope, subject.into()).await?;
            match timeout(PATIENCE, frames.next()).await {
                Ok(answer) => match answer.and_then(|answer| answer.reply) {
                    Some(peer) => Self::begin(broker, own, frames, peer).await,
                    None => Err(Error::Nobody),
                },
                Err(_) => broker.is_heard(scope, inbox(scope)).await.and(Err(Error::Silent)),
            }
        };
        broker.while_up(greet).await
    }

    /// Has `answer` take each call that `greetings` brings. Dropping the future ends them all.
    pub(crate) async fn serve<F: Future<Output = Result<(), Error>> + Send + 'static>(
        broker: &Broker,
        scope: &str,
        mut greetings: impl Stream<Item = async_nats::Message> + Unpin,
        answer: impl Fn(Self) -> F,
    ) {
        let mut calls = JoinSet::new();
        while let Some(greeting) = greetings.next().await {
            while calls.try_join_next().is_some() {}
            let Some(peer) = greeting.reply.filter(|_| calls.len() < CALLS) else { continue };
            if let Ok((own, frames)) = Self::greet(broker, scope, peer.clone()).await
                && let Ok(channel) = Self::begin(broker, own, frames, peer).await
            {
                calls.spawn(answer(channel));
            }
        }
    }

    async fn greet(
        broker: &Broker,
        scope: &str,
        subject: Subject,
    ) -> Result<(Subject, Subscriber), Error> {
        let (client, own) = (broker.client().await?, Subject::from(inbox(scope)));
        let frames = client.subscribe(own.clone()).await.map_err(|it| broker.failure(it))?;
        let greeted = client.publish_with_reply(subject, own.clone(), Bytes::new()).await;
        greeted.map(|()| (own, frames)).map_err(|it| broker.failure(it))
    }

    async fn begin(
        broker: &Broker,
        own: Subject,
        frames: Subscriber,
        peer: Subject,
    ) -> Result<Self, Error> {
        let client = broker.client().await?.clone();
        let (sender, parts) = mpsc::channel(WINDOW);
        let (ended, end) = watch::channel(None);
        let window = Arc::new(Semaphore::new(WINDOW));
        let pump = Pump { client: client.clone(), own, peer: peer.clone(), window: window.clone() };
        let watched = broker.clone();
        tokio::spawn(async move {
            ended.send_replace(watched.while_up(pump.run(frames, sender)).await.err());
            pump.window.close();
            _ = pump.client.publish(pump.peer, vec![GOODBYE].into()).await;
        });
        Ok(Self { broker: broker.clone(), client, peer, parts: parts.into(), window, end })
    }

    /// Waits until the call has ended, and says why it has.
    pub(crate) async fn ended(&self) -> Error {
        let mut end = self.end.clone();
        let reason = end.wait_for(Option::is_some).await;
        reason.ok().and_then(|reason| reason.clone()).unwrap_or(Error::Gone)
    }

    pub(crate) async fn send(&self, message: &impl Serialize) -> Result<(), Error> {
        self.send_bytes(&serde_json::to_vec(message)?).await
    }

    pub(crate) async fn receive<T: DeserializeOwned>(&self) -> Result<T, Error> {
        Ok(serde_json::from_slice(&self.receive_bytes().await?)?)
    }

    pub(crate) async fn send_bytes(&self, mut rest: &[u8]) -> Result<(), Error> {
        within_limit(rest.len())?;
        let most = PART_BYTES.min(self.client.max_payload() / 2);
        loop {
            let Ok(room) = self.window.acquire().await else { return Err(self.ended().await) };
            room.forget();
            let (part, later) = rest.split_at(rest.len().min(most));
            self.frame(if later.is_empty() { LAST_PART } else { PART }, part).await?;
            if later.is_empty() {
                return Ok(());
            }
            rest = later;
        }
    }

    pub(crate) async fn receive_bytes(&self) -> Result<Vec<u8>, Error> {
        let (mut parts, mut message) = (self.parts.lock().await, Vec::new());
        while let Some(part) = parts.recv().await {
            within_limit(message.len() + part.len() - 1)?;
            message.extend_from_slice(&part[1..]);
            self.frame(TAKEN, &[]).await?;
            if part[0] == LAST_PART {
                return Ok(message);
            }
        }
        Err(self.ended().await)
    }

    async fn frame(&self, kind: u8, body: &[u8]) -> Result<(), Error> {
        let sent = self.client.publish(self.peer.clone(), [&[kind], body].concat().into()).await;
        sent.map_err(|error| self.broker.failure(error))
    }
}

fn within_limit(bytes: usize) -> Result<(), Error> {
    let excess = || Error::Message(format!("it is over {} MiB", MESSAGE_BYTES >> 20));
    (bytes <= MESSAGE_BYTES).then_some(()).ok_or_else(excess)
}

/// Keeps a call alive, however long either side takes to read or write.
struct Pump {
    client: Client,
    own: Subject,
    peer: Subject,
    window: Arc<Semaphore>,
}

impl Pump {
    async fn run(&self, mut frames: Subscriber, parts: mpsc::Sender<Bytes>) -> Result<(), Error> {
        let mut beats = interval_at(Instant::now() + BEAT_PERIOD, BEAT_PERIOD);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut silent_beats = 0;
        while silent_beats < SILENT_BEATS {
            let frame = tokio::select! {
                () = parts.closed() => return Ok(()),
                frame = frames.next() => frame.ok_or(Error::Gone)?,
                _ = beats.tick() => {
                    let (peer, own) = (self.peer.clone(), self.own.clone());
                    _ = self.client.publish_with_reply(peer, own, vec![BEAT].into()).await;
                    silent_beats += 1;
                    continue;
                }
            };
            silent_beats = 0;
            match frame.payload.first() {
                _ if frame.status == Some(StatusCode::NO_RESPONDERS) => return Err(Error::Gone),
                Some(&(PART | LAST_PART)) => parts.try_send(frame.payload).or(Err(Error::Gone))?,
                Some(&TAKEN) => self.window.add_permits(1),
                Some(&GOODBYE) => return Err(Error::Gone),
                _ => {}
            }
        }
        Err(Error::Silent)
    }
}
