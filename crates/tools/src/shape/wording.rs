//! Shapes and values in words, for refusals and for the reference.

use serde_json::Value;

use super::{Kind, Shape};

/// Longer values are described by their size instead of being repeated.
const LONGEST_QUOTE: usize = 80;

impl Shape {
    /// What a value of this shape is, such as "a number from 0 to 1".
    pub(super) fn expectation(&self) -> String {
        match &self.kind {
            Kind::Any => "any JSON".into(),
            Kind::Boolean => "true or false".into(),
            Kind::Number { whole, min, max } => {
                let min = min.as_ref().map(|min| format!(" from {min}")).unwrap_or_default();
                let max = max.as_ref().map(|max| format!(" to {max}")).unwrap_or_default();
                format!("a {}number{min}{max}", if *whole { "whole " } else { "" })
            }
            Kind::Text { max, rule } => {
                let max = max.map(|max| format!(", up to {max} characters")).unwrap_or_default();
                format!("{}{max}", rule.as_ref().map_or("text", |rule| &rule.words))
            }
            Kind::Word(words) => format!("one of {}", words.join(", ")),
            Kind::List { item, min, max } => {
                let count = match max {
                    Some(max) if max == min => format!("{min} items"),
                    Some(max) => format!("{min} to {max} items"),
                    None => "items".into(),
                };
                format!("a list of {count}, each {}", item.expectation())
            }
            Kind::Tuple(items) => format!("a list of {}", join(items, ", then ")),
            Kind::Record(_) | Kind::Tagged { .. } | Kind::Map(_) => "an object".into(),
            Kind::Either(alternatives) => join(alternatives, "; or "),
        }
    }
}

fn join(shapes: &[Shape], separator: &str) -> String {
    shapes.iter().map(Shape::expectation).collect::<Vec<_>>().join(separator)
}

/// `value` as JSON if that is short, otherwise what it is.
pub(super) fn quote(value: &Value) -> String {
    let json = value.to_string();
    match value {
        _ if json.len() <= LONGEST_QUOTE => json,
        Value::String(text) => format!("{} characters of text", text.chars().count()),
        Value::Array(items) => format!("a list of {} items", items.len()),
        _ => "an object".into(),
    }
}
