//! Remembers what was learnt of meshes, and of pairs that have not moved.

use std::{
    collections::HashMap,
    mem,
    sync::{Arc, Weak},
};

use ngram_model::{Mesh, glam::Vec3};
use parking_lot::Mutex;

use crate::{Budget, shape::Shape, tree::Best};

/// The shapes of dropped meshes are let go whenever this many triangles have been added.
const SWEEP_AFTER: usize = 200_000;
/// An answer that took fewer steps than this is not worth keeping.
const COSTLY: u64 = 500;
/// Answers kept: from this many to twice as many.
const ANSWERS: usize = 16_384;

/// What has been worked out so far. Clones share it, on any thread. It keeps no mesh alive.
#[derive(Debug, Clone, Default)]
pub struct Cache {
    shapes: Arc<Mutex<Shapes>>,
    /// The newer ones first.
    answers: Arc<Mutex<[HashMap<u64, Answer>; 2]>>,
}

type Answer = Option<(f32, Vec3)>;

#[derive(Debug, Default)]
struct Shapes {
    /// By the mesh's address, which the weak reference keeps from being used again.
    by_mesh: HashMap<usize, (Weak<Mesh>, Arc<Shape>)>,
    last_serial: u64,
    added: usize,
}

impl Cache {
    pub(crate) fn shape(&self, mesh: &Arc<Mesh>) -> Arc<Shape> {
        let Shapes { by_mesh, last_serial, added } = &mut *self.shapes.lock();
        if *added > SWEEP_AFTER {
            by_mesh.retain(|_, (mesh, _)| mesh.strong_count() > 0);
            *added = 0;
        }
        let known = by_mesh.entry(Arc::as_ptr(mesh).addr()).or_insert_with(|| {
            *last_serial += 1;
            *added += mesh.element_count().max(32);
            (Arc::downgrade(mesh), Arc::new(Shape::new(*last_serial)))
        });
        known.1.clone()
    }

    /// The answer to the question that `key` stands for.
    pub(crate) fn recall(
        &self,
        key: u64,
        budget: &Budget,
        work: impl FnOnce() -> Best<Vec3>,
    ) -> Best<Vec3> {
        if let Some(answer) = self.answers.lock().iter().find_map(|answers| answers.get(&key)) {
            return Ok(*answer);
        }
        let before = budget.left();
        let answer = work()?;
        if before - budget.left() >= COSTLY {
            let [newer, older] = &mut *self.answers.lock();
            if newer.len() == ANSWERS {
                *older = mem::take(newer);
            }
            newer.insert(key, answer);
        }
        Ok(answer)
    }
}
