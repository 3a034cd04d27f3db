//! What a program is told in each step, and what becomes of its answer.

use std::mem;

use ngram_physics::HZ;
use ngram_protocol::{
    program::{
        Cause, DEFAULT_RATE, Data, DataSource, Fault, FeedState, Json, LogLine, Output, Program,
        SavedProgram, Start, Status, Step,
    },
    value::{Id, Number, Text},
    wire::Millis,
};
use sha2::{Digest, Sha256};

use super::{Phase, Run, RunId};
use crate::{Actor, Draft, EventKind, World, limits, tick::Awaited};

pub(super) fn start_of(program: &Program, now: Millis) -> Start {
    let time = program.time.map_or(0.0, Number::get);
    let digest =
        Sha256::new().chain_update(&*program.id).chain_update(time.to_le_bytes()).finalize();
    Start {
        source: program.source.to_string(),
        params: program.params.clone().unwrap_or_default(),
        state: program.state.clone().unwrap_or_default(),
        time,
        epoch: Millis(now.0.saturating_sub((time * 1e3) as u64)),
        seed: digest.iter().take(8).fold(0, |seed, byte| seed << 8 | u64::from(*byte)),
    }
}

pub(super) fn gone(entity: &Id) -> Fault {
    let message = format!(
        "\"{entity}\" is in its scope but not in the world; create it, then resume the program by id"
    );
    Fault::new(Cause::Output, message)
}

/// Ticks from one step to the next.
pub(super) fn period(program: &Program) -> f64 {
    f64::from(HZ) / program.hz.unwrap_or(DEFAULT_RATE).get()
}

impl Run {
    fn write(&mut self, lines: Vec<LogLine>) {
        self.log.extend(lines);
        self.log.drain(..self.log.len().saturating_sub(limits::LOG_LINES));
    }
}

impl World {
    /// The programs that are starting or running, oldest first. Commit their steps in this order.
    pub fn running_programs(&self) -> impl Iterator<Item = RunId> {
        self.programs.iter().filter_map(|saved| {
            let program = &saved.program.id;
            let run = self.runs.by_program.get(program).filter(|run| run.phase != Phase::Off)?;
            Some(RunId { program: program.clone(), number: run.number })
        })
    }

    /// What to evaluate, if the program waits for that.
    pub fn awaited_start(&self, run: &RunId, now: Millis) -> Option<Start> {
        self.runs.by_program.get(&run.program).filter(|it| it.phase == Phase::Starting)?;
        Some(start_of(&self.programs.get(&run.program)?.program, now))
    }

    /// Takes the outcome of a program's first evaluation.
    pub fn finish_start(&mut self, id: &RunId, outcome: Result<Output, Fault>, now: Millis) {
        let (Some(run), Some(saved)) = (self.runs.get_mut(id), self.programs.get(&id.program))
        else {
            return;
        };
        let Output { state, log, .. } = match outcome {
            Ok(output) => output,
            Err(fault) => return self.fail(&id.program, fault, now),
        };
        let program = &saved.program;
        run.write(log);
        (run.phase, run.last, run.due) =
            (Phase::Idle, self.ticks, self.ticks as f64 + period(program));
        run.progress = Some((state, program.time.map_or(0.0, Number::get)));
        run.outdated = program.entity_ids.iter().cloned().collect();
        self.stop_waiting(Awaited::Program(id.program.clone()));
    }

    /// Begins the step of each program that is due and is not still in its last.
    pub fn due_steps(&mut self, now: Millis) -> Vec<(RunId, Step)> {
        let running: Vec<_> = self.running_programs().filter(|_| !self.is_paused()).collect();
        let begin = |id: RunId| {
            let step = self.begin_step(&id)?.map_err(|fault| self.fail(&id.program, fault, now));
            Some((id, step.ok()?))
        };
        running.into_iter().filter_map(begin).collect()
    }

    fn begin_step(&mut self, id: &RunId) -> Option<Result<Step, Fault>> {
        let (ticks, saved) = (self.ticks, self.programs.get(&id.program)?);
        let run =
            self.runs.get_mut(id).filter(|it| it.phase == Phase::Idle && it.due <= ticks as f64)?;
        let (program, period) = (&saved.program, period(&saved.program));
        let dt = ((ticks - run.last) as f64).min(2.0 * period) / f64::from(HZ);
        let recorded = || program.time.map_or(0.0, Number::get);
        let time = run.progress.as_ref().map_or_else(recorded, |(_, time)| *time) + dt;
        let missed = run.due + period <= ticks as f64;
        (run.last, run.due) = (ticks, if missed { ticks as f64 } else { run.due } + period);
        run.phase = Phase::Stepping { time, heard: self.events.cursor() };
        let mut step = Step {
            time,
            dt,
            params: program.params.clone().unwrap_or_default(),
            entities: Vec::new(),
            events: run.inbox.iter().filter_map(|event| Json::of(event).ok()).collect(),
            data: run.data.clone(),
            data_status: run.feed.clone(),
        };

        let mut outdated = mem::take(&mut run.outdated);
        for id in &outdated {
            let Some(row) = self.graph.entities().get(id) else { return Some(Err(gone(id))) };
            let snapshot = Json::of(&self.observed(&row.value, false)).ok();
            step.entities.extend(snapshot.map(|json| (id.clone(), json)));
        }
        // A body can slow down and fall asleep without moving.
        outdated.retain(|id| self.bodies.physics.state(id).is_some_and(|body| !body.sleeping));
        self.runs.get_mut(id)?.outdated = outdated;
        Some(Ok(step))
    }

    /// Commits what a program did in a step, or else ends it.
    pub fn finish_step(&mut self, id: &RunId, outcome: Result<Output, Fault>, now: Millis) {
        let Some(run) = self.runs.get_mut(id) else { return };
        let Phase::Stepping { time, heard } = run.phase else { return };
        let state = outcome.map(|Output { operations, signals, state, log }| {
            run.write(log);
            (operations, signals, state)
        });
        let state = state.and_then(|(operations, signals, state)| {
            self.commit_output(&id.program, operations, signals, now).map(|()| state)
        });
        match (state, self.runs.get_mut(id)) {
            (Ok(state), Some(run)) => {
                (run.phase, run.progress, run.frames) =
                    (Phase::Idle, Some((state, time)), run.frames + 1);
                run.inbox.retain(|event| event.sequence > heard);
            }
            (Ok(_), None) => {}
            (Err(fault), _) => self.fail(&id.program, fault, now),
        }
    }

    /// The feed that a program reads, while it steps.
    pub fn feed(&self, run: &RunId) -> Option<&DataSource> {
        self.programs.get(&run.program).filter(|_| !self.is_paused())?.program.data_source.as_ref()
    }

    /// Takes the outcome of a read of that feed. After a failure the last good value stays.
    pub fn finish_feed(&mut self, id: &RunId, outcome: Result<Data, String>, now: Millis) {
        let Some(Run { data, feed, .. }) = self.runs.get_mut(id) else { return };
        feed.checked_at = now;
        (feed.status, feed.error) = match outcome {
            Ok(value) => {
                (*data, feed.received_at) = (Json::of(&value).ok(), now);
                (FeedState::Ready, String::new())
            }
            Err(error) => (FeedState::Error, Text::<240>::truncated(&error).into()),
        };
    }

    fn fail(&mut self, id: &Id, mut fault: Fault, now: Millis) {
        self.settle_program(id);
        let (Some(run), Some(old)) = (self.runs.by_program.get_mut(id), self.programs.get(id))
        else {
            return;
        };
        run.write(mem::take(&mut fault.log));
        // Otherwise the event that it failed on would fail it again when it is resumed.
        run.inbox.clear();
        let error = fault.to_string();
        let (status, program) = (Some(Status::Failed), old.program.clone());
        let mut draft = Draft::passing(self, Actor::Runtime);
        draft.put_program(id, Some(SavedProgram { program, status, error: Some(error.clone()) }));
        draft.sequel = Some((id.clone(), EventKind::ProgramFailed { error }));
        draft.commit_later(1, now);
    }
}
