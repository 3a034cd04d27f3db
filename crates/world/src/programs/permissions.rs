//! What a program may do to the world.

use ngram_figment::{behavior, limits::STEP_SIGNALS};
use ngram_protocol::{
    program::{Cause, Fault, Signal},
    value::Id,
    wire::{Failure, Millis},
    world::{EntityPatch, Operation},
};

use super::steps::period;
use crate::{Actor, Draft, EventKind, World, batch};

/// A kinematic body that a program moves glides until the next step, so that its load is not thrown
/// off, but trails what is drawn by no more than this.
const GLIDE_TICKS: u32 = 6;

impl World {
    /// Commits a step's operations as one edit, less those that would take from a person's hand.
    pub(super) fn commit_output(
        &mut self,
        program: &Id,
        operations: Vec<Operation>,
        signals: Vec<Signal>,
        now: Millis,
    ) -> Result<(), Fault> {
        let (mut kept, mut places) = (Vec::new(), Vec::new());
        for (index, operation) in operations.into_iter().enumerate() {
            let blame =
                |reason| Fault::new(Cause::Output, format!("operations[{index}]: {reason}"));
            if self.permits(program, &operation).map_err(blame)? {
                kept.push(operation);
                places.push(index);
            }
        }
        self.check_signals(program, &signals)
            .map_err(|reason| Fault::new(Cause::Output, reason))?;
        let period = self.programs.get(program).map_or(1.0, |saved| period(&saved.program));
        let mut draft = Draft::passing(self, Actor::Program(program.clone()));
        draft.overrides_holds = true;
        batch::run(&mut draft, &kept).map_err(|failure| refused(failure, &places))?;
        let event = |Signal { id, name, data }| (id, EventKind::Signal { name, data });
        draft.prelude.extend(signals.into_iter().map(event));
        draft.commit_later(GLIDE_TICKS.min(period.ceil() as u32), now);
        Ok(())
    }

    fn check_signals(&self, program: &Id, signals: &[Signal]) -> Result<(), String> {
        if signals.len() > STEP_SIGNALS {
            return Err(format!("a step may send {STEP_SIGNALS} signals, not {}", signals.len()));
        }
        signals.iter().try_for_each(|Signal { id, name, data }| {
            self.check_owner(program, id)?;
            behavior::check_data(data)
                .map_err(|failure| format!("the signal \"{name}\": {failure}"))
        })
    }

    fn check_owner(&self, program: &Id, root: &Id) -> Result<(), String> {
        if self.owner_of(program).as_ref() == Some(root) {
            return Ok(());
        }
        Err(format!("only the behaviour of \"{root}\" may set its properties or signal from it"))
    }

    /// Whether to carry the operation out or to drop it, or else why it is forbidden.
    fn permits(&self, program: &Id, operation: &Operation) -> Result<bool, String> {
        let is_free = |id: &Id| {
            if !self.runs.has_in_scope(program, id) {
                return Err(format!("\"{id}\" is not in the program's entityIds"));
            }
            Ok(self.check_free(id).is_ok())
        };
        match operation {
            Operation::PatchEntity { id, patch } => {
                let EntityPatch { name, parent, tags, figment, asset, grabbable, .. } = &**patch;
                let given = [name.is_some(), tags.is_some(), asset.is_some(), grabbable.is_some()];
                if given.contains(&true) || !parent.is_keep() || !figment.is_keep() {
                    let allowed =
                        "transform, material, geometry, control, text, visible and physics";
                    return Err(format!("a program may patch only {allowed}"));
                }
                let only_looks = patch.transform.is_none()
                    && patch.geometry.is_none()
                    && patch.physics.is_keep();
                Ok(is_free(id)? || only_looks)
            }
            Operation::Impulse { id, .. } => is_free(id),
            Operation::Motor { id, .. } => {
                let joint = self.graph.joint(id).map_err(|missing| missing.message)?;
                Ok(is_free(&joint.a)? & is_free(&joint.b)?)
            }
            Operation::SetProperty { id, .. } => self.check_owner(program, id).map(|()| true),
            _ => Err("a program may emit only entity.patch, body.impulse and joint.motor".into()),
        }
    }
}

/// Names the operation by its place among all that were emitted.
fn refused(Failure { path, message, .. }: Failure, places: &[usize]) -> Fault {
    let path = path.as_deref().and_then(|path| {
        let (index, field) = path.strip_prefix("payload.operations[")?.split_once(']')?;
        Some(format!("operations[{}]{field}", places.get(index.parse::<usize>().ok()?)?))
    });
    Fault::new(Cause::Output, format!("{}: {message}", path.as_deref().unwrap_or("operations")))
}
