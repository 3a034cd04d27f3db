//! Definitions and packages, through the public interface.
#![allow(clippy::unwrap_used)]

mod definitions;
mod models;
mod packages;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn parse<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}
