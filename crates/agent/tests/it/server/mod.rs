//! A provider on loopback, which follows a script and refuses what the real API documents that it
//! refuses. It runs on a thread of its own, so that tests of the command can use it too.
#![allow(dead_code, reason = "each test binary uses a part of it")]

mod rules;
mod streams;

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

use axum::{
    Json,
    body::Body,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, Uri},
    response::{AppendHeaders, IntoResponse, Response},
};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::oneshot;

pub(crate) use rules::Part;

pub(crate) const APIS: [&str; 3] = ["responses", "chat", "anthropic"];
pub(crate) const KEY: &str = "sk-test-4f9c1b7e2d";

/// How to answer one request.
#[derive(Clone)]
pub(crate) enum Step {
    /// These words, then calls of these tools with this text for arguments.
    Reply(String, Vec<(String, String)>),
    /// These words, and the stream ends without its last events.
    Cut(&'static str),
    /// These words, and then nothing until the client hangs up.
    Hang(&'static str),
    /// These words, and then an error inside the stream.
    Fail(&'static str, Value),
    Refuse(u16, Vec<(&'static str, &'static str)>, Value),
}

pub(crate) fn say(words: &str) -> Step {
    Step::Reply(words.into(), Vec::new())
}

pub(crate) fn call(tool: &str, arguments: impl ToString) -> Step {
    Step::Reply(String::new(), vec![(tool.into(), arguments.to_string())])
}

pub(crate) fn refuse(status: u16, message: &str) -> Step {
    Step::Refuse(status, Vec::new(), json!({"message": message}))
}

/// A request that broke no rule.
#[derive(Clone, Debug)]
pub(crate) struct Asked {
    pub(crate) body: Value,
    pub(crate) parts: Vec<Part>,
}

impl Asked {
    pub(crate) fn images(&self) -> Vec<&[u8]> {
        self.parts
            .iter()
            .filter_map(|it| if let Part::Image(it) = it { Some(&**it) } else { None })
            .collect()
    }

    pub(crate) fn results(&self) -> Vec<&str> {
        self.parts
            .iter()
            .filter_map(|it| if let Part::Result(_, it) = it { Some(&**it) } else { None })
            .collect()
    }

    pub(crate) fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }
}

struct Desk {
    script: VecDeque<Step>,
    asked: Vec<Asked>,
    broken: Vec<String>,
    no_user_after_tool: bool,
    hang_ups: mpsc::Sender<()>,
}

pub(crate) struct Server {
    pub(crate) url: String,
    desk: Arc<Mutex<Desk>>,
    hang_ups: Mutex<mpsc::Receiver<()>>,
    _running: oneshot::Sender<()>,
}

impl Server {
    pub(crate) fn start(script: impl IntoIterator<Item = Step>) -> Self {
        let (hang_ups, hung_up) = mpsc::channel();
        let script = script.into_iter().collect();
        let desk =
            Desk { script, asked: vec![], broken: vec![], no_user_after_tool: false, hang_ups };
        let desk = Arc::new(Mutex::new(desk));
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let routes = axum::Router::new()
            .route("/v1/{*api}", axum::routing::post(answer))
            .layer(DefaultBodyLimit::max(32 << 20))
            .with_state(desk.clone());
        let (running, dropped) = oneshot::channel();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                tokio::spawn(axum::serve(listener, routes).into_future());
                let _ = dropped.await;
            });
        });
        Self { url, desk, hang_ups: hung_up.into(), _running: running }
    }

    /// Refuses a user message straight after a tool message, as Mistral's servers do.
    pub(crate) fn like_mistral(self) -> Self {
        self.desk.lock().unwrap().no_user_after_tool = true;
        self
    }

    /// Every request so far. None may have broken a rule.
    #[track_caller]
    pub(crate) fn asked(&self) -> Vec<Asked> {
        let desk = self.desk.lock().unwrap();
        assert_eq!(desk.broken, [""; 0]);
        desk.asked.clone()
    }

    #[track_caller]
    pub(crate) fn last(&self) -> Asked {
        self.asked().pop().unwrap()
    }

    /// Waits until a [`Step::Hang`] has begun, or its client has hung up: each comes in turn.
    pub(crate) fn await_hang(&self) {
        self.hang_ups.lock().unwrap().recv_timeout(Duration::from_secs(120)).unwrap();
    }
}

struct Hanging(mpsc::Sender<()>);

impl Drop for Hanging {
    fn drop(&mut self) {
        let _ = self.0.send(());
    }
}

async fn answer(
    State(desk): State<Arc<Mutex<Desk>>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let (mut desk, path) = (desk.lock().unwrap(), uri.path());
    let refusal = |status, error: Value| {
        (StatusCode::from_u16(status).unwrap(), Json(json!({"type": "error", "error": error})))
    };
    let (header, key) = match path {
        "/v1/messages" => ("x-api-key", KEY.into()),
        _ => ("authorization", format!("Bearer {KEY}")),
    };
    if headers.get(header).is_none_or(|sent| *sent != key) {
        let message = format!("Incorrect API key provided: {:?}", headers.get(header));
        return refusal(401, json!({"message": message})).into_response();
    }
    let parts = match rules::check(path, &headers, &body, desk.no_user_after_tool) {
        Ok(parts) => parts,
        Err(rule) => {
            desk.broken.push(rule.clone());
            return refusal(400, json!({"message": rule})).into_response();
        }
    };
    desk.asked.push(Asked { body, parts });

    let number = desk.asked.len();
    let begun = |words| streams::events(path, number, words, &[]).0;
    let (events, hanging) = match desk.script.pop_front().unwrap_or(refuse(400, "No script.")) {
        Step::Refuse(status, headers, error) => {
            return (AppendHeaders(headers), refusal(status, error)).into_response();
        }
        Step::Reply(words, calls) => {
            let (start, end) = streams::events(path, number, &words, &calls);
            ([start, end].concat(), None)
        }
        Step::Cut(words) => (begun(words), None),
        Step::Fail(words, error) => {
            ([begun(words), vec![streams::error(path, error)]].concat(), None)
        }
        Step::Hang(words) => {
            desk.hang_ups.send(()).unwrap();
            (begun(words), Some(Hanging(desk.hang_ups.clone())))
        }
    };
    let silence = stream::iter(hanging).then(async |_hanging| std::future::pending().await);
    let body = Body::from_stream(stream::iter(events).chain(silence).map(Ok::<_, Infallible>));
    ([("content-type", "text/event-stream")], body).into_response()
}
