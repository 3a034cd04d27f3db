//! An agent to talk to, and servers to reach it on.

use std::{future::pending, sync::Arc, time::Duration};

use async_trait::async_trait;
use bytes::Bytes;
use ngram_gateway::{Access, Bridge, Entity, Gateway, Previews, Remote, Server};
use ngram_protocol::{
    Action, Receipt,
    blender::{Artifact, Status},
    value::ProjectId,
    wire::{Failure, FailureCode},
};
use ngram_session::{Binding, Router, Turn, TurnError, Unanswered};
use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::{sync::oneshot, task::JoinHandle};

use crate::peers::{PATIENCE, Raw, http_client, shell_ready, soon};

pub(crate) const TOKEN: &str = "a-token+for/tests=";
pub(crate) const BEARER: (&str, &str) = ("authorization", "Bearer a-token+for/tests=");

/// Does as it is told, and repeats anything else.
#[derive(Default)]
pub(crate) struct Agent {
    pub(crate) router: Router,
    /// What it was asked, and `stop` for each time that its hook ran.
    pub(crate) log: Mutex<Vec<String>>,
    turns: Arc<()>,
}

#[async_trait]
impl Binding for Agent {
    async fn turn(&self, turn: Turn) -> Result<String, TurnError> {
        let _in_a_turn = self.turns.clone();
        let text = turn.input.to_string();
        self.log.lock().push(text.clone());
        match &*text {
            "hang" => pending().await,
            "capture" => {
                let session = self.router.choose(Some(&turn.conversation))?;
                let capture = Action::RequestCapture { prompt: None, options: None };
                Ok(format!("I saw {}", json!(session.send(capture, PATIENCE).await?.result)))
            }
            _ => Ok(format!("You said {text}")),
        }
    }
}

#[async_trait]
impl Previews for Agent {
    async fn file(&self, project: &ProjectId, file: Artifact) -> Result<Bytes, Failure> {
        self.status(project).await.map(|_| format!("{file:?}").into())
    }

    async fn status(&self, project: &ProjectId) -> Result<Status, Failure> {
        if project.as_str() != "lamp" {
            return Err(Failure::new(FailureCode::NotFound, "There is no such project."));
        }
        let status = json!({
            "project_id": "lamp", "name": "Lamp", "state": "ready", "job_id": "j1",
            "output": "", "result": null, "renders": [], "updated": 0,
        });
        Ok(serde_json::from_value(status).unwrap())
    }

    async fn stop(&self, project: &ProjectId) -> Result<Status, Failure> {
        self.log.lock().push(format!("stop {project}"));
        self.status(project).await
    }
}

impl Agent {
    pub(crate) fn named(slug: &str) -> (Arc<Self>, Entity) {
        let agent = Arc::new(Self::default());
        let hooked = agent.clone();
        let entity = Entity::new(slug, "Ada", agent.router.clone()).unwrap();
        let entity = entity.binding(agent.clone()).previews(agent.clone()).on_stop(move || {
            hooked.log.lock().push("stop".into());
            async {}
        });
        (agent, entity)
    }

    pub(crate) fn is_in_a_turn(&self) -> bool {
        Arc::strong_count(&self.turns) > 1
    }

    pub(crate) fn surfaces(&self) -> usize {
        self.router.sessions().len()
    }
}

/// A tool call on the newest surface, from outside any turn.
pub(crate) fn call(router: &Router, action: Action) -> JoinHandle<Result<Receipt, Unanswered>> {
    let session = router.choose(None).unwrap();
    tokio::spawn(async move { session.send(action, PATIENCE).await })
}

pub(crate) fn access() -> Access {
    Access::with_token(TOKEN).unwrap()
}

pub(crate) fn loopback() -> Server {
    Server::loopback(0, access()).unwrap()
}

pub(crate) fn remote(port: u16) -> Remote {
    let remote = Remote::new(&format!("ws://127.0.0.1:{port}"), TOKEN).unwrap();
    remote.first_retry(Duration::from_millis(10))
}

/// A server that runs until this is dropped.
pub(crate) struct Running {
    pub(crate) port: u16,
    shutdown: oneshot::Sender<()>,
    task: JoinHandle<Result<(), ngram_gateway::Error>>,
}

impl Running {
    pub(crate) fn gateway(gateway: Gateway) -> Self {
        Self::gateway_on(loopback(), gateway)
    }

    pub(crate) fn gateway_on(server: Server, gateway: Gateway) -> Self {
        let (port, (shutdown, told)) = (server.port(), oneshot::channel());
        let task = tokio::spawn(gateway.serve(server, async { told.await.unwrap_or(()) }));
        Self { port, shutdown, task }
    }

    pub(crate) fn bridge_on(server: Server, entity: Entity) -> Self {
        let (port, (shutdown, told)) = (server.port(), oneshot::channel());
        let serving = Bridge::new(entity).serve(server, async { told.await.unwrap_or(()) });
        Self { port, shutdown, task: tokio::spawn(serving) }
    }

    /// A gateway whose one shell, `near`, is across a bridge.
    pub(crate) fn dialling(remote: Remote) -> Self {
        let entity = Entity::new("near", "Near", Router::default()).unwrap();
        Self::gateway(Gateway::new(entity.remote(remote)))
    }

    pub(crate) fn stop(self) -> impl Future<Output = ()> {
        drop(self.shutdown);
        async { soon(self.task).await.unwrap().unwrap() }
    }

    pub(crate) async fn dial(&self, path: &str) -> Raw {
        Raw::dial(self.port, path, &[BEARER]).await.unwrap()
    }

    /// A surface that is ready, and has been told so.
    pub(crate) async fn surface(&self, path: &str) -> Raw {
        let mut surface = self.dial(path).await;
        surface.send(shell_ready()).await;
        surface.expect("action:go_idle").await;
        surface
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("http://127.0.0.1:{}{path}", self.port);
        http_client().build().unwrap().request(method, url).bearer_auth(TOKEN)
    }

    pub(crate) async fn get(&self, path: &str) -> reqwest::Response {
        self.request(Method::GET, path).send().await.unwrap()
    }

    pub(crate) fn message(&self, slug: &str, body: Value) -> JoinHandle<(u16, Value)> {
        let request =
            self.request(Method::POST, &format!("/api/shells/{slug}/message")).json(&body);
        tokio::spawn(async {
            let response = request.send().await.unwrap();
            (response.status().as_u16(), response.json().await.unwrap())
        })
    }
}
