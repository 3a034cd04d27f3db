//! The exact schema of a shape, which calls are validated against.

use jsonschema::Validator;
use serde_json::{Map, Value, json};

use super::{Fields, Kind, Shape};

impl Shape {
    /// A validator of the exact schema.
    pub(crate) fn validator(&self) -> Validator {
        jsonschema::draft202012::new(&self.strict_schema()).expect("a shape has a valid schema")
    }

    fn strict_schema(&self) -> Value {
        let mut schema = match &self.kind {
            Kind::Any => json!({}),
            Kind::Boolean => json!({"type": "boolean"}),
            Kind::Number { whole, min, max } => {
                json!({"type": if *whole { "integer" } else { "number" }, "minimum": min, "maximum": max})
            }
            Kind::Text { max, rule } => {
                let pattern = rule.as_ref().map(|rule| &rule.pattern);
                json!({"type": "string", "maxLength": max, "pattern": pattern})
            }
            Kind::Word(words) => json!({"enum": words}),
            Kind::List { item, min, max } => {
                json!({"type": "array", "minItems": min, "maxItems": max, "items": item.strict_schema()})
            }
            Kind::Tuple(items) => {
                let (length, items) = (items.len(), all(items));
                json!({"type": "array", "minItems": length, "maxItems": length, "prefixItems": items})
            }
            Kind::Record(fields) => record(fields, None),
            Kind::Map { key, value } => json!({
                "type": "object",
                "propertyNames": key.strict_schema(),
                "additionalProperties": value.strict_schema(),
            }),
            // With `oneOf` a mistake would be "matches no variant". This way it has a path.
            Kind::Tagged { tag, variants } => json!({
                "type": "object",
                "required": [tag],
                "properties": {tag: {"enum": variants.keys().collect::<Vec<_>>()}},
                "allOf": variants.iter().map(|(name, variant)| json!({
                    "if": {"type": "object", "required": [tag], "properties": {tag: {"const": name}}},
                    "then": record(&variant.fields, Some(tag)),
                })).collect::<Vec<_>>(),
            }),
            Kind::Either(alternatives) => json!({"anyOf": all(alternatives)}),
        };
        if let Some(keywords) = schema.as_object_mut() {
            keywords.retain(|_, value| !value.is_null());
        }
        if self.removable { json!({"if": {"type": "null"}, "else": schema}) } else { schema }
    }
}

fn all(shapes: &[Shape]) -> Vec<Value> {
    shapes.iter().map(Shape::strict_schema).collect()
}

fn record(fields: &Fields, tag: Option<&String>) -> Value {
    let properties: Map<_, _> = fields
        .iter()
        .map(|(name, field)| (name.clone(), field.strict_schema()))
        .chain(tag.map(|tag| (tag.clone(), json!({}))))
        .collect();
    let required: Vec<_> = fields.keys().filter(|name| fields[*name].required).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
