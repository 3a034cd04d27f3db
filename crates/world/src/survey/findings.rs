//! Chooses which faults to tell of, and looks for them in an edit.

use std::{collections::HashMap, sync::Arc};

use indexmap::IndexSet;
use ngram_measure::{Budget, Fault, Flaw, Inspection, Scene, Scope};
use ngram_model::Bounds;
use ngram_protocol::{
    value::Id,
    world::{Entity, FindingKind, Findings},
};

use super::{index::Refreshed, specimen::Specimen, units, wording};
use crate::{Delta, Draft, LoadStatus, World};

/// The most findings in one list, and of one kind in it.
const LISTED: usize = 8;
const ALIKE: usize = 4;
/// The steps that an edit's findings may take, about 15 ms, and more for each entity in it.
pub(super) const EDIT_STEPS: u64 = 1_000_000;
const ENTITY_STEPS: u64 = 1_000;

/// What to check, less the assets whose form is not known.
#[derive(Debug)]
pub(super) struct Checklist {
    entities: Vec<Arc<Entity>>,
    unloaded: Vec<Id>,
    /// Whether something may yet appear under what floats.
    is_loading: bool,
}

impl Checklist {
    pub(super) fn new(world: &World, mut entities: Vec<Arc<Entity>>) -> Self {
        let unloaded = entities.extract_if(.., |entity| !world.is_shown_as_written(entity));
        let unloaded: Vec<_> = unloaded.map(|entity| entity.id.clone()).collect();
        let is_drafted = |id: &Id| world.load_status(id).0 == LoadStatus::Ready;
        let is_loading = world.awaited_files().next().is_some() || unloaded.iter().any(is_drafted);
        Self { entities, unloaded, is_loading }
    }

    pub(super) fn check(
        &self,
        scene: &Scene<Specimen>,
        vacated: &[Bounds],
        scope: Scope,
        budget: &Budget,
    ) -> Findings {
        let ids = || self.entities.iter().map(|entity| entity.id.as_str());
        let Inspection { mut faults, complete } = scene.inspect(ids(), vacated, scope, budget);
        let all = faults.len();
        faults.retain(|fault| !self.is_loading || kind(fault) != FindingKind::Floating);
        let is_unsure = faults.len() < all;

        let mut findings = units::mistakes(ids().filter_map(|id| scene.get(id)));
        let total = findings.len() + faults.len();
        findings.truncate(ALIKE);
        findings.extend(ranked(faults).take(LISTED).map(|it| wording::finding(kind(&it), &it)));
        findings.truncate(LISTED);
        let unlisted = total - findings.len();
        let further = match scope {
            Scope::Placement => "ar_world measure checks more.",
            Scope::Parts => "Measure again, or name fewer entities.",
        };

        let notes = [
            (unlisted > 0).then(|| format!("{unlisted} more are not listed.")),
            (!findings.is_empty()).then(|| {
                "If one is deliberate, tag the entity \"intended\" (in Blender, set that custom \
                property on the object)."
                    .into()
            }),
            self.unloaded.first().map(|id| {
                let more = if self.unloaded.len() > 1 { " and others" } else { "" };
                format!(
                    "Not loaded, so not checked: \"{id}\"{more}. ar_world measure waits for it."
                )
            }),
            is_unsure.then(|| "What floats is not listed while a file is loading.".into()),
            (!complete).then(|| format!("There was too much to check it all. {further}")),
        ];
        let note = notes.into_iter().flatten().reduce(|all, next| format!("{all} {next}"));
        Findings { findings, findings_note: note }
    }
}

fn kind(fault: &Fault<Specimen>) -> FindingKind {
    match fault.flaw {
        Flaw::Floating { .. } => FindingKind::Floating,
        Flaw::Overlap(_) => FindingKind::Overlap,
        Flaw::BelowFloor => FindingKind::BelowFloor,
        Flaw::Buried(_) => FindingKind::Buried,
        Flaw::Inverted { .. } => FindingKind::Inverted,
    }
}

/// What has just changed comes first, then the kinds in their order, then the larger.
fn ranked(mut faults: Vec<Fault<Specimen>>) -> impl Iterator<Item = Fault<Specimen>> {
    let class = |fault: &Fault<Specimen>| (!fault.fresh, kind(fault) as u8);
    faults.sort_by(|a, b| class(a).cmp(&class(b)).then(b.metres.total_cmp(&a.metres)));
    let mut counts = HashMap::new();
    faults.into_iter().filter(move |fault| {
        *counts.entry(kind(fault) as u8).and_modify(|count| *count += 1).or_insert(1) <= ALIKE
    })
}

impl Draft<'_> {
    /// Adds to the receipt what seems wrong with the entities that it makes, moves or reshapes, and
    /// with those that rested on them. The work is bounded, and a repeated request does none.
    pub fn inspected(mut self) -> Self {
        let Some(request) = &mut self.request else { return self };
        let changed = self.own.entities.iter().filter(|(_, delta)| shows(delta));
        let changed: IndexSet<_> = changed.map(|(id, _)| id.clone()).collect();
        self.world.index.stir_all(&self.own);
        let (scene, Refreshed { entities, vacated }) = self.world.scene(&changed);
        // The draft may yet be dropped.
        self.world.index.stir_all(&self.own);

        let budget = Budget::new(EDIT_STEPS + ENTITY_STEPS * entities.len() as u64);
        self.receipt.findings = Some(Checklist::new(self.world, entities).check(
            &scene,
            &vacated,
            Scope::Placement,
            &budget,
        ));
        request.receipt = self.receipt.clone();
        self
    }
}

/// Whether a change can bring a fault about, as a new colour cannot.
fn shows(delta: &Delta<Entity>) -> bool {
    let (Some(old), Some(new)) = (&delta.before, &delta.after) else { return true };
    let mode = |entity: &Entity| entity.physics.as_ref().map(|body| body.mode);
    !delta.lives_on()
        || (&old.geometry, &old.asset, &old.parent) != (&new.geometry, &new.asset, &new.parent)
        || (&old.transform, old.visible, &old.tags) != (&new.transform, new.visible, &new.tags)
        || mode(old) != mode(new)
}
