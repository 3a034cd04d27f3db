//! Makes the lantern. A test can include this file to have the same one.

use anyhow::Result;
use ngram_spatial::{Spatial, Toolbox, protocol::program::body_of};
use serde_json::{Value, json};

/// Runs the calls of `make.json`, which model, rig and publish a lantern that is switched off, and
/// returns the result of the last: its edition.
pub(crate) async fn lantern(spatial: &Spatial) -> Result<Value> {
    let calls = include_str!("make.json")
        .replace(r#""lantern.py""#, &json!(include_str!("lantern.py")).to_string())
        .replace(r#""flicker.js""#, &json!(body_of(include_str!("flicker.js"))).to_string());
    let mut result = Value::Null;
    for mut call in serde_json::from_str::<Vec<Value>>(&calls)? {
        let arguments = call["arguments"].take();
        result =
            spatial.call(call["name"].as_str().unwrap_or_default(), arguments).await.ok()?.result;
    }
    Ok(result)
}
