//! The schema for models: small, and within what every provider accepts.
//!
//! That rules out unions, references, tuples, constants, formats and `additionalProperties`, and
//! asks for one `type` on everything. So the variants of a union are folded into one record.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::{Fields, Kind, PAYLOAD, Shape, Variant};

/// Fields nested deeper than this are declared by name and type alone. A payload is no level.
const EXPLAINED_DEPTH: usize = 2;
/// Some clients strip every description from a schema of 4,000 bytes, so a larger one than this
/// explains a level less.
const LONGEST_SCHEMA: usize = 3_600;
/// A bound this far out only guards against absurd values, and is not worth its tokens.
const FARTHEST_BOUND: f64 = 5_000.0;

impl Shape {
    /// The schema of a tool's arguments.
    pub(crate) fn portable_schema(&self) -> Value {
        let folded = self.clone().fold();
        let full = folded.declare(EXPLAINED_DEPTH);
        let fits = full.to_string().len() <= LONGEST_SCHEMA;
        if fits { full } else { folded.declare(EXPLAINED_DEPTH - 1) }
    }

    /// Replaces each union, at any depth, by a record of all its fields.
    fn fold(self) -> Self {
        let kind = match self.kind {
            _ if self.brief => self.kind,
            Kind::Tagged { tag, variants } => Kind::Record(fold_variants(tag, variants)),
            Kind::Record(fields) => Kind::Record(fold_fields(fields)),
            Kind::List { item, min, max } => Kind::List { item: Box::new(item.fold()), min, max },
            other => other,
        };
        Self { kind, ..self }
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
            Kind::List { item, .. } if self.brief => {
                json!({"type": "array", "items": Self { brief: true, ..*item.clone() }.declare(0)})
            }
            Kind::List { item, .. } => json!({"type": "array", "items": item.declare(levels)}),
            Kind::Tuple(items) => json!({"type": "array", "items": items[0].declare(0)}),
            Kind::Either(alternatives) => alternatives[0].declare(0),
            Kind::Record(fields) if !self.brief => declare_record(fields, levels),
            Kind::Record(_) | Kind::Tagged { .. } | Kind::Map(_) => json!({"type": "object"}),
        }
    }

    fn declare_field(&self, levels: usize) -> Value {
        let mut schema = self.declare(levels.saturating_sub(1));
        let opaque = self.brief || matches!(self.kind, Kind::Map(_));
        if (levels > 0 || opaque) && !self.summary().is_empty() {
            schema["description"] = self.summary().into();
        }
        if levels == 0 {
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

fn fold_fields(fields: Fields) -> Fields {
    fields.into_iter().map(|(name, field)| (name, field.fold())).collect()
}

/// The tag, as a choice of words, followed by the fields of every variant.
fn fold_variants(tag: String, variants: IndexMap<String, Variant>) -> Fields {
    let words = Shape { required: true, ..Kind::Word(variants.keys().cloned().collect()).into() };
    let folded: Vec<_> =
        variants.into_iter().map(|(name, variant)| (name, fold_fields(variant.fields))).collect();
    let mut fields = Fields::from([(tag, words)]);
    fields.extend(merge(folded.iter().map(|(name, fields)| (name.as_str(), fields)).collect()));
    fields
}

/// One record with the fields of all `variants`. Each field says which of them take it.
fn merge(variants: Vec<(&str, &Fields)>) -> Fields {
    let mut uses: IndexMap<&String, Vec<(&str, &Shape)>> = IndexMap::new();
    for (variant, fields) in &variants {
        for (name, field) in *fields {
            uses.entry(name).or_default().push((variant, field));
        }
    }
    let merged = uses.into_iter().map(|(name, uses)| {
        let everywhere = uses.len() == variants.len();
        let mut field = uses[0].1.clone();
        field.required = everywhere && uses.iter().all(|(_, field)| field.required);
        field.doc = attribute(&uses, everywhere);
        match &mut field.kind {
            Kind::Word(words) => *words = all_words(&uses),
            Kind::Record(fields) if name == PAYLOAD => {
                let payloads = uses.iter().filter_map(|(variant, payload)| match &payload.kind {
                    Kind::Record(fields) => Some((*variant, fields)),
                    _ => None,
                });
                *fields = merge(payloads.collect());
            }
            _ => {}
        }
        (name.clone(), field)
    });
    merged.collect()
}

fn all_words(uses: &[(&str, &Shape)]) -> Vec<String> {
    let words = uses.iter().flat_map(|(_, field)| match &field.kind {
        Kind::Word(words) => words.as_slice(),
        _ => &[],
    });
    words.cloned().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// A field's descriptions, each after the variants that it holds for: `load, fork: World id.`
fn attribute(uses: &[(&str, &Shape)], everywhere: bool) -> String {
    let mut variants_of: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for (variant, field) in uses {
        variants_of.entry(field.summary()).or_default().push(variant);
    }
    let sentences = variants_of.iter().map(|(summary, variants)| match *summary {
        _ if everywhere && variants_of.len() == 1 => summary.to_string(),
        "" => format!("For {}.", variants.join(", ")),
        // Attributed already, by a union inside this one.
        _ if summary.contains(": ") && uses.len() == 1 => format!("{} {summary}", variants[0]),
        _ => format!("{}: {summary}", variants.join(", ")),
    });
    sentences.collect::<Vec<_>>().join(" ")
}
