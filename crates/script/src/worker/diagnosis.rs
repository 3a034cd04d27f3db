//! Turns what a program threw into a fault.

use ngram_protocol::program::{Cause, Fault};
use rquickjs::{Coerced, Ctx, Error, Value};

use crate::Budgets;

const OUT_OF_MEMORY: &str = "InternalError: out of memory";

/// What was thrown, as text.
pub(super) struct Diagnosis {
    cause: Cause,
    text: String,
    /// The engine's stack trace, or nothing.
    pub(super) stack: String,
}

impl Diagnosis {
    /// Reading a thrown value can run the program's code, so the watch must still be armed.
    pub(super) fn of(ctx: &Ctx<'_>, error: Error) -> Self {
        if !error.is_exception() {
            return Self { cause: Cause::Exception, text: error.to_string(), stack: String::new() };
        }
        let thrown = ctx.catch();
        let stack = thrown.as_exception().and_then(|it| it.stack()).unwrap_or_default();
        let text = describe(&thrown).unwrap_or_else(|| format!("threw a {}", thrown.type_name()));
        // With no room left, the engine throws null, or loses a promise's callbacks.
        let text = if heap_is_full(ctx) { OUT_OF_MEMORY.into() } else { text };
        let cause = if thrown.is_null() || text == OUT_OF_MEMORY {
            Cause::Memory
        } else if text.starts_with("SyntaxError") && super::source::is_unparsed(&stack) {
            Cause::Syntax
        } else {
            Cause::Exception
        };
        Self { cause, text, stack }
    }

    pub(super) fn into_fault(self, budgets: Budgets) -> Fault {
        if self.cause != Cause::Memory {
            return Fault::new(self.cause, self.text);
        }
        let limit = budgets.memory >> 20;
        let doubt = if self.text == OUT_OF_MEMORY { "" } else { ", or threw null" };
        Fault::new(Cause::Memory, format!("ran out of memory (the limit is {limit} MiB){doubt}"))
    }
}

fn heap_is_full(ctx: &Ctx<'_>) -> bool {
    rquickjs::String::from_str(ctx.clone(), &" ".repeat(64 << 10)).is_err()
}

fn describe(thrown: &Value<'_>) -> Option<String> {
    if thrown.is_object() && !thrown.is_error() {
        return Some(format!(
            "threw {}",
            thrown.ctx().json_stringify(thrown).ok()??.to_string().ok()?
        ));
    }
    let text = thrown.get::<Coerced<rquickjs::String>>().ok()?.to_string_lossy().ok()?;
    Some(if thrown.is_error() { text } else { format!("threw {text}") })
}
