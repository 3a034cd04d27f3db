//! From a receipt to what the model reads and sees.

use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_tools::{Failure, FailureCode, ImageFormat, Status, ToolResult};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

const JPEG: &[u8] = b"\xff\xd8\xff and so on";

fn result(receipt: Value) -> ToolResult {
    ngram_adapter::result(serde_json::from_value(receipt).unwrap())
}

fn image(bytes: &[u8]) -> Value {
    json!({"url": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes)), "label": "top"})
}

fn captured(images: Vec<Value>) -> ToolResult {
    result(json!({"result": {"ok": true, "images": images}}))
}

#[test]
fn a_result_has_one_shape() {
    let completed = result(json!({"result": {"revision": 4}})).on(&"stage".into());
    assert_eq!(
        completed.to_string(),
        r#"{"status":"completed","sessionId":"stage","result":{"revision":4}}"#
    );
    assert_eq!(json!(result(json!({"status": "accepted"}))), json!({"status": "accepted"}));
    assert_eq!(
        json!(result(json!({"status": "failed", "error": "Sharing is off."}))),
        json!({"status": "failed", "error": {"code": "surface_error", "message": "Sharing is off."}})
    );
    assert_eq!(result(json!({"status": "deferred"})).status, Status::Unknown);
}

#[test]
fn a_failure_keeps_its_code_and_path_across_the_wire() {
    let failure = Failure::new(FailureCode::NotFound, "No such entity.").at("payload.id");
    let receipt = ngram_protocol::Receipt::from(failure.clone());
    assert_eq!(result(json!(receipt)).error, Some(failure));
}

#[test]
fn completed_never_wraps_failed_or_unfinished_work() {
    let unsaved = result(json!({"result": {"saved": false, "error": "Disk full."}}));
    assert_eq!(unsaved.status, Status::Failed);
    assert_eq!(unsaved.error, Some(Failure::new(FailureCode::Storage, "Disk full.")));
    assert_eq!(result(json!({"result": {"ok": false}})).status, Status::Failed);
    assert_eq!(
        result(json!({"result": {"status": "accepted", "taskId": "t"}})).status,
        Status::Accepted
    );
}

#[test]
fn images_move_out_of_the_json() {
    let outcome = captured(vec![image(JPEG); 4]);
    assert_eq!(outcome.result["images"][3], json!({"label": "top", "attached": true}));
    assert_eq!((outcome.images.len(), &outcome.images[0].bytes[..]), (4, JPEG));
    assert_eq!(outcome.images[0].format, ImageFormat::Jpeg, "the bytes decide, not the URL");

    let failed = result(json!({"result": {"ok": false, "images": [image(JPEG)]}}));
    assert!(failed.status == Status::Failed && !failed.to_string().contains("base64"));
    assert_eq!(
        result(json!({"result": {"images": 3}})),
        ToolResult::completed(json!({"images": 3}))
    );
}

#[test]
fn an_unusable_picture_fails_the_capture_and_is_not_quoted() {
    let huge = [JPEG, &vec![0; 4 << 20]].concat();
    for (images, reason) in [
        (vec![image(JPEG); 5], "the limit is 4"),
        (vec![image(&huge)], "larger than 4 MiB"),
        (vec![image(b"<svg/>")], "not a JPEG"),
        (vec![json!({"url": "https://example.com/a.jpg"})], "not a base64 data URL"),
        (vec![image(&huge)["url"].take()], "url and a label"),
    ] {
        let outcome = captured(images);
        assert!(outcome.images.is_empty() && outcome.to_string().len() < 500);
        assert!(outcome.ok().unwrap_err().message.contains(reason), "{reason}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_url_gives_a_picture_or_a_failure(url in "(data:)?.{0,9}(;base64,)?(/9j/)?[A-Z=é]{0,8}") {
        let outcome = captured(vec![json!({"url": url})]);
        prop_assert_eq!(outcome.images.is_empty(), outcome.status == Status::Failed);
    }
}
