use base64::{Engine, prelude::BASE64_STANDARD};
use image::RgbImage;
use serde_json::{Value, json};

use super::{Home, Process};

/// An MCP client on the pipes of `mcp`. Any line that is not JSON-RPC fails the test.
pub(crate) struct Client {
    pub(crate) process: Process,
    /// The notifications that have come.
    pub(crate) news: Vec<Value>,
    requests: u64,
}

/// The result of `tools/call`.
#[derive(Debug)]
pub(crate) struct Answer(pub(crate) Value);

impl Client {
    pub(crate) fn open(home: &Home, flags: &[&str]) -> Self {
        let process = home.start(&[&["mcp"], flags].concat());
        let mut client = Self { process, news: Vec::new(), requests: 0 };
        let me = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me});
        client.ask("initialize", hello);
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        self.result(id)
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Answer {
        let id = self.begin(tool, arguments);
        self.answer(id)
    }

    /// Starts a call, with its id as the progress token.
    pub(crate) fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        let meta = json!({"progressToken": self.requests + 1});
        self.request("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta}))
    }

    pub(crate) fn cancel(&mut self, id: u64) {
        self.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    }

    /// The next answer, which must be to `id`.
    pub(crate) fn answer(&mut self, id: u64) -> Answer {
        Answer(self.result(id))
    }

    /// Reads the next message. Returns it, unless it is a notification.
    pub(crate) fn receive(&mut self) -> Option<Value> {
        let message: Value = serde_json::from_str(&self.process.line()).unwrap();
        assert_eq!(message["jsonrpc"], "2.0", "{message}");
        if message.get("id").is_some() {
            return Some(message);
        }
        self.news.push(message);
        None
    }

    fn result(&mut self, id: u64) -> Value {
        let mut message = std::iter::repeat_with(|| self.receive()).flatten().next().unwrap();
        assert!(message["id"] == id && message["error"].is_null(), "{message}");
        message["result"].take()
    }

    fn request(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.send(json!({"id": self.requests, "method": method, "params": params}));
        self.requests
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.process.write(format!("{message}\n"));
    }
}

impl Answer {
    pub(crate) fn text(&self) -> &str {
        self.0["content"][0]["text"].as_str().unwrap()
    }

    /// Asserts the outcome's status, and returns the outcome.
    #[track_caller]
    pub(crate) fn with_status(&self, status: &str) -> Value {
        let outcome: Value = serde_json::from_str(self.text()).unwrap();
        assert_eq!(outcome["status"], status, "{outcome}");
        assert_eq!(self.0["isError"] == true, status == "failed");
        outcome
    }

    #[track_caller]
    pub(crate) fn completed(&self) -> Value {
        self.with_status("completed")
    }

    pub(crate) fn pictures(&self) -> Vec<RgbImage> {
        let decode = |block: &Value| {
            let bytes = BASE64_STANDARD.decode(block["data"].as_str().unwrap()).unwrap();
            let format = image::ImageFormat::from_mime_type(block["mimeType"].as_str().unwrap());
            image::load_from_memory_with_format(&bytes, format.unwrap()).unwrap().into_rgb8()
        };
        let blocks = self.0["content"].as_array().unwrap();
        blocks.iter().filter(|block| block["type"] == "image").map(decode).collect()
    }
}
