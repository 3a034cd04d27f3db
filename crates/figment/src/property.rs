//! The typed settings of a Figment.

use ngram_protocol::{
    figment::{Definition, Property, PropertyType, PropertyValue},
    value::{Color, Coordinate, Id, Number, Text},
    wire::{Failure, FailureCode},
};

use crate::definition::{Flaw, declared, refuse};

/// Gives a property a new value, and returns the property. A number or a boolean may come as its
/// text, and a colour in any CSS spelling. A refusal blames `name` or `value`.
pub fn set_property<'d>(
    definition: &'d mut Definition,
    name: &str,
    value: PropertyValue,
) -> Result<&'d Property, Failure> {
    let properties = definition.properties.get_or_insert_default();
    let index = declared("property", name, properties)
        .map_err(|message| Failure::new(FailureCode::NotFound, message).at("name"))?;
    let property = &mut properties[index];
    property.value = Some(accept(name, property, value).map_err(refuse)?);
    Ok(property)
}

/// Fills in its defaults and checks it. One with a value and no type has the type of that value.
pub(crate) fn complete(name: &Id, property: &mut Property) -> Result<(), Flaw> {
    let kind = *property.r#type.get_or_insert(match &property.value {
        Some(PropertyValue::Boolean(_)) => PropertyType::Boolean,
        Some(PropertyValue::Text(text)) if text.parse::<Color>().is_ok() => PropertyType::Color,
        Some(PropertyValue::Text(text)) if number(text).is_none() => PropertyType::String,
        _ => PropertyType::Number,
    });
    property.label.get_or_insert_with(|| Text::truncated(name));
    property.editable.get_or_insert(true);
    if kind == PropertyType::Number {
        complete_range(property)?;
    } else {
        let Property { min, max, step, unit, .. } = property;
        let given = [min.is_some(), max.is_some(), step.is_some(), unit.is_some()];
        if let Some((field, _)) = ["min", "max", "step", "unit"].iter().zip(given).find(|it| it.1) {
            return Err((field, format!("Only a property of type \"number\" has a {field}.")));
        }
    }
    let (min, max) = range(property);
    let value = match property.value.take() {
        Some(value) => value,
        None => match kind {
            PropertyType::Number if !(min..=max).contains(&0.0) => {
                return Err((
                    "value",
                    format!("Give it a value from {min} to {max}: the default is 0."),
                ));
            }
            PropertyType::Number => PropertyValue::Number(Number::clamped(0.0)),
            PropertyType::Boolean => PropertyValue::Boolean(false),
            PropertyType::String => PropertyValue::Text(Text::default()),
            PropertyType::Color => PropertyValue::Text(Text::truncated("#6e7dff")),
        },
    };
    property.value = Some(accept(name, property, value)?);
    Ok(())
}

fn complete_range(property: &mut Property) -> Result<(), Flaw> {
    let (min, max) = range(property);
    (property.min, property.max) = (Some(Number::clamped(min)), Some(Number::clamped(max)));
    property.unit.get_or_insert_default();
    let step = property.step.get_or_insert(Number::clamped((max - min).min(0.01))).get();
    if min >= max {
        Err(("max", format!("max ({max}) must be above min ({min}).")))
    } else if step > (max - min) * (1.0 + 1e-9) {
        Err(("step", format!("A step of {step} is longer than the range, {min} to {max}.")))
    } else {
        Ok(())
    }
}

fn range(Property { min, max, .. }: &Property) -> (f64, f64) {
    (min.map_or(Coordinate::MIN, Number::get), max.map_or(Coordinate::MAX, Number::get))
}

/// What a text stands for in a property of this type, if that is something else.
fn meant(kind: PropertyType, given: &PropertyValue) -> Option<PropertyValue> {
    let PropertyValue::Text(text) = given else { return None };
    match kind {
        PropertyType::Number => number(text),
        PropertyType::Boolean => {
            text.trim().to_lowercase().parse().ok().map(PropertyValue::Boolean)
        }
        PropertyType::Color if text.parse::<Color>().is_err() => Color::from_css(text.trim())
            .map(|it| PropertyValue::Text(Text::truncated(&it.to_string()))),
        PropertyType::Color | PropertyType::String => None,
    }
}

fn number(text: &str) -> Option<PropertyValue> {
    serde_json::from_str(text).ok().map(PropertyValue::Number)
}

/// The value as the property holds it, if it is of its type and within its range.
fn accept(name: &str, property: &Property, given: PropertyValue) -> Result<PropertyValue, Flaw> {
    let (kind, (min, max)) = (property.r#type.unwrap_or(PropertyType::Number), range(property));
    let value = meant(kind, &given).unwrap_or(given);
    let expected = match (kind, &value) {
        (PropertyType::Number, PropertyValue::Number(it)) if (min..=max).contains(&it.get()) => {
            return Ok(value);
        }
        (PropertyType::Color, PropertyValue::Text(it)) if it.parse::<Color>().is_ok() => {
            return Ok(value);
        }
        (PropertyType::Boolean, PropertyValue::Boolean(_))
        | (PropertyType::String, PropertyValue::Text(_)) => return Ok(value),
        (PropertyType::Number, _) => &format!("a number from {min} to {max}"),
        (PropertyType::Boolean, _) => "true or false",
        (PropertyType::String, _) => "text",
        (PropertyType::Color, _) => "a colour such as #ff8800",
    };
    let found = serde_json::json!(value).to_string();
    Err(("value", format!("The property \"{name}\" takes {expected}, not {found:.80}.")))
}
