use std::{fs, io::Cursor};

use serde_json::{Value, json};

use crate::{Served, page::Page};

async fn drop_file(served: &Served, name: &str, bytes: Vec<u8>) -> Value {
    let url = served.url(&format!("/viewer/drop?name={name}&x=1&y=0&z=2&heading=0"));
    reqwest::Client::new().post(url).body(bytes).send().await.unwrap().json().await.unwrap()
}

fn png() -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbImage::new(4, 2).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

#[tokio::test]
async fn a_dropped_picture_is_kept_under_a_safe_new_name_and_served_by_its_hash() {
    let served = Served::start().await;
    let mut page = Page::open(&served).await;
    for _ in 0..2 {
        assert!(drop_file(&served, "..%2F50%25%20caf%C3%A9.png", png()).await["revision"].is_u64());
    }
    for name in ["dropped/-50--café.png", "dropped/2--50--café.png"] {
        assert_eq!(served.workspace.find(name).unwrap().read(999).unwrap(), png());
    }
    page.until(|page| page.things().filter(|it| it["loading"] == false).count() == 2).await;
    let thing = page.things().next().unwrap();
    assert_eq!(
        [&thing["name"], &thing["position"]],
        [&json!("../50% café"), &json!([1.0, 0.75, 2.0])]
    );

    let hash = thing["look"]["paints"][0]["maps"][0]["image"].as_str().unwrap();
    let blob = reqwest::get(served.url(&format!("/viewer/blobs/{hash}"))).await.unwrap();
    assert!(blob.headers()["cache-control"].to_str().unwrap().contains("immutable"));
    assert_eq!(blob.bytes().await.unwrap(), png());
}

#[tokio::test]
async fn a_file_that_cannot_be_shown_is_refused_and_not_kept() {
    let served = Served::start().await;
    for (name, bytes, reason) in [
        ("notes.txt", b"hello".to_vec(), "it is not a GLB"),
        ("cut.png", png()[..40].to_vec(), "cut.png was not added"),
        ("empty.glb", Vec::new(), "empty.glb was not added"),
        ("other.json", b"{}".to_vec(), "package"),
    ] {
        let refusal = drop_file(&served, name, bytes).await;
        assert!(refusal["message"].as_str().unwrap().contains(reason), "{refusal}");
    }
    assert_eq!(fs::read_dir(served.workspace.root().join("dropped")).unwrap().count(), 0);
    assert_eq!(served.world("observe", json!({})).await["total"], 0);
}

#[tokio::test]
async fn the_page_runs_only_its_own_scripts_and_the_sandbox_has_no_origin() {
    let served = Served::start().await;
    for (path, rule) in
        [("/", "script-src 'self';"), ("/viewer/page/sandbox.html", "sandbox allow-scripts")]
    {
        let response = reqwest::get(served.url(path)).await.unwrap();
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.contains(rule) && !policy.contains("allow-same-origin"), "{policy}");
    }
    for path in ["/viewer/page/..%2FCargo.toml", "/viewer/blobs/00"] {
        assert_eq!(reqwest::get(served.url(path)).await.unwrap().status(), 404);
    }
}
