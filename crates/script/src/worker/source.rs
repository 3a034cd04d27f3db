//! Wraps a program's source in a function, and maps the engine's positions back.

use ngram_protocol::program::Position;
use rquickjs::{Ctx, Exception, Function, Result, context::EvalOptions};

/// What stack traces call the source.
const FILE: &str = "program";

/// A program's source, as its author wrote it.
pub(super) struct Source<'a>(pub(super) &'a str);

impl Source<'_> {
    pub(super) fn compile<'js>(&self, ctx: &Ctx<'js>) -> Result<Function<'js>> {
        if self.0.contains('\0') {
            return Err(Exception::throw_syntax(ctx, r"the source has a NUL character; write \0"));
        }
        let mut options = EvalOptions::default();
        options.strict = true;
        options.filename = Some(FILE.into());
        ctx.eval_with_options(format!("(function (api) {{\n{}\n}})", self.0), options)
    }

    /// The innermost place in a stack trace that is in this source.
    pub(super) fn position(&self, stack: &str) -> Option<Position> {
        let (line, column) = stack.lines().find_map(place)?;
        // The engine counts the wrapper's first line, and bytes.
        let index = line.checked_sub(2)?;
        let (index, text, column) = match self.0.lines().nth(index) {
            Some(text) => (index, text, column),
            None => {
                self.0.lines().enumerate().last().map(|(last, text)| (last, text, usize::MAX))?
            }
        };
        let before = text.char_indices().take_while(|(offset, _)| offset + 1 < column).count();
        Some(Position { line: index + 1, column: before + 1 })
    }
}

/// Whether a stack trace comes from parsing the source: its first frame names no function.
pub(super) fn is_unparsed(stack: &str) -> bool {
    stack.trim_start().strip_prefix("at ").and_then(|rest| rest.split(':').next()) == Some(FILE)
}

/// Reads `at tick (program:3:5)` or `at program:3:5`.
fn place(frame: &str) -> Option<(usize, usize)> {
    let place = frame.trim_end_matches(')').rsplit([' ', '(']).next()?;
    let (line, column) = place.strip_prefix(FILE)?.strip_prefix(':')?.split_once(':')?;
    Some((line.parse().ok()?, column.parse().ok()?))
}
