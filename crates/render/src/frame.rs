//! The passes of a render, in order.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use crate::error::Cancel;
use crate::ink::annotate;
use crate::raster::{BAND_ROWS, Band, Bins, Draw, Lens, Pass, Pattern};
use crate::shade::{Lighting, Painter};
use crate::{Picture, RenderError, Scene, Style, View, label};

/// Draws the scene from each view, in order. Shadows are computed once for all of them.
///
/// Setting `cancel`, from any thread, stops the work within a row of pixels or a batch of triangles.
pub fn render(
    scene: &Scene,
    views: &[View],
    cancel: &AtomicBool,
) -> Result<Vec<Picture>, RenderError> {
    check(scene, views)?;
    let cancel = Cancel(cancel);
    let paint = scene.style.material();
    let items = scene
        .items
        .iter()
        .filter_map(|item| Draw::new(item, paint.as_ref(), scene.style == Style::Wireframe));
    let overlay = scene.overlay.iter().filter_map(|item| Draw::new(item, None, true));
    let draws: Vec<_> =
        items.chain(overlay.map(|draw| Draw { pass: Pass::Overlay, ..draw })).collect();
    let lighting = Lighting::new(scene, &draws, cancel)?;

    let take = |view: &View| {
        let lens = Lens::new(view);
        let labels = label::items(&scene.labels, view, &lens, cancel)?;
        let mut draws = Cow::from(&draws);
        for draw in labels.iter().filter_map(|item| Draw::new(item, None, false)) {
            draws.to_mut().push(draw);
        }
        let bins = Bins::new(&draws, &lens, false, cancel)?;
        let mut pixels = vec![[0; 3]; lens.width * lens.height];
        let bands = pixels.par_chunks_mut(lens.width * BAND_ROWS).with_max_len(1);
        let paint = |(index, pixels)| {
            let band = Band::new(&bins, index, Pattern::ROTATED, cancel)?;
            Painter::new(&lens, &lighting, &band).paint(pixels, scene.ground, cancel)?;
            Ok(if scene.legend.is_some() { band.seen() } else { Vec::new() })
        };
        let seen: Vec<_> = bands.enumerate().map(paint).collect::<Result<_, RenderError>>()?;
        let mut picture = Picture::new(view.width, view.height, pixels);
        if let Some(legend) = &scene.legend {
            annotate(&mut picture, legend, &lens, &seen.concat());
        }
        Ok(picture)
    };
    views.iter().map(take).collect()
}

fn check(scene: &Scene, views: &[View]) -> Result<(), RenderError> {
    if scene.point_lights.len() > Scene::MAX_POINT_LIGHTS {
        return Err(RenderError::TooManyLights(scene.point_lights.len()));
    }
    if let Some(view) = views.iter().find(|view| !view.has_valid_size()) {
        return Err(RenderError::Size(view.width, view.height));
    }
    views
        .iter()
        .position(|view| !view.has_valid_camera())
        .map_or(Ok(()), |index| Err(RenderError::Camera(index)))
}
