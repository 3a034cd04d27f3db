//! Lists entities a page at a time.

use std::sync::Arc;

use indexmap::IndexMap;
use ngram_protocol::{
    value::Id,
    wire::Failure,
    world::{Entity, Joint, Observe, PROTOCOL},
};
use serde::Serialize;

use crate::{
    LinkStatus, Listed, ObservedFigment, ProgramInfo, World, limits,
    observed::FIELDS,
    page::Room,
    refusal::{check_words, invalid},
};

/// Bytes of a page that programs may take in full, and then by id and status.
const PROGRAM_BYTES: usize = 2_000;
/// Bytes of a page that the ids of removed entities may take.
const REMOVED_BYTES: usize = 4_000;
/// How many unknown ids a page's note spells out.
const NAMED_MISSING: usize = 3;

/// One page of a world. It fits in a tool result, unless a single entity does not.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Observation<'w> {
    /// `ngram.world/1`.
    pub protocol: &'static str,
    /// The world's id.
    pub id: &'w Id,
    /// What people call it.
    pub name: &'w str,
    /// Its revision.
    pub revision: u64,
    /// Whether physics and programs are frozen.
    pub paused: bool,
    /// How many entities match the filters.
    pub total: usize,
    /// The offset of the next page, unless this is the last.
    pub next_offset: Option<usize>,
    /// What was left out or not found, and what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The matching entities, oldest first.
    pub entities: Vec<Listed<'w>>,
    /// With `since`, on the first page: the entities that have been deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<Vec<&'w Id>>,
    /// The joints that hold those entities.
    pub joints: Vec<&'w Joint>,
    /// The Blender projects that those entities show.
    pub blender: Vec<LinkStatus<'w>>,
    /// On the first page: the programs, without their logs.
    pub programs: Vec<ProgramInfo<'w>>,
    /// The sequence of the latest event.
    pub event_cursor: u64,
}

impl World {
    /// The page of entities that `query` asks for, cut short if it would not fit in a result.
    pub fn observe(&self, query: &Observe) -> Result<Observation<'_>, Failure> {
        let fields = query.fields.as_deref();
        check_words("fields", "field", fields.unwrap_or_default(), FIELDS)?;
        let lists =
            |name: &str| fields.is_none_or(|fields| fields.iter().any(|field| **field == *name));
        if query.since > Some(self.revision) {
            return invalid(
                "payload.since",
                format!("The world is at revision {}.", self.revision),
            );
        }
        let since = query.since.filter(|since| *since >= self.stamps.horizon);
        let matches = self.matching(query, since);
        let (total, offset) = (matches.len(), query.offset.unwrap_or(0) as usize);
        let mut notes = self.note_missing(query.ids.as_deref().unwrap_or_default());
        let (mut entities, mut joints, mut blender) = (Vec::new(), IndexMap::new(), Vec::new());
        let mut room = Room::PAGE;
        if since != query.since {
            let horizon = self.stamps.horizon;
            notes
                .push(format!("Changes up to revision {horizon} are forgotten, so all is listed."));
        }
        let removed =
            since.filter(|_| offset == 0).map(|it| self.list_removed(it, &mut room, &mut notes));
        let mut programs = Vec::new();
        if offset == 0 && lists("programs") {
            programs =
                self.list_programs(query.include_source == Some(true), &mut room, &mut notes);
        }

        for entity in matches.into_iter().skip(offset).take(query.limit()) {
            let mut observed = self.observed(entity, query.include_geometry == Some(true));
            if query.include_source == Some(true) {
                observed.figment =
                    entity.figment.as_deref().map(|it| ObservedFigment::new(it, true));
            }
            let observed = Listed::new(observed, fields);
            let link = self.link_status(&entity.id).filter(|_| lists("blender"));
            let fits = room.take(&(&observed, &link));
            let mut unlisted = self
                .graph
                .joints_of(&entity.id)
                .filter(|it| lists("joints") && !joints.contains_key(&it.id))
                .peekable();
            let held: Vec<_> =
                std::iter::from_fn(|| unlisted.next_if(|it| room.take(&it.value))).collect();
            let left_out = unlisted.count();
            if (!fits || left_out > 0) && !entities.is_empty() {
                break;
            }
            if left_out > 0 {
                notes.push(format!(
                    "{left_out} joints of \"{}\" do not fit; observe their other ends.",
                    entity.id
                ));
            }
            entities.push(observed);
            blender.extend(link);
            joints.extend(held.into_iter().map(|joint| (&joint.id, &**joint)));
        }

        let next_offset = Some(offset + entities.len()).filter(|next| *next < total);
        if let Some(next) = next_offset {
            notes.push(format!(
                "This page has {} of {total} entities. Observe with offset {next} for more, or \
                narrow the list with ids, tag, fields or since.",
                entities.len()
            ));
        }
        Ok(Observation {
            protocol: PROTOCOL,
            id: &self.header.id,
            name: &self.header.name,
            revision: self.revision,
            paused: self.header.paused,
            total,
            next_offset,
            note: (!notes.is_empty()).then(|| notes.join(" ")),
            entities,
            joints: joints.into_values().collect(),
            removed,
            programs,
            blender,
            event_cursor: self.events.cursor(),
        })
    }

    fn list_removed(&self, since: u64, room: &mut Room, notes: &mut Vec<String>) -> Vec<&Id> {
        let mut all = self.removed_since(since).peekable();
        let fill =
            |room: &mut Room| std::iter::from_fn(|| all.next_if(|id| room.take(id))).collect();
        let listed = room.lend(REMOVED_BYTES, fill);
        if let more @ 1.. = all.count() {
            notes.push(format!("{more} more entities were removed."));
        }
        listed
    }

    fn list_programs(
        &self,
        with_source: bool,
        room: &mut Room,
        notes: &mut Vec<String>,
    ) -> Vec<ProgramInfo<'_>> {
        let all = self.programs(None, with_source).into_iter();
        let mut all = all.map(|info| ProgramInfo { log: None, ..info }).peekable();
        let bytes = if with_source { limits::RESULT_BYTES / 2 } else { PROGRAM_BYTES };
        let fill =
            |room: &mut Room| std::iter::from_fn(|| all.next_if(|it| room.take(it))).collect();
        let mut listed: Vec<_> = room.lend(bytes, fill);
        if all.peek().is_some() {
            notes.push("Not every program fits in full; program inspect gives each.".into());
        }
        let brief = all.map(|info| ProgramInfo { details: None, ..info });
        room.lend(PROGRAM_BYTES, |room| listed.extend(brief.take_while(|it| room.take(it))));
        listed
    }

    fn matching(
        &self,
        Observe { ids, tag, .. }: &Observe,
        since: Option<u64>,
    ) -> Vec<&Arc<Entity>> {
        let table = self.graph.entities();
        let mut entities: Vec<_> = match ids {
            None => table.iter().collect(),
            Some(ids) => {
                let mut rows: Vec<_> = ids.iter().filter_map(|id| table.get(id)).collect();
                rows.sort_by_key(|row| row.serial);
                rows.dedup_by_key(|row| row.serial);
                rows.into_iter().map(|row| &row.value).collect()
            }
        };
        if let Some(tag) = tag {
            entities.retain(|entity| entity.tags.iter().any(|own| **own == **tag));
        }
        if let Some(since) = since {
            entities.retain(|entity| self.has_changed_since(entity, since));
        }
        entities
    }

    fn note_missing(&self, ids: &[Id]) -> Vec<String> {
        let mut missing = ids.iter().filter(|id| self.graph.entities().get(id).is_none());
        let named = missing.by_ref().take(NAMED_MISSING);
        let mut notes: Vec<_> =
            named.filter_map(|id| Some(self.graph.entity(id).err()?.message)).collect();
        if let more @ 1.. = missing.count() {
            notes.push(format!("{more} more of the ids are not in the world."));
        }
        notes
    }
}
