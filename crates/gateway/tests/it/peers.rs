//! The other ends of our sockets.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{self, ClientRequestBuilder, Message},
};

/// Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it never happened")
}

pub(crate) async fn until(condition: impl Fn() -> bool) {
    soon(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    })
    .await;
}

pub(crate) async fn tcp(port: u16) -> TcpStream {
    let stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

/// Sends `head` as written, which no HTTP client would, and returns the whole response.
pub(crate) async fn raw_http(port: u16, head: &str) -> String {
    let mut stream = tcp(port).await;
    stream.write_all(format!("{head}\r\nConnection: close\r\n\r\n").as_bytes()).await.unwrap();
    let mut response = String::new();
    soon(stream.read_to_string(&mut response)).await.unwrap();
    response
}

pub(crate) fn http_client() -> reqwest::ClientBuilder {
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE);
    client.redirect(reqwest::redirect::Policy::none())
}

/// One end of a WebSocket.
pub(crate) struct Raw(pub(crate) WebSocketStream<TcpStream>);

impl Raw {
    /// The socket, or the status with which the handshake was refused.
    pub(crate) async fn dial(port: u16, path: &str, headers: &[(&str, &str)]) -> Result<Self, u16> {
        let url = format!("ws://127.0.0.1:{port}{path}").parse().unwrap();
        let request = headers
            .iter()
            .fold(ClientRequestBuilder::new(url), |request, (k, v)| request.with_header(*k, *v));
        match soon(client_async(request, tcp(port).await)).await {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(tungstenite::Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    pub(crate) async fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    pub(crate) async fn say(&mut self, text: &str) {
        self.send(speech(text)).await;
    }

    pub(crate) async fn complete(&mut self, action: &Value, result: Value) {
        self.send(receipt(action, result)).await;
    }

    pub(crate) async fn next(&mut self) -> Value {
        soon(async {
            loop {
                match self.0.next().await.unwrap().unwrap() {
                    Message::Text(text) => return serde_json::from_str(&text).unwrap(),
                    Message::Close(frame) => panic!("closed with {frame:?}"),
                    _ => {}
                }
            }
        })
        .await
    }

    /// Skips to the next message of this type.
    pub(crate) async fn expect(&mut self, kind: &str) -> Value {
        self.skip_to(|message| message["type"] == kind).await
    }

    pub(crate) async fn skip_to(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.next().await;
            if wanted(&message) {
                return message;
            }
        }
    }

    /// The types of the next messages, up to and including `last`.
    pub(crate) async fn types_until(&mut self, last: &str) -> Vec<String> {
        let mut types = Vec::<String>::new();
        while types.last().is_none_or(|kind| kind != last) {
            types.push(self.next().await["type"].as_str().unwrap().into());
        }
        types
    }

    /// Reads to the close frame, and returns its code.
    pub(crate) async fn closed(mut self) -> u16 {
        loop {
            if let Message::Close(frame) = soon(self.0.next()).await.unwrap().unwrap() {
                return frame.unwrap().code.into();
            }
        }
    }
}

pub(crate) fn speech(text: &str) -> Value {
    json!({"type": "event:user_speech", "text": text, "isFinal": true})
}

pub(crate) fn receipt(action: &Value, result: Value) -> Value {
    json!({
        "type": "event:action_completed",
        "completedActionId": action["actionId"],
        "status": "completed",
        "result": result,
    })
}

pub(crate) fn shell_ready() -> Value {
    json!({"type": "event:shell_ready", "shellName": "webxr", "capabilities": {"viewCapture": true}})
}
