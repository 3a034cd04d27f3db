//! Copies emitted operations out of the engine, as JSON.
//!
//! `JSON.stringify` is slower, and would turn a NaN into `null`, which a patch takes as "keep".

use ngram_protocol::limits::{STEP_BYTES, STEP_OPERATIONS};
use rquickjs::{Error, Exception, Object, Type, Value};
use serde::Serialize;

/// Deeper than any operation, so this stops a cycle.
const DEPTH: usize = 16;

/// The operations of one step, a line each.
#[derive(Default)]
pub(super) struct Operations {
    lines: Vec<u8>,
    count: usize,
}

enum Refusal {
    /// The value at `path` cannot be written.
    Value {
        path: String,
        found: String,
    },
    Limit(String),
    Engine(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl Refusal {
    fn found(what: impl Into<String>) -> Self {
        Self::Value { path: String::new(), found: what.into() }
    }

    fn inside(mut self, segment: &str) -> Self {
        if let Self::Value { path, .. } = &mut self {
            path.insert_str(0, segment);
        }
        self
    }
}

impl Operations {
    /// Adds an array of operations, or throws.
    pub(super) fn extend(&mut self, list: &Object<'_>) -> rquickjs::Result<()> {
        (0..length(list)?).try_for_each(|index| match self.push(&list.get(index)?) {
            Ok(()) => Ok(()),
            Err(Refusal::Engine(error)) => Err(error),
            Err(Refusal::Limit(limit)) => {
                let message = format!("a step may emit {limit}; spread the rest over later steps");
                Err(Exception::throw_range(list.ctx(), &message))
            }
            Err(Refusal::Value { path, found }) => {
                let message = format!("api.emit: operations[{index}]{path} is {found}");
                Err(Exception::throw_type(list.ctx(), &message))
            }
        })
    }

    pub(super) fn into_lines(self) -> Vec<u8> {
        self.lines
    }

    fn push(&mut self, operation: &Value<'_>) -> Result<(), Refusal> {
        if self.count == STEP_OPERATIONS {
            return Err(Refusal::Limit(format!("{STEP_OPERATIONS} operations")));
        }
        if operation.is_array() || !operation.is_object() {
            return Err(Refusal::found(format!(
                "of type {}, not an object",
                operation.type_name()
            )));
        }
        self.value(operation, 0)?;
        self.lines.push(b'\n');
        self.count += 1;
        Ok(())
    }

    fn value(&mut self, value: &Value<'_>, depth: usize) -> Result<(), Refusal> {
        if let Some(number) = value.as_number() {
            self.number(number)
        } else if let Some(text) = value.as_string() {
            self.write(&text.to_string_lossy()?)
        } else if let Some(object) = value.as_object().filter(|_| !value.is_function()) {
            match depth {
                DEPTH => Err(Refusal::found("nested too deeply, or part of a cycle")),
                _ if value.is_array() => self.array(object, depth + 1),
                _ => self.object(object, depth + 1),
            }
        } else {
            match value.type_of() {
                Type::Null | Type::Bool => self.write(&value.as_bool()),
                Type::Undefined => Err(Refusal::found("undefined")),
                _ => Err(Refusal::found(format!("a {}, which is not JSON", value.type_name()))),
            }
        }
    }

    fn number(&mut self, number: f64) -> Result<(), Refusal> {
        match number {
            _ if number.is_nan() => Err(Refusal::found("NaN")),
            _ if number.is_infinite() => Err(Refusal::found("infinite")),
            _ if f64::from(number as i32) == number => self.write(&(number as i32)),
            _ => self.write(&number),
        }
    }

    fn array(&mut self, array: &Object<'_>, depth: usize) -> Result<(), Refusal> {
        self.lines.push(b'[');
        for index in 0..length(array)? {
            self.separate();
            self.value(&array.get(index)?, depth).map_err(|it| it.inside(&format!("[{index}]")))?;
        }
        self.lines.push(b']');
        self.check_size()
    }

    fn object(&mut self, object: &Object<'_>, depth: usize) -> Result<(), Refusal> {
        self.lines.push(b'{');
        for field in object.props::<String, Value>() {
            let (key, value) = field?;
            if !value.is_undefined() {
                self.separate();
                self.write(&key)?;
                self.lines.push(b':');
                self.value(&value, depth).map_err(|it| it.inside(&format!(".{key}")))?;
            }
        }
        self.lines.push(b'}');
        self.check_size()
    }

    fn separate(&mut self) {
        if !matches!(self.lines.last(), Some(b'[' | b'{')) {
            self.lines.push(b',');
        }
    }

    fn write(&mut self, scalar: &impl Serialize) -> Result<(), Refusal> {
        serde_json::to_writer(&mut self.lines, scalar).map_err(|it| Error::Io(it.into()))?;
        self.check_size()
    }

    fn check_size(&self) -> Result<(), Refusal> {
        if self.lines.len() > STEP_BYTES {
            return Err(Refusal::Limit(format!("{STEP_BYTES} bytes of JSON")));
        }
        Ok(())
    }
}

/// `Array::len` panics on the longest arrays.
fn length(array: &Object<'_>) -> rquickjs::Result<u32> {
    array.get(rquickjs::atom::PredefinedAtom::Length)
}
