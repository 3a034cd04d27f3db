//! The toolbox, pictures included, in the hands of a rig agent.
//!
//! `ANTHROPIC_API_KEY=… cargo run --example rig_agent -- MODEL "Build a stool and check it"`

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use ngram_spatial::{Spatial, Toolbox, tools::Tool};
use rig_agent::AgentBuilder;
use rig_core::{
    message::{ImageMediaType, MimeType, ToolName, ToolResultContent},
    providers::anthropic::Anthropic,
    tool::{DynamicTool, ToolOutput},
};

fn for_rig(spatial: &Spatial, tool: &'static Tool) -> anyhow::Result<DynamicTool> {
    let (spatial, name) = (spatial.clone(), ToolName::new(tool.name)?);
    Ok(DynamicTool::new(name, tool.description(), tool.parameters(), move |arguments| {
        let spatial = spatial.clone();
        Box::pin(async move {
            let result = spatial.call(tool.name, arguments).await;
            let pictures = result.images.iter().map(|image| {
                let kind = ImageMediaType::from_mime_type(image.format.mime_type());
                ToolResultContent::image_base64(BASE64_STANDARD.encode(&image.bytes), kind, None)
            });
            let receipt = ToolResultContent::text(result.to_string());
            ToolOutput::content([receipt].into_iter().chain(pictures).collect())
        })
    }))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (model, request) = arguments.next().zip(arguments.next()).context("give MODEL and TEXT")?;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();

    let folder = tempfile::tempdir()?;
    let spatial = Spatial::builder().data_dir(&folder).build()?;
    let tools = spatial.tools();
    let agent = AgentBuilder::new(Anthropic::from_env()?.completion(model))
        .preamble(ngram_spatial::tools::instructions(&tools))
        .max_tokens(8_192)
        .dynamic_tools(tools.iter().map(|tool| for_rig(&spatial, tool)).collect::<Result<_, _>>()?)
        .build();
    println!("{}", agent.prompt(request).max_turns(32).await?);
    Ok(())
}
