//! A toolbox that does as a test says, and a client that speaks over a socket pair.

use std::sync::Arc;

use async_trait::async_trait;
use ngram_mcp::{McpServer, ServeError};
use ngram_tools::{Call, Caller, Progress, TOOLS, Tool, ToolResult, Toolbox};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::watch,
    task::JoinHandle,
};

/// The two ways in which a client opens.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Era {
    Initialize,
    Discover,
}

pub(crate) const ERAS: [Era; 2] = [Era::Initialize, Era::Discover];

impl Era {
    pub(crate) fn version(self) -> &'static str {
        match self {
            Self::Initialize => "2025-06-18",
            Self::Discover => "2026-07-28",
        }
    }

    pub(crate) fn request(self, id: u64, method: &str, mut params: Value) -> Value {
        if self == Self::Discover {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = self.version().into();
            meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
            meta["io.modelcontextprotocol/clientInfo"] = json!({"name": "test", "version": "1"});
        }
        json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
    }

    pub(crate) fn opening(self) -> Value {
        match self {
            Self::Initialize => initialize(self.version()),
            Self::Discover => self.request(0, "server/discover", json!({})),
        }
    }
}

pub(crate) fn initialize(version: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client});
    Era::Initialize.request(0, "initialize", params)
}

pub(crate) fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{method}"), "params": params})
}

/// The `ToolResult` in an answer.
pub(crate) fn outcome(answer: &Value) -> Value {
    let text = answer["result"]["content"][0]["text"].as_str();
    serde_json::from_str(text.unwrap_or_else(|| panic!("not a result: {answer}"))).unwrap()
}

/// Checks real tools' arguments, and has a few tools of its own.
#[derive(Default)]
pub(crate) struct Puppet {
    /// What `canned` returns.
    pub(crate) canned: Option<ToolResult>,
    /// How many calls of `hang` and `ar_blender` are alive.
    pub(crate) hanging: watch::Sender<usize>,
    /// Lets `report` take its next step.
    pub(crate) step: tokio::sync::Notify,
}

impl Puppet {
    pub(crate) async fn until_hanging(&self, calls: usize) {
        self.hanging.subscribe().wait_for(|alive| *alive == calls).await.unwrap();
    }
}

struct Alive<'a>(&'a watch::Sender<usize>);

impl Drop for Alive<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|alive| *alive -= 1);
    }
}

#[async_trait]
impl Toolbox for Puppet {
    fn tools(&self) -> Vec<&'static Tool> {
        TOOLS.iter().collect()
    }

    async fn call_as(&self, caller: &Caller, name: &str, arguments: Value) -> ToolResult {
        match name {
            "canned" => self.canned.clone().unwrap(),
            "panic" => panic!("a bug in a toolbox"),
            "hang" | "ar_blender" => {
                self.hanging.send_modify(|alive| *alive += 1);
                let _alive = Alive(&self.hanging);
                caller.report(Progress { message: "Hanging".into(), bytes: None });
                std::future::pending().await
            }
            "report" => {
                for (message, bytes) in [("Fetching", Some((90, 100))), ("Unpacking", None)] {
                    caller.report(Progress { message: message.into(), bytes });
                    self.step.notified().await;
                }
                (0..10_000)
                    .for_each(|_| caller.report(Progress { message: "…".into(), bytes: None }));
                ToolResult::completed(json!("done"))
            }
            _ => Call::parse(name, arguments.clone())
                .map_or_else(Into::into, |_| ToolResult::completed(arguments)),
        }
    }
}

/// A client at the far end of a byte stream.
pub(crate) struct Client {
    pub(crate) era: Era,
    pub(crate) input: Lines<BufReader<OwnedReadHalf>>,
    pub(crate) output: OwnedWriteHalf,
    pub(crate) server: JoinHandle<Result<(), ServeError>>,
}

impl Client {
    /// A client that has said nothing yet.
    pub(crate) async fn silent(era: Era, toolbox: Arc<dyn Toolbox>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let near = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (far, _) = listener.accept().await.unwrap();
        [&near, &far].iter().for_each(|end| end.set_nodelay(true).unwrap());
        let (from_client, to_client) = far.into_split();
        let server =
            tokio::spawn(
                async move { McpServer::new(toolbox).serve(from_client, to_client).await },
            );
        let (input, output) = near.into_split();
        Self { era, input: BufReader::new(input).lines(), output, server }
    }

    pub(crate) async fn open(era: Era, toolbox: Arc<dyn Toolbox>) -> Self {
        let mut client = Self::silent(era, toolbox).await;
        client.greet().await;
        client
    }

    pub(crate) async fn greet(&mut self) -> Value {
        self.send(&self.era.opening()).await;
        let answer = self.receive().await;
        if self.era == Era::Initialize {
            self.send(&notification("initialized", json!({}))).await;
        }
        answer
    }

    pub(crate) async fn send_line(&mut self, line: &[u8]) {
        self.output.write_all(&[line, b"\n"].concat()).await.unwrap();
    }

    pub(crate) async fn send(&mut self, message: &Value) {
        self.send_line(message.to_string().as_bytes()).await;
    }

    pub(crate) async fn start(&mut self, id: u64, params: Value) {
        self.send(&self.era.request(id, "tools/call", params)).await;
    }

    pub(crate) async fn receive(&mut self) -> Value {
        serde_json::from_str(&self.input.next_line().await.unwrap().unwrap()).unwrap()
    }

    /// Sends a request, whose answer must be the very next message.
    pub(crate) async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&self.era.request(9_000, method, params)).await;
        let answer = self.receive().await;
        assert_eq!(answer["id"], 9_000, "{answer}");
        answer
    }

    pub(crate) async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments})).await
    }
}
