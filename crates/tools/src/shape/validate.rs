//! Turns what the validator finds into a refusal that a model can act on.

use std::collections::HashSet;

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind};
use ngram_protocol::{
    did_you_mean, nearest,
    wire::{Failure, FailureCode},
};
use serde_json::Value;

use super::{Fields, Kind, Shape, wording::quote};

/// Mistakes named after the first, so that one more try can mend them all.
const FURTHER_MISTAKES: usize = 3;

impl Shape {
    /// Checks `arguments` with this shape's `validator`.
    pub(crate) fn validate(&self, validator: &Validator, arguments: &Value) -> Result<(), Failure> {
        if validator.is_valid(arguments) {
            return Ok(());
        }
        let mut errors: Vec<_> = validator.iter_errors(arguments).take(64).collect();
        // A misspelt field is also a missing one, and the misspelling is the better clue.
        errors.sort_by_key(|error| matches!(error.kind(), ValidationErrorKind::Required { .. }));
        let mut named = HashSet::new();
        let mistakes = errors.iter().map(|error| self.explain(arguments, error));
        let mistakes = mistakes.filter(|mistake| named.insert(mistake.path.clone()));
        let refusal = mistakes.take(1 + FURTHER_MISTAKES).reduce(|mut first, next| {
            first.message += &format!(" Also {next}");
            first
        });
        refusal.map_or(Ok(()), Err)
    }

    fn explain(&self, arguments: &Value, error: &ValidationError) -> Failure {
        let place = Place { shape: self.clone(), value: arguments, path: String::new() };
        let steps = error.instance_path().as_str().split('/').skip(1);
        let place = steps
            .fold(place, |place, step| place.enter(&step.replace("~1", "/").replace("~0", "~")));
        let (path, message) = match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } if !unexpected.is_empty() => {
                (place.enter(&unexpected[0]).path, place.unknown_field(&unexpected[0]))
            }
            // Without its tag, a union has no fields to call unknown.
            ValidationErrorKind::Required { property: Value::String(tag) }
                if let (Kind::Tagged { .. }, Value::Object(given)) =
                    (&place.shape.kind, place.value)
                    && place.shape.fields_for(place.value).is_none()
                    && let Some(typo) = nearest(tag, given.keys().map(String::as_str)) =>
            {
                (place.enter(typo).path, format!("Unknown field. Did you mean {tag:?}?"))
            }
            ValidationErrorKind::Required { property: Value::String(name) } => {
                let field = place.enter(name);
                (field.path, format!("This is required: {}.", field.shape.expectation()))
            }
            ValidationErrorKind::PropertyNames { error }
                if let Kind::Map { key, .. } = &place.shape.kind
                    && let Some(name) = error.instance().as_str() =>
            {
                (place.enter(name).path, format!("A name here must be {}.", key.expectation()))
            }
            _ => (place.path.clone(), place.wrong_value()),
        };
        let failure = Failure::new(FailureCode::InvalidArgument, message);
        if path.is_empty() { failure } else { failure.at(path) }
    }
}

/// Somewhere in the arguments: what is there, and what should be.
struct Place<'a> {
    shape: Shape,
    value: &'a Value,
    path: String,
}

impl Place<'_> {
    fn enter(&self, step: &str) -> Self {
        let index = step.parse::<usize>().ok().filter(|_| self.value.is_array());
        let shape = match (&self.shape.kind, index) {
            (Kind::List { item, .. } | Kind::Map { value: item, .. }, _) => {
                Some(Shape::clone(item))
            }
            (Kind::Tuple(items), Some(index)) => items.get(index).cloned(),
            (Kind::Tagged { tag, variants }, _) if tag == step => {
                Some(Kind::Word(variants.keys().cloned().collect()).into())
            }
            _ => self.shape.fields_for(self.value).and_then(|fields| fields.get(step)).cloned(),
        };
        let name = if step.is_empty() { "\"\"" } else { step };
        let (value, path) = match index {
            Some(index) => (&self.value[index], format!("{}[{index}]", self.path)),
            None if self.path.is_empty() => (&self.value[step], format!("{name:.80}")),
            None => (&self.value[step], format!("{}.{name:.80}", self.path)),
        };
        Self { shape: shape.unwrap_or(Kind::Any.into()), value, path }
    }

    fn unknown_field(&self, name: &str) -> String {
        let Some(fields) = self.shape.fields_for(self.value).filter(|fields| !fields.is_empty())
        else {
            return "Unknown field: this takes none.".into();
        };
        let names: Vec<_> = fields.keys().map(String::as_str).collect();
        let hint = match home_of(name, fields) {
            Some(home) => format!(" It belongs inside {home:?}."),
            None => did_you_mean(name, names.iter().copied()),
        };
        format!("Unknown field.{hint} The fields here are: {}.", names.join(", "))
    }

    fn wrong_value(&self) -> String {
        let hint = match (&self.shape.kind, self.value) {
            (Kind::Word(words), Value::String(given)) => {
                did_you_mean(given, words.iter().map(String::as_str))
            }
            (Kind::Record(_) | Kind::Tagged { .. } | Kind::List { .. }, Value::String(text))
                if text.starts_with(['{', '['])
                    && let Err(error) = serde_json::from_str::<Value>(text) =>
            {
                format!(" That text is not valid JSON: {error}.")
            }
            _ => String::new(),
        };
        format!("Expected {}; got {}.{hint}", self.shape.expectation(), quote(self.value))
    }
}

/// The first of `fields` that has a field called `name` of its own.
fn home_of<'a>(name: &str, fields: &'a Fields) -> Option<&'a str> {
    fields.iter().find_map(|(home, field)| match &field.kind {
        Kind::Record(inner) if inner.contains_key(name) || home_of(name, inner).is_some() => {
            Some(home.as_str())
        }
        _ => None,
    })
}
