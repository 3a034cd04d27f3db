//! `ask`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use ngram_spatial::{Builder, Listen, Shared, protocol::Action, tools::Progress};

use crate::{call, progress::StatusLine};

/// Takes one turn. The answer goes to standard output, and the way there to standard error.
pub(crate) async fn turn(text: String, builder: Builder, listen: Listen) -> Result<ExitCode> {
    let text = match &*text {
        "-" => {
            String::from_utf8(call::read(io::stdin())?).context("standard input is not UTF-8")?
        }
        _ => text,
    };
    ensure!(!text.trim().is_empty(), "the text is empty, so there is nothing to answer");
    call::in_passing(builder, listen, async |shared: &Shared| {
        let answer = {
            let line = StatusLine::new();
            let show = |message| line.show(Progress { message, bytes: None });
            shared.ask(&text, &|action| news(action).into_iter().for_each(show)).await
        };
        let answer = answer.map_err(anyhow::Error::msg)?;
        if !answer.is_empty() {
            writeln!(io::stdout(), "{}", printable(&answer))?;
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

fn news(action: Action) -> Option<String> {
    Some(printable(&match action {
        Action::Speak { text, .. } | Action::SetAgentState { message: Some(text), .. } => text,
        Action::SetAgentState { tool: Some(tool), .. } => tool.name,
        Action::ContextStatus(status) => {
            let (before, after) = status.messages_before.zip(status.messages_after)?;
            format!("The history was shortened from {before} messages to {after}.")
        }
        _ => return None,
    }))
}

/// A model's words must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && !"\n\t".contains(it), "")
}
