//! The toolbox, pictures included, in a loop of your own on Anthropic's Messages API.
//!
//! `ANTHROPIC_API_KEY=… cargo run --example own_loop -- MODEL "Build a stool and check it"`

use std::env;

use anyhow::{Context, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_spatial::{
    Spatial, ToolResult, Toolbox,
    tools::{Dialect, instructions},
};
use serde_json::{Value, json};

const ROUNDS: usize = 32;

/// A result as the model reads it: its JSON, and then its pictures.
fn answer(call: &Value, result: &ToolResult) -> Value {
    let pictures = result.images.iter().map(|image| {
        let (kind, data) = (image.format.mime_type(), BASE64_STANDARD.encode(&image.bytes));
        json!({"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}})
    });
    let receipt = json!({"type": "text", "text": result.to_string()});
    let content: Value = [receipt].into_iter().chain(pictures).collect();
    let failed = result.error.is_some();
    json!({"type": "tool_result", "tool_use_id": call["id"], "is_error": failed, "content": content})
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut arguments = env::args().skip(1);
    let (model, request) = arguments.next().zip(arguments.next()).context("give MODEL and TEXT")?;
    let key = env::var("ANTHROPIC_API_KEY").context("set ANTHROPIC_API_KEY")?;
    let base = env::var("ANTHROPIC_BASE_URL").unwrap_or("https://api.anthropic.com".into());
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::new();

    let folder = tempfile::tempdir()?;
    let spatial = Spatial::builder().data_dir(&folder).build()?;
    let tools: Value =
        spatial.tools().iter().map(|it| it.declaration(Dialect::Anthropic)).collect();
    let system = instructions(&spatial.tools());
    let mut messages = vec![json!({"role": "user", "content": request})];

    for _ in 0..ROUNDS {
        let body = json!({
            "model": model, "max_tokens": 8_192, "system": system, "tools": tools, "messages": messages,
        });
        let request = client.post(format!("{base}/v1/messages")).header("x-api-key", &key);
        let response = request.header("anthropic-version", "2023-06-01").json(&body).send().await?;
        let reply: Value = response.error_for_status()?.json().await?;

        let mut answers = Vec::new();
        for block in reply["content"].as_array().context("the reply has no content")? {
            if let Some(words) = block["text"].as_str() {
                println!("{words}");
            } else if let Some(name) = block["name"].as_str() {
                answers.push(answer(block, &spatial.call(name, block["input"].clone()).await));
            }
        }
        if answers.is_empty() {
            return Ok(());
        }
        messages.push(json!({"role": "assistant", "content": reply["content"]}));
        messages.push(json!({"role": "user", "content": answers}));
    }
    bail!("the model had not finished after {ROUNDS} rounds")
}
