//! Sizes that only a mistake of units explains.

use indexmap::IndexMap;
use ngram_measure::{Role, Thing};
use ngram_model::{Bounds, Model};
use ngram_protocol::world::{Entity, Finding, FindingKind};

use super::{metres, specimen::Specimen};

/// Nothing that is shown to someone in a room is this tall, this long or this small.
const TALLEST: f32 = 60.0;
const LONGEST: f32 = 2_000.0;
const SMALLEST: f32 = 0.002;

/// Everyday things, with the least and the most that their longest side could be.
const EVERYDAY: [(&str, [f32; 2]); 2] = [
    (
        "armchair bench bookcase bookshelf cabinet chair desk door lamp shelf sofa stool table wardrobe",
        [0.02, 15.0],
    ),
    (
        "book bottle bowl cup hammer helmet knife mug pencil phone spoon sword teapot vase",
        [0.005, 6.0],
    ),
];

/// The first such mistake in each object.
pub(super) fn mistakes<'a>(things: impl Iterator<Item = (&'a Specimen, Bounds)>) -> Vec<Finding> {
    let mut found = IndexMap::new();
    for (thing, bounds) in things.filter(|(thing, _)| thing.role() != Role::Exempt) {
        if let Some(finding) = mistake(thing, bounds) {
            found.entry(thing.object()).or_insert(finding);
        }
    }
    found.into_values().collect()
}

fn mistake(thing: &Specimen, bounds: Bounds) -> Option<Finding> {
    let (size, id, root) = (bounds.size(), thing.id(), &thing.family.root);
    let (longest, is_whole) = (size.max_element(), id == thing.object());
    let everyday = everyday(root);
    let [least, most] = everyday.map_or([SMALLEST, LONGEST], |(_, range)| range);
    let advice = if longest > most || size.y >= TALLEST {
        "from centimetres divide by 100, from millimetres by 1000"
    } else if longest < least && is_whole {
        "it may have been scaled down twice"
    } else {
        return None;
    };
    let is_meant = |model: &Model| {
        let mut drawn = model.nodes().iter().filter(|node| !node.parts.is_empty()).peekable();
        drawn.peek().is_some() && drawn.all(|node| node.intended)
    };
    if thing.model().is_some_and(is_meant) {
        return None;
    }
    let which = everyday.map(|(word, _)| format!(", which no {word} is")).unwrap_or_default();
    let message = format!(
        "\"{id}\" is {} m across{which}. Sizes are in metres: {advice}. Correct them, or use \
        entity.place with id \"{}\" and fit.",
        metres(longest),
        root.id
    );
    Some(Finding {
        kind: FindingKind::Units,
        subjects: vec![id.into()],
        metres: metres(longest),
        message,
    })
}

/// The last word of its name says what it is: a "table mountain" is no table.
fn everyday(entity: &Entity) -> Option<(&'static str, [f32; 2])> {
    let last = entity.name.split(|it: char| !it.is_alphabetic()).rfind(|word| !word.is_empty())?;
    EVERYDAY.iter().find_map(|(words, range)| {
        Some((words.split(' ').find(|word| word.eq_ignore_ascii_case(last))?, *range))
    })
}
