//! Reads a [`Shape`] from the schema that schemars derives.

use indexmap::IndexMap;
use ngram_protocol::value::Id;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

use super::{Detail, EXACT_INTEGERS, Fields, Kind, PAYLOAD, Rule, Shape, TextClass, Variant};

impl Shape {
    /// The shape of `T`, which must not contain itself.
    pub(crate) fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|s| s.inline_subschemas = true);
        shape(settings.into_generator().into_root_schema_for::<T>().as_value())
    }
}

fn shape(schema: &Value) -> Shape {
    // An `Option` adds a `null` alternative. Absence is the record's affair, so it is dropped.
    let alternatives: Vec<_> = items(&schema["anyOf"])
        .chain(items(&schema["oneOf"]))
        .filter(|alternative| alternative["type"] != "null")
        .collect();
    let kind = match alternatives[..] {
        [] => simple(schema),
        _ if let Some(words) = alternatives.iter().map(|one| text(&one["const"])).collect() => {
            Kind::Word(words)
        }
        _ if let Some(tagged) = tagged(&alternatives) => tagged,
        [only] => shape(only).kind,
        _ => Kind::Either(alternatives.into_iter().map(shape).collect()),
    };
    Shape {
        kind,
        doc: doc(schema),
        default: schema.get("default").filter(|default| !default.is_null()).cloned(),
        required: false,
        removable: schema["x-removable"] == true,
        unlisted: schema["x-unlisted"] == true,
        detail: match schema {
            _ if schema["x-terse"] == true => Detail::Terse,
            _ if schema["x-brief"] == true => Detail::Brief,
            _ if schema["x-verbatim"] == true => Detail::Verbatim,
            _ => Detail::Full,
        },
    }
}

fn simple(schema: &Value) -> Kind {
    let name = schema["type"].as_str().or_else(|| schema["type"][0].as_str());
    match name.unwrap_or_default() {
        "boolean" => Kind::Boolean,
        "integer" | "number" => Kind::Number {
            whole: name == Some("integer"),
            min: schema["minimum"].as_number().cloned(),
            max: match schema["format"].as_str() {
                Some("uint32") => Some(u32::MAX.into()),
                Some("uint64") => Some((EXACT_INTEGERS - 1).into()),
                _ => schema["maximum"].as_number().cloned(),
            },
        },
        "string" => Kind::Text { max: schema["maxLength"].as_u64(), rule: rule(schema) },
        "array" if schema["prefixItems"].is_array() => {
            Kind::Tuple(items(&schema["prefixItems"]).map(shape).collect())
        }
        "array" => Kind::List {
            item: Box::new(shape(&schema["items"])),
            min: schema["minItems"].as_u64().unwrap_or(0),
            max: schema["maxItems"].as_u64(),
        },
        "object" => {
            let map = |key, value| Kind::Map { key: Box::new(key), value: Box::new(shape(value)) };
            let keyed = schema["patternProperties"].as_object().and_then(|all| all.values().next());
            match (keyed, schema.get("additionalProperties")) {
                // Of a key's schema, schemars keeps only the pattern. Every such key here is an id.
                (Some(value), _) => map(Shape::of::<Id>(), value),
                (None, Some(value)) if *value != false => map(Kind::Any.into(), value),
                _ => Kind::Record(fields(schema)),
            }
        }
        _ => Kind::Any,
    }
}

fn rule(schema: &Value) -> Option<Rule> {
    let pattern = text(&schema["pattern"])?;
    let class = if schema["x-color"] == true {
        TextClass::Color
    } else if schema["x-noun"].is_string() {
        TextClass::Name
    } else {
        TextClass::Free
    };
    Some(Rule { pattern, words: text(&schema["x-rule"])?, noun: text(&schema["x-noun"]), class })
}

fn fields(schema: &Value) -> Fields {
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties
        .map(|(name, field)| {
            let required = name != PAYLOAD && items(&schema["required"]).any(|one| one == name);
            (name.clone(), Shape { required, ..shape(field) })
        })
        .collect()
}

/// The alternatives as a tagged union, if each fixes the same field to a word of its own.
fn tagged(alternatives: &[&Value]) -> Option<Kind> {
    let first = alternatives.first()?["properties"].as_object()?;
    let (tag, _) = first.iter().find(|(_, field)| field["const"].is_string())?;
    let variants = alternatives.iter().map(|schema| {
        let mut fields = fields(schema);
        fields.shift_remove(tag);
        Some((text(&schema["properties"][tag]["const"])?, Variant { doc: doc(schema), fields }))
    });
    Some(Kind::Tagged { tag: tag.clone(), variants: variants.collect::<Option<IndexMap<_, _>>>()? })
}

fn doc(schema: &Value) -> String {
    let paragraphs = schema["description"].as_str().unwrap_or_default().split("\n\n");
    paragraphs.map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}
