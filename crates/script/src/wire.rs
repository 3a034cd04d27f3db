//! What a parent and its worker say to each other, as lines of JSON.
//!
//! The worker greets. The parent sends an [`Opening`], then steps, and each gets a reply: a line
//! with the log or a fault, then unless it was a fault the state, and a line for each operation up
//! to an empty one. State and operations are the program's own text, so only the parent parses
//! them, and it blames the program for what it finds.

use std::io::{self, BufRead, Read, Write};

use ngram_protocol::{
    limits,
    program::{Cause, Fault, LogLine, Output, Signal, Start, is_too_deep},
    world::{EntityPatch, Impulse, MotorStrength, MotorVelocity},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::Budgets;

/// The exit code of a worker that could not interrupt its program.
pub(crate) const OUT_OF_TIME: i32 = 124;

/// It starts a line of its own, because a test harness prints before it.
const GREETING: &str = concat!("\nngram-script ", env!("CARGO_PKG_VERSION"), "\n");
/// How much may come before the greeting.
const PREAMBLE_BYTES: u64 = 64 << 10;
/// Operations, with ample room for a state and a log.
const REPLY_BYTES: u64 = limits::STEP_BYTES as u64 + (1 << 20);

#[derive(Serialize, Deserialize)]
pub(crate) struct Opening {
    pub(crate) budgets: Budgets,
    pub(crate) start: Start,
}

/// An [`Output`] that has not been parsed.
pub(crate) struct RawOutput {
    pub(crate) log: Vec<LogLine>,
    pub(crate) state: String,
    /// Each ends in a newline.
    pub(crate) operations: Vec<u8>,
}

pub(crate) fn greet(pipe: &mut impl Write) -> io::Result<()> {
    pipe.write_all(GREETING.as_bytes())
}

pub(crate) fn read_greeting(pipe: &mut impl BufRead) -> io::Result<()> {
    let (mut pipe, mut line) = (pipe.take(PREAMBLE_BYTES), Vec::new());
    while read_line(&mut pipe, &mut line)? != GREETING.trim().as_bytes() {}
    Ok(())
}

pub(crate) fn write(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)
}

pub(crate) fn write_reply(
    pipe: &mut impl Write,
    reply: &Result<RawOutput, Fault>,
) -> io::Result<()> {
    let mut lines = Vec::new();
    write(&mut lines, &reply.as_ref().map(|output| &output.log))?;
    if let Ok(RawOutput { state, operations, .. }) = reply {
        writeln!(lines, "{state}")?;
        lines.extend(operations);
        lines.push(b'\n');
    }
    pipe.write_all(&lines)
}

pub(crate) fn read_reply(pipe: &mut impl BufRead) -> io::Result<Result<Output, Fault>> {
    let (mut pipe, mut line) = (pipe.take(REPLY_BYTES), Vec::new());
    let log = match serde_json::from_slice(read_line(&mut pipe, &mut line)?)? {
        Ok(log) => log,
        Err(fault) => return Ok(Err(fault)),
    };
    let refuse = |what: &str, error: serde_json::Error, log| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let message = format!("{what}: {}", error.to_string().trim_end_matches(&place));
        Ok(Err(Fault { log, ..Fault::new(Cause::Output, message) }))
    };

    let state = match serde_json::from_slice(read_line(&mut pipe, &mut line)?) {
        Ok(state) => state,
        Err(error) => return refuse("api.state cannot be stored", error, log),
    };
    if is_too_deep(&state) {
        let message = format!(
            "api.state is nested more than {} levels deep; keep a chain as a flat array",
            limits::STATE_DEPTH
        );
        return Ok(Err(Fault { log, ..Fault::new(Cause::Output, message) }));
    }
    let (mut operations, mut signals) = (Vec::new(), Vec::new());
    while let text @ [_, ..] = read_line(&mut pipe, &mut line)? {
        let parsed = serde_json::from_slice(text).map(|it| operations.push(it)).or_else(|error| {
            let emitted: Value = serde_json::from_slice(text)?;
            if emitted["op"] != "figment.signal" {
                return Err(error);
            }
            Signal::deserialize(emitted).map(|signal| signals.push(signal))
        });
        if let Err(error) = parsed {
            return refuse(&name_operation(operations.len(), text), error, log);
        }
    }
    Ok(Ok(Output { operations, signals, state, log }))
}

fn name_operation(index: usize, text: &[u8]) -> String {
    let operation: Value = serde_json::from_slice(text).unwrap_or_default();
    let name = match (&operation["op"], &operation["id"]) {
        (Value::String(op), id @ Value::String(_)) => format!("operations[{index}], {op} of {id}"),
        _ => format!("operations[{index}]"),
    };
    match faulty_field(&operation) {
        Some(field) => format!("{name}: {field}"),
        None => name,
    }
}

/// An operation is parsed from a buffer that keeps no paths, so its fields are tried one by one.
fn faulty_field(operation: &Value) -> Option<String> {
    fn fault<T: DeserializeOwned>(operation: &Value, field: &str) -> Option<String> {
        let error = serde_path_to_error::deserialize::<_, T>(operation.get(field)?).err()?;
        Some(match error.path().to_string().as_str() {
            "." => field.into(),
            item if item.starts_with('[') => format!("{field}{item}"),
            inner => format!("{field}.{inner}"),
        })
    }
    fault::<EntityPatch>(operation, "patch")
        .or_else(|| fault::<Impulse>(operation, "impulse"))
        .or_else(|| fault::<Option<Impulse>>(operation, "torque"))
        .or_else(|| fault::<MotorVelocity>(operation, "velocity"))
        .or_else(|| fault::<Option<MotorStrength>>(operation, "strength"))
}

fn read_line<'a>(pipe: &mut impl BufRead, line: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    line.clear();
    pipe.read_until(b'\n', line)?;
    line.strip_suffix(b"\n").ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}
