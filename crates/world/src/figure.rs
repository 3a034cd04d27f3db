//! Where each entity stands and what it looks like, for whatever draws or measures it.

use std::{iter, sync::Arc};

use ngram_model::{
    Bounds, Mesh, Model, Part, Shape as Primitive, TextBlock, color,
    glam::{DMat4, DQuat, DVec3, EulerRot, Mat4, Vec3},
};
use ngram_protocol::{
    value::Number,
    world::{Entity, Kind, Material, Shape, Transform},
};

use crate::World;

/// One entity, placed in the world. It shares its data with the world but does not borrow it, so
/// it can be drawn while the world is edited.
#[derive(Debug, Clone)]
pub struct Figure {
    /// The entity.
    pub entity: Arc<Entity>,
    /// From its space to the world's.
    pub world_from_entity: DMat4,
    /// Whether it and all its ancestors are visible.
    pub visible: bool,
    form: Option<Form>,
}

/// Geometry, with the matrix from its space to the entity's.
#[derive(Debug, Clone)]
enum Form {
    Mesh(Arc<Mesh>, Mat4),
    Model(Arc<Model>, Mat4),
}

impl Figure {
    /// The model of an asset, once one has loaded.
    pub fn model(&self) -> Option<&Model> {
        self.shared_model().map(|model| &**model)
    }

    /// The same, to keep.
    pub fn shared_model(&self) -> Option<&Arc<Model>> {
        match &self.form {
            Some(Form::Model(model, _)) => Some(model),
            _ => None,
        }
    }

    /// From the space of its mesh, or of its model as authored, to the entity's.
    pub fn entity_from_form(&self) -> Mat4 {
        match self.form {
            Some(Form::Mesh(_, matrix) | Form::Model(_, matrix)) => matrix,
            None => Mat4::IDENTITY,
        }
    }

    /// From the space of its model, as authored, to the world's.
    pub fn world_from_model(&self) -> Option<DMat4> {
        self.model().map(|_| self.world_from_entity * self.entity_from_form().as_dmat4())
    }

    /// How many [`parts`](Self::parts) it has.
    pub fn part_count(&self) -> usize {
        match &self.form {
            Some(Form::Mesh(..)) => {
                self.entity.geometry.instances.as_ref().map_or(1, |it| it.len())
            }
            Some(Form::Model(model, _)) => model.parts().len(),
            None => 0,
        }
    }

    /// What it draws at rest, in the world's space. A model's parts keep their order.
    pub fn parts(&self) -> Vec<Part> {
        self.posed(None)
    }

    /// The same, with its model's animation played for this long.
    pub fn parts_at(&self, seconds: impl Into<f64>) -> Vec<Part> {
        self.posed(Some(seconds.into()))
    }

    fn posed(&self, seconds: Option<f64>) -> Vec<Part> {
        let Entity { material, asset, .. } = &*self.entity;
        let world_from_entity = self.world_from_entity.as_mat4();
        let paint = Arc::new(surface(material));
        match &self.form {
            Some(Form::Mesh(mesh, entity_from_mesh)) => {
                let matrix = world_from_entity * *entity_from_mesh;
                let copy = |shift| Part {
                    mesh: mesh.clone(),
                    material: paint.clone(),
                    matrix: Mat4::from_translation(shift) * matrix,
                };
                self.shifts().map(copy).collect()
            }
            Some(Form::Model(model, entity_from_model)) => {
                let preserved = asset.as_ref().is_none_or(|asset| asset.preserve_materials);
                let place = |part: &Part| Part {
                    mesh: part.mesh.clone(),
                    material: if preserved {
                        overlaid(&part.material, &paint)
                    } else {
                        paint.clone()
                    },
                    matrix: world_from_entity * *entity_from_model * part.matrix,
                };
                let parts = seconds.map_or(model.parts().into(), |at| model.parts_at(at));
                parts.iter().map(place).collect()
            }
            None => Vec::new(),
        }
    }

    /// The exact box around its parts, if it has any and they are at a finite place.
    pub fn bounds(&self) -> Option<Bounds> {
        let world_from_entity = self.world_from_entity.as_mat4();
        if let Some(text) = &self.entity.text {
            // It turns to face the camera, so it is as deep as it is wide.
            let line =
                self.entity.geometry.size[1].get() as f32 * world_from_entity.y_axis.length();
            let size = TextBlock::new(&text.content).size() * line;
            let (centre, half) = (world_from_entity.w_axis.truncate(), size.extend(size.x) / 2.0);
            return Some(Bounds { min: centre - half, max: centre + half })
                .filter(|it| it.size().is_finite());
        }
        let one = match self.form.as_ref()? {
            Form::Mesh(mesh, matrix) => mesh.bounds_under(world_from_entity * *matrix),
            Form::Model(model, matrix) => model.bounds_under(world_from_entity * *matrix)?,
        };
        let shifts = Bounds::of_points(self.shifts())?;
        let all = Bounds { min: one.min + shifts.min, max: one.max + shifts.max };
        all.size().is_finite().then_some(all)
    }

    /// How far each copy stands from the entity, in the world's space.
    fn shifts(&self) -> impl Iterator<Item = Vec3> {
        let instances = self.entity.geometry.instances.as_deref();
        let offsets = instances.unwrap_or(&[ngram_protocol::world::ORIGIN]).iter();
        offsets.map(|offset| self.world_from_entity.transform_vector3(vector(*offset)).as_vec3())
    }
}

impl World {
    /// Every entity, each before its descendants.
    pub fn figures(&self) -> impl Iterator<Item = Figure> {
        let roots = self.graph.entities().iter().filter(|entity| entity.parent.is_none());
        roots.flat_map(|root| self.descend(self.place(root, DMat4::IDENTITY, true)))
    }

    /// The entity with this id, if there is one, and then its descendants.
    pub fn figures_under(&self, id: &str) -> impl Iterator<Item = Figure> + use<'_> {
        let root = self.graph.entities().get(id).map(|row| self.figure(&row.value));
        root.into_iter().flat_map(|root| self.descend(root))
    }

    /// The exact box around an entity and its descendants, hidden or not.
    pub fn bounds(&self, id: &str) -> Option<Bounds> {
        Bounds::of_all(self.figures_under(id).filter_map(|figure| figure.bounds()))
    }

    /// An entity and its descendants, as if it stood unscaled at the origin.
    pub(crate) fn figures_in_own_space(
        &self,
        root: &Arc<Entity>,
    ) -> impl Iterator<Item = Figure> + use<'_> {
        self.descend(Figure { world_from_entity: DMat4::IDENTITY, ..self.figure(root) })
    }

    pub(crate) fn figure(&self, entity: &Arc<Entity>) -> Figure {
        let (matrix, visible) =
            self.graph.ancestors(entity).fold((DMat4::IDENTITY, true), |(below, visible), it| {
                (matrix(&self.transform(it)) * below, visible && it.visible)
            });
        self.place(entity, matrix, visible)
    }

    fn descend(&self, root: Figure) -> impl Iterator<Item = Figure> + use<'_> {
        let mut open = vec![root];
        iter::from_fn(move || {
            let figure = open.pop()?;
            let children = self.graph.children(&figure.entity.id).rev();
            open.extend(
                children.map(|it| self.place(&it.value, figure.world_from_entity, figure.visible)),
            );
            Some(figure)
        })
    }

    fn place(&self, entity: &Arc<Entity>, world_from_parent: DMat4, shown: bool) -> Figure {
        Figure {
            entity: entity.clone(),
            world_from_entity: world_from_parent * matrix(&self.transform(entity)),
            visible: shown && entity.visible,
            form: self.form(entity),
        }
    }

    fn form(&self, entity: &Entity) -> Option<Form> {
        let primitive = match (entity.kind, entity.geometry.shape) {
            (Kind::Group | Kind::Light | Kind::Text, _) => return None,
            (Kind::Asset, _) => {
                let (asset, load) = (entity.asset.as_ref()?, self.loads.get(&entity.id)?);
                let (_, model) = load.shown.as_ref()?;
                let unit =
                    if asset.normalize { model.normalizing_matrix() } else { Mat4::IDENTITY };
                let fit = Mat4::from_scale(Vec3::splat(asset.fit.get() as f32));
                return Some(Form::Model(model.clone(), fit * unit));
            }
            (Kind::Control, _) => Primitive::Plane,
            (Kind::Shape, Shape::Mesh | Shape::Line) => {
                return Some(Form::Mesh(self.graph.mesh(entity)?, Mat4::IDENTITY));
            }
            (Kind::Shape, _) => primitive(entity)?,
        };
        Some(Form::Mesh(primitive.mesh(), Mat4::from_scale(vector(entity.geometry.size).as_vec3())))
    }
}

/// The solid that an entity is, unless it has vertices, a file or nothing of its own.
pub(crate) fn primitive(entity: &Entity) -> Option<Primitive> {
    match Some(entity.geometry.shape).filter(|_| entity.kind == Kind::Shape)? {
        Shape::Box => Some(Primitive::Box),
        Shape::Sphere => Some(Primitive::Sphere),
        Shape::Cylinder => Some(Primitive::Cylinder),
        Shape::Cone => Some(Primitive::Cone),
        Shape::Torus => Some(Primitive::Torus),
        Shape::Mesh | Shape::Line => None,
    }
}

fn vector<const MIN: i64, const MAX: i64, const PER: u32>(
    numbers: [Number<MIN, MAX, PER>; 3],
) -> DVec3 {
    numbers.map(Number::get).into()
}

pub(crate) fn matrix(Transform { position, rotation, scale }: &Transform) -> DMat4 {
    let [x, y, z] = rotation.map(Number::get);
    let rotation = DQuat::from_euler(EulerRot::XYZ, x, y, z);
    DMat4::from_scale_rotation_translation(vector(*scale), rotation, vector(*position))
}

fn surface(material: &Material) -> ngram_model::Material {
    let Material { color, roughness, metalness, opacity, emissive, glow } = material;
    let [roughness, metalness, opacity] = [roughness, metalness, opacity].map(|it| it.get() as f32);
    ngram_model::Material {
        emissive: color::srgb(emissive.0) * glow.get() as f32,
        ..ngram_model::Material::new(color::srgb(color.0), metalness, roughness)
    }
    .with_opacity(opacity)
}

/// A model's own material with the entity's glow and fade.
fn overlaid(
    own: &Arc<ngram_model::Material>,
    entity: &ngram_model::Material,
) -> Arc<ngram_model::Material> {
    let (glows, fades) = (entity.emissive != Vec3::ZERO, entity.opacity < 1.0);
    if !glows && !fades {
        return own.clone();
    }
    let mut material = (**own).clone();
    if glows {
        (material.emissive, material.emissive_texture) = (entity.emissive, None);
    }
    if fades {
        material = material.with_opacity(own.opacity * entity.opacity);
    }
    Arc::new(material)
}
