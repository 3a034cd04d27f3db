//! Mends the slips of a model that have only one meaning. The rest is left for validation.

use ngram_protocol::value::Color;
use serde_json::{Map, Number, Value};

use super::{EXACT_INTEGERS, Fields, Kind, PAYLOAD, Rule, Shape, TextClass};

const AXES: [&str; 3] = ["x", "y", "z"];

impl Shape {
    /// Rewrites `value`, and everything in it, into the form that this shape wants.
    pub(crate) fn coerce(&self, value: &mut Value) {
        self.coerce_as_part(self, value);
    }

    /// The schema for models shows this shape as part of `whole`: itself, or a union around it.
    fn coerce_as_part(&self, whole: &Self, value: &mut Value) {
        if let Some(mended) = self.mend(value) {
            *value = mended;
        }
        match (&self.kind, value) {
            (Kind::List { item, .. }, Value::Array(items)) => {
                items.iter_mut().for_each(|value| item.coerce(value));
            }
            (Kind::Tuple(shapes), Value::Array(items)) => {
                shapes.iter().zip(items).for_each(|(shape, value)| shape.coerce(value));
            }
            (Kind::Map { value: shape, .. }, Value::Object(entries)) => {
                entries.values_mut().for_each(|value| shape.coerce(value));
            }
            (Kind::Either(shapes), value) if !self.takes_any_text() => {
                shapes.iter().for_each(|shape| shape.coerce(value));
            }
            (Kind::Record(fields), Value::Object(entries)) => coerce_record(fields, whole, entries),
            (Kind::Tagged { tag, variants }, Value::Object(entries)) => {
                let given = entries.get(tag).and_then(Value::as_str);
                if let Some(name) = given.and_then(|given| word(given, variants.keys())) {
                    entries[tag] = name.as_str().into();
                    coerce_record(&variants[name].fields, whole, entries);
                }
            }
            _ => {}
        }
    }

    /// Whether this record, or any variant or payload of this union, has a field called `name`.
    fn offers(&self, name: &str) -> bool {
        let among = |fields: &Fields| {
            fields.contains_key(name) || fields.get(PAYLOAD).is_some_and(|p| p.offers(name))
        };
        match &self.kind {
            Kind::Record(fields) => among(fields),
            Kind::Tagged { tag, variants } => {
                tag == name || variants.values().any(|variant| among(&variant.fields))
            }
            _ => false,
        }
    }

    /// What `value` itself was meant to be, if that differs from what it is.
    fn mend(&self, value: &Value) -> Option<Value> {
        match (&self.kind, value) {
            (Kind::Any | Kind::Either(_), _) => None,
            (Kind::Word(words), Value::String(text)) => word(text, words).cloned().map(Into::into),
            (Kind::Text { rule: Some(Rule { class, .. }), .. }, Value::String(text)) => match class
            {
                TextClass::Free => None,
                TextClass::Name => Some(text.trim().into()),
                TextClass::Color => Color::from_css(text.trim()).map(|it| it.to_string().into()),
            },
            (Kind::Text { .. }, _) => None,
            (Kind::Boolean, Value::String(text)) => {
                text.trim().to_lowercase().parse::<bool>().ok().map(Into::into)
            }
            (Kind::Number { .. }, Value::String(text)) => {
                let number = Value::Number(Number::from_f64(text.trim().parse().ok()?)?);
                self.mend(&number).or(Some(number))
            }
            (Kind::Number { whole: true, .. }, Value::Number(number)) if number.is_f64() => {
                let exact = |n: &f64| n.fract() == 0.0 && n.abs() < EXACT_INTEGERS as f64;
                number.as_f64().filter(exact).map(|n| (n as i64).into())
            }
            (_, Value::String(text)) => {
                let parsed: Value = serde_json::from_str(text).ok()?;
                (parsed.is_object() || parsed.is_array())
                    .then(|| self.mend(&parsed).unwrap_or(parsed))
            }
            (Kind::List { min: 3, max: Some(3), .. }, Value::Object(axes)) if axes.len() == 3 => {
                AXES.iter().map(|axis| axes.get(*axis).cloned()).collect()
            }
            (Kind::Record(fields), Value::Array(items)) if fields.keys().eq(AXES) => {
                (items.len() == 3).then(|| AXES.into_iter().zip(items.iter().cloned()).collect())
            }
            _ => None,
        }
    }

    /// Whether a string may be meant as it is, whatever it says.
    fn takes_any_text(&self) -> bool {
        match &self.kind {
            Kind::Text { rule: None, .. } | Kind::Any => true,
            Kind::Either(shapes) => shapes.iter().any(Self::takes_any_text),
            _ => false,
        }
    }

    /// Whether `value` is a model's way of leaving an optional field out.
    fn is_left_out(&self, value: &Value) -> bool {
        match (&self.kind, value) {
            (_, Value::Null) => !self.removable,
            _ if self.takes_any_text() => false,
            (_, Value::String(text)) if text.trim().is_empty() => true,
            (Kind::Text { rule: Some(Rule { class: TextClass::Free, .. }), .. }, _) => false,
            _ => *value == "null",
        }
    }
}

fn coerce_record(fields: &Fields, whole: &Shape, entries: &mut Map<String, Value>) {
    entries.retain(|name, value| match fields.get(name) {
        Some(field) if field.removable && *value == "null" => {
            *value = Value::Null;
            true
        }
        Some(field) => field.required || !field.is_left_out(value),
        // The schema for models lists the fields of all commands together, and some models fill
        // in each one. An empty value for another command's field says nothing.
        None => !(is_empty(value) && whole.offers(name)),
    });
    if fields.contains_key(PAYLOAD) {
        entries.entry(PAYLOAD).or_insert_with(|| Map::new().into());
    }
    for (name, value) in entries {
        if let Some(field) = fields.get(name) {
            field.coerce_as_part(if name == PAYLOAD { whole } else { field }, value);
        }
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

fn word<'a>(given: &str, words: impl IntoIterator<Item = &'a String>) -> Option<&'a String> {
    words.into_iter().find(|word| word.eq_ignore_ascii_case(given.trim()))
}
