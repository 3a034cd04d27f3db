//! Ports, HTTPS and shutdown.

use std::{fs, future::pending, net::IpAddr, path::Path, sync::Arc, time::Duration};

use axum::routing::get;
use ngram_gateway::{Error, Gateway, Remote, Server};
use reqwest::{Certificate, Method};
use serde_json::json;
use tokio::{io::AsyncWriteExt, sync::Barrier};

use crate::{
    peers::{http_client, raw_http, soon, tcp, until},
    world::{Agent, Running, TOKEN, access, loopback},
};

/// HTTPS as on a LAN, but on loopback. The public addresses are only names in the certificate.
fn https(folder: &Path, public: &[&str]) -> Result<Server, Error> {
    let public: Vec<IpAddr> = public.iter().map(|ip| ip.parse().unwrap()).collect();
    Server::https(([127, 0, 0, 1], 0).into(), &public, access(), folder)
}

#[test]
fn a_taken_port_gives_way_to_a_free_one() {
    let first = loopback();
    let second = Server::loopback(first.port(), access()).unwrap();
    assert_ne!(second.port(), first.port());
    assert_eq!(second.url(), format!("http://127.0.0.1:{}", second.port()));
    assert!(second.lan_urls().is_empty() && second.certificate_pem().is_none());
}

#[test]
fn the_certificate_is_kept_until_it_no_longer_fits() {
    let folder = tempfile::tempdir().unwrap();
    let pem = |public| https(folder.path(), public).unwrap().certificate_pem().unwrap().to_owned();
    let first = pem(&["192.0.2.1"]);
    assert_eq!(pem(&["192.0.2.1"]), first);
    let moved = pem(&["192.0.2.2"]);
    assert_ne!(moved, first);

    let key = folder.path().join("key.pem");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&key.metadata().unwrap()) & 0o777, 0o600);
    fs::remove_file(&key).unwrap();
    assert_ne!(pem(&["192.0.2.2"]), moved);

    fs::write(&key, "damaged").unwrap();
    assert!(https(folder.path(), &[]).err().unwrap().to_string().contains("key.pem"));
    assert_eq!(fs::read_to_string(&key).unwrap(), "damaged");
}

#[tokio::test]
async fn https_is_served_past_stalled_handshakes_and_plain_http_is_sent_there() {
    let folder = tempfile::tempdir().unwrap();
    let server = https(folder.path(), &["192.0.2.1"]).unwrap();
    let (url, port) = (server.url(), server.port());
    assert!(server.link().starts_with(&format!("https://192.0.2.1:{port}/?access=")));
    let local_link = server.access().link(&url);
    let trusted = Certificate::from_pem(server.certificate_pem().unwrap().as_bytes()).unwrap();
    let gateway = Running::gateway_on(server, Gateway::new(Agent::named("ada").1));

    let (_mute, mut halfway) = (tcp(port).await, tcp(port).await);
    halfway.write_all(&[0x16, 3, 1]).await.unwrap();
    let client = http_client().tls_certs_only([trusted]).build().unwrap();
    let welcome = client.get(local_link).send().await.unwrap();
    assert!(welcome.headers()["set-cookie"].to_str().unwrap().ends_with("; Secure"));

    let status = format!("{url}/api/shells/ada/blender/lamp/status");
    for (origin, expected) in [("https", 200), ("http", 403)] {
        let request = client.get(&status).bearer_auth(TOKEN).header("host", "192.0.2.1");
        let request = request.header("origin", format!("{origin}://192.0.2.1"));
        assert_eq!(request.send().await.unwrap().status(), expected);
    }

    let plain = raw_http(port, "GET /a?b HTTP/1.1\r\nHost: 192.0.2.1:3000").await;
    assert!(plain.contains("location: https://192.0.2.1:3000/a?b\r\n"), "{plain}");
    assert!(plain.contains("needs HTTPS"));
    let stranger = raw_http(port, "GET / HTTP/1.1\r\nHost: site.example").await;
    assert!(stranger.starts_with("HTTP/1.1 403"));
    gateway.stop().await;
}

#[tokio::test]
async fn a_bridge_is_dialled_over_wss_only_if_its_certificate_is_trusted() {
    let folder = tempfile::tempdir().unwrap();
    let server = https(folder.path(), &[]).unwrap();
    let remote = Remote::new(&server.url().replace("https", "wss"), TOKEN).unwrap();
    let trusting = remote.clone().trust(server.certificate_pem().unwrap()).unwrap();
    let _bridge = Running::bridge_on(server, Agent::named("far").1);

    for (remote, kind) in [(trusting, "action:speak"), (remote, "action:error")] {
        let gateway = Running::dialling(remote);
        let (_, answer) = gateway.message("near", json!({"text": "hi"})).await.unwrap();
        assert_eq!(answer["actions"][0]["type"], kind, "{answer}");
    }
}

#[tokio::test]
async fn shutdown_closes_sockets_and_lets_a_request_finish() {
    let (agent, entity) = Agent::named("ada");
    let barrier = Arc::new(Barrier::new(2));
    let handlers = barrier.clone();
    let slow = get(async move || {
        handlers.wait().await;
        handlers.wait().await;
        "finished"
    });
    let routes = axum::Router::new().route("/slow", slow);
    let server = loopback().grace(Duration::from_secs(3600));
    let gateway = Running::gateway_on(server, Gateway::new(entity).merge(routes));
    let mut surface = gateway.surface("/ws").await;
    surface.say("hang").await;
    let _unused = tcp(gateway.port).await;
    let request = tokio::spawn(gateway.request(Method::GET, "/slow").send());
    barrier.wait().await;

    let stopped = gateway.stop();
    assert_eq!(surface.closed().await, 1001);
    until(|| !agent.is_in_a_turn() && agent.surfaces() == 0).await;
    barrier.wait().await;
    assert_eq!(request.await.unwrap().unwrap().text().await.unwrap(), "finished");
    stopped.await;
}

#[tokio::test]
async fn a_request_that_never_ends_does_not_hold_up_shutdown() {
    let barrier = Arc::new(Barrier::new(2));
    let handlers = barrier.clone();
    let endless = get(async move || {
        handlers.wait().await;
        pending::<()>().await;
    });
    let gateway =
        Gateway::new(Agent::named("ada").1).merge(axum::Router::new().route("/", endless));
    let gateway = Running::gateway_on(loopback().grace(Duration::ZERO), gateway);
    let request = tokio::spawn(gateway.request(Method::GET, "/").send());
    barrier.wait().await;
    gateway.stop().await;
    assert!(!soon(request).await.unwrap().unwrap_err().is_timeout());
}
