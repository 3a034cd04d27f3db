//! Keeps one asset entity in step with each Blender project.

use ngram_model::{
    Model, Topology,
    glam::{DVec2, Vec3Swizzles},
};
use ngram_protocol::{
    blender::{Loaded, Preview, Route, State},
    value::{AssetUrl, Id, Number, Point, ProjectId, Text},
    wire::{Failure, FailureCode},
    world::{AssetPatch, EntityPatch, Kind, NewEntity, Operation, SavedLink, TransformPatch},
};
use serde::Serialize;

use crate::{Actor, Draft, LoadStatus, World, limits, refusal::still_at};

/// Models that are given no place stand in a row on the floor, this far ahead and apart.
const SPACING: f64 = 1.5;
const NAME_CHARS: usize = 120;

/// How a Blender project stands in the world.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LinkStatus<'w> {
    /// The entity that shows it.
    pub id: &'w Id,
    /// The project.
    pub project_id: &'w ProjectId,
    /// Its display name.
    pub name: &'w str,
    /// The address of its files.
    pub base: &'w str,
    /// Where it was asked to appear.
    pub position: Option<Point>,
    /// What it is doing.
    pub state: State,
    /// Its latest revision.
    pub revision: u64,
    /// The revision whose model has loaded.
    pub displayed_revision: Option<u64>,
    /// Whether a model is on its way.
    pub pending: bool,
    /// How the load of the latest revision stands, unless the link is detached.
    pub status: Option<LoadStatus>,
    /// Why that failed.
    pub error: Option<&'w str>,
    /// Whether its entity was deleted.
    pub detached: bool,
}

/// The answer to news of a Blender project.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum PreviewReceipt<'w> {
    /// The world knows the project.
    Linked {
        /// How it stands.
        #[serde(flatten)]
        link: LinkStatus<'w>,
        /// What the news did not do, and how to have it done.
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<&'static str>,
        /// What the latest revision's model holds, once it is shown.
        #[serde(skip_serializing_if = "Option::is_none")]
        loaded: Option<Loaded>,
    },
    /// The project has never been shown, and the news did not ask for that.
    Unlinked {
        /// The project.
        project_id: &'w ProjectId,
        /// What it is doing.
        state: State,
        /// Always false.
        attached: bool,
    },
}

impl World {
    /// Drafts what news of a Blender project comes to.
    ///
    /// The first revision creates an asset. Later ones change only its file, once nobody holds it,
    /// and earlier ones change nothing. Once the asset is deleted, only `restore` brings it back.
    pub fn draft_preview(&mut self, news: &Preview) -> Result<Draft<'_>, Failure> {
        let still = still_at(self.revision);
        let (id, url) = addresses(news).map_err(still)?;
        let known = self.links.get(&id).map(|link| &link.preview);
        let attached = self.loads.get(&id).is_some();
        let creates = !attached && !news.state_only && (known.is_none() || news.restore);
        let ignored = known.map_or(news.state_only, |known| news.revision < known.revision);
        if ignored && !creates {
            return Ok(Draft::new(self, Actor::Blender));
        }

        let first_position = known.and_then(|known| known.position);
        let preview = Preview {
            name: news.name.chars().take(NAME_CHARS).collect(),
            position: if creates { news.position.or(first_position) } else { first_position },
            state_only: false,
            restore: false,
            ..news.clone()
        };
        let operation = if creates {
            let position = preview.position.unwrap_or_else(|| self.free_place());
            Some(create(id.clone(), url, &preview, position))
        } else {
            let is_newer = known.is_none_or(|known| news.revision > known.revision);
            let was_undone = news.restore && self.asset_url(&id) != Some(&url);
            let swaps = attached && (is_newer || was_undone);
            let is_free = self.check_free(&id).is_ok();
            if swaps && !is_free {
                self.holds.postponed.insert(id.clone());
            }
            (swaps && is_free).then(|| swap(id.clone(), url))
        };
        let is_news = known != Some(&preview);
        let forgotten = self.link_to_forget().filter(|_| known.is_none());

        let mut draft = Draft::new(self, Actor::Blender);
        if is_news {
            draft.put_link(&id, Some(SavedLink { id: id.clone(), preview, paused: None }));
        }
        forgotten.iter().for_each(|id| draft.put_link(id, None));
        match operation {
            Some(operation) => draft.run(&[operation]).map_err(|it| Failure { path: None, ..it }),
            None => Ok(draft),
        }
    }

    /// The answer to `news`, once its draft is committed.
    pub fn preview_receipt<'w>(&'w self, news: &'w Preview) -> PreviewReceipt<'w> {
        let Some(link) = addresses(news).ok().and_then(|(id, _)| self.link_status(&id)) else {
            let (project_id, state) = (&news.project_id, news.state);
            return PreviewReceipt::Unlinked { project_id, state, attached: false };
        };
        let position = self.graph.entities().get(link.id).map(|it| self.transform(it).position);
        let note = if link.detached {
            Some("Its entity was deleted, so it is not shown. ar_blender show brings it back.")
        } else if self.holds.postponed.contains(link.id) {
            Some("A person is holding it. The new revision appears when they let go.")
        } else if news.position.is_some() && news.position != position {
            Some("It was in the world already and kept its place. Move it with entity.patch.")
        } else {
            None
        };
        let shown = self.loads.get(link.id).and_then(|load| load.shown.as_ref());
        let latest = shown.filter(|_| link.displayed_revision == Some(news.revision));
        PreviewReceipt::Linked { link, note, loaded: latest.map(|(_, model)| census(model)) }
    }

    /// Every Blender project that the world knows.
    pub fn links(&self) -> impl Iterator<Item = LinkStatus<'_>> {
        self.links.iter().filter_map(|link| self.link_status(&link.id))
    }

    pub(crate) fn link_status(&self, id: &str) -> Option<LinkStatus<'_>> {
        let SavedLink { id, preview, .. } = &**self.links.get(id)?;
        let load = self.loads.get(id);
        let shown = load.and_then(|load| load.shown.as_ref());
        Some(LinkStatus {
            id,
            project_id: &preview.project_id,
            name: &preview.name,
            base: &preview.base,
            position: preview.position,
            state: preview.state,
            revision: preview.revision,
            displayed_revision: shown.and_then(|(url, _)| revision_of(url)),
            pending: load.is_some_and(|load| load.status == LoadStatus::Loading),
            status: load.map(|load| load.status),
            error: load.and_then(|load| load.error.as_deref()),
            detached: load.is_none(),
        })
    }

    /// The changes of model that waited for a person to let go, and now need not.
    pub(crate) fn postponed_swaps(&mut self) -> Vec<Operation> {
        let postponed = std::mem::take(&mut self.holds.postponed);
        let (free, held): (Vec<_>, _) =
            postponed.into_iter().partition(|id| self.check_free(id).is_ok());
        self.holds.postponed.extend(held);
        let latest =
            |id: Id| Some(swap(id.clone(), addresses(&self.links.get(&id)?.preview).ok()?.1));
        free.into_iter().filter(|id| self.loads.get(id).is_some()).filter_map(latest).collect()
    }

    /// The place in the row, nearest its middle, that no other project's model stands on or near.
    fn free_place(&self) -> Point {
        let footprint = |link: &SavedLink| {
            let entity = self.graph.entities().get(&link.id)?;
            let origin = self.figure(&entity.value).world_from_entity.w_axis.truncate();
            let (min, max) = self
                .bounds(&link.id)
                .map_or((origin, origin), |it| (it.min.as_dvec3(), it.max.as_dvec3()));
            Some((min.xz() - SPACING / 2.0, max.xz() + SPACING / 2.0))
        };
        let taken: Vec<_> = self.links.iter().filter_map(|link| footprint(link)).collect();
        let is_free = |place: &DVec2| {
            !taken.iter().any(|(min, max)| place.cmpgt(*min).all() && place.cmplt(*max).all())
        };
        let row = (0..64).flat_map(|step| [step, -step]);
        let mut places = row.map(|step| DVec2::new(f64::from(step), -1.0) * SPACING);
        let place = places.find(is_free).unwrap_or(DVec2::new(0.0, -SPACING));
        [place.x, 0.0, place.y].map(Number::clamped)
    }

    fn asset_url(&self, id: &Id) -> Option<&AssetUrl> {
        Some(&self.graph.entities().get(id)?.asset.as_ref()?.url)
    }

    /// The oldest detached link, if there is no room for another.
    fn link_to_forget(&self) -> Option<Id> {
        let full = self.links.len() >= limits::LINKS;
        let mut ids = self.links.iter().take_while(|_| full).map(|link| &link.id);
        ids.find(|id| self.loads.get(id).is_none()).cloned()
    }
}

fn census(model: &Model) -> Loaded {
    let meshes = model.parts().iter().map(|part| &part.mesh);
    let surfaces = meshes.filter(|mesh| mesh.topology() == Topology::Triangles);
    let triangles = surfaces.map(|mesh| mesh.element_count() as u64).sum();
    Loaded { triangles, warnings: model.warnings().into() }
}

/// A link as it is read back. No job outlives the process that reported it.
pub(crate) fn at_rest(link: &SavedLink) -> SavedLink {
    let mut link = link.clone();
    if link.preview.state == State::Working {
        link.preview.state = State::Stopped;
    }
    link
}

/// The entity that shows the project, and the address of the revision's model.
fn addresses(news: &Preview) -> Result<(Id, AssetUrl), Failure> {
    let refuse = |message| Failure::new(FailureCode::InvalidArgument, message);
    let route = match Route::split(&news.base) {
        Some((route, "")) if route.project == news.project_id => route,
        _ => {
            let rule = format!("`base` must be /api/shells/<shell>/blender/{}.", news.project_id);
            return Err(refuse(rule));
        }
    };
    if news.revision == 0 {
        return Err(refuse("Revisions count from 1.".into()));
    }
    let (id, url) = (route.entity_id().parse().ok(), route.model(news.revision).parse().ok());
    id.zip(url)
        .ok_or_else(|| refuse("The shell and project are too long to name an entity.".into()))
}

fn revision_of(url: &str) -> Option<u64> {
    let (_, file) = Route::split(url)?;
    file.split_once('/')?.0.parse().ok()
}

fn create(id: Id, url: AssetUrl, preview: &Preview, position: Point) -> Operation {
    let name = if preview.name.is_empty() { preview.project_id.as_str() } else { &preview.name };
    let fields = EntityPatch {
        name: Some(Text::truncated(name)),
        tags: vec![Text::truncated("blender")].try_into().ok(),
        transform: Some(TransformPatch { position: Some(position), ..Default::default() }),
        asset: Some(AssetPatch { url: Some(url), normalize: Some(false), ..Default::default() }),
        ..Default::default()
    };
    Operation::CreateEntity { entity: Box::new(NewEntity { id, kind: Some(Kind::Asset), fields }) }
}

fn swap(id: Id, url: AssetUrl) -> Operation {
    let asset =
        AssetPatch { url: Some(url), format: Some(Default::default()), ..Default::default() };
    let patch = EntityPatch { asset: Some(asset), ..Default::default() };
    Operation::PatchEntity { id, patch: Box::new(patch) }
}
