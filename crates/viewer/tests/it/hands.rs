use serde_json::{Value, json};

use crate::{Served, page::Page};

fn with(kind: &str, hand: &str, x: f64) -> Value {
    let pose = json!({"position": [x, 0, 0], "rotation": [0, 0, 0, 1]});
    json!({"type": kind, "hand": hand, "id": "crate", "pose": pose})
}

#[tokio::test]
async fn one_person_holds_a_thing_at_a_time_and_lets_go_by_leaving() {
    let served = Served::start().await;
    served.create(json!({"id": "crate"})).await;
    let (mut first, mut second) = (Page::open(&served).await, Page::open(&served).await);
    assert_eq!(first.ask(with("grab", "pointer", 0.0)).await["result"]["id"], "crate");
    assert_eq!(second.ask(with("grab", "pointer", 0.0)).await["error"]["code"], "conflict");
    first.ask(with("move", "pointer", 2.0)).await;
    second.until(|page| page.thing("crate")["position"][0] == 2.0).await;

    drop(first);
    second.until(|page| page.revision == 2).await;
    assert_eq!(second.ask(with("grab", "pointer", 0.0)).await["result"]["matrix"][12], 2.0);
}

#[tokio::test]
async fn a_second_hand_joins_the_first_and_scales() {
    let served = Served::start().await;
    served.create(json!({"id": "crate"})).await;
    let mut page = Page::open(&served).await;
    for request in
        [with("grab", "left", -0.1), with("grab", "right", 0.1), with("move", "right", 0.3)]
    {
        assert_eq!(page.ask(request).await["error"], Value::Null);
    }
    page.until(|page| page.thing("crate")["scale"][0].as_f64() > Some(1.99)).await;
}

#[tokio::test]
async fn a_bad_request_is_refused_with_the_reason_and_the_page_stays() {
    let served = Served::start().await;
    let mut page = Page::open(&served).await;
    let picture =
        json!({"url": "data:text/html,hello", "viewpoint": ngram_stage::Viewpoint::default()});
    for (request, reason) in [
        (json!({"type": "juggle"}), "unknown variant `juggle`"),
        (with("grab", "pointer", 0.0), "crate"),
        (with("move", "pointer", 0.0), "holds nothing"),
        (json!({"type": "shareView", "picture": picture}), "not a JPEG"),
    ] {
        let answer = page.ask(request).await;
        assert!(answer["error"]["message"].as_str().unwrap().contains(reason), "{answer}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn edits_that_are_sent_together_take_effect_in_order() {
    let served = Served::start().await;
    let mut page = Page::open(&served).await;
    for link in 0..30 {
        let parent = (link > 0).then(|| format!("link{}", (link - 1) / 2));
        let entity = json!({"id": format!("link{link}"), "kind": "group", "parent": parent});
        let operations = json!([{"op": "entity.create", "entity": entity}]);
        let payload = json!({"requestId": format!("r{link}"), "operations": operations});
        let action = json!({"type": "action:world", "command": "apply", "payload": payload});
        page.send(json!({"type": "ask", "id": link, "request": {"type": "act", "action": action}}))
            .await;
    }
    let mut answers = 0;
    while answers < 30 {
        let message = page.next().await;
        if message["type"] == "answer" {
            assert_eq!(message["result"]["revision"], message["id"].as_u64().unwrap() + 1);
            answers += 1;
        }
    }
}
