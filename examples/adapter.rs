//! Only the schemas and the translation: no runtime, no world and no Blender.
//!
//! `cargo run --example adapter`

use ngram_adapter::Plan;
use ngram_tools::{Call, Dialect, TOOLS};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let offered: Vec<_> = TOOLS.iter().map(|tool| tool.declaration(Dialect::Anthropic)).collect();
    println!(
        "{} tools for the model, in {} bytes",
        offered.len(),
        json!(offered).to_string().len()
    );

    // A model's call becomes the action to put on your own transport.
    let arguments = json!({"object_id": "crate", "shape": "cube", "size": "0.4"});
    let call = Call::parse("ar_spawn_object", arguments)?;
    if let Plan::Send(action) = ngram_adapter::plan(call, || "request-1".into()) {
        println!("send {}", json!(action));
    }

    // The surface's receipt becomes the result for the model.
    let receipt = serde_json::from_value(json!({"status": "completed"}))?;
    println!("answer {}", ngram_adapter::result(receipt));

    // A mistake is refused in words that the model can act on.
    if let Err(refusal) = Call::parse("ar_emote", json!({"emotoin": "happy"})) {
        println!("refuse {refusal}");
    }
    Ok(())
}
