use ngram_stage::{Picture, Viewpoint};
use serde_json::{Value, json};

use crate::{Served, page::Page};

#[tokio::test]
async fn a_page_is_asked_for_its_view_only_once_it_has_what_came_before() {
    let served = Served::start().await;
    let mut page = Page::open(&served).await;
    served.stage.share(true).await.unwrap();
    for id in ["first", "second", "third"] {
        served.create(json!({"id": id})).await;
        tokio::select! {
            outcome = capture(&served) => panic!("{outcome}"),
            () = async { while page.next().await["type"] != "picture" {} } => {}
        }
        assert_eq!(page.thing(id)["id"], id);
    }
}

#[tokio::test]
async fn a_shared_view_waits_for_the_agent_though_no_page_is_open() {
    let served = Served::start().await;
    let url = "data:image/jpeg;base64,/9j/";
    served.stage.offer(Picture { url: url.into(), viewpoint: Viewpoint::default() }).await;
    assert_eq!(capture(&served).await["images"][0]["url"], url);
}

async fn capture(served: &Served) -> Value {
    let action = serde_json::from_value(json!({"type": "action:request_capture"})).unwrap();
    served.stage.obey(action).await.unwrap()
}
