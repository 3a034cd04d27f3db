//! Installing, pausing, resuming and removing programs.

use indexmap::IndexSet;
use ngram_figment::behavior;
use ngram_protocol::{
    program::{self, DEFAULT_RATE, Data, Fault, Output, Program, SavedProgram, Start, Status},
    value::{Id, Number, Text},
    wire::{Failure, FailureCode, Millis},
};

use super::{RunId, steps::start_of};
use crate::{
    Actor, Draft, Edit, EventKind, Row, World,
    changes::record,
    limits,
    refusal::{invalid, missing, still_at, within},
};

/// A program that has passed its checks, and whose source is being evaluated.
#[derive(Debug)]
pub struct Install {
    program: Program,
    number: u64,
}

impl World {
    /// Checks a program, and returns what to evaluate. An earlier one of its id runs on meanwhile.
    pub fn begin_install(
        &mut self,
        program: Program,
        now: Millis,
    ) -> Result<(Install, Start), Failure> {
        let owner = self.owner_of(&program.id).or_else(|| behavior::owner(&program));
        check_plain(owner, "payload.program.id")?;
        let mut trial = Draft::passing(self, Actor::Agent);
        trial.install(program.clone()).map_err(within("payload.program"))?;
        drop(trial);
        let number = self.runs.next_number();
        self.runs.installing.insert(program.id.clone(), number);
        if self.runs.installing.len() > limits::PROGRAMS {
            self.runs.installing.shift_remove_index(0);
        }
        let start = start_of(&program, now);
        Ok((Install { program, number }, start))
    }

    /// Swaps the program in, running, if its source started and `store` keeps it.
    pub fn finish_install(
        &mut self,
        Install { program, number }: Install,
        outcome: Result<Output, Fault>,
        now: Millis,
        store: impl FnOnce(&Edit) -> Result<(), Failure>,
    ) -> Result<RunId, Failure> {
        let id = program.id.clone();
        if self.runs.installing.get(&id) != Some(&number) {
            let message = format!("\"{id}\" was paused, removed or replaced while it started.");
            return Err(Failure::new(FailureCode::Cancelled, message));
        }
        self.runs.cancel_installs(Some(&id));
        let output = outcome.map_err(|fault| {
            let event = EventKind::ProgramFailed { error: fault.to_string() };
            self.announce(now, Actor::Runtime, Some(id.clone()), event);
            let message = format!("The program did not start: {fault}. Nothing was installed.");
            Failure::new(FailureCode::InvalidArgument, message).at("payload.program.source")
        })?;
        let mut draft = Draft::new(self, Actor::Agent);
        let program = Program { state: Some(output.state.clone()), ..program };
        draft.install(program).map_err(within("payload.program"))?;
        draft.undoable().commit_with(now, store)?;

        let number = self.runs.by_program.get(&id).map_or(number, |run| run.number);
        let run = RunId { program: id, number };
        self.finish_start(&run, Ok(output), now);
        Ok(run)
    }

    /// Drafts the pausing or resuming of one program, or of all. One that has failed stays so,
    /// unless it is resumed by name.
    pub fn draft_program_pause(
        &mut self,
        id: Option<&Id>,
        paused: bool,
    ) -> Result<Draft<'_>, Failure> {
        let mut draft = self.draft_for_programs(id)?;
        draft.set_statuses(id, if paused { Status::Paused } else { Status::Running });
        Ok(draft)
    }

    /// Drafts the removal of one program, or of all but the behaviours of Figments.
    pub fn draft_program_removal(&mut self, id: Option<&Id>) -> Result<Draft<'_>, Failure> {
        check_plain(id.and_then(|id| self.owner_of(id)), "payload.id")?;
        self.runs.cancel_installs(id);
        let mut draft = self.draft_for_programs(id)?;
        for SavedProgram { program, .. } in draft.selected(id) {
            if behavior::owner(&program).is_none() {
                draft.put_program(&program.id, None);
            }
        }
        Ok(draft.undoable())
    }

    /// Drafts new parameters for a program, from its next step.
    pub fn draft_parameters(&mut self, id: &Id, params: Data) -> Result<Draft<'_>, Failure> {
        check_plain(self.owner_of(id), "payload.id")?;
        check_size("payload.params", Some(&params))?;
        let mut draft = self.draft_for_programs(Some(id))?;
        for mut saved in draft.selected(Some(id)) {
            saved.program.params = Some(params.clone());
            draft.put_program(id, Some(saved));
        }
        Ok(draft)
    }

    /// The Figment whose behaviour a program is, if it is one.
    pub(super) fn owner_of(&self, program: &Id) -> Option<Id> {
        behavior::owner(&self.programs.get(program)?.program)
    }

    fn draft_for_programs(&mut self, id: Option<&Id>) -> Result<Draft<'_>, Failure> {
        if let Some(id) = id.filter(|id| self.programs.get(id).is_none()) {
            let known = self.programs.iter().map(|saved| saved.program.id.as_str());
            return Err(still_at(self.revision)(missing("program", id, known).at("payload.id")));
        }
        Ok(Draft::new(self, Actor::Agent))
    }

    /// Brings a program's record up to the state and clock that it has reached.
    pub(super) fn settle_program(&mut self, id: &Id) {
        let progress = self.runs.by_program.get_mut(id).and_then(|run| run.progress.take());
        let (Some((state, time)), Some(old)) = (progress, self.programs.get(id)) else { return };
        let mut saved = (**old).clone();
        (saved.program.state, saved.program.time) = (Some(state), Some(Number::clamped(time)));
        let row = Some(Row { serial: old.serial, value: saved.into() });
        record(&mut self.backlog.programs, id, self.programs.put(id, row.clone()), row);
    }

    pub(crate) fn settle_programs(&mut self) {
        let ahead = self.runs.by_program.iter().filter(|(_, run)| run.progress.is_some());
        let ids: Vec<_> = ahead.map(|(id, _)| id.clone()).collect();
        ids.iter().for_each(|id| self.settle_program(id));
    }
}

impl Draft<'_> {
    /// Also removes the programs that have nothing left in their scope.
    pub fn without_idle_programs(mut self) -> Self {
        for SavedProgram { program, .. } in self.selected(None) {
            if program.entity_ids.iter().all(|id| self.graph().entities().get(id).is_none()) {
                self.put_program(&program.id, None);
            }
        }
        self
    }

    /// Puts a program, running, in the place of any with its id.
    pub(crate) fn install(&mut self, program: Program) -> Result<(), Failure> {
        for (index, id) in program.entity_ids.iter().enumerate() {
            self.graph().entity(id).map_err(|it| it.at(format!("entityIds[{index}]")))?;
        }
        self.put_program(&program.id, None);
        self.add_program(program, Status::Running, None)
    }

    /// Adds a program paused, or failed if its scope is not all there.
    pub(crate) fn import_program(&mut self, saved: SavedProgram) -> Result<(), Failure> {
        let SavedProgram { program, status, error } = saved;
        if self.world().programs.get(&program.id).is_some() {
            return invalid("id", format!("Two programs are called \"{}\".", program.id));
        }
        let gone = program.entity_ids.iter().find(|id| self.graph().entities().get(id).is_none());
        match (status, gone.map(super::steps::gone)) {
            (Some(Status::Failed), _) => {
                let error = error.map(|error| Text::<300>::truncated(&error).into());
                self.add_program(program, Status::Failed, error)
            }
            (_, Some(fault)) => self.add_program(program, Status::Failed, Some(fault.to_string())),
            (_, None) => self.add_program(program, Status::Paused, None),
        }
    }

    fn add_program(
        &mut self,
        given: Program,
        status: Status,
        error: Option<String>,
    ) -> Result<(), Failure> {
        check_size("params", given.params.as_ref())?;
        check_size("state", given.state.as_ref())?;
        if let Some(Err(rule)) = given.data_source.as_ref().map(|feed| feed.check()) {
            return invalid("dataSource.url", rule);
        }
        let scope: IndexSet<_> = given.entity_ids.iter().cloned().collect();
        let program = Program {
            name: given.name.or_else(|| Some(Text::truncated(&given.id))),
            entity_ids: Vec::from_iter(scope).try_into().unwrap_or(given.entity_ids),
            params: given.params.or(Some(Data::new())),
            state: given.state.or(Some(Data::new())),
            hz: given.hz.or(Some(DEFAULT_RATE)),
            time: given.time.or(Some(Number::clamped(0.0))),
            ..given
        };
        self.put_program(
            &program.id.clone(),
            Some(SavedProgram { program, status: Some(status), error }),
        );
        self.check_program_count()
    }

    pub(crate) fn check_program_count(&self) -> Result<(), Failure> {
        if self.world().programs.len() <= limits::PROGRAMS {
            return Ok(());
        }
        let message = format!("A world holds {} programs. Remove some first.", limits::PROGRAMS);
        Err(Failure::new(FailureCode::LimitExceeded, message))
    }

    pub(crate) fn set_statuses(&mut self, only: Option<&Id>, status: Status) {
        if status == Status::Paused {
            self.cancel_installs(only);
        }
        let revives = only.is_some() && status == Status::Running;
        for saved in self.selected(only) {
            if saved.status != Some(status) && (saved.status != Some(Status::Failed) || revives) {
                let id = saved.program.id.clone();
                self.put_program(
                    &id,
                    Some(SavedProgram { status: Some(status), error: None, ..saved }),
                );
            }
        }
    }

    fn selected(&self, only: Option<&Id>) -> Vec<SavedProgram> {
        let all = self.world().programs.iter();
        all.filter(|it| only.is_none_or(|id| *id == it.program.id))
            .map(|it| (**it).clone())
            .collect()
    }
}

fn check_size(field: &str, data: Option<&Data>) -> Result<(), Failure> {
    let sized = data.map_or(Ok(()), |data| program::check_size(data, limits::STATE_CHARS));
    sized.map_err(|failure| failure.at(field))
}

/// A behaviour follows its Figment's definition, so the commands for programs leave it as it is.
fn check_plain(owner: Option<Id>, field: &str) -> Result<(), Failure> {
    let advice =
        "Change it with ar_figment_behavior, or remove it with behavior: null in ar_figment.";
    owner.map_or(Ok(()), |root| {
        invalid(field, format!("That is the behaviour of \"{root}\". {advice}"))
    })
}
