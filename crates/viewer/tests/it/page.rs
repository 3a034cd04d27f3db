//! Stands where the page does, and keeps what it is told.

use std::collections::BTreeMap;

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async, tungstenite::Message};

use crate::Served;

pub(crate) struct Page {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    /// By slot, each with its look in place of that look's index.
    things: BTreeMap<u64, Value>,
    pub(crate) revision: Value,
    pub(crate) journal: BTreeMap<u64, Value>,
    /// How many updates and frames it has been sent.
    pub(crate) received: usize,
}

impl Page {
    pub(crate) async fn open(served: &Served) -> Self {
        let (socket, _) =
            connect_async(format!("ws://{}/viewer/socket", served.address)).await.unwrap();
        let (things, revision, journal) = Default::default();
        let mut page = Self { socket, things, revision, journal, received: 0 };
        page.until(|page| !page.revision.is_null()).await;
        page
    }

    pub(crate) fn things(&self) -> impl Iterator<Item = &Value> {
        self.things.values()
    }

    pub(crate) fn thing(&self, id: &str) -> &Value {
        self.things().find(|thing| thing["id"] == id).unwrap_or(&Value::Null)
    }

    pub(crate) async fn until(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            self.next().await;
        }
    }

    /// The whole answer to a request.
    pub(crate) async fn ask(&mut self, request: Value) -> Value {
        self.send(json!({"type": "ask", "id": 1, "request": request})).await;
        loop {
            let message = self.next().await;
            if message["type"] == "answer" {
                return message;
            }
        }
    }

    pub(crate) async fn send(&mut self, message: Value) {
        self.socket.send(message.to_string().into()).await.unwrap();
    }

    pub(crate) async fn next(&mut self) -> Value {
        let patience = std::time::Duration::from_secs(60);
        let message = match tokio::time::timeout(patience, self.socket.next())
            .await
            .unwrap()
            .unwrap()
            .unwrap()
        {
            Message::Text(text) => serde_json::from_str(&text).unwrap(),
            Message::Binary(frame) => {
                frame.chunks(24).for_each(|pose| self.move_one(pose));
                json!({"type": "poses"})
            }
            _ => return Value::Null,
        };
        match message["type"].as_str().unwrap() {
            "update" => self.update(&message),
            "journal" => self
                .journal
                .extend(list(&message["entries"]).map(|it| (number(&it["id"]), it.clone()))),
            "poses" => {}
            _ => return message,
        }
        self.received += 1;
        self.send(json!({"type": "seen"})).await;
        message
    }

    fn update(&mut self, update: &Value) {
        list(&update["removed"]).for_each(|slot| drop(self.things.remove(&number(slot)).unwrap()));
        for mut thing in list(&update["things"]).cloned() {
            let slot = number(&thing["slot"]);
            assert!(self.things.get(&slot).is_none_or(|old| old["id"] == thing["id"]));
            thing["look"] = match thing["look"].as_u64() {
                Some(index) => update["looks"][index as usize].clone(),
                None => self.things[&slot]["look"].clone(),
            };
            self.things.insert(slot, thing);
        }
        if let Some(world) = update.get("world") {
            self.revision = world["revision"].clone();
        }
    }

    fn move_one(&mut self, pose: &[u8]) {
        let [slot, position @ ..] = pose[..16].as_chunks().0 else { unreachable!() };
        let thing = self.things.get_mut(&u32::from_le_bytes(*slot).into()).unwrap();
        thing["position"] = position.iter().map(|it| f32::from_le_bytes(*it)).collect();
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}
