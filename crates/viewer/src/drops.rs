//! Files that people drop on the page. A model or a picture becomes an entity, and a Figment's
//! package is imported and placed.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Query, State},
    http::StatusCode,
};
use bytes::Bytes;
use ngram_model::{Model, glam::Vec3};
use ngram_protocol::wire::{Failure, FailureCode};
use ngram_session::fresh_id;
use ngram_tools::ImageFormat;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Shared, blocking};

/// The folder of the workspace that keeps them.
const FOLDER: &str = "dropped";
/// A model whose longest side is outside this range, in metres, is made one metre long.
const BELIEVABLE: std::ops::RangeInclusive<f32> = 0.02..=10.0;
/// How far a picture's lower edge hangs above the point where it was dropped.
const HANGING: f32 = 0.5;

/// The file's name, the point that it was dropped on, and the way to the person in radians about Y.
#[derive(Deserialize)]
pub(crate) struct Dropped {
    name: String,
    x: f32,
    y: f32,
    z: f32,
    heading: f32,
}

pub(crate) async fn receive(
    State(shared): State<Arc<Shared>>,
    Query(dropped): Query<Dropped>,
    file: Bytes,
) -> Result<Json<Value>, (StatusCode, Json<Failure>)> {
    add(shared, dropped, file)
        .await
        .map(Json)
        .map_err(|failure| (StatusCode::UNPROCESSABLE_ENTITY, Json(failure)))
}

async fn add(shared: Arc<Shared>, dropped: Dropped, file: Bytes) -> Result<Value, Failure> {
    let (workspace, point) = (shared.workspace.clone(), Vec3::new(dropped.x, dropped.y, dropped.z));
    let (url, request) = blocking(move || {
        let entity = entity(&dropped, point, &file)?;
        let url = workspace.add(FOLDER, &dropped.name, &file).map_err(|error| {
            Failure::new(FailureCode::Storage, format!("It cannot be kept in the workspace: {error}."))
        })?;
        let request = match entity {
            Some(mut entity) => {
                entity["asset"]["url"] = json!(url);
                let operations = json!([{"op": "entity.create", "entity": entity}]);
                ("apply", json!({"requestId": fresh_id(), "operations": operations}))
            }
            None => ("figment", json!({"command": "import", "url": url, "place": true, "position": point.to_array()})),
        };
        Ok::<_, Failure>((url, request))
    })
    .await?;

    let action = json!({"type": "action:world", "command": request.0, "payload": request.1});
    let outcome = match serde_json::from_value(action) {
        Ok(action) => shared.stage.obey(action).await,
        Err(error) => Err(Failure::new(FailureCode::InvalidArgument, error)),
    };
    // The world keeps a package's content itself, and has no use for a file that it refused.
    if outcome.is_err() || request.0 == "figment" {
        blocking(move || {
            shared.workspace.find_url(&url).map(|file| _ = std::fs::remove_file(file.path())).ok()
        })
        .await;
    }
    outcome
}

/// The entity that shows a model or a picture, but for its address. `None` for a package.
fn entity(
    Dropped { name, heading, .. }: &Dropped,
    point: Vec3,
    file: &[u8],
) -> Result<Option<Value>, Failure> {
    let refuse = |why: &dyn std::fmt::Display| {
        Failure::new(FailureCode::InvalidArgument, format!("{name:.80} was not added: {why}."))
    };
    let is_picture = ImageFormat::of(file).is_some();
    let model = match name.to_lowercase() {
        _ if is_picture => Model::from_picture(file),
        name if file.starts_with(b"glTF") || name.ends_with(".glb") => Model::from_glb(file),
        name if name.ends_with(".json") => return Ok(None),
        _ => return Err(refuse(&"it is not a GLB, a PNG, JPEG or WebP, or a Figment's package")),
    };
    let size = model
        .map_err(|error| refuse(&error))?
        .bounds()
        .ok_or_else(|| refuse(&"it has nothing to show"))?
        .size();
    let longest = size.max_element();
    let fit = if !is_picture && BELIEVABLE.contains(&longest) { longest } else { 1.0 };
    let rise = size.y / longest.max(f32::MIN_POSITIVE) * fit / 2.0
        + if is_picture { HANGING } else { 0.0 };
    let title = name.rsplit_once('.').map_or(&**name, |(stem, _)| stem);
    Ok(Some(json!({
        "id": format!("dropped.{:.8}", fresh_id()),
        "kind": "asset",
        "name": format!("{title:.160}"),
        "tags": ["dropped"],
        "transform": {"position": (point + Vec3::Y * rise).to_array(), "rotation": [0.0, heading, 0.0]},
        "asset": {"format": if is_picture { "image" } else { "glb" }, "fit": fit},
    })))
}
