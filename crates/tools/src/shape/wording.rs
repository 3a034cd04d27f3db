//! Shapes and values in words, for refusals and for the reference.

use serde_json::{Number, Value};

use super::{Kind, Shape};

/// Longer values are described by their size instead of being repeated.
const LONGEST_QUOTE: usize = 80;

impl Shape {
    /// What a value of this shape is, such as "a number from 0 to 1".
    pub(super) fn expectation(&self) -> String {
        match &self.kind {
            Kind::Any => "any JSON".into(),
            Kind::Boolean => "true or false".into(),
            Kind::Number { .. } => format!("a {}", self.numbers("number")),
            Kind::Text { max, rule } => {
                let max = max.map(|max| format!(", up to {max} characters")).unwrap_or_default();
                format!("{}{max}", rule.as_ref().map_or("text", |rule| &rule.words))
            }
            Kind::Word(words) => format!("one of {}", words.join(", ")),
            Kind::List { item, min, max } => {
                let count = match max {
                    Some(max) if max == min => format!("{min} "),
                    Some(max) if *min == 0 => format!("up to {max} "),
                    Some(max) => format!("{min} to {max} "),
                    None => String::new(),
                };
                let items = match item.kind {
                    Kind::Number { .. } => item.numbers("numbers"),
                    Kind::Record(_) | Kind::Tagged { .. } => "objects".into(),
                    _ => format!("items, each {}", item.expectation()),
                };
                format!("a list of {count}{items}")
            }
            Kind::Tuple(items) => format!("a list of {}", join(items, ", then ")),
            Kind::Record(_) | Kind::Tagged { .. } | Kind::Map { .. } => "an object".into(),
            Kind::Either(alternatives) => join(alternatives, "; or "),
        }
    }

    /// `noun` with this shape's range, such as "whole numbers from 1 to 4".
    fn numbers(&self, noun: &str) -> String {
        let Kind::Number { whole, min, max } = &self.kind else { return noun.into() };
        let bound = |word, bound: &Option<Number>| match bound.as_ref().and_then(Number::as_f64) {
            Some(bound) => format!(" {word} {bound}"),
            None => String::new(),
        };
        let whole = if *whole { "whole " } else { "" };
        format!("{whole}{noun}{}{}", bound("from", min), bound("to", max))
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
