//! Every address here is a loopback server of the test's own.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::{Router, body::Body, extract::Path as Segment, response::Redirect, routing::get};
use ngram_stage::{Sources, Web};

use super::*;

struct Server {
    port: u16,
    /// How often the model was asked for.
    hits: Arc<AtomicUsize>,
}

async fn serve() -> Server {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (port, hits) = (listener.local_addr().unwrap().port(), Arc::new(AtomicUsize::new(0)));
    let counter = hits.clone();
    let model = async move || {
        counter.fetch_add(1, Ordering::SeqCst);
        glb::squares(&[("A", 0.0, glb::RED)])
    };
    let hop = async move |Segment(host): Segment<String>| {
        Redirect::temporary(&format!("http://{host}:{port}/a.glb"))
    };
    let endless = async || {
        Body::from_stream(futures::stream::repeat_with(|| std::io::Result::Ok(vec![0; 512])))
    };
    let routes = Router::new()
        .route("/a.glb", get(model))
        .route("/kit/a.gltf", get(async || glb::square_beside("maps/a.bin").0))
        .route("/kit/maps/a.bin", get(async || glb::square_beside("").1))
        .route("/to/{host}", get(hop))
        .route("/loop", get(async || Redirect::temporary("/loop")))
        .route("/endless", get(endless));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Server { port, hits }
}

impl Server {
    fn url(&self, host: &str, path: &str) -> String {
        format!("http://{host}:{}{path}", self.port)
    }
}

async fn refusal(web: &Web, url: String, limit: u64) -> String {
    web.fetch(&url, limit).await.unwrap_err().to_string()
}

#[tokio::test]
async fn an_asset_loads_from_an_allowed_host_through_a_redirect_or_in_several_files() {
    let (server, folder) = (serve().await, tempfile::tempdir().unwrap());
    let sources = Sources::default().web(Web::allowing(["localhost"]).unwrap());
    let stage = Stage::open(folder.path(), Arc::new(sources)).unwrap();
    create(&stage, [asset("a", &server.url("localhost", "/to/localhost"))]).await;
    assert_eq!(settled(&stage, "a").await["status"], "ready");
    create(&stage, [asset("b", &server.url("localhost", "/kit/a.gltf?v=2"))]).await;
    assert_eq!(settled(&stage, "b").await["status"], "ready");
}

#[tokio::test]
async fn a_private_host_is_not_contacted_by_name_by_address_or_by_redirect() {
    let server = serve().await;
    for (allowed, private) in [("localhost", "127.0.0.1"), ("127.0.0.1", "localhost")] {
        let web = Web::allowing([allowed]).unwrap();
        for url in [server.url(private, "/a.glb"), server.url(allowed, &format!("/to/{private}"))] {
            let message = refusal(&web, url, 1 << 20).await;
            assert!(message.ends_with(&format!("--allow-host {private}")), "{message}");
        }
    }
    assert_eq!(server.hits.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn a_bad_answer_is_explained() {
    let (server, web) = (serve().await, Web::allowing(["127.0.0.1"]).unwrap());
    for (path, limit, reason) in [
        ("/a.glb", 100, "limit of 100 bytes"),
        ("/endless", 10_000, "limit of 10000 bytes"),
        ("/missing", 100, "404 Not Found"),
        ("/loop", 100, "too many redirects"),
    ] {
        let message = refusal(&web, server.url("127.0.0.1", path), limit).await;
        assert!(message.contains(reason), "{message}");
    }
}

#[tokio::test]
async fn a_proxy_in_the_environment_is_not_used() {
    if let Ok(url) = env::var(CHILD) {
        Web::allowing(["127.0.0.1"]).unwrap().fetch(&url, 1 << 20).await.unwrap();
        return;
    }
    let (server, proxy) = (serve().await, serve().await);
    let name = "web::a_proxy_in_the_environment_is_not_used";
    let mut command = child(name, server.url("127.0.0.1", "/a.glb"));
    command
        .envs(["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|it| (it, proxy.url("127.0.0.1", ""))));
    command.env_remove("no_proxy").env_remove("NO_PROXY");
    let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap().unwrap();

    assert!(output.status.success());
    assert_eq!([server.hits, proxy.hits].map(|hits| hits.load(Ordering::SeqCst)), [1, 0]);
}
