//! Colliders made from what a body draws. The world says what it needs; its owner does the work.

use std::{
    collections::HashMap,
    hash::{Hash, Hasher},
    sync::Arc,
};

use indexmap::{IndexMap, IndexSet};
use ngram_model::{Part, glam::Mat4};
use ngram_physics::{Error, Form, Solid};
use ngram_protocol::{
    value::Id,
    wire::Millis,
    world::{Entity, Kind},
};

use crate::{Figure, LoadStatus, World, figure::primitive, tick::Awaited};

/// Meshes in a body's space. Two are equal if they place the very same meshes alike.
#[derive(Debug, Clone, Default)]
struct Recipe(Arc<[Part]>);

impl Recipe {
    fn key(&self) -> impl Iterator<Item = (usize, [u32; 16])> {
        let bits = |matrix: &Mat4| matrix.to_cols_array().map(f32::to_bits);
        self.0.iter().map(move |part| (Arc::as_ptr(&part.mesh).addr(), bits(&part.matrix)))
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.key().eq(other.key())
    }
}

impl Eq for Recipe {}

impl Hash for Recipe {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().for_each(|part| part.hash(hasher));
    }
}

/// Colliders that some bodies wait for.
#[derive(Debug, Clone)]
pub struct SolidOrder {
    recipe: Recipe,
    bodies: IndexSet<Id>,
}

/// The answer to a [`SolidOrder`].
#[derive(Debug)]
pub struct MadeSolid(SolidOrder, Result<Solid, Error>);

impl SolidOrder {
    /// Works the colliders out. It can take seconds, so do it on another thread.
    pub fn make(self) -> MadeSolid {
        let solid = Solid::of(&self.recipe.0);
        MadeSolid(self, solid)
    }
}

#[derive(Debug, Clone, Default)]
struct Shaped {
    recipe: Recipe,
    /// The last that was made. It stays until the next is.
    solid: Option<Solid>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Solids {
    by_body: HashMap<Id, Shaped>,
    wanted: IndexMap<Recipe, IndexSet<Id>>,
}

impl Solids {
    pub(crate) fn form(&self, entity: &Entity) -> Form {
        let solid = self.by_body.get(&entity.id).and_then(|shaped| shaped.solid.clone());
        match (primitive(entity), solid) {
            (Some(shape), _) => Form::Primitive(shape, entity.geometry.size),
            (None, Some(solid)) => Form::Solid(solid, Mat4::IDENTITY),
            (None, None) => Form::Nothing,
        }
    }

    /// Whether the body is to collide as it is drawn, and draws nothing.
    pub(crate) fn is_formless(&self, id: &Id) -> bool {
        self.by_body.get(id).is_some_and(|shaped| shaped.recipe.0.is_empty())
    }

    fn withdraw(&mut self, id: &Id, recipe: &Recipe) {
        if self.wanted.get_mut(recipe).is_some_and(|ids| ids.swap_remove(id) && ids.is_empty()) {
            self.wanted.swap_remove(recipe);
        }
    }
}

impl World {
    /// The colliders to make next, if any body waits for some.
    pub fn awaited_solid(&self) -> Option<SolidOrder> {
        let (recipe, bodies) = self.bodies.solids.wanted.first()?;
        Some(SolidOrder { recipe: recipe.clone(), bodies: bodies.clone() })
    }

    /// Gives bodies their colliders. One that has changed meanwhile has them until its next.
    pub fn finish_solid(&mut self, MadeSolid(order, outcome): MadeSolid, now: Millis) {
        let SolidOrder { recipe, mut bodies } = order;
        bodies.extend(self.bodies.solids.wanted.swap_remove(&recipe).unwrap_or_default());
        for id in bodies {
            let shaped = self.bodies.solids.by_body.get_mut(&id);
            let Some(shaped) = shaped.filter(|it| !it.recipe.0.is_empty()) else { continue };
            shaped.solid = outcome.clone().ok();
            self.bodies.errors.swap_remove(&id);
            self.report(&id, outcome.clone().map(drop), now);
            self.reshape_body(&id, now);
        }
    }

    pub(crate) fn forget_solid(&mut self, id: &Id) {
        if let Some(Shaped { recipe, .. }) = self.bodies.solids.by_body.remove(id) {
            self.bodies.solids.withdraw(id, &recipe);
            self.stop_waiting(Awaited::Shape(id.clone()));
        }
    }

    /// Asks for new colliders if the entity needs any, and what it draws has changed.
    pub(crate) fn order_solid(&mut self, id: &Id) {
        let entity = self.graph.entities().get(id).filter(|entity| {
            entity.physics.as_ref().is_some_and(|body| body.colliders.is_empty())
                && primitive(entity).is_none()
        });
        let Some(entity) = entity else { return self.forget_solid(id) };
        let figures: Vec<_> = self.figures_in_own_space(&entity.value).collect();
        let loading =
            figures.iter().any(|it| self.load_status(&it.entity.id).0 == LoadStatus::Loading);
        let solid = figures.iter().filter(|figure| figure.entity.kind != Kind::Control);
        let recipe = Recipe(solid.flat_map(Figure::parts).collect());

        let solids = &mut self.bodies.solids;
        let old = solids.by_body.remove(id);
        let is_new = old.is_none();
        let mut shaped = old.unwrap_or_default();
        if shaped.recipe != recipe {
            solids.withdraw(id, &shaped.recipe);
            self.bodies.errors.swap_remove(id);
            if recipe.0.is_empty() {
                shaped.solid = None;
            } else {
                solids.wanted.entry(recipe.clone()).or_default().insert(id.clone());
            }
        }
        let coming = loading || (shaped.solid.is_none() && solids.wanted.contains_key(&recipe));
        solids.by_body.insert(id.clone(), Shaped { recipe, ..shaped });
        match (coming, is_new) {
            (true, true) => self.wait_for(Awaited::Shape(id.clone())),
            (true, false) => {}
            (false, _) => self.stop_waiting(Awaited::Shape(id.clone())),
        }
    }
}
