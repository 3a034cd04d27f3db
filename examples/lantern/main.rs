//! A Figment from end to end: a lantern is made in one data folder, and used in another.
//!
//! It is modelled in Blender, given a grip, a body, a switch and a flicker, and exported as one file.
//! An empty folder imports that file, places two copies, lights one, and opens the model's source.
//!
//! `cargo run --release --example lantern`

mod make;

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use ngram_spatial::{Spatial, Toolbox};
use serde_json::{Value, json};

fn main() -> Result<()> {
    ngram_spatial::init_programs();
    let folder = tempfile::Builder::new().prefix("ngram-lantern-").tempdir()?.keep();
    let package = folder.join("lantern.figment.json");
    tokio::runtime::Runtime::new()?.block_on(async {
        export(&Spatial::builder().data_dir(folder.join("maker")).build()?, &package).await?;
        fs::remove_dir_all(folder.join("maker"))?;
        enjoy(&Spatial::builder().data_dir(folder.join("friend")).build()?, &package, &folder).await
    })
}

async fn export(spatial: &Spatial, package: &Path) -> Result<()> {
    println!("Making the lantern");
    let edition = make::lantern(spatial).await?;
    let export =
        call(spatial, "ar_figment_library", "export", json!({"packageId": edition["id"]})).await?;
    fs::copy(export["path"].as_str().context("the export has no path")?, package)?;
    println!("  {}, {} bytes", package.display(), export["bytes"]);
    Ok(())
}

async fn enjoy(spatial: &Spatial, package: &Path, pictures: &Path) -> Result<()> {
    println!("Placing two copies in an empty world");
    fs::copy(package, spatial.workspace().root().join("gift.json"))?;
    let library =
        async |command, payload| call(spatial, "ar_figment_library", command, payload).await;
    let edition = library("import", json!({"url": "/workspace/gift.json"})).await?;
    let mut copies = Vec::new();
    for x in [-0.2, 0.2] {
        let copy =
            library("place", json!({"packageId": edition["id"], "position": [x, 0.1, -1]})).await?;
        ensure!(copy["behavior"]["status"] == "paused", "a new copy should not run");
        ensure!(copy["anchors"]["ring"]["ready"] == true, "its grip is lost: {}", copy["anchors"]);
        let resume = json!({"id": copy["id"], "action": "resume"});
        call(spatial, "ar_figment_behavior", "behavior", resume).await?;
        copies.push(copy);
    }

    println!("Switching the left one on");
    let (lit, dark) = (&copies[0], &copies[1]);
    let switch = json!({"id": lit["id"], "action": "switch"});
    call(spatial, "ar_figment_interact", "action", switch).await?;
    let first =
        until(spatial, &lit["definition"]["parts"]["flame"], |it| it["visible"] == true).await?;
    until(spatial, &first["id"], |it| it["material"] != first["material"]).await?;
    until(spatial, &dark["id"], |it| it["sleeping"] == true).await?;
    let unlit = until(spatial, &dark["definition"]["parts"]["flame"], |_| true).await?;
    ensure!(unlit["visible"] == false, "the right one should have stayed dark");
    println!("  it flickers, and the right one stays dark");

    spatial.call("ar_set_environment", json!({"preset": "night"})).await.ok()?;
    let camera = json!({"position": [0.1, 0.38, -0.05], "lookAt": [0, 0.19, -1], "size": 1024});
    for image in spatial.call("ar_request_capture", json!({"options": camera})).await.ok()?.images {
        let path = pictures.join("lanterns").with_extension(image.format.extension());
        fs::write(&path, image.bytes)?;
        println!("  {}", path.display());
    }

    println!("Opening its source as a new Blender project");
    let source = library("source", json!({"id": lit["id"]})).await?;
    let project = json!({"project_id": "mine", "blend_file": source["file"]});
    call(spatial, "ar_blender", "create", project).await?;
    let check = "assert 'Ring top' in bpy.data.objects";
    call(
        spatial,
        "ar_blender",
        "execute",
        json!({"project_id": "mine", "source": check, "publish": false}),
    )
    .await?;
    println!("  {}", source["path"].as_str().unwrap_or_default());
    Ok(())
}

async fn call(spatial: &Spatial, tool: &str, command: &str, payload: Value) -> Result<Value> {
    Ok(spatial.call(tool, json!({"command": command, "payload": payload})).await.ok()?.result)
}

/// The entity, as soon as it `is` so.
async fn until(spatial: &Spatial, id: &Value, is: impl Fn(&Value) -> bool) -> Result<Value> {
    for _ in 0..600 {
        let entity =
            call(spatial, "ar_world", "observe", json!({"ids": [id]})).await?["entities"][0].take();
        if is(&entity) {
            return Ok(entity);
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    anyhow::bail!("{id} did not do what it should have")
}
