//! Plans applied to a real world, then simulated and pictured.
#![allow(clippy::unwrap_used)]

mod bench;
mod environment;
mod objects;
mod scenes;

ngram_script::test_worker!();

fn parse<T: serde::de::DeserializeOwned>(json: serde_json::Value) -> T {
    serde_json::from_value(json).expect("the test's JSON is valid")
}
