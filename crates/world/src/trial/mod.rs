//! A copy of a world to try things in, and an account of what happens there.

mod incidents;
mod tracks;

use indexmap::IndexMap;
use ngram_model::{Bounds, glam::Vec3};
use ngram_protocol::{
    program::{Data, Status},
    value::Id,
    wire::Failure,
};
use serde::Serialize;

use self::{incidents::Incidents, tracks::Track};
pub use self::{
    incidents::{Collision, Incident, Mishap},
    tracks::Outcome,
};
use crate::{Delta, HZ, World};

/// The most entries in each list of a report.
const LISTED: usize = 24;
/// The longest state of a program that a report repeats, as JSON.
const STATE_CHARS: usize = 400;

/// Watches a world from some moment on.
#[derive(Debug)]
pub struct Trial {
    start: u64,
    /// The entities that were asked about, or else all that can move.
    tracks: IndexMap<Id, Track>,
    is_chosen: bool,
    incidents: Incidents,
}

/// What happened in a [`Trial`]. Times are seconds from its start.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// How long it ran. It ends early once nothing more can happen.
    pub seconds: f64,
    /// Whether every body is asleep and no program runs.
    pub at_rest: bool,
    /// What went anywhere or turned, farthest first.
    pub moved: Vec<Id>,
    /// The free bodies that ended lower than they began.
    pub fell: Vec<Id>,
    /// The free bodies that ended on their side, or worse.
    pub tipped: Vec<Id>,
    /// Each pair that met, in order, but for those that began at rest on each other.
    pub collisions: Vec<Collision>,
    /// The bodies, programs and files that failed.
    pub failed: Vec<Mishap>,
    /// What sensors noticed and Figments signalled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Incident>,
    /// How what moved or was asked about ended up.
    pub entities: Vec<Outcome>,
    /// The final `api.state` of each program that has a short one.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub states: IndexMap<Id, Data>,
    /// What is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl World {
    /// A world that goes on exactly as this one would, with its own events and no history. What is
    /// held is let go. Programs wait to be started again, from their saved state.
    pub fn copy(&mut self) -> Self {
        self.settle_programs();
        let mut copy = Self {
            header: self.header.clone(),
            revision: self.revision,
            graph: self.graph.clone(),
            links: self.links.clone(),
            programs: self.programs.clone(),
            next_serial: self.next_serial,
            loads: self.loads.clone(),
            bodies: self.bodies.clone(),
            index: self.index.for_copy(),
            ticks: self.ticks,
            ..Self::default()
        };
        for held in self.holds.as_taken() {
            // Not everything that is held has a body.
            _ = copy.bodies.physics.release(&held.id, Vec3::ZERO);
        }
        for id in self.programs.iter().map(|saved| &saved.program.id) {
            copy.follow_program(id, &Delta { before: None, after: self.programs.get(id).cloned() });
        }
        copy
    }
}

impl Trial {
    /// Begins to watch the entities that are named, or else all. It hears of every event that the
    /// world still has.
    pub fn begin(world: &World, ids: Option<&[Id]>) -> Result<Self, Failure> {
        let named = |(index, id): (usize, &Id)| {
            world.entity(id).map_err(|missing| missing.at(format!("payload.ids[{index}]")))
        };
        let entities = match ids {
            Some(ids) => ids.iter().enumerate().map(named).collect::<Result<Vec<_>, _>>()?,
            None => world.entities().filter(|entity| tracks::can_move(world, entity)).collect(),
        };
        let tracks =
            entities.iter().filter_map(|it| Some((it.id.clone(), Track::of(world, &it.id)?)));
        let (start, is_chosen) = (world.ticks(), ids.is_some());
        Ok(Self { start, tracks: tracks.collect(), is_chosen, incidents: Incidents::new(world) })
    }

    /// The seconds that have passed in `world`, to a hundredth.
    pub fn seconds(&self, world: &World) -> f64 {
        ((world.ticks() - self.start) as f64 * 100.0 / f64::from(HZ)).round() / 100.0
    }

    /// Notes how things stand. Times in the report are as fine as the calls to this.
    pub fn watch(&mut self, world: &World) {
        self.tracks.iter_mut().for_each(|(id, track)| track.follow(world, id));
        let (at, tracks) = (self.seconds(world), &self.tracks);
        self.incidents.follow(world, at, |id| !self.is_chosen || tracks.contains_key(id));
    }

    /// The box that what moved or was asked about stayed in, or else the box around all there is.
    pub fn focus(&self, world: &World) -> Option<Bounds> {
        let shown = self.tracks.iter().filter(|(_, track)| self.is_chosen || track.has_moved());
        let places = shown.flat_map(|(id, track)| [Some(track.range()), world.bounds(id)]);
        Bounds::of_all(places.flatten())
            .or_else(|| Bounds::of_all(world.figures().filter_map(|figure| figure.bounds())))
    }

    /// The commonest surprise: what is drawn holds nothing up until it has a body.
    fn fall_through(&self, world: &mut World, outcomes: &[Outcome]) -> Option<String> {
        let fallen = outcomes
            .iter()
            .filter_map(|it| Some((&it.id, self.tracks.get(&it.id)?.descent(it.fell?))));
        let (ids, drops): (Vec<_>, Vec<_>) = fallen.take(LISTED).unzip();
        let (index, ghost) = world.bodiless_in(&drops)?;
        Some(format!(
            "\"{ghost}\" has no body, so it cannot hold \"{}\" up. Give it \"physics\": {{\"mode\": \"fixed\"}}.",
            ids[index]
        ))
    }

    /// What has happened so far.
    pub fn report(&self, world: &mut World) -> Report {
        world.settle_programs();
        let mut tracks: Vec<_> =
            self.tracks.iter().filter(|(_, track)| self.is_chosen || track.has_moved()).collect();
        tracks.sort_by(|a, b| b.1.farthest().total_cmp(&a.1.farthest()));
        let all: Vec<_> =
            tracks.iter().filter_map(|(id, track)| track.outcome(world, id)).collect();
        let ids =
            |keep: fn(&Outcome) -> bool| all.iter().filter(move |it| keep(it)).map(|it| &it.id);
        let tests: [fn(&Outcome) -> bool; 3] =
            [|it| it.has_moved, |it| it.fell.is_some(), |it| it.tipped_degrees.is_some()];
        let counts = tests.map(|test| ids(test).count());
        let [moved, fell, tipped] = tests.map(|test| ids(test).take(LISTED).cloned().collect());

        let fall_through = self.fall_through(world, &all);
        let paused = world.programs.iter().find(|saved| saved.status == Some(Status::Paused));
        let notes = [
            fall_through,
            paused.map(|it| format!("Paused programs, such as \"{}\", did not run.", it.program.id)),
            (all.len() > LISTED).then(|| {
                let [moved, fell, tipped] = counts;
                format!("In all {moved} moved, {fell} fell and {tipped} tipped. Name up to {LISTED} in ids.")
            }),
            self.incidents.is_cut.then(|| format!("Only the first {LISTED} events of a kind are listed.")),
            (self.tracks.is_empty() && world.programs.len() == 0).then(|| {
                "Nothing here can move. Give an entity \"physics\": {} in operations to see whether \
                it would stand."
                    .into()
            }),
        ];
        let states = world.programs.iter().filter_map(|saved| {
            let state = saved.program.state.as_ref()?;
            let chars = serde_json::to_string(state).ok()?.len();
            ("{}".len() < chars && chars <= STATE_CHARS)
                .then(|| (saved.program.id.clone(), state.clone()))
        });
        Report {
            seconds: self.seconds(world),
            at_rest: !world.is_active(),
            moved,
            fell,
            tipped,
            collisions: self.incidents.collisions.values().cloned().collect(),
            failed: self.incidents.failures.clone(),
            events: self.incidents.others.clone(),
            entities: all.into_iter().take(LISTED).collect(),
            states: states.take(LISTED / 3).collect(),
            note: notes.into_iter().flatten().reduce(|all, next| format!("{all} {next}")),
        }
    }
}
