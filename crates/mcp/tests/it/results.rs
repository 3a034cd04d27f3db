//! What becomes of a result's text and pictures.

use std::{io::Cursor, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, GenericImageView, Rgb, RgbImage, Rgba, RgbaImage};
use ngram_tools::{Failure, FailureCode, Image, ImageFormat, Status, ToolResult};
use serde_json::{Value, json};

use crate::support::{Client, Era, Puppet, outcome};

/// The answer that carries `result`, checked against the limits of clients.
async fn sent(result: ToolResult) -> Value {
    let toolbox = Arc::new(Puppet { canned: Some(result), ..Puppet::default() });
    let answer = Client::open(Era::Discover, toolbox).await.call("canned", json!({})).await;
    assert!(answer.to_string().len() < 900_000);
    assert!(answer["result"].get("structuredContent").is_none());
    answer
}

/// The blocks that follow the JSON.
async fn shown(images: Vec<Image>) -> Vec<Value> {
    let answer = sent(ToolResult { images, ..ToolResult::completed(json!({"size": 1})) }).await;
    assert_eq!(outcome(&answer), json!({"status": "completed", "result": {"size": 1}}));
    answer["result"]["content"].as_array().unwrap()[1..].to_vec()
}

fn png(label: &str, picture: impl Into<DynamicImage>) -> Image {
    let mut bytes = Cursor::new(vec![]);
    picture.into().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    Image { label: label.into(), format: ImageFormat::Png, bytes: bytes.into_inner() }
}

fn red(width: u32, height: u32) -> RgbImage {
    RgbImage::from_pixel(width, height, Rgb([200, 0, 0]))
}

/// A picture that no encoder can compress.
fn noise(side: u32) -> RgbImage {
    let mut state = 1u32;
    RgbImage::from_fn(side, side, |_, _| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let [red, green, blue, _] = state.to_be_bytes();
        Rgb([red, green, blue])
    })
}

fn bytes(block: &Value) -> Vec<u8> {
    assert_eq!(block["type"], "image");
    let bytes = BASE64_STANDARD.decode(block["data"].as_str().unwrap()).unwrap();
    assert_eq!(block["mimeType"], ImageFormat::of(&bytes).unwrap().mime_type());
    bytes
}

fn picture(block: &Value) -> DynamicImage {
    image::load_from_memory(&bytes(block)).unwrap()
}

fn assert_colour(picture: &DynamicImage, x: u32, expected: [u8; 3]) {
    let found = picture.get_pixel(x, 0).0;
    assert!(expected.iter().zip(found).all(|(a, b)| a.abs_diff(b) < 6), "{found:?}");
}

#[tokio::test]
async fn pictures_that_fit_follow_their_labels_untouched() {
    let mislabelled = Image { format: ImageFormat::Jpeg, ..png("top", red(8, 8)) };
    let images = vec![png("front", red(1568, 20)), mislabelled];
    let blocks = shown(images.clone()).await;
    assert_eq!(blocks.len(), 4);
    for (image, pair) in images.iter().zip(blocks.chunks(2)) {
        assert_eq!(pair[0], json!({"type": "text", "text": image.label}));
        assert_eq!(bytes(&pair[1]), image.bytes);
    }
}

#[tokio::test]
async fn a_panorama_shrinks_and_its_label_says_so() {
    let blocks = shown(vec![png("sky", red(2048, 1024)), png("thread", red(4000, 1))]).await;
    assert_eq!(blocks[0]["text"], "sky (2048x1024, shown at 1568x784)");
    assert_eq!(picture(&blocks[1]).dimensions(), (1568, 784));
    assert_colour(&picture(&blocks[1]), 700, [200, 0, 0]);
    assert_eq!(picture(&blocks[3]).dimensions(), (1568, 1));
}

#[tokio::test]
async fn heavy_pictures_share_the_room_and_spare_a_light_one() {
    let (heavy, light) = (png("heavy", noise(768)), png("light", red(64, 64)));
    let blocks = shown(vec![heavy.clone(), light.clone(), heavy.clone(), heavy]).await;
    assert_eq!(bytes(&blocks[3]), light.bytes);
    for index in [1, 5, 7] {
        assert!(picture(&blocks[index]).width() > 400);
    }
}

#[tokio::test]
async fn transparency_becomes_grey_when_it_must_go() {
    let half =
        RgbaImage::from_fn(2000, 16, |x, _| Rgba([200, 0, 0, if x < 1000 { 0 } else { 255 }]));
    let picture = picture(&shown(vec![png("cut-out", half)]).await[1]);
    assert_colour(&picture, 100, [128; 3]);
    assert_colour(&picture, 1400, [200, 0, 0]);
}

#[tokio::test]
async fn a_damaged_picture_is_left_out_and_the_rest_arrive() {
    let mut cut_short = png("cut", noise(512));
    cut_short.bytes.truncate(20);
    let junk = Image { label: "junk".into(), format: ImageFormat::Png, bytes: b"<html>".into() };
    let blocks = shown(vec![cut_short, junk, png("good", red(8, 8))]).await;
    assert!(blocks[0]["text"].as_str().unwrap().starts_with("cut (left out: it is damaged"));
    assert!(blocks[1]["text"].as_str().unwrap().starts_with("junk (left out"));
    assert_eq!(picture(&blocks[3]).dimensions(), (8, 8));
}

#[tokio::test]
async fn the_worst_of_everything_still_fits() {
    let images = vec![png(&"\u{1}".repeat(5_000), noise(160)); 40];
    let result = json!("\"".repeat(99_000));
    let answer = sent(ToolResult { images, ..ToolResult::completed(result) }).await;
    let blocks = answer["result"]["content"].as_array().unwrap();
    assert_eq!(blocks.iter().filter(|block| block["type"] == "image").count(), 32);
    assert!(blocks.last().unwrap()["text"].as_str().unwrap().starts_with("Images left out: 8."));
}

#[tokio::test]
async fn a_result_too_long_to_send_keeps_its_status() {
    let failure = Failure::new(FailureCode::JobFailed, "é".repeat(500_000));
    let answer = sent(ToolResult { result: json!("x".repeat(2_000_000)), ..failure.into() }).await;
    assert_eq!(outcome(&answer)["error"]["code"], "job_failed");
    assert!(outcome(&answer)["result"]["omitted"].is_string());
}

#[tokio::test]
async fn only_a_failure_is_an_error() {
    for status in [Status::Completed, Status::Accepted, Status::Failed, Status::Unknown] {
        let answer = sent(ToolResult { status, ..ToolResult::completed(Value::Null) }).await;
        assert_eq!(answer["result"]["isError"], status == Status::Failed);
    }
}
