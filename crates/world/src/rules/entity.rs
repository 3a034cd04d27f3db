//! Creates and patches one entity.

use ngram_protocol::{
    value::{AssetUrl, Change, Id, Number, Text},
    wire::{Failure, FailureCode},
    world::{
        Asset, AssetPatch, Control, ControlPatch, Entity, EntityPatch, Kind, MaterialPatch,
        NewEntity,
    },
};

use super::{body, geometry};
use crate::{
    figments::blend_of,
    refusal::{invalid, within},
};

/// The entity with its defaults filled in.
pub(crate) fn create(NewEntity { id, kind, mut fields }: NewEntity) -> Result<Entity, Failure> {
    let kind = kind.unwrap_or_default();
    match kind {
        Kind::Asset => _ = fields.asset.get_or_insert_default(),
        Kind::Control => _ = fields.control.get_or_insert_default(),
        Kind::Text => _ = fields.text.get_or_insert_default(),
        Kind::Shape | Kind::Group | Kind::Light => {}
    }
    patch(blank(id, kind), fields)
}

fn blank(id: Id, kind: Kind) -> Entity {
    Entity {
        name: Text::truncated(&id),
        id,
        kind,
        parent: None,
        tags: Default::default(),
        transform: Default::default(),
        material: Default::default(),
        geometry: Default::default(),
        physics: None,
        figment: None,
        control: None,
        asset: None,
        text: None,
        grabbable: matches!(kind, Kind::Shape | Kind::Asset),
        visible: true,
    }
}

/// The entity once `patch` is merged into it.
pub(crate) fn patch(mut entity: Entity, patch: EntityPatch) -> Result<Entity, Failure> {
    let EntityPatch {
        name,
        parent,
        tags,
        transform,
        material,
        geometry,
        physics,
        figment,
        control,
        asset,
        text,
        grabbable,
        visible,
    } = patch;
    let shown = entity.asset.as_ref().map(|asset| asset.url.clone());
    entity.name = name.unwrap_or(entity.name);
    entity.tags = tags.unwrap_or(entity.tags);
    entity.grabbable = grabbable.unwrap_or(entity.grabbable);
    entity.visible = visible.unwrap_or(entity.visible);
    entity.transform.merge(transform.unwrap_or_default());
    match parent {
        Change::Keep => {}
        Change::Remove => entity.parent = None,
        Change::Set(parent) => entity.parent = Some(parent),
    }

    let repaints = material.as_ref().is_some_and(repaints);
    entity.material.merge(material.unwrap_or_default());
    if asset.is_some() || entity.kind == Kind::Asset {
        let asset = merge_asset(&entity, asset.unwrap_or_default(), repaints);
        entity.asset = Some(asset.map_err(within("asset"))?);
    }
    if let Some(given) = control {
        entity.control = Some(merge_control(&entity, given).map_err(within("control"))?);
    }
    if let Some(given) = text {
        only_for(Kind::Text, "text", &entity).map_err(within("text"))?;
        entity.text.get_or_insert_default().merge(given);
    }
    if let Some(given) = geometry {
        geometry::merge(&mut entity.geometry, entity.kind, given).map_err(within("geometry"))?;
    }
    follow_source(&mut entity, shown);
    let gave_figment = matches!(figment, Change::Set(_));
    entity.figment = match figment {
        Change::Keep => entity.figment,
        Change::Remove => None,
        Change::Set(given) => {
            let merged = ngram_figment::merge(entity.figment.map(|old| *old), *given);
            Some(merged.map_err(within("figment"))?.into())
        }
    };
    if entity.figment.is_some() && entity.parent.is_some() {
        let message = "A Figment has no parent. Make a Figment of the topmost ancestor instead.";
        return invalid(if gave_figment { "figment" } else { "parent" }, message);
    }
    let gave_body = matches!(physics, Change::Set(_));
    entity.physics = match physics {
        Change::Keep => entity.physics,
        Change::Remove => None,
        Change::Set(given) => Some(
            body::merge(entity.physics, given, entity.geometry.size).map_err(within("physics"))?,
        ),
    };
    body::check_owner(&entity, gave_body)?;
    Ok(entity)
}

/// A Figment whose source was that of the Blender revision `shown` gets that of the one it shows now.
fn follow_source(Entity { figment, asset, .. }: &mut Entity, shown: Option<AssetUrl>) {
    if let Some(Change::Set(source)) = figment.as_mut().map(|it| &mut it.source)
        && shown.as_ref().and_then(blend_of).as_ref() == Some(&source.url)
        && let Some(url) = asset.as_ref().and_then(|asset| blend_of(&asset.url))
    {
        source.url = url;
    }
}

/// A glow or a fade is laid over a model's own materials. A colour or a finish replaces them.
fn repaints(material: &MaterialPatch) -> bool {
    material.color.is_some() || material.roughness.is_some() || material.metalness.is_some()
}

fn only_for(kind: Kind, name: &str, entity: &Entity) -> Result<(), Failure> {
    if entity.kind == kind {
        return Ok(());
    }
    let message = format!("Only an entity created with \"kind\": {name:?} has `{name}`.");
    Err(Failure::new(FailureCode::InvalidArgument, message))
}

fn merge_asset(entity: &Entity, given: AssetPatch, repaints: bool) -> Result<Asset, Failure> {
    only_for(Kind::Asset, "asset", entity)?;
    let old = entity.asset.as_ref();
    let Some(url) = given.url.or_else(|| old.map(|old| old.url.clone())) else {
        return invalid("url", "An asset needs the address of its file, such as /workspace/a.glb.");
    };
    let preserved = !repaints && old.is_none_or(|old| old.preserve_materials);
    Ok(Asset {
        url,
        format: given.format.or(old.map(|old| old.format)).unwrap_or_default(),
        fit: given.fit.or(old.map(|old| old.fit)).unwrap_or(Number::clamped(1.0)),
        normalize: given.normalize.or(old.map(|old| old.normalize)).unwrap_or(true),
        preserve_materials: given.preserve_materials.unwrap_or(preserved),
    })
}

fn merge_control(entity: &Entity, given: ControlPatch) -> Result<Control, Failure> {
    only_for(Kind::Control, "control", entity)?;
    let mut control = entity.control.clone().unwrap_or_else(|| {
        let plain = Control::default();
        let value = given.min.unwrap_or(plain.min);
        Control { label: Text::truncated(&entity.name), value, ..plain }
    });
    control.merge(given);
    let (min, max) = (control.min.get(), control.max.get());
    let (step, value) = (control.step.get(), control.value.get());
    if min >= max {
        invalid("max", format!("max ({max}) must be above min ({min})."))
    } else if step > (max - min) * (1.0 + 1e-9) {
        invalid("step", format!("A step of {step} does not fit between {min} and {max}."))
    } else if !(min..=max).contains(&value) {
        invalid("value", format!("The value must be from {min} to {max}, not {value}."))
    } else {
        Ok(control)
    }
}
