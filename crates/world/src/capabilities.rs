//! Describes a world to a model. Fields, ranges and defaults are read from the types.

use ngram_protocol::{
    program::Program,
    world::{EventQuery, NewEntity, NewJoint, Observe, Operation, PROTOCOL, Placement, Simulate},
};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use crate::{EventKind, graph::QUOTAS, limits};

const COORDINATES: &str = "Metres and radians. Right-handed, Y up, with the floor at y = 0. \
    Rotations are Euler XYZ. A child is placed in its parent's space.";

const CONSTRAINTS: [&str; 9] = [
    "An edit applies whole or not at all. A create may name a parent or a body that comes later.",
    "A retry with the same requestId and payload repeats the first receipt and changes nothing.",
    "A parent is a group or an asset. Deleting it deletes its descendants and their joints.",
    "A body has no parent and no instances. Without colliders it collides as it and its \
    descendants are drawn, so \"physics\": {} makes any shape, model or group fall.",
    "A transform patch merges with the live pose. Jointed bodies do not collide with each other.",
    "A hinge or slider always has a motor: at velocity 0 it brakes, and strength 0 frees it.",
    "A joint is made as its bodies stand: axis is in a's space, limits count from that pose, and \
    an omitted anchor goes where the other is.",
    "Only a person's use of a control emits a control event. Patching its value does not.",
    "What a person holds (heldBy) cannot be edited until they let go.",
];

const PROGRAM_API: &str = "source returns {tick(), event(e)}, both optional. api.time, api.dt: \
    seconds. api.state: saved; change it in place. api.params. api.get(id): an entity of entityIds \
    as observe shows it. api.emit([operations]): entity.patch (transform, material, geometry, \
    control, text, visible, physics), body.impulse and joint.motor, within entityIds. api.data, \
    api.dataStatus: its feed. event gets the events that target entityIds. console.log shows in \
    inspect. An error ends the program until it is resumed by id.";

const INSTRUMENTS: [(&str, &str); 3] = [
    (
        "findings",
        "apply and measure list likely mistakes, gravest first: units, floating, overlap, \
        below_floor, buried, inverted. Things under one parent may overlap. The tag \"intended\" \
        silences an entity and its descendants.",
    ),
    (
        "measure",
        "{ids?, tag?} Sizes and findings, and the gap between each two that are named. For one \
        model, the sizes of its parts.",
    ),
    ("raycast", "{origin, direction} What lies along a ray, nearest first."),
];

/// The operations, fields, rules and limits of a world, with examples that run in order.
pub fn capabilities() -> Map<String, Value> {
    let mut entity = outline(&schema::<NewEntity>());
    entity["figment"] = "See ar_figment capabilities.".into();
    let quotas = QUOTAS.iter().map(|quota| (quota.what, quota.limit));
    let limits = quotas.chain([
        ("joints", limits::JOINTS),
        ("operations", limits::OPERATIONS),
        ("programs", limits::PROGRAMS),
        ("sourceBytes", limits::SOURCE_CHARS),
        ("stateChars", limits::STATE_CHARS),
        ("stateDepth", limits::STATE_DEPTH),
        ("stepOperations", limits::STEP_OPERATIONS),
        ("undoSteps", limits::UNDO_STEPS),
        ("depth", limits::DEPTH),
        ("requestIds", limits::REQUESTS),
        ("events", limits::EVENTS),
        ("assetBytes", ngram_model::limits::FILE_BYTES),
        ("assetVertices", ngram_model::limits::VERTICES),
    ]);
    let mut simulate = outline(&schema::<Simulate>());
    simulate["operations"] = "As in apply, but on a copy of the world, where programs start again \
        from api.state. The live world is untouched."
        .into();
    let examples = include_str!("examples.json").parse().expect("the examples are JSON");
    let sections = [
        ("protocol", json!(PROTOCOL)),
        ("coordinates", json!(COORDINATES)),
        ("operations", operations()),
        ("entity", entity),
        ("joint", outline(&schema::<NewJoint>())),
        ("place", outline(&schema::<Placement>())),
        ("constraints", json!(CONSTRAINTS)),
        ("limits", limits.collect()),
        ("observe", outline(&schema::<Observe>())),
        ("instruments", Value::from_iter(INSTRUMENTS)),
        ("simulate", simulate),
        ("events", json!({"query": outline(&schema::<EventQuery>()), "types": EventKind::NAMES})),
        ("programs", json!({"program": outline(&schema::<Program>()), "api": PROGRAM_API})),
        ("examples", examples),
    ];
    sections.into_iter().map(|(name, section)| (name.into(), section)).collect()
}

fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Each operation, as `{its, fields} What it does.`
fn operations() -> Value {
    let schema = schema::<Operation>();
    let described = items(&schema["oneOf"]).filter_map(|variant| {
        let name = variant["properties"]["op"]["const"].as_str()?;
        let fields = variant["properties"].as_object()?.keys().filter(|field| *field != "op");
        let fields = fields.map(String::as_str).collect::<Vec<_>>().join(", ");
        Some((name, format!("{{{fields}}} {}", description(variant))))
    });
    described.collect()
}

/// A record as an object of its fields, a list of records as a list of one, and the rest as text.
fn outline(field: &Value) -> Value {
    let value = items(&field["anyOf"]).find(|it| it["type"] != "null").unwrap_or(field);
    if let Some(fields) = value["properties"].as_object() {
        return fields.iter().map(|(name, field)| (name, outline(field))).collect();
    }
    if value["items"]["properties"].is_object() {
        return json!([outline(&value["items"])]);
    }
    let words: Vec<_> = items(&value["oneOf"]).filter_map(|it| it["const"].as_str()).collect();
    let number = if value["items"].is_object() { &value["items"] } else { value };
    let mut text = description(field);
    if !words.is_empty() {
        text += &format!(" One of {}.", words.join(", "));
    }
    if let (Value::Number(min), Value::Number(max)) = (&number["minimum"], &number["maximum"]) {
        text += &format!(" From {min} to {max}.");
    }
    if !field["default"].is_null() && !text.contains("if omitted") {
        text += &format!(" Default {}.", field["default"].to_string().trim_matches('"'));
    }
    text.into()
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
