//! Measures what a world draws, and finds what is probably wrong with it.
//!
//! What is cheap is done at once. Whatever may not be is handed out as a value that shares the
//! world's meshes without borrowing it, to be worked out on another thread.

mod findings;
mod index;
mod measurement;
mod ray;
mod specimen;
mod units;
mod wording;

use ngram_measure::{Assembly, Budget, Cache, Piece, Spent};
use ngram_model::glam::Vec3;
use ngram_protocol::{
    wire::{Failure, FailureCode},
    world::Entity,
};

pub(crate) use self::index::Index;
pub use self::{
    measurement::{Gap, Measured, MeasuredPart, Measurement, Survey},
    ray::{Hit, Hits, Probe},
};
pub use crate::batch::place::Groundwork;
use crate::{Figure, LoadStatus, World, live::rounded};

/// The steps that it costs to make a piece of a part, and to index it.
const PART: usize = 100;

impl World {
    /// Whether an entity shows its own file, if it has one. Right in the middle of an edit too.
    pub(crate) fn is_shown_as_written(&self, entity: &Entity) -> bool {
        entity.asset.as_ref().is_none_or(|asset| {
            let load = self.loads.get(&entity.id).filter(|it| it.status == LoadStatus::Ready);
            load.and_then(|it| it.shown.as_ref()).is_some_and(|(url, _)| *url == asset.url)
        })
    }

    /// Refuses an entity whose form is not known.
    pub(crate) fn check_loaded(&self, entity: &Entity) -> Result<(), Failure> {
        let id = &entity.id;
        let message = match self.load_status(id) {
            _ if self.is_shown_as_written(entity) => return Ok(()),
            (LoadStatus::Ready, _) => format!(
                "The file of \"{id}\" loads only after this edit. Create it in one edit, and place \
                it in the next."
            ),
            (LoadStatus::Loading, _) => {
                format!("\"{id}\" is still loading. Wait for its asset.ready event, and try again.")
            }
            (_, error) => format!(
                "\"{id}\" did not load: {}. Correct its url, or use assets retry.",
                error.unwrap_or("it was cancelled").trim_end_matches('.')
            ),
        };
        Err(Failure::new(FailureCode::Unavailable, message))
    }

    /// An entity, and those of its descendants and its Figment's parts that are seen when it is.
    pub(crate) fn figures_seen_with(&self, id: &str) -> Vec<Figure> {
        let tops =
            [id].into_iter().chain(self.loose_parts(id).into_iter().map(|part| part.as_str()));
        let mut figures: Vec<_> = tops.flat_map(|top| self.figures_under(top)).collect();
        if figures.first().is_some_and(|root| root.visible) {
            figures.retain(|figure| figure.visible);
        }
        figures
    }
}

/// What `figures` draw, if anything.
pub(crate) fn assemble(
    figures: &[Figure],
    cache: &Cache,
    budget: &Budget,
) -> Result<Option<Assembly>, Spent> {
    budget.spend(figures.iter().map(|figure| PART * (1 + figure.part_count())).sum())?;
    let pieces = figures.iter().flat_map(|it| Piece::all(&it.parts(), it.model(), cache));
    Ok(Assembly::new(pieces.collect()))
}

/// To a tenth of a millimetre.
pub(crate) fn metres(length: f32) -> f64 {
    triple(Vec3::splat(length))[0]
}

pub(crate) fn triple(vector: Vec3) -> [f64; 3] {
    rounded(vector.as_dvec3(), 1e4)
}
