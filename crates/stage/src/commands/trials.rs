//! Trial runs. Each is a stage of its own around a copy of the world, with no store and no audience.

use std::{sync::Arc, time::Duration};

use ngram_model::{Bounds, glam::Vec3};
use ngram_protocol::{
    wire::{Failure, FailureCode},
    world::{Apply, Findings, Simulate},
};
use ngram_world::{Actor, HZ, trial::Trial};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::{LOAD_PATIENCE, measuring};
use crate::{
    audience::{Audience, Consent, if_permitted},
    capture::{Frame, filmstrip},
    clock,
    shared::{Shared, State},
};

/// The real time that a trial may take, with its wait for the one before.
const PATIENCE: Duration = Duration::from_secs(30);
/// Ticks from one look at the copy to the next.
const STRIDE: u32 = 3;
/// The pictures in a filmstrip.
const FRAMES: usize = 6;

/// Dropping it ends the copy's programs and loads.
struct Copy(Arc<Shared>);

impl Drop for Copy {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Moments at even intervals of a run whose length is not yet known.
struct Reel {
    frames: Vec<Frame>,
    /// Looks from one frame to the next, and looks so far.
    interval: usize,
    looks: usize,
}

impl Reel {
    fn look(&mut self, frame: impl FnOnce() -> Frame) {
        if self.looks.is_multiple_of(self.interval) {
            self.frames.push(frame());
        }
        self.looks += 1;
        if self.frames.len() == 4 * FRAMES {
            self.frames = self.frames.drain(..).step_by(2).collect();
            self.interval *= 2;
        }
    }

    fn cut(self, last: Frame) -> Vec<Frame> {
        let count = self.frames.len();
        let is_chosen = |index| (0..FRAMES - 1).any(|slot| slot * count / (FRAMES - 1) == index);
        let chosen = self.frames.into_iter().enumerate().filter(|(index, _)| is_chosen(*index));
        chosen.map(|(_, frame)| frame).chain([last]).collect()
    }
}

struct Run {
    trial: Trial,
    reel: Option<Reel>,
}

impl Run {
    fn frame(trial: &Trial, state: &State) -> Frame {
        Frame::take(state, format!("{} s", trial.seconds(&state.world)))
    }

    /// Says whether anything more can happen.
    fn look(&mut self, state: &State) -> bool {
        self.trial.watch(&state.world);
        self.reel.iter_mut().for_each(|reel| reel.look(|| Self::frame(&self.trial, state)));
        state.world.is_active()
    }
}

pub(super) async fn simulate(shared: &Arc<Shared>, query: Simulate) -> Result<Value, Failure> {
    let deadline = Instant::now() + PATIENCE;
    let prepared = timeout_at(deadline, async {
        let only = shared.trials.lock().await;
        shared.await_fresh_loads(LOAD_PATIENCE).await;
        Ok::<_, Failure>((only, prepare(shared, &query).await?))
    });
    let (_only, (Copy(copy), findings)) = &prepared.await.map_err(|_| {
        let message = "The trial could not begin: another still runs, or a file is still loading. \
            The world is untouched. Try again.";
        Failure::new(FailureCode::Unavailable, message)
    })??;

    let Simulate { seconds, ids, filmstrip: films, .. } = query;
    let trial = copy.peek(move |state| Trial::begin(&state.world, ids.as_deref())).await?;
    let reel = (films == Some(true)).then(|| Reel { frames: Vec::new(), interval: 1, looks: 0 });
    let mut run = Run { trial, reel };
    let (mut left, mut is_active) = ((seconds.get() * f64::from(HZ)).round() as u32, true);
    let mut is_late = false;
    while is_active && left > 0 && !is_late {
        (is_active, run) = copy.peek(move |state| (run.look(state), run)).await;
        is_late = timeout_at(deadline, clock::advance(copy, left.min(STRIDE))).await.is_err();
        left = left.saturating_sub(STRIDE);
    }

    let (mut report, film) = copy
        .peek(move |state| {
            let Run { mut trial, reel } = run;
            trial.watch(&state.world);
            let film =
                reel.map(|reel| (reel.cut(Run::frame(&trial, state)), trial.focus(&state.world)));
            (trial.report(&mut state.world), film)
        })
        .await;
    let mut notes = Vec::from_iter(report.note.take());
    if is_late {
        notes.push(format!("It was cut short after {} s of real time.", PATIENCE.as_secs()));
    }
    let mut result = json!(report);
    if let Value::Object(findings) = json!(findings) {
        findings.into_iter().for_each(|(name, value)| result[name] = value);
    }
    if let Some((frames, focus)) = film {
        let focus = focus.unwrap_or(Bounds::from_center_size(Vec3::Y, Vec3::splat(2.0)));
        match if_permitted(shared, filmstrip(frames, focus)).await {
            Ok(image) => result["images"] = json!([image]),
            Err(refusal) => notes.push(format!("There is no filmstrip. {}", refusal.message)),
        }
    }
    if !notes.is_empty() {
        result["note"] = notes.join(" ").into();
    }
    Ok(result)
}

/// A running copy with the operations applied and all that it needs loaded, and their findings.
async fn prepare(
    shared: &Arc<Shared>,
    query: &Simulate,
) -> Result<(Copy, Option<Findings>), Failure> {
    let (store, world) = shared.peek(|state| (state.store.scratch(), state.world.copy())).await;
    let (fetcher, options) = (shared.fetcher.clone(), shared.options.clone().manual_clock());
    let audience = Audience::new(Consent::default());
    let copy = Copy(Shared::new(store, world, audience, fetcher, options));
    let resume = |state: &mut State| match state.world.is_paused() {
        true => state.set_paused(Actor::Agent, false),
        false => Ok(()),
    };
    copy.0.turn(resume).await?;
    let operations = query.operations.as_ref().and_then(|it| it.to_vec().try_into().ok());
    let mut findings = None;
    if let Some(operations) = operations {
        let request_id = "trial".parse().expect("it is an id");
        let edit = Apply { request_id, base_revision: None, operations };
        findings = measuring::apply(&copy.0, edit).await?.findings;
    }
    clock::advance(&copy.0, 0).await;
    Ok((copy, findings))
}
