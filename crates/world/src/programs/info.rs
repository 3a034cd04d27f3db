//! What can be read of a program.

use std::collections::VecDeque;

use ngram_protocol::{
    program::{Data, DataSource, FeedStatus, LogLine, Rate, SavedProgram, Status},
    value::{Id, Number},
};
use serde::Serialize;

use super::Phase;
use crate::World;

/// How a program stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProgramInfo<'w> {
    /// The program.
    pub id: &'w Id,
    /// What it is doing.
    pub status: Status,
    /// Why it failed.
    pub error: Option<&'w str>,
    #[serde(flatten)]
    pub(crate) details: Option<Details<'w>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<&'w VecDeque<LogLine>>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Details<'w> {
    name: Option<&'w str>,
    entity_ids: &'w [Id],
    params: Option<&'w Data>,
    state: Option<&'w Data>,
    pub(crate) hz: Option<Rate>,
    data_source: Option<&'w DataSource>,
    pub(crate) data_status: Option<&'w FeedStatus>,
    pub(crate) frames: u64,
    time: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'w str>,
}

impl World {
    /// The program that is named, if there is one, or else all, oldest first. Each has its log.
    pub fn programs(&self, only: Option<&Id>, with_source: bool) -> Vec<ProgramInfo<'_>> {
        let selected = self.programs.iter().filter(|it| only.is_none_or(|id| *id == it.program.id));
        selected.filter_map(|saved| self.info(saved, with_source)).collect()
    }

    pub(crate) fn info<'w>(
        &'w self,
        saved: &'w SavedProgram,
        with_source: bool,
    ) -> Option<ProgramInfo<'w>> {
        let SavedProgram { program, status, error } = saved;
        let run = self.runs.by_program.get(&program.id)?;
        let (state, time) = match &run.progress {
            Some((state, time)) => (Some(state), *time),
            None => (program.state.as_ref(), program.time.map_or(0.0, Number::get)),
        };
        Some(ProgramInfo {
            id: &program.id,
            status: if run.phase == Phase::Starting { Status::Starting } else { (*status)? },
            error: error.as_deref(),
            details: Some(Details {
                name: program.name.as_deref(),
                entity_ids: &program.entity_ids,
                params: program.params.as_ref(),
                state,
                hz: program.hz,
                data_source: program.data_source.as_ref(),
                data_status: program.data_source.as_ref().map(|_| &run.feed),
                frames: run.frames,
                time: (time * 1e6).round() / 1e6,
                source: with_source.then_some(&*program.source),
            }),
            log: Some(&run.log).filter(|log| !log.is_empty()),
        })
    }
}
