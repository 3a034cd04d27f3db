//! The official TypeScript clients. `cargo xtask test` installs them.

use std::process::Command;

use image::RgbImage;

use crate::support::{Answer, BINARY, Home, Process};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/clients.mjs");
const RED: usize = 0;
const BLUE: usize = 2;

fn over_stdio(line: &str) {
    let home = Home::new();
    let data = home.path("data");
    check(&[line, "stdio", BINARY, "mcp", "--port", "0", "--data-dir", data.to_str().unwrap()]);
}

fn over_http(line: &str) {
    let home = Home::new();
    let (_server, at) = home.serve(&[]);
    check(&[line, "http", &format!("{}/mcp", at.url), &at.token]);
}

fn check(arguments: &[&str]) {
    let ended = Process::start(Command::new("node").arg(SCRIPT).args(arguments)).finish();
    let pictures = ended.succeeded().stdout.into_iter().map(|line| {
        let answer = Answer(serde_json::from_str(&line).unwrap());
        answer.completed();
        answer.pictures()
    });
    let pictures: Vec<_> = pictures.collect();
    assert_eq!(pictures.iter().map(Vec::len).collect::<Vec<_>>(), [0, 0, 1, 0, 3, 0, 3]);

    for (step, shown, hidden) in [(2, BLUE, RED), (4, BLUE, RED), (6, RED, BLUE)] {
        for picture in &pictures[step] {
            assert_eq!(picture.dimensions(), (256, 256));
            assert!(area(picture, shown) > 500 && area(picture, hidden) == 0, "step {step}");
        }
    }
    assert!(area(&pictures[4][0], BLUE) > area(&pictures[4][1], BLUE), "the blade is flat");
}

/// The pixels in which `channel` stands well above the other two.
fn area(picture: &RgbImage, channel: usize) -> usize {
    let leads =
        |rgb: [u8; 3]| (1..3).all(|i| rgb[channel].saturating_sub(rgb[(channel + i) % 3]) > 50);
    picture.pixels().filter(|pixel| leads(pixel.0)).count()
}

#[test]
fn the_old_line_builds_and_sees_over_stdio() {
    over_stdio("old");
}

#[test]
fn the_new_line_builds_and_sees_over_stdio() {
    over_stdio("new");
}

#[test]
fn the_old_line_builds_and_sees_over_http() {
    over_http("old");
}

#[test]
fn the_new_line_builds_and_sees_over_http() {
    over_http("new");
}
