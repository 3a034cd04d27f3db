//! Streamable HTTP, on a loopback socket.

use std::sync::Arc;

use ngram_mcp::{LONGEST_MESSAGE, McpServer};
use ngram_tools::TOOLS;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};
use tokio_util::sync::CancellationToken;

use crate::support::{ERAS, Era, Puppet, notification, outcome};

/// A server, and one client of it.
struct Site {
    era: Era,
    url: String,
    http: reqwest::Client,
    session: Option<String>,
    toolbox: Arc<Puppet>,
    shutdown: CancellationToken,
    server: JoinHandle<()>,
}

impl Site {
    async fn open(era: Era) -> Self {
        let (toolbox, shutdown) = (Arc::<Puppet>::default(), CancellationToken::new());
        let route = McpServer::new(toolbox.clone()).unguarded_route(shutdown.clone());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let serving = axum::serve(listener, axum::Router::new().route("/mcp", route))
            .with_graceful_shutdown(shutdown.clone().cancelled_owned());
        let server = tokio::spawn(async { serving.await.unwrap() });

        // Another test may have installed it already.
        #[allow(deprecated, reason = "ring is the provider that this workspace builds")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let mut site = Self { era, url, http, session: None, toolbox, shutdown, server };
        let greeting = site.post(&era.opening()).await;
        site.session =
            greeting.headers().get("mcp-session-id").map(|id| id.to_str().unwrap().into());
        assert!(answer(greeting).await["result"]["instructions"].is_string());
        if era == Era::Initialize {
            site.post(&notification("initialized", json!({}))).await;
        }
        site
    }

    fn request(&self, method: Method) -> RequestBuilder {
        let request = (self.http.request(method, &self.url))
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .header("mcp-protocol-version", self.era.version());
        self.session.iter().fold(request, |request, id| request.header("mcp-session-id", id))
    }

    fn posting(&self, message: &Value) -> RequestBuilder {
        let mut request = self.request(Method::POST).body(message.to_string());
        let routing =
            [("mcp-method", &message["method"]), ("mcp-name", &message["params"]["name"])];
        for (header, value) in routing {
            if let (Era::Discover, Some(value)) = (self.era, value.as_str()) {
                request = request.header(header, value);
            }
        }
        request
    }

    async fn post(&self, message: &Value) -> Response {
        self.posting(message).send().await.unwrap()
    }

    async fn call(&self, name: &str) -> Response {
        let params = json!({"name": name, "_meta": {"progressToken": 7}});
        self.post(&self.era.request(1, "tools/call", params)).await
    }
}

/// The messages in a whole response: its events, or its JSON body.
async fn messages(response: Response) -> Vec<Value> {
    assert_eq!(response.status(), StatusCode::OK);
    let body = response.text().await.unwrap();
    let lines = body.lines().map(|line| line.strip_prefix("data:").unwrap_or(line));
    lines.filter_map(|line| serde_json::from_str(line).ok()).collect()
}

async fn answer(response: Response) -> Value {
    messages(response).await.pop().unwrap()
}

#[tokio::test]
async fn both_eras_list_and_call_tools() {
    for era in ERAS {
        let site = Site::open(era).await;
        assert_eq!(site.session.is_some(), era == Era::Initialize);
        let list = answer(site.post(&era.request(1, "tools/list", json!({}))).await).await;
        assert_eq!(list["result"]["tools"].as_array().unwrap().len(), TOOLS.len());
        assert_eq!(outcome(&answer(site.call("ar_go_idle").await).await)["status"], "completed");
        assert_eq!(answer(site.call("ar_emote").await).await["result"]["isError"], true);
    }
}

#[tokio::test]
async fn progress_comes_on_the_stream_of_its_request() {
    for era in ERAS {
        let site = Site::open(era).await;
        let mut response = site.call("hang").await;
        let mut stream = String::new();
        while !stream.contains("Hanging") {
            stream += str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap();
        }
        assert!(
            stream.contains("notifications/progress") && stream.contains(r#""progressToken":7"#)
        );
    }
}

#[tokio::test]
async fn each_era_cancels_in_its_own_way() {
    for era in ERAS {
        let site = Site::open(era).await;
        let response = site.call("hang").await;
        site.toolbox.until_hanging(1).await;
        match era {
            Era::Initialize => {
                drop(site.post(&notification("cancelled", json!({"requestId": 1}))).await);
            }
            Era::Discover => drop(response),
        }
        site.toolbox.until_hanging(0).await;
        assert_eq!(outcome(&answer(site.call("ar_go_idle").await).await)["status"], "completed");
    }
}

#[tokio::test]
async fn shutdown_drops_calls_and_ends_every_stream() {
    for era in ERAS {
        let site = Site::open(era).await;
        let mut streams = vec![site.call("hang").await];
        if era == Era::Initialize {
            streams.push(site.request(Method::GET).send().await.unwrap());
        }
        site.toolbox.until_hanging(1).await;

        site.shutdown.cancel();
        site.toolbox.until_hanging(0).await;
        site.server.await.unwrap();
        for stream in streams {
            messages(stream).await;
        }
    }
}

#[tokio::test]
async fn bad_bodies_are_refused_and_the_client_carries_on() {
    for era in ERAS {
        let site = Site::open(era).await;
        let post = |body: String| site.request(Method::POST).body(body).send();
        assert!(post("{".into()).await.unwrap().status().is_client_error());
        let oversized = post(" ".repeat(LONGEST_MESSAGE + 1)).await.unwrap();
        assert_eq!(oversized.status(), StatusCode::PAYLOAD_TOO_LARGE);
        assert_eq!(outcome(&answer(site.call("ar_go_idle").await).await)["status"], "completed");
    }
}

#[tokio::test]
async fn host_and_origin_are_left_to_the_guard_in_front() {
    let site = Site::open(Era::Discover).await;
    let request = site.posting(&site.era.opening());
    let request = request.header("host", "studio.test").header("origin", "https://studio.test");
    assert_eq!(request.send().await.unwrap().status(), StatusCode::OK);
}
