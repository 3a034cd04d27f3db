use std::collections::BTreeMap;

use ngram_tools::{Image, ImageFormat, ToolResult};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{Served, page::Page};

#[tokio::test]
async fn a_page_that_does_not_read_gets_the_latest_state_and_no_backlog() {
    let served = Served::start().await;
    served.create(json!({"id": "ball"})).await;
    let (mut slow, mut quick) = (Page::open(&served).await, Page::open(&served).await);
    for step in 1..=30 {
        let patch = json!({"transform": {"position": [step, 0, 0]}});
        served.apply(json!({"op": "entity.patch", "id": "ball", "patch": patch})).await;
        quick.until(|page| page.thing("ball")["position"][0] == f64::from(step)).await;
    }
    slow.until(|page| page.thing("ball")["position"][0] == 30.0).await;
    assert!(quick.received >= 30 && slow.received <= 10, "{}", slow.received);
}

#[tokio::test]
async fn motion_reaches_the_page_before_it_is_stored() {
    let served = Served::start().await;
    served.create(json!({"id": "ball", "physics": {}, "transform": {"position": [0, 9, 0]}})).await;
    let mut page = Page::open(&served).await;
    served.stage.advance(30).await;
    page.until(|page| page.thing("ball")["position"][1].as_f64() < Some(8.0)).await;
}

#[tokio::test]
async fn the_journal_has_calls_their_pictures_and_the_reason_why_nobody_answers() {
    let served = Served::start().await;
    let picture = Image { label: "front".into(), format: ImageFormat::Jpeg, bytes: vec![1, 2, 3] };
    let noted = served.journal.begin("ar_request_capture", &json!({"prompt": "é".repeat(9_999)}));
    noted.finish(&ToolResult { images: vec![picture], ..ToolResult::completed(Value::Null) });
    drop((noted, served.journal.begin("ar_world", &json!({"command": "observe"}))));

    let mut page = Page::open(&served).await;
    page.ask(json!({"type": "tell", "event": {"type": "event:user_speech", "text": "Hi"}})).await;
    page.until(|page| page.journal.len() == 4).await;
    let [capture, dropped, words, fault] = page.journal.values().collect::<Vec<_>>()[..] else {
        panic!()
    };
    assert_eq!([&capture["state"], &dropped["state"]], ["done", "cancelled"]);
    assert!(capture["arguments"].as_str().unwrap().len() < 2_000);
    assert_eq!([&words["text"], &fault["kind"]], ["Hi", "fault"]);
    let picture = reqwest::get(served.url(capture["pictures"][0]["url"].as_str().unwrap())).await;
    assert_eq!(picture.unwrap().bytes().await.unwrap(), [1, 2, 3][..]);
}

#[derive(Debug, Clone)]
enum Step {
    Apply(Value),
    Command(&'static str),
    Tick,
    Read,
}

fn step() -> impl Strategy<Value = Step> {
    let id = || (0..5).prop_map(|it| format!("e{it}"));
    let patch = prop_oneof![
        (0..9).prop_map(|x| json!({"transform": {"position": [x, 1, 0]}})),
        (1..4).prop_map(|x| json!({"transform": {"scale": [x, 1, 1]}})),
        (0..9).prop_map(|red| json!({"material": {"color": format!("#{red}00000")}})),
        any::<bool>().prop_map(|visible| json!({"visible": visible})),
        proptest::option::of(id()).prop_map(|parent| json!({"parent": parent})),
        Just(json!({"physics": {}})),
    ];
    let kind = prop::sample::select(&["shape", "group", "light", "control"][..]);
    prop_oneof![
        4 => (id(), kind).prop_map(|(id, kind)| Step::Apply(json!({"op": "entity.create", "entity": {"id": id, "kind": kind}}))),
        5 => (id(), patch).prop_map(|(id, patch)| Step::Apply(json!({"op": "entity.patch", "id": id, "patch": patch}))),
        1 => id().prop_map(|id| Step::Apply(json!({"op": "entity.delete", "id": id}))),
        2 => prop::sample::select(&["undo", "redo", "resume", "clear"][..]).prop_map(Step::Command),
        1 => Just(Step::Tick),
        2 => Just(Step::Read),
    ]
}

/// What a page has, but for slots and rotations, to a millimetre.
fn contents(page: &Page) -> BTreeMap<String, Value> {
    let plain = |thing: &Value| {
        let mut thing = thing.clone();
        let millimetres =
            [0, 1, 2].map(|axis| (1e3 * thing["position"][axis].as_f64().unwrap()).round());
        (thing["slot"], thing["rotation"], thing["position"]) =
            (Value::Null, Value::Null, json!(millimetres));
        (thing["id"].to_string(), thing)
    };
    page.things().map(plain).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(5), max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn a_page_that_followed_every_change_has_what_a_new_one_is_given(steps in prop::collection::vec(step(), 30)) {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let served = Served::start().await;
            let mut page = Page::open(&served).await;
            for step in steps.into_iter().chain([Step::Read]) {
                match step {
                    Step::Apply(operation) => drop(served.apply(operation).await),
                    Step::Command(command) => drop(served.world(command, json!({})).await),
                    Step::Tick => served.stage.advance(5).await,
                    Step::Read => {
                        let fresh = contents(&Page::open(&served).await);
                        page.until(|page| contents(page) == fresh).await;
                    }
                }
            }
        });
    }
}
