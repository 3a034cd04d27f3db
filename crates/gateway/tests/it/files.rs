//! The workspace and the Blender previews.

use std::fs;

use ngram_gateway::Gateway;
use ngram_workspace::Workspace;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    peers::raw_http,
    world::{Agent, BEARER, Running, loopback, remote},
};

#[tokio::test]
async fn workspace_files_are_served_as_inert_data() {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(folder.path()).unwrap();
    let gateway = Running::gateway(Gateway::new(Agent::named("ada").1).workspace(workspace));
    let content = "0123456789".repeat(100_000);
    for (name, kind) in
        [("oak 100%.glb", "model/gltf-binary"), ("a.svg", "image/svg+xml"), ("a.html", "text/html")]
    {
        fs::write(folder.path().join(name), &content).unwrap();
        let response = gateway.get(&format!("/workspace/{}", name.replace('%', "%25"))).await;
        assert!(response.headers()["content-type"].to_str().unwrap().starts_with(kind));
        assert_eq!(response.headers()["content-security-policy"], "sandbox");
        assert_eq!(response.headers()["x-content-type-options"], "nosniff");
        assert_eq!(response.text().await.unwrap(), content);
    }
    let part = gateway.request(Method::GET, "/workspace/a.svg").header("range", "bytes=2-4");
    assert_eq!(part.send().await.unwrap().text().await.unwrap(), "234");
}

#[tokio::test]
async fn no_address_leads_out_of_the_workspace() {
    let folder = tempfile::tempdir().unwrap();
    let outside = folder.path().join("outside.txt");
    fs::write(&outside, "not yours").unwrap();
    let workspace = Workspace::open(&folder.path().join("workspace")).unwrap();
    fs::create_dir(workspace.root().join("folder")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, workspace.root().join("link")).unwrap();
    let gateway = Running::gateway(Gateway::new(Agent::named("ada").1).workspace(workspace));

    let absolute = outside.to_str().unwrap();
    for path in
        ["../outside.txt", "%2e%2e%2foutside.txt", "link", absolute, "folder", "a%00", "%ff"]
    {
        let head = format!(
            "GET /workspace/{path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {}",
            BEARER.1
        );
        let response = raw_http(gateway.port, &head).await;
        assert!(response.starts_with("HTTP/1.1 40"), "{path}: {response}");
        assert!(response.contains(r#""ok":false"#), "{path}: {response}");
    }
}

#[tokio::test]
async fn previews_are_the_same_here_and_across_a_bridge() {
    let (agent, entity) = Agent::named("near");
    let bridge = Running::bridge_on(loopback(), entity.clone());
    let render = "0123456789abcdef".repeat(2);
    for gateway in [Running::gateway(Gateway::new(entity)), Running::dialling(remote(bridge.port))]
    {
        let ask = async |method, path: &str| {
            let path = format!("/api/shells/near/blender/{path}");
            gateway.request(method, &path).send().await.unwrap()
        };
        for (path, kind, body) in [
            ("lamp/3/preview.glb", "model/gltf-binary", "Preview(3)"),
            ("lamp/3/project.blend", "application/octet-stream", "Blend(3)"),
            (
                &format!("lamp/renders/{render}/view.jpg"),
                "image/jpeg",
                &format!("Render({render:?})"),
            ),
        ] {
            let response = ask(Method::GET, path).await;
            let headers = response.headers();
            assert_eq!(headers["content-type"], kind);
            assert_eq!(headers["content-length"], body.len().to_string());
            assert_eq!(headers["cache-control"], "private, max-age=31536000, immutable");
            assert!(headers["content-disposition"].to_str().unwrap().starts_with("attachment"));
            assert_eq!(response.text().await.unwrap(), body);
        }

        let status = ask(Method::GET, "lamp/status").await;
        assert_eq!(status.headers()["cache-control"], "no-store");
        let expected = json!({
            "ok": true, "project_id": "lamp", "name": "Lamp", "state": "ready",
            "error": null, "snapshot": null, "job_id": "j1",
        });
        assert_eq!(status.json::<Value>().await.unwrap(), expected);
        let stopped: Value = ask(Method::POST, "lamp/stop").await.json().await.unwrap();
        assert_eq!(stopped, json!({"ok": true, "state": "ready", "error": null}));

        let missing = ask(Method::GET, "sofa/1/preview.glb").await;
        assert_eq!(missing.status(), 404);
        assert_eq!(missing.json::<Value>().await.unwrap()["error"], "There is no such project.");
        for path in
            ["lamp", "lamp/stop", "lamp/0/preview.glb", "lamp/renders/x/view.jpg", "a.b/status"]
        {
            assert_eq!(ask(Method::GET, path).await.status(), 404, "{path}");
        }
    }
    assert_eq!(*agent.log.lock(), ["stop lamp", "stop lamp"]);
}
