//! Pictures of the world, drawn from a snapshot while edits go on.

mod cameras;
mod film;
mod piece;
mod snapshot;
mod subject;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use indexmap::IndexSet;
use jiff::Timestamp;
use ngram_protocol::{
    capture::{Capture, CaptureOptions, CapturedImage, Projection, Style},
    value::OptionConflict,
    wire::{Failure, FailureCode},
};
use ngram_render::{Camera, Picture, RenderError, render};
use serde::Serialize;
use tokio::sync::Mutex;

use crate::{
    commands::{LOAD_PATIENCE, await_files},
    context::widen,
    shared::{Shared, State, blocking},
};
use cameras::Plan;
pub(crate) use film::{Frame, filmstrip};
use snapshot::Snapshot;
use subject::Subject;

/// Takes one capture at a time, because one already fills every core.
pub(crate) struct Photographer {
    busy: Arc<Mutex<()>>,
}

/// Stops the renderer when the caller stops waiting for it.
#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs `work` off the async threads, with a flag that is set if this future is dropped.
pub(crate) async fn until_dropped<T: Send + 'static>(
    work: impl FnOnce(Arc<AtomicBool>) -> T + Send + 'static,
) -> T {
    let guard = CancelOnDrop::default();
    let cancelled = guard.0.clone();
    blocking(move || work(cancelled)).await
}

impl Photographer {
    pub(crate) fn new() -> Self {
        Self { busy: Arc::default() }
    }

    pub(crate) async fn capture(
        &self,
        shared: &Arc<Shared>,
        options: CaptureOptions,
    ) -> Result<Capture, Failure> {
        check(&options)?;
        if let Some(target) = options.target.clone() {
            let roots =
                move |state: &mut State| subject::roots(&state.world, &target).cloned().collect();
            let roots: Vec<_> = shared.peek(roots).await;
            await_files(shared, |id| roots.contains(id)).await;
        }
        if options.isolate != Some(true) || options.include_colliders == Some(true) {
            shared.await_fresh_loads(LOAD_PATIENCE).await;
        }

        let busy = self.busy.clone().lock_owned().await;
        let snapshot = shared.turn(|state| {
            let subject = options.target.as_ref().map(|it| Subject::of(&state.world, it));
            subject.transpose().map(|subject| Snapshot::take(state, options, subject))
        });
        let snapshot = snapshot.await?;
        until_dropped(move |cancel| {
            let _busy = busy;
            develop(&snapshot, &cancel)
        })
        .await
    }
}

/// Whether the options ask for just what the user sees, which their own page can picture.
pub(crate) fn is_own_view(options: &CaptureOptions) -> bool {
    let CaptureOptions { target, views, position, look_at, orbit, distance, .. } = options;
    let is_aimed = target.is_some() || position.is_some() || look_at.is_some() || orbit.is_some();
    let extras = [options.include_colliders, options.labels, options.sheet];
    !(is_aimed || views.is_some() || distance.is_some() || extras.contains(&Some(true)))
        && options.check().is_ok()
        && options.style.unwrap_or_default() == Style::Scene
        && options.projection.unwrap_or_default() == Projection::Perspective
}

/// The result for a picture that the user's page has just taken.
pub(crate) fn receipt(
    options: &CaptureOptions,
    revision: u64,
    camera: Camera,
    image: CapturedImage,
) -> Capture {
    let cameras = vec![cameras::pose(camera, None)];
    Capture { cameras, images: vec![image], ..blank_receipt(options, revision, Timestamp::now()) }
}

fn blank_receipt(options: &CaptureOptions, revision: u64, taken_at: Timestamp) -> Capture {
    Capture {
        ok: true,
        source: "spatial-render".into(),
        physical_camera: false,
        target: options.target.clone(),
        revision,
        captured_at: format!("{taken_at:.3}"),
        style: options.style.unwrap_or_default(),
        isolated: options.isolate == Some(true),
        size: Some(options.size()),
        dimensions: None,
        cameras: Vec::new(),
        images: Vec::new(),
    }
}

fn check(options: &CaptureOptions) -> Result<(), Failure> {
    options.check().map_err(|OptionConflict { option, reason }| {
        refuse(FailureCode::InvalidArgument, option, format!("{reason}."))
    })
}

fn refuse(code: FailureCode, option: &str, message: impl ToString) -> Failure {
    Failure::new(code, message).at(format!("options.{option}"))
}

fn develop(snapshot: &Snapshot, cancel: &AtomicBool) -> Result<Capture, Failure> {
    let Snapshot { options, revision, taken_at, .. } = snapshot;
    let mut scene = snapshot.scene()?;
    let Plan { shots, views, center, sheet, remark } =
        cameras::plan(options, scene.focus, snapshot.user)?;
    scene.legend.iter_mut().for_each(|legend| legend.scale_at = center);
    let mut pictures = render(&scene, &views, cancel).map_err(no_picture)?;
    let captions = shots.iter().map(|shot| shot.caption.as_str());
    let label = |angle: &str, pictures: &[Picture]| {
        let named: IndexSet<_> = pictures.iter().flat_map(Picture::named).cloned().collect();
        snapshot.label(&format!("{angle}{remark}"), &Vec::from_iter(named))
    };
    let labels = if let Some(sheet) = sheet {
        let angles = captions.clone().collect::<Vec<_>>().join(", ");
        let label = label(&format!("a sheet in reading order: {angles}"), &pictures);
        pictures = vec![sheet.compose(captions.zip(&pictures))];
        vec![label]
    } else {
        captions.zip(pictures.chunks(1)).map(|(angle, one)| label(angle, one)).collect()
    };
    let jpegs = Picture::to_jpegs(&pictures).map_err(no_picture)?;
    let images = jpegs.iter().zip(labels).map(|(jpeg, label)| embed(jpeg, label));
    Ok(Capture {
        dimensions: scene.focus.map(|bounds| widen((bounds.max - bounds.min).to_array())),
        images: images.collect(),
        cameras: shots.into_iter().map(|shot| shot.pose).collect(),
        ..blank_receipt(options, *revision, *taken_at)
    })
}

fn embed(jpeg: &[u8], label: String) -> CapturedImage {
    let mut url = String::from("data:image/jpeg;base64,");
    BASE64_STANDARD.encode_string(jpeg, &mut url);
    CapturedImage { url, label }
}

fn no_picture(error: RenderError) -> Failure {
    Failure::new(FailureCode::SurfaceError, format!("There is no picture: {error}."))
}

/// The word that the wire has for an enum's variant.
fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().into()
}
