//! One page's socket: the stage goes out as fast as the page takes it in, and requests come in.

use std::{collections::HashMap, sync::Arc, task::Poll, time::Duration};

use axum::{
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::StatusCode,
    response::{IntoResponse, Response},
};
use futures::{
    SinkExt, StreamExt, poll,
    stream::{SplitSink, SplitStream},
};
use ngram_protocol::wire::{Failure, FailureCode};
use ngram_stage::{Picture, PictureRequest, Watcher};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    sync::{Mutex, Semaphore, mpsc, oneshot},
    task::JoinSet,
    time::{Instant, sleep, sleep_until, timeout},
};

use crate::{
    Shared, blocking,
    feed::{Feed, News},
    hands::Hands,
    wire::{FromPage, Request, ToPage},
};

/// The most bytes in a message from a page. The largest is a picture.
const MESSAGE_BYTES: usize = 12 << 20;
/// How many updates a page may have been sent and not yet taken in.
const WINDOW: usize = 4;
/// The least time between two updates: every other tick.
const PACE: Duration = Duration::from_millis(30);
/// Slow requests that one page may have under way.
const ERRANDS: usize = 32;
const PING: Duration = Duration::from_secs(10);
/// A page that sends nothing for this long, not even the answer to a ping, is gone.
const SILENCE: Duration = Duration::from_secs(35);

pub(crate) async fn open(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> Response {
    let Ok(place) = shared.places.clone().try_acquire_owned() else {
        return (StatusCode::SERVICE_UNAVAILABLE, "Too many viewers are connected.")
            .into_response();
    };
    upgrade.max_message_size(MESSAGE_BYTES).on_upgrade(|socket| async move {
        let _place = place;
        shared
            .closing
            .run_until_cancelled(shared.sockets.track_future(attend(&shared, socket)))
            .await;
    })
}

struct Page<'a> {
    shared: &'a Arc<Shared>,
    watcher: Watcher,
    out: Mutex<SplitSink<WebSocket, Message>>,
    room: Semaphore,
    wanted: parking_lot::Mutex<Wanted>,
}

/// The page has hung up.
struct Gone;

async fn attend(shared: &Arc<Shared>, socket: WebSocket) {
    let ((out, messages), (watcher, requests)) = (socket.split(), shared.stage.watch().await);
    let (room, wanted) = (Semaphore::new(WINDOW), Default::default());
    let page = Page { shared, watcher, out: out.into(), room, wanted };
    if page.send(ToPage::Hello(shared.hello.clone().into())).await.is_ok() {
        tokio::select! {
            _ = page.keep_up(requests) => {}
            _ = page.listen(messages) => {}
            _ = page.ping() => {}
        }
    }
}

impl Page<'_> {
    async fn send(&self, message: ToPage) -> Result<(), Gone> {
        self.write(crate::json(&message).into()).await
    }

    async fn write(&self, message: Message) -> Result<(), Gone> {
        let sent = timeout(SILENCE, async { self.out.lock().await.send(message).await }).await;
        sent.ok().and_then(Result::ok).ok_or(Gone)
    }

    async fn ping(&self) -> Result<(), Gone> {
        loop {
            sleep(PING).await;
            self.write(Message::Ping(Default::default())).await?;
        }
    }

    /// Looks at the stage only when the page has room for what it will find. A request for a
    /// picture follows a look, so that the picture has all that the agent did before it asked.
    async fn keep_up(&self, mut requests: mpsc::Receiver<PictureRequest>) -> Result<(), Gone> {
        let (mut feed, mut journal) = (Feed::default(), self.shared.journal.reader());
        let mut request = None;
        loop {
            drop(self.room.acquire().await);
            let (shared, began) = (self.shared.clone(), Instant::now());
            let (notes, mut noted) = self.watcher.look(|sight| (feed.note(sight), feed)).await;
            let mut messages: Vec<Message>;
            (messages, feed) = blocking(move || {
                let News { update, poses } =
                    noted.write_up(notes, &shared.journal.blobs, &shared.bakery);
                let update =
                    update.map(|update| crate::json(&ToPage::Update(update.into())).into());
                let poses = (!poses.is_empty()).then(|| poses.into());
                (update.into_iter().chain(poses).collect(), noted)
            })
            .await;
            // A look that found nothing does not hold up the next, which may find an edit.
            let next = began + if messages.is_empty() { PACE / 8 } else { PACE };
            let entries = Some(journal.read()).filter(|entries| !entries.is_empty());
            messages
                .extend(entries.map(|entries| crate::json(&ToPage::Journal { entries }).into()));
            for message in messages {
                self.room.acquire().await.or(Err(Gone))?.forget();
                self.write(message).await?;
            }
            if let Some(PictureRequest { size, answer }) = request {
                let id = self.wanted.lock().add(answer);
                self.send(ToPage::Picture { id, size }).await?;
            }
            request = tokio::select! {
                biased;
                Some(request) = requests.recv() => Some(request),
                () = self.watcher.stirred() => None,
                () = journal.stirred() => None,
            };
            sleep_until(next).await;
        }
    }

    async fn listen(&self, mut messages: SplitStream<WebSocket>) -> Result<(), Gone> {
        let mut hands = Hands::new(&self.shared.stage, self.watcher.number());
        let (mut errands, mut heard) = (JoinSet::new(), Instant::now());
        loop {
            let message = tokio::select! {
                message = messages.next() => message.and_then(Result::ok).ok_or(Gone)?,
                () = sleep_until(heard + SILENCE) => return Err(Gone),
                Some(Ok((id, outcome))) = errands.join_next() => {
                    self.answer(id, outcome).await?;
                    continue;
                }
            };
            heard = Instant::now();
            let Message::Text(text) = message else { continue };
            match serde_json::from_str(&text) {
                Ok(FromPage::Seen) if self.room.available_permits() < WINDOW => {
                    self.room.add_permits(1);
                }
                Ok(FromPage::Seen) => {}
                Ok(FromPage::View { viewpoint }) => self.watcher.stand_at(viewpoint).await,
                Ok(FromPage::Picture { id, picture }) => self.wanted.lock().deliver(id, picture),
                Ok(FromPage::Ask { id, request: Request::Act { .. } })
                    if errands.len() >= ERRANDS =>
                {
                    let busy = Failure::new(
                        FailureCode::LimitExceeded,
                        "Too much is under way. Try again.",
                    );
                    self.answer(id, Err(busy)).await?;
                }
                // These can take long, and nothing should wait behind them, least of all Stop.
                Ok(FromPage::Ask { id, request: Request::Act { action } }) => {
                    let stage = self.shared.stage.clone();
                    let mut errand = Box::pin(async move { (id, stage.obey(*action).await) });
                    // Tasks start in any order. Begun here, each queues for the stage in its turn.
                    match poll!(&mut errand) {
                        Poll::Ready((id, outcome)) => self.answer(id, outcome).await?,
                        Poll::Pending => drop(errands.spawn(errand)),
                    }
                }
                Ok(FromPage::Ask { id, request }) => {
                    self.answer(id, self.carry_out(request, &mut hands).await).await?;
                }
                Err(error) => {
                    let unreadable = Failure::new(FailureCode::InvalidArgument, error);
                    self.answer(id_in(&text), Err(unreadable)).await?;
                }
            }
        }
    }

    async fn carry_out(&self, request: Request, hands: &mut Hands<'_>) -> Result<Value, Failure> {
        let Shared { stage, talk, .. } = &**self.shared;
        match request {
            Request::Grab { hand, id, pose } => {
                return Ok(json!(hands.grab(hand, id, pose).await?));
            }
            Request::Activate { hand, id } => return Ok(hands.activate(hand, id).await?.into()),
            Request::Act { action } => return stage.obey(*action).await,
            Request::Move { hand, pose } => return Ok(json!(hands.shift(hand, pose).await?)),
            Request::Release { hand, throw } => hands.release(hand, throw).await?,
            Request::Control { hand, id, value } => hands.use_control(hand, id, value).await?,
            Request::Select { id } => stage.select(id).await?,
            Request::Tell { event } => talk.tell(&event).await,
            Request::Share { on } => stage.share(on).await?,
            Request::Dismiss => stage.dismiss_request().await,
            Request::ShareView { picture, prompt } => talk.share(picture, prompt).await?,
        }
        Ok(Value::Null)
    }

    async fn answer(&self, id: Option<u32>, outcome: Result<Value, Failure>) -> Result<(), Gone> {
        let Some(id) = id else { return Ok(()) };
        let (result, error) =
            outcome.map_or_else(|error| (None, Some(error)), |it| (Some(it), None));
        self.send(ToPage::Answer { id, result, error }).await
    }
}

/// The id of a request that cannot be read whole, so that the page hears why.
fn id_in(text: &str) -> Option<u32> {
    #[derive(Deserialize)]
    struct Numbered {
        id: u32,
    }

    serde_json::from_str(text).ok().map(|Numbered { id }| id)
}

/// The pictures that the page has been asked for.
#[derive(Default)]
struct Wanted {
    answers: HashMap<u32, oneshot::Sender<Picture>>,
    latest: u32,
}

impl Wanted {
    fn add(&mut self, answer: oneshot::Sender<Picture>) -> u32 {
        self.answers.retain(|_, answer| !answer.is_closed());
        self.latest = self.latest.wrapping_add(1);
        self.answers.insert(self.latest, answer);
        self.latest
    }

    fn deliver(&mut self, id: u32, picture: Picture) {
        if let Some(answer) = self.answers.remove(&id) {
            _ = answer.send(picture);
        }
    }
}
