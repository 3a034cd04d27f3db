//! An agent with a person in front of it, and tools that only keep count.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::StreamExt;
use ngram_agent::{Agent, Provider, Settings};
use ngram_protocol::{Action, Event};
use ngram_session::{Deliveries, Input, Line, Peer, Router, Switchboard};
use ngram_tools::{Call, Caller, Image, ImageFormat, Progress, Tool, ToolResult, Toolbox, find};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::server::{KEY, Server, Step, call};

/// Captures give numbered pictures, `ar_terminal` a long result, and `ar_go_idle` never ends.
#[derive(Default)]
pub(crate) struct Tools {
    pub(crate) ran: Mutex<Vec<String>>,
}

/// The picture from the call with this number, counted from 1.
pub(crate) fn jpeg(number: usize) -> Vec<u8> {
    [&[0xff, 0xd8, 0xff][..], number.to_string().as_bytes()].concat()
}

pub(crate) fn capture(size: usize) -> Step {
    call("ar_request_capture", json!({"options": {"size": 256 + size}}))
}

/// Several steps' calls as one reply.
pub(crate) fn together(words: &str, steps: impl IntoIterator<Item = Step>) -> Step {
    let calls = |step| if let Step::Reply(_, calls) = step { calls } else { Vec::new() };
    Step::Reply(words.into(), steps.into_iter().flat_map(calls).collect())
}

#[async_trait]
impl Toolbox for Tools {
    fn tools(&self) -> Vec<&'static Tool> {
        ["ar_request_capture", "ar_gesture", "ar_terminal", "ar_go_idle"]
            .map(|it| find(it).unwrap())
            .into()
    }

    async fn call_as(&self, caller: &Caller, name: &str, arguments: Value) -> ToolResult {
        if let Err(refusal) = Call::parse(name, arguments) {
            return refusal.into();
        }
        self.ran.lock().push(name.into());
        let number = self.ran.lock().len();
        let done = ToolResult::completed(json!({"number": number}));
        match name {
            "ar_request_capture" => {
                let image =
                    Image { label: "Front".into(), format: ImageFormat::Jpeg, bytes: jpeg(number) };
                ToolResult { images: vec![image], ..done }
            }
            "ar_terminal" => ToolResult::completed("long ".repeat(600).into()),
            "ar_go_idle" => {
                caller.report(Progress { message: "Rendering".into(), bytes: None });
                std::future::pending().await
            }
            _ => done,
        }
    }
}

pub(crate) fn settings(api: &str, server: &Server) -> Settings {
    let settings = Settings::new(api.parse().unwrap(), "test-model");
    Settings { base_url: Some(server.url.clone()), key: Some(KEY.into()), ..settings }
}

pub(crate) struct Talk {
    pub(crate) switchboard: Switchboard,
    pub(crate) tools: Arc<Tools>,
}

impl Talk {
    pub(crate) fn new(api: &str, server: &Server) -> Self {
        Self::with(settings(api, server), |agent| agent)
    }

    pub(crate) fn with(settings: Settings, adjust: impl FnOnce(Agent) -> Agent) -> Self {
        let tools = Arc::new(Tools::default());
        let agent = adjust(Agent::new(Arc::new(Provider::new(settings).unwrap()), tools.clone()));
        Self { switchboard: Switchboard::new(Router::default()).binding(Arc::new(agent)), tools }
    }

    /// The answer or the error, for someone who has no surface.
    pub(crate) async fn send(&self, input: Input) -> Result<String, String> {
        let peer = Peer::new("caller".into(), "ada", "Ada");
        soon(self.switchboard.hear_out(peer, input.into(), &drop)).await.map_err(|it| it.message)
    }

    pub(crate) async fn ask(&self, text: &str) -> Result<String, String> {
        self.send(Input::Speech(text.into())).await
    }

    pub(crate) async fn surface(&self) -> Person {
        let (line, deliveries) = self.switchboard.open(Peer::new("room".into(), "ada", "Ada"));
        let mut person = Person { line, deliveries, unread: Vec::new() };
        person.send(json!({"type": "event:shell_ready"})).await;
        person.until(|action| *action == Action::GoIdle).await;
        person
    }
}

pub(crate) struct Person {
    line: Line,
    deliveries: Deliveries,
    unread: Vec<Action>,
}

impl Person {
    pub(crate) async fn send(&mut self, event: Value) {
        self.line.hear(&event.to_string(), None).await;
    }

    pub(crate) async fn say(&mut self, text: &str) {
        self.send(json!(Event::from(Input::Speech(text.into())))).await;
    }

    /// The actions up to the first that is `last`.
    pub(crate) async fn until(&mut self, last: impl Fn(&Action) -> bool) -> Vec<Action> {
        loop {
            if let Some(end) = self.unread.iter().position(&last) {
                return self.unread.drain(..=end).collect();
            }
            let actions = soon(self.deliveries.next()).await.unwrap().actions;
            self.unread.extend(actions.into_iter().map(|it| it.read().unwrap().message));
        }
    }
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future).await.expect("it never happened")
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:.2000}");
}
