//! A status line on standard error.

use std::{
    io::{self, IsTerminal},
    sync::{Arc, Mutex},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish};
use ngram_spatial::tools::Progress;

/// Shows the latest news of long work. On a terminal it is one line, cleared on drop.
#[derive(Clone)]
pub(crate) enum StatusLine {
    Terminal(ProgressBar),
    /// Holds how many tenths of a download had arrived at the last line.
    Log(Arc<Mutex<Option<u64>>>),
}

impl StatusLine {
    pub(crate) fn new() -> Self {
        if io::stderr().is_terminal() {
            Self::Terminal(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear))
        } else {
            Self::Log(Arc::default())
        }
    }

    pub(crate) fn show(&self, Progress { message, bytes }: Progress) {
        match self {
            Self::Terminal(line) => {
                line.enable_steady_tick(Duration::from_millis(100));
                line.set_message(message);
            }
            Self::Log(last) => {
                let tenths = bytes.map(|(done, total)| done * 10 / total.max(1));
                let before = last.lock().map(|mut last| std::mem::replace(&mut *last, tenths));
                if tenths.is_none() || before.ok() != Some(tenths) {
                    eprintln!("{message}");
                }
            }
        }
    }
}
