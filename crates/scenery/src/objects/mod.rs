//! The object tools, as plans for ordinary edits.

mod site;
mod solids;
mod thing;
mod toys;

use ngram_model::glam::DVec3;
use ngram_presence::check::{known, parsed, within};
use ngram_protocol::{
    Action,
    value::{Color, Id},
    wire::{AnnotationStyle, Failure, Placement, Vector},
    world::Operation,
};
use serde_json::{Map, Value};

pub use self::site::Site;
use self::thing::Thing;

/// The tag of every entity that these tools make.
pub const SPAWNED: &str = "spawned";
/// The further tag of an annotation.
pub const DRAWN: &str = "drawn";

/// The most bytes of a name that an id keeps, which leaves room for the ids of parts.
const ID_STEM: usize = 80;

/// What an action does to the world.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// To apply as one edit. There are none if there is nothing to do.
    pub operations: Vec<Operation>,
    /// What to tell the agent once they are applied.
    pub result: Map<String, Value>,
}

/// Plans an action that spawns, draws, removes or clears. `None` for any other.
pub fn plan(action: &Action, site: &Site) -> Option<Result<Plan, Failure>> {
    Some(match action {
        Action::RemoveObject { object_id } => site.remove(object_id),
        Action::ClearObjects => Ok(site.clear(SPAWNED)),
        Action::ClearDrawings => Ok(site.clear(DRAWN)),
        _ => thing(action).transpose()?.and_then(|thing| site.spawn(thing)),
    })
}

/// The id of the entity that is spawned under `name`: the name itself if it can be, and otherwise
/// what can be kept of it, with a hash that tells it from others.
///
/// ```
/// use ngram_scenery::objects::entity_id;
///
/// assert_eq!(entity_id("ball").as_str(), "ball");
/// assert!(entity_id("red ball").starts_with("red_ball-"));
/// ```
pub fn entity_id(name: &str) -> Id {
    name.parse().ok().filter(|_| name.len() <= ID_STEM).unwrap_or_else(|| {
        let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let stem = words.collect::<Vec<_>>().join("_");
        let stem = if stem.is_empty() { "object" } else { &stem[..stem.len().min(ID_STEM - 9)] };
        // FNV-1a, since ids are stored and the standard library's hash may change.
        let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let hash = name.bytes().fold(0x811c_9dc5, mix);
        format!("{stem}-{hash:08x}").parse().expect("it is short, and has only what ids may")
    })
}

fn thing(action: &Action) -> Result<Option<Thing>, Failure> {
    let white = |color| Ok::<_, Failure>(paint(color)?.unwrap_or(Color::WHITE));
    let (thing, position) = match action {
        Action::SpawnObject { object_id, shape, color, size, position, label, physics } => {
            let size = within("size", size.unwrap_or(0.15), 0.03..=2.0)?;
            let label = label.as_deref().filter(|label| !label.is_empty());
            let (shape, falls) = (known("shape", shape)?, physics.unwrap_or(true));
            (solids::solid(object_id, shape, size, white(color)?, label, falls), position.clone())
        }
        Action::SpawnToy { object_id, toy_type, color, position, impulse } => {
            let Vector { x, y, z } = impulse.unwrap_or_default();
            let speed = |axis| within("impulse", axis, -20.0..=20.0);
            let velocity = DVec3::new(speed(x)?, speed(y)?, speed(z)?);
            let toy = toys::toy(object_id, known("toy_type", toy_type)?, paint(color)?);
            (Thing { velocity, ..toy }, position.clone())
        }
        Action::SpawnText { object_id, text, position, size, color } => {
            let size = within("size", size.unwrap_or(1.0), 0.2..=4.0)?;
            (Thing::lettering(object_id, text, size, white(color)?), position.clone())
        }
        Action::DrawAnnotation { drawing_id, position, text, color, style } => {
            let style =
                style.as_ref().map_or(Ok(AnnotationStyle::Callout), |it| known("style", it))?;
            (
                Thing::annotation(drawing_id, text, style, white(color)?),
                Some(Placement::Point(*position)),
            )
        }
        _ => return Ok(None),
    };
    Ok(Some(Thing { position, ..thing }))
}

fn paint(color: &Option<String>) -> Result<Option<Color>, Failure> {
    color.as_deref().filter(|it| !it.is_empty()).map(|it| parsed("color", it)).transpose()
}
