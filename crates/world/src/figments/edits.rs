//! The edits that the Figment tools make.

use ngram_figment::{behavior, merge, overlay, preset};
use ngram_protocol::{
    figment::{
        Attach, Behavior, BehaviorAction, Definition, PropertyValue, SetPhysics, SetProperties,
        SourceFile, Trigger,
    },
    program::{Program, Status},
    value::{Change, Id},
    wire::{Failure, FailureCode, Millis},
    world::{EntityPatch, Operation},
};

use super::blend_of;
use crate::{
    Actor, Draft, Event, EventKind, World,
    history::Entry,
    refusal::{invalid, still_at, within},
};

impl World {
    /// Drafts the making of a Figment, or a change to one. A new or changed behaviour is paused.
    pub fn draft_attach(&mut self, actor: Actor, attach: &Attach) -> Result<Draft<'_>, Failure> {
        self.draft_once(attach.request_id.as_ref(), attach, |world| {
            let entity = world.entity(&attach.id).map_err(|missing| missing.at("payload.id"))?;
            let current = entity.figment.as_deref().cloned();
            let named = || Definition { title: Some(entity.name.clone()), ..Definition::default() };
            // A source that was taken away stays so, and is not published by surprise.
            let is_new = attach.preset.is_some() || current.is_none();
            let mut base = attach.preset.map(preset).or(current).unwrap_or_else(named);
            if let Some(url) = entity.asset.as_ref().and_then(|asset| blend_of(&asset.url))
                && is_new
            {
                base.source = Change::Set(SourceFile { url, filename: None });
            }
            // With every default given, nothing of an earlier definition is left.
            let definition =
                merge(None, overlay(base, attach.definition.clone().unwrap_or_default()))
                    .map_err(within("payload.definition"))
                    .map_err(still_at(world.revision))?;
            let patch = EntityPatch {
                grabbable: attach.grabbable.or(entity.figment.is_none().then_some(true)),
                physics: attach.physics.clone(),
                figment: Change::Set(definition.into()),
                ..EntityPatch::default()
            };
            world.draft_patch(actor, &attach.id, patch)
        })
    }

    /// Drafts the loss of a definition and its behaviour. The entity and its body stay.
    pub fn draft_detach(&mut self, actor: Actor, id: &Id) -> Result<Draft<'_>, Failure> {
        self.definition(id)?;
        self.draft_patch(actor, id, EntityPatch { figment: Change::Remove, ..Default::default() })
    }

    /// Drafts a change to the body of any entity.
    pub fn draft_physics(&mut self, actor: Actor, set: &SetPhysics) -> Result<Draft<'_>, Failure> {
        let patch = EntityPatch { physics: set.physics.clone(), ..EntityPatch::default() };
        self.draft_once(set.request_id.as_ref(), set, |world| {
            world.draft_patch(actor, &set.id, patch)
        })
    }

    /// Drafts another behaviour. It keeps the feed of the one before, unless it names its own.
    pub fn draft_behavior(
        &mut self,
        actor: Actor,
        id: &Id,
        mut behavior: Behavior,
    ) -> Result<Draft<'_>, Failure> {
        let feed = self.definition(id)?.behavior().and_then(|old| old.data_source.clone());
        behavior.data_source = behavior.data_source.or(feed);
        let given = Definition { behavior: Change::Set(behavior), ..Definition::default() };
        let patch = EntityPatch { figment: Change::Set(given.into()), ..EntityPatch::default() };
        self.draft_patch(actor, id, patch).map_err(|failure| {
            let path = failure.path.as_ref().map(|path| path.replace("definition.behavior.", ""));
            Failure { path, ..failure }
        })
    }

    /// Drafts the pausing, resuming or resetting of a behaviour. Resuming also lets a paused world
    /// run, but wakes no other program.
    pub fn draft_behavior_action(
        &mut self,
        actor: Actor,
        id: &Id,
        action: BehaviorAction,
    ) -> Result<Draft<'_>, Failure> {
        self.definition(id)?;
        let Some(program) = self.programs.get(&behavior::id(id)).map(|it| it.program.clone())
        else {
            let message = format!("\"{id}\" has no behaviour. Give it a source first.");
            return invalid("payload.action", message);
        };
        let mut draft = Draft::new(self, actor);
        match action {
            BehaviorAction::Pause => draft.set_statuses(Some(&program.id), Status::Paused),
            BehaviorAction::Resume => draft = draft.starting(id),
            BehaviorAction::Reset => {
                draft.reinstall(Program { state: None, time: None, ..program })?;
            }
        }
        Ok(draft)
    }

    /// Drafts new values for properties, held or not.
    pub fn draft_properties(
        &mut self,
        actor: Actor,
        SetProperties { id, values }: SetProperties,
    ) -> Result<Draft<'_>, Failure> {
        self.definition(&id)?;
        if values.is_empty() {
            return invalid("payload.values", "Give at least one property and its value.");
        }
        let still = still_at(self.revision);
        let mut draft = Draft::new(self, actor);
        for (name, value) in values {
            let path = format!("payload.values.{name}");
            draft.set_property(&id, name, value).map_err(|failure| still(failure.at(path)))?;
        }
        draft.entry = Entry::Open;
        Ok(draft.revise())
    }

    /// Fires a declared action, and returns its event. A paused behaviour hears it when it resumes.
    pub fn trigger(
        &mut self,
        actor: Actor,
        trigger: Trigger,
        now: Millis,
    ) -> Result<Event, Failure> {
        behavior::check_trigger(self.definition(&trigger.id)?, &trigger)
            .map_err(within("payload"))?;
        let Trigger { id, action, data } = trigger;
        let (target, kind) =
            (Some(id), EventKind::Action { action, data: data.unwrap_or_default() });
        self.announce(now, actor.clone(), target.clone(), kind.clone());
        Ok(Event { sequence: self.events.cursor(), time: now, actor, target, kind })
    }

    /// The first action of the Figment that `hit` belongs to, if there is one.
    pub fn primary_action(&self, hit: &Id) -> Option<Trigger> {
        let (root, definition) = self.figment_of(hit)?;
        let (action, _) = definition.actions.as_ref()?.first()?;
        Some(Trigger { id: root.clone(), action: action.clone(), data: None })
    }

    /// Drafts one patch. A refusal names the fields of a Figment tool.
    fn draft_patch(
        &mut self,
        actor: Actor,
        id: &Id,
        patch: EntityPatch,
    ) -> Result<Draft<'_>, Failure> {
        let operation = Operation::PatchEntity { id: id.clone(), patch: patch.into() };
        self.draft_as(actor, &[operation]).map_err(|failure| {
            let path = failure.path.as_deref().and_then(|path| {
                let field =
                    path.strip_prefix("payload.operations[0]")?.trim_start_matches(".patch");
                Some(format!("payload{}", field.replacen(".figment", ".definition", 1)))
            });
            Failure { path, ..failure }
        })
    }
}

impl Draft<'_> {
    /// Also lets the world run, and with it the behaviour of the Figment `id`.
    pub fn starting(mut self, id: &Id) -> Self {
        self.header_mut().paused = false;
        self.set_statuses(Some(&behavior::id(id)), Status::Running);
        self
    }

    /// Gives a property a value. A refusal blames `id`, `name` or `value`.
    pub(crate) fn set_property(
        &mut self,
        id: &Id,
        name: Id,
        value: PropertyValue,
    ) -> Result<(), Failure> {
        let mut entity = self.entity(id).map_err(|missing| missing.at("id"))?;
        let Some(definition) = &mut entity.figment else {
            return invalid("id", format!("\"{id}\" is not a Figment, so it has no properties."));
        };
        let property = ngram_figment::set_property(definition, &name, value.clone())?;
        if property.editable == Some(false) && matches!(self.actor, Actor::Human | Actor::Hand(_)) {
            let message = format!("Only the agent and the behaviour can change \"{name}\".");
            return Err(Failure::new(FailureCode::Conflict, message).at("name"));
        }
        let value = property.value.clone().unwrap_or(value);
        self.put_entity(id, Some(entity));
        self.prelude.push((id.clone(), EventKind::Property { name, value }));
        Ok(())
    }
}
