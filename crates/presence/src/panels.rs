//! Things to read: panels and the terminal.

use std::collections::VecDeque;

use ngram_protocol::{
    Action, did_you_mean,
    program::Data,
    wire::{Failure, FailureCode, Open, Panel, PanelType, Placement},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    body::point,
    check::{invalid, known, refusal, stated, within},
    limits,
    outcome::{DONE, Handled, Outcome},
};

/// Everything that is up to be read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Panels {
    /// The open panels, in the order that they were opened.
    pub open: Vec<ShownPanel>,
    /// What the terminal shows, oldest first. It is closed while this is empty.
    pub terminal: VecDeque<TerminalEntry>,
}

/// An open panel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShownPanel {
    /// The panel as it was given.
    #[serde(flatten)]
    pub panel: Panel,
    /// The last message to an app panel.
    pub data: Option<Data>,
}

/// One write to the terminal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TerminalEntry {
    /// A line shown as input.
    pub command: Option<String>,
    /// Text shown as output.
    pub output: Option<String>,
    /// What produced it.
    pub tool: Option<String>,
    /// Whether it is shown as an error.
    pub error: bool,
}

impl TerminalEntry {
    fn bytes(&self) -> usize {
        [&self.command, &self.output, &self.tool].into_iter().flatten().map(String::len).sum()
    }
}

impl Panels {
    pub(crate) fn act(&mut self, action: &Action) -> Handled {
        Ok(Some(match action {
            Action::ShowPanel { panel } => self.show(panel)?,
            Action::HidePanel { panel_id: None } => {
                self.open.clear();
                DONE
            }
            Action::HidePanel { panel_id: Some(id) } => {
                self.open.remove(self.find(id)?);
                DONE
            }
            Action::UpdateAppPanel { panel_id, data } => {
                let index = self.find(panel_id)?;
                if self.open[index].panel.r#type != Open::Known(PanelType::App) {
                    let reason = "Only a panel of type app takes messages. Show this one again.";
                    return Err(invalid("panel_id", reason));
                }
                self.open[index].data = Some(data.clone());
                Outcome::Shown
            }
            Action::TerminalOutput { command, output, tool, error, clear } => {
                if *clear == Some(true) {
                    self.terminal.clear();
                }
                let [command, output, tool] = [command, output, tool].map(stated);
                self.write(TerminalEntry { command, output, tool, error: *error == Some(true) })
            }
            _ => return Ok(None),
        }))
    }

    fn show(&mut self, panel: &Panel) -> Result<Outcome, Failure> {
        known("panel_type", &panel.r#type)?;
        if let Some(Placement::Point(position)) = &panel.position {
            point("position", position)?;
        }
        for (field, metres) in [("width", panel.width), ("height", panel.height)] {
            metres.map(|metres| within(field, metres, 0.01..=100.0)).transpose()?;
        }
        let shown = ShownPanel {
            panel: Panel { title: stated(&panel.title), ..panel.clone() },
            data: None,
        };
        match self.open.iter().position(|open| open.panel.id == panel.id) {
            Some(index) => self.open[index] = shown,
            None if self.open.len() < limits::PANELS => self.open.push(shown),
            None => {
                let reason = format!(
                    "{} panels are open, which is the limit. Hide one, or reuse its id. {}",
                    limits::PANELS,
                    self.listing()
                );
                return Err(refusal(FailureCode::LimitExceeded, reason));
            }
        }
        Ok(Outcome::Shown)
    }

    fn write(&mut self, entry: TerminalEntry) -> Outcome {
        if entry.command.is_none() && entry.output.is_none() {
            return DONE;
        }
        self.terminal.push_back(entry);
        let mut bytes: usize = self.terminal.iter().map(TerminalEntry::bytes).sum();
        while bytes > limits::TERMINAL_BYTES || self.terminal.len() > limits::TERMINAL_ENTRIES {
            bytes -= self.terminal.pop_front().map_or(bytes, |oldest| oldest.bytes());
        }
        Outcome::Shown
    }

    fn find(&self, id: &str) -> Result<usize, Failure> {
        self.ids().position(|open| open == id).ok_or_else(|| {
            let reason = format!(
                "No panel {id:?} is open.{} {}",
                did_you_mean(id, self.ids()),
                self.listing()
            );
            refusal(FailureCode::NotFound, reason).at("panel_id")
        })
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        self.open.iter().map(|open| &*open.panel.id)
    }

    fn listing(&self) -> String {
        let ids: Vec<_> = self.ids().map(|id| format!("{id:.80}")).collect();
        format!("Open panels: {}.", if ids.is_empty() { "none".into() } else { ids.join(", ") })
    }
}
