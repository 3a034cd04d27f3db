use ngram_spatial::{
    Caller, Error, Spatial, Toolbox,
    protocol::{Receipt, limits::RESULT_BYTES},
    session::FarEnd,
    tools::{FailureCode, Status},
};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::support::*;

async fn answer(far_end: &mut FarEnd, result: Value) {
    let completed_action_id = far_end.next_action().await.unwrap().action_id;
    far_end.settle(Receipt { completed_action_id, ..Receipt::completed(result) });
}

#[tokio::test]
async fn a_position_is_read_back_or_refused_but_never_zeroed() {
    let spatial = Fixture::new(Spatial::builder());
    let at = |id, transform| create(&*spatial, json!({"id": id, "transform": transform}));
    done(at("object", json!({"position": {"x": 1, "y": 2, "z": 3}})).await);
    done(at("text", json!({"position": "[1,2,3]"})).await);

    let short = refused(at("a", json!({"position": [1, 2]})).await, FailureCode::InvalidArgument);
    assert!(short.starts_with("payload.operations[0].entity.transform.position: "), "{short}");
    let typo = refused(at("b", json!({"postion": [1, 2, 3]})).await, FailureCode::InvalidArgument);
    assert!(typo.contains("postion") && typo.contains("\"position\""), "{typo}");

    let position = |entity: &Value| serde_json::from_value(entity["transform"]["position"].clone());
    let stored: Vec<[f64; 3]> = entities(&*spatial).await.iter().flat_map(position).collect();
    assert_eq!(stored, [[1.0, 2.0, 3.0]; 2]);
}

#[tokio::test]
async fn the_folder_is_one_owners_and_keeps_its_world() {
    let Fixture { spatial, folder } = Fixture::new(Spatial::builder());
    done(create(&spatial, json!({"id": "kept"})).await);
    let open = || Spatial::builder().data_dir(&folder).build();
    assert!(matches!(open(), Err(Error::InUse(_))));

    drop(spatial);
    assert_eq!(entities(&open().unwrap()).await[0]["id"], "kept");
}

#[tokio::test]
async fn a_call_goes_to_its_own_session_or_else_the_newest() {
    let spatial = Fixture::new(Spatial::builder());
    let (connection, mut far_end) = spatial.connect("headset");
    let (outcome, ()) =
        tokio::join!(world(&*spatial, "observe", json!({})), answer(&mut far_end, json!({})));
    assert_eq!(json!(outcome.session_id), "headset");

    let caller = Caller::default().in_session("stage".into());
    let outcome = spatial.call_as(&caller, "ar_world", json!({"command": "observe"})).await;
    assert_eq!(json!(outcome.session_id), "stage");

    drop(connection);
    assert_eq!(json!(world(&*spatial, "observe", json!({})).await.session_id), "stage");
}

#[tokio::test]
async fn a_lost_link_and_a_stop_leave_the_outcome_unknown() {
    let spatial = Fixture::new(Spatial::builder().without_stage());
    let (_connection, mut far_end) = spatial.connect("headset");
    let stop = async {
        far_end.next_action().await;
        spatial.stop().await;
    };
    let (stopped, ()) = tokio::join!(spatial.call("ar_go_idle", json!({})), stop);
    assert_eq!(
        (stopped.status, stopped.error.unwrap().code),
        (Status::Unknown, FailureCode::Cancelled)
    );

    let leave = async move { drop(far_end.next_action().await) };
    let (lost, ()) = tokio::join!(spatial.call("ar_go_idle", json!({})), leave);
    assert_eq!((lost.status, lost.error.unwrap().code), (Status::Unknown, FailureCode::LinkLost));
}

#[tokio::test]
async fn inspecting_says_which_tools_work() {
    let staged = Fixture::new(Spatial::builder());
    let report = done(staged.call("ar_inspect_surface", json!({})).await);
    assert_eq!(report["connected"], true);
    assert!(report["spatialTools"].as_array().unwrap().contains(&json!("ar_request_capture")));
    for name in report["unsupportedTools"].as_array().unwrap() {
        let tool = ngram_spatial::tools::find(name.as_str().unwrap()).unwrap();
        let code = staged.call(tool.name, tool.example.into()).await.error.unwrap().code;
        assert!(matches!(code, FailureCode::Unsupported | FailureCode::Unavailable), "{name}");
    }

    let bare = Fixture::new(Spatial::builder().without_stage());
    let report = done(bare.call("ar_inspect_surface", json!({})).await);
    assert_eq!(report["connected"], false);
    assert_eq!(report["spatialTools"], json!(["ar_inspect_surface", "ar_blender"]));
}

fn large_json() -> impl Strategy<Value = Value> {
    let text = ("[a\"é\u{1}😀]", 0..30_000usize).prop_map(|(c, n)| json!(c.repeat(n)));
    prop_oneof![any::<i32>().prop_map(Value::from), text].prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            (inner.clone(), 0..6usize).prop_map(|(item, n)| json!(vec![item; n])),
            (0..9_000u32).prop_map(|n| (0..n).map(|i| (format!("k{i}"), json!([i]))).collect()),
            (inner.clone(), inner).prop_map(|(a, b)| json!({"a": a, "b": b})),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 80,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_long_result_is_cut_to_fit_and_saved_whole(value in large_json()) {
        let spatial = Fixture::new(Spatial::builder().without_stage());
        let (_connection, mut far_end) = spatial.connect("headset");
        let sent = json!({"revision": 7, "value": value});
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (outcome, ()) = runtime.block_on(async {
            tokio::join!(world(&*spatial, "export", json!({})), answer(&mut far_end, sent.clone()))
        });

        prop_assert!(outcome.to_string().len() <= RESULT_BYTES);
        let whole = match outcome.result["abridged"]["whole"].as_str() {
            Some(path) => serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap(),
            None => json!(outcome),
        };
        prop_assert_eq!(&whole["result"], &sent);
    }
}
