//! The two ways to a preview and a picture, each with a Blender of its own.

use std::{process::Command, time::Instant};

use anyhow::{Context, Result, ensure};
use image::GrayImage;
use ngram_spatial::{
    Spatial, Toolbox,
    blender::setup::{Kind, Setup},
    tools::Output,
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::process::{Process, baseline};

pub(super) struct Stock {
    blender: Process,
    folder: TempDir,
    revisions: usize,
}

impl Stock {
    pub(super) fn with(runtime: &Runtime, scene: &str) -> Result<Self> {
        let blender = runtime.block_on(Setup::from_env().ensure(&|step| eprintln!("{step}")))?;
        ensure!(blender.kind == Kind::Module, "the baseline needs a Python that has `bpy`");
        let blender = Process::start(Command::new(blender.path).arg(baseline("blender/stock.py")))?;
        let mut stock = Self { blender, folder: tempfile::tempdir()?, revisions: 0 };
        stock.ask_ms(json!({"run": {"source": scene}}))?;
        Ok(stock)
    }

    pub(super) fn publish_ms(&mut self, source: &str) -> Result<f64> {
        self.revisions += 1;
        let stem = self.folder.path().join(self.revisions.to_string());
        let time = self.ask_ms(json!({"publish": {"source": source, "stem": stem}}))?;
        // Left to the system to write out, they would hold up the other side's syncs.
        ["glb", "blend"].iter().try_for_each(|it| std::fs::remove_file(stem.with_extension(it)))?;
        Ok(time)
    }

    pub(super) fn render_seconds(&mut self, size: u32, samples: u32) -> Result<(f64, GrayImage)> {
        let path = self.folder.path().join("view.jpg");
        let time =
            self.ask_ms(json!({"render": {"path": path, "size": size, "samples": samples}}))?;
        Ok((time / 1e3, image::open(path)?.into_luma8()))
    }

    fn ask_ms(&mut self, request: Value) -> Result<f64> {
        self.blender.send(&request)?;
        Ok(self.blender.line()?.trim().parse()?)
    }
}

pub(super) struct Ours<'a> {
    runtime: &'a Runtime,
    spatial: Spatial,
    _folder: TempDir,
}

impl<'a> Ours<'a> {
    pub(super) fn with(runtime: &'a Runtime, scene: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let spatial = Spatial::builder().data_dir(&folder).build()?;
        let ours = Self { runtime, spatial, _folder: folder };
        ours.call("create", json!({}))?;
        ours.call("execute", json!({"source": scene, "publish": false}))?;
        // The spare worker starts now, which is no part of either side's time.
        std::thread::sleep(std::time::Duration::from_millis(600));
        Ok(ours)
    }

    /// From the call until the revision is synced, loaded in the world and checked there.
    pub(super) fn publish_ms(&self, source: &str) -> Result<f64> {
        let (seconds, Output { result, .. }) = self.call("execute", json!({"source": source}))?;
        ensure!(result["findings"].is_array(), "the world did not load and check the revision");
        let warnings = &result["snapshot"]["warnings"];
        ensure!(warnings.is_null(), "the preview is not whole: {warnings}");
        Ok(seconds * 1e3)
    }

    pub(super) fn render_seconds(&self, options: Value) -> Result<(f64, GrayImage)> {
        let (seconds, answer) = self.call("render", json!({"options": options}))?;
        let jpeg = &answer.images.first().context("the render has no picture")?.bytes;
        Ok((seconds, image::load_from_memory(jpeg)?.into_luma8()))
    }

    fn call(&self, command: &str, mut payload: Value) -> Result<(f64, Output)> {
        payload["project_id"] = "bench".into();
        let (arguments, start) = (json!({"command": command, "payload": payload}), Instant::now());
        let answer = self.runtime.block_on(self.spatial.call("ar_blender", arguments)).ok()?;
        Ok((start.elapsed().as_secs_f64(), answer))
    }
}
