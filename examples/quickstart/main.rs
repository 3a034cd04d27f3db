//! Build, see, fix: models a sword in Blender, looks at it in the world, and edits its blade.
//! Then it serves the world, so that you can pick the sword up.
//!
//! `cargo run --release --example quickstart`

use std::{fs, io, path::Path};

use anyhow::{Context, Result};
use ngram_spatial::{Caller, Listen, Spatial, Toolbox, tools::Output};
use serde_json::{Value, json};

#[tokio::main]
async fn main() -> Result<()> {
    let folder = tempfile::Builder::new().prefix("ngram-quickstart-").tempdir()?.keep();
    let spatial = Spatial::builder().data_dir(folder.join("data")).build()?;

    // The first job installs Blender if it must, and reports on that.
    let caller = Caller::default().on_progress(|progress| eprintln!("  {}", progress.message));
    let call = async |tool, arguments| spatial.call_as(&caller, tool, arguments).await.ok();
    let blender = async |command, mut payload: Value| {
        payload["project_id"] = "sword".into();
        call("ar_blender", json!({"command": command, "payload": payload})).await
    };

    println!("Modelling");
    blender("create", json!({"name": "Longsword"})).await?;
    blender("execute", json!({"source": include_str!("sword.py"), "publish": false})).await?;

    println!("Rendering in Cycles");
    let render = blender("render", json!({"options": {"camera": "Portrait"}})).await?;
    save(&render, &folder, "1-cycles", &["portrait"])?;

    println!("Publishing to the world");
    blender("publish", json!({"position": [0.9, 0, 0.3]})).await?;
    let observe = json!({"command": "observe", "payload": {"tag": "blender"}});
    let world = call("ar_world", observe).await?.result;
    let sword = world["entities"][0]["id"].as_str().context("the sword is not in the world")?;
    println!("  found {sword}");

    println!("Looking at it");
    let views = ["front", "right", "perspective"];
    let look = json!({"options": {
        "target": sword, "views": views, "style": "studio", "isolate": true, "size": 1024,
    }});
    save(&call("ar_request_capture", look.clone()).await?, &folder, "2-forged", &views)?;

    println!("Editing the blade, and looking again");
    blender("execute", json!({"source": include_str!("reforge.py")})).await?;
    save(&call("ar_request_capture", look).await?, &folder, "3-reforged", &views)?;

    println!("The pictures are in {}", folder.display());

    let server = spatial.serve(&Listen::default())?;
    println!("Open this link and drag the sword. Press Enter here when you are done.");
    println!("{}", server.instance().link);
    tokio::task::spawn_blocking(|| io::stdin().read_line(&mut String::new())).await??;
    server.close().await;
    Ok(())
}

fn save(outcome: &Output, folder: &Path, step: &str, names: &[&str]) -> Result<()> {
    for (image, name) in outcome.images.iter().zip(names) {
        let path = folder.join(format!("{step}-{name}.{}", image.format.extension()));
        fs::write(&path, &image.bytes)?;
        println!("  {}", path.display());
    }
    Ok(())
}
