//! Writes entities and joints as an agent would, and has the same parser check them.

use ngram_model::glam::DVec3;
use ngram_protocol::wire::{Failure, FailureCode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Fails only if a caller's number has put something out of range.
pub(crate) fn typed<T: DeserializeOwned>(value: impl Into<Value>) -> Result<T, Failure> {
    serde_json::from_value(value.into()).map_err(|error| {
        let message = format!("It would not fit in the world: {error}. Nothing changed.");
        Failure::new(FailureCode::InvalidArgument, message)
    })
}

/// The operation that creates `entity`, with these tags. A part is picked up only by its parent.
pub(crate) fn create(mut entity: Value, tags: &[&str]) -> Value {
    entity["tags"] = json!(tags);
    if entity.get("parent").is_some() && entity.get("grabbable").is_none() {
        entity["grabbable"] = false.into();
    }
    json!({"op": "entity.create", "entity": entity})
}

/// To a tenth of a millimetre, which keeps documents short.
pub(crate) fn xyz(point: DVec3) -> [f64; 3] {
    point.to_array().map(|axis| (axis * 1e4).round() / 1e4 + 0.0)
}

/// The geometry of a smooth sheet. `point` is given each grid point's shares of the way across
/// and along.
pub(crate) fn sheet([across, along]: [u32; 2], point: impl Fn(f64, f64) -> DVec3) -> Value {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (row, column) in (0..=along).flat_map(|row| (0..=across).map(move |it| (row, it))) {
        vertices.extend(xyz(point(
            f64::from(column) / f64::from(across),
            f64::from(row) / f64::from(along),
        )));
        if row > 0 && column > 0 {
            let here = row * (across + 1) + column;
            let above = here - across - 1;
            indices.extend([above - 1, here - 1, above, here - 1, here, above]);
        }
    }
    json!({"shape": "mesh", "vertices": vertices, "indices": indices})
}
