//! The token, the Host and the Origin.

use axum::routing::get;
use ngram_gateway::{Access, Gateway, Server};
use ngram_workspace::Workspace;
use tokio::net::TcpListener;

use crate::{
    peers::{Raw, raw_http},
    world::{Agent, BEARER, Running, TOKEN, access},
};

const IN_QUERY: &str = "access=a-token%2Bfor%2Ftests%3D";

fn gateway() -> Gateway {
    let extra = axum::Router::new().route("/extra", get("extra")).fallback(get("page"));
    Gateway::new(Agent::named("ada").1).merge(extra)
}

async fn status(port: u16, head: &str) -> u16 {
    raw_http(port, head).await[9..12].parse().unwrap()
}

#[tokio::test]
async fn every_route_needs_the_token() {
    let folder = tempfile::tempdir().unwrap();
    let server = Running::gateway(gateway().workspace(Workspace::open(folder.path()).unwrap()));
    let wrong = [
        "Accept: */*",
        "Authorization: Bearer ",
        "Authorization: Bearer a-token",
        &format!("Authorization: Basic {TOKEN}"),
        &format!("Cookie: other={TOKEN}; ngram_ar_access={TOKEN}x"),
    ];
    for target in [
        "GET /",
        "GET /?access=",
        "GET /ws",
        "GET /extra",
        "OPTIONS /extra",
        "GET /workspace/a.txt",
        "POST /api/shells/ada/message",
        "GET /api/shells/ada/blender/lamp/status",
    ] {
        for header in wrong {
            let head = format!("{target} HTTP/1.1\r\nHost: localhost\r\n{header}");
            assert_eq!(status(server.port, &head).await, 401, "{head}");
        }
    }
}

#[tokio::test]
async fn a_socket_is_checked_before_the_upgrade() {
    let server = Running::gateway(gateway());
    let dial = async |path: &str, headers: &[_]| Raw::dial(server.port, path, headers).await.err();
    let cookie = format!("theme=dark; ngram_ar_access={TOKEN}");
    let own = format!("http://127.0.0.1:{}", server.port);

    assert_eq!(dial("/ws", &[]).await, Some(401));
    assert_eq!(dial("/ws", &[BEARER]).await, None);
    assert_eq!(dial(&format!("/ws?{IN_QUERY}"), &[]).await, None);
    assert_eq!(dial("/ws", &[("cookie", &cookie), ("origin", &own)]).await, None);
    for origin in ["null", "https://site.example", "http://127.0.0.1:1", "http://127.0.0.1"] {
        assert_eq!(dial("/ws", &[("cookie", &cookie), ("origin", origin)]).await, Some(403));
    }
}

#[tokio::test]
async fn only_its_own_names_are_answered() {
    let access = access().allow_host("studio.example");
    let server = Running::gateway_on(Server::loopback(0, access).unwrap(), gateway());
    for (host, expected) in [
        ("LOCALHOST:3000", 200),
        ("127.0.0.1", 200),
        ("[::1]:3000", 200),
        ("studio.example:443", 200),
        ("site.example", 403),
        ("localhost.site.example", 403),
        ("site.example@localhost", 403),
        ("192.0.2.1", 403),
        ("", 403),
    ] {
        let head = format!("GET /extra HTTP/1.1\r\nHost: {host}\r\nAuthorization: {}", BEARER.1);
        assert_eq!(status(server.port, &head).await, expected, "{host}");
    }
}

#[tokio::test]
async fn an_allowed_origin_may_read_but_still_needs_the_token() {
    let access = access().allow_origin("http://localhost:5173/");
    let server = Running::gateway_on(Server::loopback(0, access).unwrap(), gateway());
    let head = |query| {
        format!("GET /extra?{query} HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost:5173")
    };
    assert_eq!(status(server.port, &head("")).await, 401);
    let response = raw_http(server.port, &head(IN_QUERY)).await;
    assert!(response.contains("access-control-allow-origin: http://localhost:5173\r\n"));
    assert!(response.ends_with("extra"));
}

#[tokio::test]
async fn the_link_becomes_a_cookie_and_never_leads_elsewhere() {
    let server = Server::loopback(0, access()).unwrap();
    assert_eq!(server.link(), format!("http://127.0.0.1:{}/?{IN_QUERY}", server.port()));
    let server = Running::gateway_on(server, gateway());
    for (target, location) in [
        (format!("/?{IN_QUERY}"), "/"),
        (format!("/extra?a=1&{IN_QUERY}&b=2"), "/extra?a=1&b=2"),
        (format!("//site.example/?{IN_QUERY}"), "/site.example/"),
        (format!("/\\site.example?{IN_QUERY}"), "/site.example"),
    ] {
        let head = format!("GET {target} HTTP/1.1\r\nHost: localhost\r\nAccept: text/html,*/*");
        let response = raw_http(server.port, &head).await;
        assert!(response.starts_with("HTTP/1.1 303"), "{response}");
        assert!(response.contains(&format!("location: {location}\r\n")), "{response}");
        let cookie = format!("ngram_ar_access={TOKEN}; Path=/; HttpOnly; SameSite=Strict\r\n");
        assert!(response.contains(&cookie), "{response}");
    }

    // A program keeps no cookie, so it is answered at once.
    let head = format!("GET /extra?{IN_QUERY} HTTP/1.1\r\nHost: localhost\r\nAccept: */*");
    assert!(raw_http(server.port, &head).await.starts_with("HTTP/1.1 200"));
}

#[tokio::test]
async fn a_second_server_on_the_host_does_not_lock_the_first_ones_page_out() {
    // Like a browser's, this jar knows no ports.
    let (mut jar, mut servers) = (std::collections::HashMap::new(), Vec::new());
    for _ in 0..2 {
        let server = Server::loopback(0, ngram_gateway::Access::random()).unwrap();
        let opening = crate::peers::http_client().build().unwrap().get(server.link());
        servers.push(Running::gateway_on(server, gateway()));
        for set in opening.send().await.unwrap().headers().get_all("set-cookie") {
            let cookie = set.to_str().unwrap().split(';').next().unwrap();
            jar.insert(cookie.split('=').next().unwrap().to_owned(), cookie.to_owned());
        }
    }
    let cookies = jar.into_values().collect::<Vec<_>>().join("; ");
    for server in &servers {
        assert!(Raw::dial(server.port, "/ws", &[("cookie", &cookies)]).await.is_ok());
    }
}

#[tokio::test]
async fn mounted_routes_are_guarded_and_the_embedders_own_are_left_alone() {
    let gateway = gateway();
    let app = axum::Router::new()
        .route("/public", get("public"))
        .merge(gateway.routes(&access()))
        .nest("/admin", access().guard(axum::Router::new().route("/keys", get("keys"))));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(axum::serve(listener, app).into_future());

    for (path, expected) in [("/public", 200), ("/extra", 401), ("/admin/keys", 401), ("/x", 404)] {
        assert_eq!(
            status(port, &format!("GET {path} HTTP/1.1\r\nHost: localhost")).await,
            expected
        );
    }
    let mut surface = Raw::dial(port, "/ws", &[BEARER]).await.unwrap();
    surface.expect("shell:config").await;
    assert_eq!(tokio::join!(gateway.close(), surface.closed()).1, 1001);
    assert_eq!(Raw::dial(port, "/ws", &[BEARER]).await.err(), Some(503));
}

#[test]
fn a_weak_or_unsafe_token_is_refused() {
    for token in ["", "short", "sixteen chars; Path=/", "sixteen-characters\r\n"] {
        assert!(Access::with_token(token).is_err(), "{token}");
    }
    assert_ne!(Access::random().token(), Access::random().token());
}
