//! Writes JSON exactly as JavaScript's `JSON.stringify` does.

use std::io::{self, Write};

use serde_json::Value;

/// Writes what `JSON.stringify(JSON.parse(text))` gives for the text that `value` was parsed from.
pub(super) fn stringify(out: &mut dyn Write, value: &Value) -> io::Result<()> {
    match value {
        Value::Number(number) => {
            let number = number.as_f64().unwrap_or_default();
            out.write_all(ryu_js::Buffer::new().format(number).as_bytes())
        }
        Value::Array(items) => list(out, *b"[]", items, stringify),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| array_index(key).unwrap_or(u32::MAX));
            list(out, *b"{}", fields, |out, (key, value)| {
                serde_json::to_writer(&mut *out, key)?;
                out.write_all(b":")?;
                stringify(out, value)
            })
        }
        // Both escape the same characters, in the same way.
        Value::Null | Value::Bool(_) | Value::String(_) => Ok(serde_json::to_writer(out, value)?),
    }
}

/// `value` as it reads once written, so that all the spellings that share an id mean the same.
pub(super) fn as_hashed(value: &Value) -> serde_json::Result<Value> {
    let mut text = Vec::new();
    stringify(&mut text, value).map_err(serde_json::Error::io)?;
    serde_json::from_slice(&text)
}

/// Writes `items` between brackets, with commas.
pub(super) fn list<T>(
    out: &mut dyn Write,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(&[open])?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        write(out, item)?;
    }
    out.write_all(&[close])
}

/// An object lists the keys that are array indices first, in order. The last index is 2³² − 2.
fn array_index(key: &str) -> Option<u32> {
    key.parse().ok().filter(|index: &u32| index.to_string() == key)
}
