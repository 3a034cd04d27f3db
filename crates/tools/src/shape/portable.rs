//! The schema for models: small, and within what every provider accepts.
//!
//! That rules out unions, references, tuples, constants, formats and `additionalProperties`, and
//! asks for one `type` on everything. So the variants of a union are folded into one record.

use serde_json::{Map, Value, json};

use super::{Detail, Fields, Kind, PAYLOAD, Shape};

/// Fields nested deeper than this are declared by name and type alone. A payload is no level.
const EXPLAINED_DEPTH: usize = 2;
/// Some clients strip every description from a tool of 4,000 bytes, so a tool explains fewer levels
/// until its description and schema fit in this. The rest is for its name and a dialect's keys.
const LONGEST_TOOL: usize = 3_870;
/// A bound this far out only guards against absurd values, and is not worth its tokens.
const FARTHEST_BOUND: f64 = 5_000.0;

impl Shape {
    /// The schema of a tool's arguments.
    pub(crate) fn portable_schema(&self) -> Value {
        let folded = self.clone().fold();
        let fits = |schema: &Value| self.summary().len() + schema.to_string().len() <= LONGEST_TOOL;
        let mut explained = (1..=EXPLAINED_DEPTH).rev().map(|levels| folded.declare(levels));
        explained.find(fits).unwrap_or_else(|| folded.declare(0))
    }

    /// The schema of a folded shape, with descriptions and bounds for `levels` of fields.
    fn declare(&self, levels: usize) -> Value {
        match &self.kind {
            Kind::Boolean => json!({"type": "boolean"}),
            Kind::Number { whole, .. } => {
                json!({"type": if *whole { "integer" } else { "number" }})
            }
            Kind::Any | Kind::Text { .. } => json!({"type": "string"}),
            Kind::Word(words) => json!({"type": "string", "enum": words}),
            Kind::List { item, .. } if self.is_closed() => {
                let item = Self { detail: self.detail, ..*item.clone() };
                json!({"type": "array", "items": item.declare(0)})
            }
            Kind::List { item, .. } => json!({"type": "array", "items": item.declare(levels)}),
            Kind::Tuple(items) => json!({"type": "array", "items": items[0].declare(0)}),
            Kind::Either(alternatives) => alternatives[0].declare(0),
            Kind::Record(fields) if !self.is_closed() => declare_record(fields, levels),
            Kind::Record(_) | Kind::Tagged { .. } | Kind::Map { .. } => json!({"type": "object"}),
        }
    }

    fn declare_field(&self, levels: usize) -> Value {
        let mut schema = self.declare(levels.saturating_sub(1));
        let explained = levels > 0 && self.detail != Detail::Terse;
        if (explained || self.detail == Detail::Brief) && !self.summary().is_empty() {
            schema["description"] = self.summary().into();
        }
        if !explained {
            return schema;
        }
        if let Kind::Number { min, max, .. } = &self.kind {
            for (keyword, bound) in [("minimum", min), ("maximum", max)] {
                let near = |n: f64| n.abs() < FARTHEST_BOUND;
                if let Some(bound) = bound.as_ref().filter(|n| n.as_f64().is_some_and(near)) {
                    schema[keyword] = bound.clone().into();
                }
            }
        }
        let obvious = [json!(false), json!(""), json!([]), json!({})];
        if let Some(default) = self.default.as_ref().filter(|value| !obvious.contains(value)) {
            schema["default"] = default.clone();
        }
        schema
    }
}

fn declare_record(fields: &Fields, levels: usize) -> Value {
    let properties: Map<_, _> = fields
        .iter()
        .map(|(name, field)| {
            let schema =
                if name == PAYLOAD { field.declare(levels) } else { field.declare_field(levels) };
            (name.clone(), schema)
        })
        .collect();
    let required: Vec<_> = fields.keys().filter(|name| fields[*name].required).collect();
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}
