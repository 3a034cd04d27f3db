//! Bounds what a program logs.

use ngram_protocol::{
    limits::{LOG_LINE_CHARS, STEP_LOG_LINES},
    program::{Level, LogLine},
};

/// The log of one step.
#[derive(Default)]
pub(super) struct Log {
    lines: Vec<LogLine>,
    left_out: usize,
}

impl Log {
    pub(super) fn push(&mut self, level: Level, text: &str) {
        if self.lines.len() == STEP_LOG_LINES {
            self.left_out += 1;
        } else if text.chars().nth(LOG_LINE_CHARS).is_some() {
            let text = text.chars().take(LOG_LINE_CHARS - 1).chain(['…']).collect();
            self.lines.push(LogLine { level, text });
        } else {
            self.lines.push(LogLine { level, text: text.into() });
        }
    }

    /// The lines, and one more if some were left out.
    pub(super) fn finish(mut self) -> Vec<LogLine> {
        if self.left_out > 0 {
            let text = format!("… and {} more in this step", self.left_out);
            self.lines.push(LogLine { level: Level::Warn, text });
        }
        self.lines
    }
}
