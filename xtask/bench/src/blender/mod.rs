//! Blender edits and renders through the real tool call, against the stock exporter and Cycles.

mod sides;
mod similarity;

use anyhow::Result;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::{
    Options,
    process::baseline,
    table::{Goal, Row},
};
use sides::{Ours, Stock};
use similarity::similarity;

/// Each scene, with its goals for the edits of [`EDITS`]. Nothing was tuned on the last two, which
/// have the goal of a scene in general.
const SCENES: [(&str, [f64; 3]); 5] = [
    ("small", [2.0; 3]),
    ("many", [20.0; 3]),
    ("heavy", [20.0, 20.0, 8.0]),
    ("nodes", [2.0; 3]),
    ("rigged", [2.0; 3]),
];

/// `STEP` differs each time, so that no edit leaves things as they were.
const EDITS: [(&str, &str); 3] = [
    ("move", "bpy.data.objects['target'].location.x += 0.01"),
    (
        "material",
        "shader = bpy.data.materials['paint0'].node_tree.nodes['Principled BSDF']
shader.inputs['Base Color'].default_value = (0.8, (STEP * 0.037) % 1, 0.1, 1)",
    ),
    (
        "mesh",
        "mesh = bpy.data.objects['target'].data\nmesh.vertices[0].co.z += 0.01\nmesh.update()",
    ),
];

const RENDER_SIZE: u32 = 1024;
const RENDER_SAMPLES: u32 = 32;
const LEAST_SIMILARITY: f64 = 0.97;

/// The parts are named `<scene> <first|move|material|mesh|render>`, for `--only`.
pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let runtime = Runtime::new()?;
    let scenes = std::fs::read_to_string(baseline("blender/scenes.py"))?;
    let mut rows = Vec::new();
    for (scene, goals) in SCENES {
        let wanted =
            |part: &str| options.only.iter().all(|it| format!("{scene} {part}").contains(it));
        let row = |work: &str, unit, baseline, ours, goal| Row {
            work: format!("Blender `{scene}`: {work}").leak(),
            unit,
            baseline,
            ours,
            goal,
        };
        let start = || -> Result<_> {
            let build = format!("{scenes}\nbuild({scene:?})");
            Ok((Stock::with(&runtime, &build)?, Ours::with(&runtime, &build)?))
        };
        if wanted("first") {
            let [stock, ours] = options.medians(|| {
                let (mut stock, ours) = start()?;
                Ok([stock.publish_ms("")?, ours.publish_ms("")?])
            })?;
            rows.push(row("first publish", "ms", Some(stock), ours, Goal::Faster(2.0)));
        }

        let edits: Vec<_> = EDITS.iter().zip(goals).filter(|((name, _), _)| wanted(name)).collect();
        if !edits.is_empty() {
            let (mut stock, ours) = start()?;
            // The first publish of each side is not an edit.
            stock.publish_ms("").and(ours.publish_ms(""))?;
            for ((name, source), goal) in edits {
                let mut step = 0;
                let [stock, ours] = options.medians(|| {
                    step += 1;
                    let source = source.replace("STEP", &step.to_string());
                    Ok([stock.publish_ms(&source)?, ours.publish_ms(&source)?])
                })?;
                rows.push(row(
                    &format!("{name} edit"),
                    "ms",
                    Some(stock),
                    ours,
                    Goal::Faster(goal),
                ));
            }
        }

        // Once only: a render is long enough to average itself.
        if wanted("render") {
            let (mut stock, ours) = start()?;
            let (baseline, reference) = stock.render_seconds(RENDER_SIZE, RENDER_SAMPLES)?;
            let (time, picture) =
                ours.render_seconds(json!({"size": RENDER_SIZE, "samples": RENDER_SAMPLES}))?;
            let (draft, sketch) =
                ours.render_seconds(json!({"size": RENDER_SIZE, "quality": "draft"}))?;
            let [likeness, roughly] = [picture, sketch].map(|it| similarity(&reference, &it));
            rows.extend([
                row("render", "s", Some(baseline), time, Goal::Faster(2.0)),
                row(
                    "its SSIM over the subject",
                    "%",
                    None,
                    likeness * 100.0,
                    Goal::AtLeast(LEAST_SIMILARITY * 100.0),
                ),
                row(
                    &format!("draft render (SSIM {roughly:.3})"),
                    "s",
                    Some(baseline),
                    draft,
                    Goal::Faster(6.0),
                ),
            ]);
        }
    }
    Ok(rows)
}
