//! Several moments of a world on one sheet.

use ngram_model::Bounds;
use ngram_protocol::{
    capture::{CaptureOptions, CapturedImage},
    wire::Failure,
};
use ngram_render::{Framing, Sheet, Side, render};

use super::{embed, no_picture, snapshot::Snapshot, until_dropped};
use crate::shared::State;

/// Pixels across a filmstrip.
const WIDTH: u32 = 1280;

/// One moment, which is cheap to keep.
pub(crate) struct Frame {
    snapshot: Snapshot,
    caption: String,
}

impl Frame {
    pub(crate) fn take(state: &State, caption: String) -> Self {
        Self { snapshot: Snapshot::take(state, CaptureOptions::default(), None), caption }
    }
}

/// Draws the frames in reading order, all from one camera that has `focus` in view.
pub(crate) async fn filmstrip(frames: Vec<Frame>, focus: Bounds) -> Result<CapturedImage, Failure> {
    until_dropped(move |cancel| {
        let sheet = Sheet::new(frames.len().try_into().unwrap_or(u8::MAX), WIDTH);
        let view = sheet.view(Framing::of(focus).camera(Side::Perspective.direction(), None));
        let mut pictures = Vec::new();
        for Frame { snapshot, .. } in &frames {
            let mut scene = snapshot.scene()?;
            scene.focus = Some(focus);
            pictures.extend(render(&scene, &[view], &cancel).map_err(no_picture)?);
        }
        let captions: Vec<_> = frames.iter().map(|frame| frame.caption.as_str()).collect();
        let jpeg = sheet.compose(captions.iter().copied().zip(&pictures)).to_jpeg();
        let label = format!("One camera, in reading order: {}.", captions.join("; "));
        Ok(embed(&jpeg.map_err(no_picture)?, label))
    })
    .await
}
