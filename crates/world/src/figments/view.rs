//! A Figment as a reader is shown it.

use std::mem;

use ngram_figment::behavior;
use ngram_protocol::{
    figment::Definition,
    program::{DataSource, FeedStatus, LogLine, Rate, Status},
    value::{Change, Id},
    wire::Failure,
    world::Body,
};
use serde::Serialize;

use crate::{Live, World};

/// A definition, with the length of its behaviour's source in place of that text.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ObservedFigment {
    /// It has its behaviour only if the source was asked for.
    #[serde(flatten)]
    definition: Definition,
    #[serde(skip_serializing_if = "Option::is_none")]
    behavior: Option<Summary>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    hz: Option<Rate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_source: Option<DataSource>,
    source_chars: usize,
}

impl ObservedFigment {
    pub(crate) fn new(definition: &Definition, with_source: bool) -> Self {
        let mut definition = definition.clone();
        let behavior = match mem::take(&mut definition.behavior) {
            Change::Set(behavior) if !with_source => Some(Summary {
                hz: behavior.hz,
                data_source: behavior.data_source,
                source_chars: behavior.source.map_or(0, |source| source.chars().count()),
            }),
            whole => {
                definition.behavior = whole;
                None
            }
        };
        Self { definition, behavior }
    }
}

/// An entity as a Figment.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FigmentView<'w> {
    /// Where it and its anchors are.
    #[serde(flatten)]
    pub live: Live<'w>,
    /// Its definition, unless it is a plain entity.
    pub definition: Option<ObservedFigment>,
    /// Its body.
    pub physics: Option<&'w Body>,
    /// How its behaviour stands, if it has one.
    pub behavior: Option<BehaviorInfo<'w>>,
}

/// How a behaviour stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BehaviorInfo<'w> {
    /// The id of its program.
    pub id: &'w Id,
    /// What it is doing.
    pub status: Status,
    /// How many steps it has taken.
    pub frames: u64,
    /// Why it failed.
    pub error: Option<&'w str>,
    /// Steps a second.
    pub hz: Option<Rate>,
    /// How the reading of its feed stands, if it has one.
    pub data_status: Option<&'w FeedStatus>,
    /// What it last wrote to `console`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<&'w LogLine>,
}

impl World {
    /// One entity as a Figment, whether or not it is one.
    pub fn figment(&self, id: &Id, with_source: bool) -> Result<FigmentView<'_>, Failure> {
        let entity = &self.graph.entity(id).map_err(|missing| missing.at("payload.id"))?.value;
        Ok(FigmentView {
            live: self.live(entity),
            definition: entity.figment.as_deref().map(|it| ObservedFigment::new(it, with_source)),
            physics: entity.physics.as_ref(),
            behavior: self.behavior(id),
        })
    }

    /// Every Figment, in the order of their ids.
    pub fn figments(&self, with_source: bool) -> Vec<FigmentView<'_>> {
        self.graph.figments().filter_map(|id| self.figment(id, with_source).ok()).collect()
    }

    /// How the behaviour of the Figment `id` stands, if it has one.
    pub fn behavior(&self, id: &Id) -> Option<BehaviorInfo<'_>> {
        let info = self.info(self.programs.get(&behavior::id(id))?, false)?;
        let details = info.details?;
        Some(BehaviorInfo {
            id: info.id,
            status: info.status,
            frames: details.frames,
            error: info.error,
            hz: details.hz,
            data_status: details.data_status,
            log: info.log.into_iter().flatten().collect(),
        })
    }
}
